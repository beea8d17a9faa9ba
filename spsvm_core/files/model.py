"""The model file, and the estimator that it becomes."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from spsvm_core.analysis.result import Result
from spsvm_core.documents import MODEL, document_bytes
from spsvm_core.errors import InputError
from spsvm_core.files.files import write_whole
from spsvm_core.files.model_record import ModelRecord
from spsvm_core.files.predicted_numbers import as_measured
from spsvm_core.files.predictions import NO_PROBABILITIES
from spsvm_core.files.recording import record_of
from spsvm_core.files.stored_model import StoredModel, read_model
from spsvm_core.reading import sources
from spsvm_core.tables import Table
from spsvm_core.wording import counted, listed


class SavedModel(StoredModel, BaseEstimator):
    """A fitted model over the raw columns of a table, which are matched by name.

    Like scikit-learn's ``FrozenEstimator``, it is never refitted: `fit` and ``clone`` leave it as it is.

    Attributes
    ----------
    feature_names_in_ : ndarray of str
        The only columns that it needs. If samples were normalised, that is all those that were.
    """

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return f"SavedModel({self.record.method}, on {counted(self.n_features_in_, 'column')})"

    def __sklearn_clone__(self) -> "SavedModel":
        return self

    def fit(self, X: Any, y: Any = None) -> "SavedModel":
        return self

    def predict(self, X: Any) -> np.ndarray:
        """`X` is a data frame, a file, or an array with the columns of `feature_names_in_`."""
        raise NotImplementedError

    def _needed(self, X: Any) -> pd.DataFrame:
        names = self.feature_names_in_.tolist()
        if sparse.issparse(X):
            X = Table.from_sparse(X, np.zeros(X.shape[0]))
        elif isinstance(X, np.ndarray | list):
            if np.ndim(X) != 2 or np.shape(X)[1] != len(names):
                raise InputError(
                    f"An array needs exactly the model's {counted(len(names), 'column')}, in order: "
                    f"{listed(names)}. Give a data frame to have them matched by name."
                )
            X = pd.DataFrame(X, columns=names).infer_objects()
        return self.prepared(self.read(X, {})).X


class SavedClassifier(ClassifierMixin, SavedModel):
    """`classes_` are sorted, as scikit-learn expects: numbers if the labels were, and otherwise text."""

    def __init__(self, record: ModelRecord) -> None:
        super().__init__(record)
        self.classes_, self._places = np.unique(_class_values(record), return_inverse=True)

    def predict(self, X: Any) -> np.ndarray:
        return self.classes_[self._places[self.decide(self.scores(self._needed(X)))]]

    def decision_function(self, X: Any) -> np.ndarray:
        """Of two classes, positive for ``classes_[1]``; else one column for each of `classes_`."""
        scores = self.scores(self._needed(X))
        if len(self.classes_) > 2:
            return scores[:, np.argsort(self._places)]
        return (scores[:, 0] - self.record.threshold) * (1 if self._places[1] else -1)

    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`."""
        if self.calibration is None:
            raise InputError(NO_PROBABILITIES)
        return self.calibration.probabilities(self.scores(self._needed(X)))[:, np.argsort(self._places)]


class SavedRegressor(RegressorMixin, SavedModel):
    def predict(self, X: Any) -> np.ndarray:
        """In the label's own units, even if its logarithm was fitted."""
        return as_measured(self.record, self.scores(self._needed(X))[:, 0])


def model_of(record: ModelRecord) -> SavedModel:
    return (SavedClassifier if record.classes else SavedRegressor)(record)


def _class_values(record: ModelRecord) -> np.ndarray:
    try:
        numbers = np.array(record.classes, dtype=float)
    except ValueError:
        numbers = np.array([np.nan])
    # scikit-learn takes fractional labels for a regression's.
    whole = np.isfinite(numbers).all() and (numbers % 1 == 0).all() and len(set(numbers)) == len(numbers)
    return numbers.astype(int) if record.label.numeric and whole else np.array(record.classes, dtype=object)


def model_bytes(result: Result) -> bytes:
    return document_bytes(MODEL, record_of(result))


def save_model(result: Result, path: str | Path) -> None:
    """Write the model in what `run` returned as a JSON file."""
    write_whole({path: model_bytes(result)})


def load_model(source: sources.Source) -> SavedModel:
    """Read a model file from a path, bytes or a binary file. Nothing in it is ever run."""
    return read_model(source, model_of)
