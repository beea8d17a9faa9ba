"""From a table to a design matrix, remembering each encoded column's source."""

from spsvm_core.preprocessing.preprocessor import Preprocessing, Preprocessor

__all__ = ["Preprocessing", "Preprocessor"]
