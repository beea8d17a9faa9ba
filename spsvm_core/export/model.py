"""The model file, and the estimator that it becomes."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from spsvm_core.analysis.result import Result
from spsvm_core.documents import MODEL, damaged, document_bytes, read_document
from spsvm_core.errors import InputError
from spsvm_core.evaluation.calibration import Calibration
from spsvm_core.export.files import write_whole
from spsvm_core.export.model_record import ModelRecord, record_of
from spsvm_core.export.predicted_numbers import as_measured, numbers_of
from spsvm_core.export.predictions import NO_PROBABILITIES, PredictedTable, predictions_of
from spsvm_core.methods.model import Effect, LinearModel, predicted_classes
from spsvm_core.methods.radius.kernels import ProximityMap
from spsvm_core.preprocessing import Preprocessor
from spsvm_core.preprocessing.categorical import UNKNOWN
from spsvm_core.tables import Samples, Table, read_samples
from spsvm_core.tables.normalising import normalised
from spsvm_core.tables.reading import sources
from spsvm_core.tables.reading.samples import AbsentColumns
from spsvm_core.wording import counted, listed


class SavedModel(BaseEstimator):
    """A fitted model over the raw columns of a table, which are matched by name.

    Like scikit-learn's ``FrozenEstimator``, it is never refitted: `fit` and ``clone`` leave it as it is.

    Attributes
    ----------
    feature_names_in_ : ndarray of str
        The only columns that it needs. If samples were normalised, that is all those that were.
    """

    def __init__(self, record: ModelRecord) -> None:
        self.record = record
        self.preprocessor = Preprocessor.from_dict(record.preprocessing).set_output(transform="default")
        places = {term: place for place, term in enumerate(record.terms)}
        self.predictor = LinearModel(
            np.arange(len(record.terms)),
            np.array(record.weights, dtype=float),
            np.array(record.intercepts, dtype=float),
            None if record.kernel is None else ProximityMap.from_dict(record.kernel),
            tuple(Effect(places[c.term], np.array(c.knots), np.array(c.values)) for c in record.curves),
        )
        stored = record.calibration
        self.calibration = None if stored is None else Calibration(stored.slope, np.array(stored.intercepts))
        self.feature_names_in_ = np.array(list(record.types), dtype=object)
        self.n_features_in_ = len(record.types)

    def __repr__(self, N_CHAR_MAX: int = 0) -> str:
        return f"SavedModel({self.record.method}, on {counted(self.n_features_in_, 'column')})"

    def __sklearn_clone__(self) -> "SavedModel":
        return self

    def fit(self, X: Any, y: Any = None) -> "SavedModel":
        return self

    def predict(self, X: Any) -> np.ndarray:
        """`X` is a data frame, a file, or an array with the columns of `feature_names_in_`."""
        raise NotImplementedError

    def predict_table(self, source: Any, **options: Any) -> PredictedTable:
        """What `spsvm predict` gives, for a file or a data frame. The options are those of `read_table`."""
        return (predictions_of if self.record.classes else numbers_of)(self, self.read(source, options))

    def read(self, source: Any, options: Mapping[str, Any]) -> Samples:
        record = self.record
        try:
            return read_samples(source, record.types, record.lows, **record.reading.under(options))
        except AbsentColumns as error:
            if record.normalisation is None:
                raise
            raise InputError(f"{error} {record.normalisation.needs}") from None

    def prepared(self, samples: Samples) -> Samples:
        """Normalised, if the training samples were."""
        if (step := self.record.normalisation) is None:
            return samples
        X = normalised(samples.X, samples.X.columns.tolist(), step.columns, step.how)
        return replace(
            samples, X=X[[column.name for column in self.record.columns]], notes=(*samples.notes, step.needs)
        )

    def encode(self, columns: pd.DataFrame) -> Any:
        return self.preprocessor.transform(columns) if self.n_features_in_ else np.empty((len(columns), 0))

    def scores(self, columns: pd.DataFrame) -> np.ndarray:
        """In the order of the file's classes, and before the threshold."""
        return self.predictor.scores(self.encode(columns))

    def decide(self, scores: np.ndarray) -> np.ndarray:
        """Positions among the file's classes."""
        return predicted_classes(scores - self.record.threshold)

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
    record = read_document(sources.fetch(source)[1], MODEL, ModelRecord)
    try:
        model = model_of(record)
        _try_out(model)
    except InputError as error:
        raise damaged(MODEL, str(error).split(". ")[0].rstrip(".")) from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        raise damaged(MODEL, "its columns, preprocessing and weights do not fit together") from None
    return model


def _try_out(model: SavedModel) -> None:
    """Predict one empty row, so that a fault shows on loading and is not blamed on a later table."""
    record, preprocessor = model.record, model.preprocessor
    encoded = model.encode(pd.DataFrame(np.nan, index=[0], columns=model.feature_names_in_))
    features = (
        encoded if model.predictor.feature_map is None else model.predictor.feature_map.transform(encoded)
    )
    codes = {code["source"]: code for code in record.preprocessing["categorical"]}
    if (
        sorted(preprocessor.inputs_) != sorted(column.name for column in record.columns)
        or codes.keys() != {column.name for column in record.columns if column.type != "number"}
        or not all(_codes_every_level(codes[c.name], c.levels) for c in record.columns if c.name in codes)
        or features.shape[1] != len(record.terms)
        or (
            record.moments
            and {len(record.moments.means), len(record.moments.deviations)} != {encoded.shape[1]}
        )
        or (record.kernel is None and preprocessor.get_feature_names_out().tolist() != record.terms)
    ):
        raise ValueError


def _codes_every_level(code: dict[str, Any], levels: list[str] | None) -> bool:
    numbers = [*code["levels"].values(), code["missing"], code["unseen"]]
    pools_the_rest = code["unseen"] != UNKNOWN
    return (
        all(type(number) is int for number in numbers)
        and type(code["binary"]) is bool
        and levels is not None
        and (pools_the_rest or code["levels"].keys() == set(levels))
    )
