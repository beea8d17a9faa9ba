"""A typed table, its columns' roles, and the rows and columns that a model sees."""

from spsvm_core.tables.dataset import Dataset, feature_types, make_dataset
from spsvm_core.tables.options import AmbiguousInput, ReadOptions
from spsvm_core.tables.roles import Roles
from spsvm_core.tables.table import Table

__all__ = ["AmbiguousInput", "Dataset", "ReadOptions", "Roles", "Table", "feature_types", "make_dataset"]
