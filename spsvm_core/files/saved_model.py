"""A model file, ready to predict. It loads no solver and no scikit-learn, which are slow to start."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.raw_model import RawModel
from spsvm_core.documents import MODEL, damaged, read_document
from spsvm_core.errors import InputError
from spsvm_core.files.model_record import ModelRecord
from spsvm_core.files.predictions import PredictedTable, predicted_table
from spsvm_core.frames import is_sparse
from spsvm_core.preprocessing.categorical import UNKNOWN
from spsvm_core.preprocessing.encoding import Encoding
from spsvm_core.reading import Samples, read_samples, sources
from spsvm_core.reading.samples import AbsentColumns
from spsvm_core.tables import Table
from spsvm_core.tables.normalising import normalised
from spsvm_core.wording import counted, listed


class SavedModel:
    """A fitted model over the raw columns of a table, which are matched by name.

    It follows scikit-learn's protocol for a classifier or a regressor. Like a ``FrozenEstimator``, it is
    never refitted: `fit` and ``clone`` leave it as it is.

    Attributes
    ----------
    feature_names_in_ : ndarray of str
        The only columns that it needs. If samples were normalised, that is all those that were.
    classes_ : ndarray
        Of a classifier. They are sorted, and are numbers if the labels were.
    """

    def __init__(self, record: ModelRecord) -> None:
        self.record = record
        self.rule: Any = record.rule
        self.raw = RawModel(record.fitted_model(), Encoding.from_dict(record.preprocessing))
        self.feature_names_in_ = np.array(list(record.types), dtype=object)
        self.n_features_in_ = len(record.types)

    def __repr__(self) -> str:
        return f"SavedModel({self.record.method}, on {counted(self.n_features_in_, 'column')})"

    def predict_table(self, source: Any, horizon: float | None = None, **options: Any) -> PredictedTable:
        """What `spsvm predict` gives, for a file or a data frame. The options are those of `read_table`.

        A model of the time to an event gives the risk by `horizon`, or else by the one that was saved.
        """
        record = self.record
        if horizon is not None:
            record = ModelRecord(**record.model_dump() | self.rule.at_horizon(horizon).model_dump())
        return predicted_table(record, self.raw, self.read(source, options))

    def read(self, source: Any, options: Mapping[str, Any]) -> Samples:
        """New rows, read and normalised as the training rows were."""
        record, step = self.record, self.record.normalisation
        try:
            samples = read_samples(
                source, record.types, record.lows, record.formats, **record.reading.under(options)
            )
        except AbsentColumns as error:
            if step is None:
                raise
            raise InputError(f"{error} {step.needs}") from None
        # A table that was read without the model has values of its own for "<LOD".
        marks = {name: mark for name, mark in samples.table.lows.items() if name in record.lows}
        X = samples.X.replace(marks, {name: record.lows[name] for name in marks}) if marks else samples.X
        if step is None:
            return replace(samples, X=X)
        X = normalised(X, X.columns.tolist(), step.columns, step.how)
        used = [column.name for column in record.columns]
        return replace(samples, X=X[used], notes=(*samples.notes, step.needs))

    def scores(self, X: Any) -> np.ndarray:
        """The equation's, of shape (N, scores)."""
        names = self.feature_names_in_.tolist()
        if is_sparse(X):
            X = Table.from_sparse(X, np.zeros(X.shape[0]))
        elif isinstance(X, np.ndarray | list):
            if np.ndim(X) != 2 or np.shape(X)[1] != len(names):
                raise InputError(
                    f"An array needs exactly the model's {counted(len(names), 'column')}, in order: "
                    f"{listed(names)}. Give a data frame to have them matched by name."
                )
            X = pd.DataFrame(X, columns=names).infer_objects()
        return self.raw.scores(self.read(X, {}).X)

    # scikit-learn's protocol

    def fit(self, X: Any, y: Any = None) -> "SavedModel":
        return self

    def predict(self, X: Any) -> np.ndarray:
        """`X` is a data frame, a file, or an array with the columns of `feature_names_in_`."""
        scores = self.scores(X)
        return self._labels[self.rule.decide(scores)] if self._is_classifier else self.rule.predict(scores)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """A classifier's accuracy, or a regressor's R²."""
        if self.rule.estimator_type is None:
            raise InputError("This model has no such score. See the figures of predict_table.")
        from sklearn.metrics import accuracy_score, r2_score

        metric = accuracy_score if self._is_classifier else r2_score
        return float(metric(y, self.predict(X), sample_weight=sample_weight))

    @property
    def _is_classifier(self) -> bool:
        return self.rule.estimator_type == "classifier"

    @cached_property
    def _labels(self) -> np.ndarray:
        """The classes in the file's order: whole numbers if the labels were, and otherwise text."""
        names = np.array(self.rule.classes, dtype=object)
        numbers = pd.to_numeric(names, errors="coerce")
        # scikit-learn takes fractional labels for a regression's.
        whole = np.isfinite(numbers).all() and (numbers % 1 == 0).all() and len(set(numbers)) == len(numbers)
        return numbers.astype(int) if self.record.label.numeric and whole else names

    # Without classes these three raise AttributeError, which is how scikit-learn tells that they are absent.

    @property
    def classes_(self) -> np.ndarray:
        return np.sort(self._labels)

    @property
    def predict_proba(self) -> Callable[[Any], np.ndarray]:
        """``predict_proba(X)`` has one column for each of `classes_`."""
        order = np.argsort(self._labels)

        def predict_proba(X: Any) -> np.ndarray:
            return self.rule.probabilities(self.scores(X))[:, order]

        return predict_proba

    @property
    def decision_function(self) -> Callable[[Any], np.ndarray]:
        """``decision_function(X)`` is positive for ``classes_[1]`` of two; else it has a column for each."""
        order = np.argsort(self._labels)

        def decision_function(X: Any) -> np.ndarray:
            leads = self.rule.leads(self.scores(X))[:, order]
            return leads[:, 1] - leads[:, 0] if len(order) == 2 else leads

        return decision_function

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"record": self.record}

    def __sklearn_clone__(self) -> "SavedModel":
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type=self.rule.estimator_type,
            target_tags=TargetTags(required=False),
            classifier_tags=ClassifierTags() if self._is_classifier else None,
            regressor_tags=RegressorTags() if self.rule.estimator_type == "regressor" else None,
        )


def load_model(source: sources.Source) -> SavedModel:
    """Read a model file from a path, bytes or a binary file. Nothing in it is ever run."""
    record = read_document(sources.fetch(source)[1], MODEL, ModelRecord)
    try:
        model = SavedModel(record)
        _try_out(model)
    except InputError as error:
        raise damaged(MODEL, str(error).split(". ")[0].rstrip(".")) from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        raise damaged(MODEL, "its columns, preprocessing and weights do not fit together") from None
    return model


def _try_out(model: SavedModel) -> None:
    """Predict one empty row, so that a fault shows on loading and is not blamed on a later table."""
    record, encoding, kernel = model.record, model.raw.encoding, model.raw.model.feature_map
    encoded = model.raw.encode(pd.DataFrame(index=[0]))
    terms = encoded if kernel is None else kernel.transform(encoded)
    codes = {code["source"]: code for code in record.preprocessing["categorical"]}
    moments = [record.moments.means, record.moments.deviations] if record.moments else []
    if (
        sorted(encoding.inputs.positions) != sorted(column.name for column in record.columns)
        or codes.keys() != {column.name for column in record.columns if column.type != "number"}
        or not all(_codes_every_level(codes[c.name], c.levels) for c in record.columns if c.name in codes)
        or terms.shape[1] != len(record.terms)
        or any(len(values) != encoded.shape[1] for values in moments)
        or (kernel is None and encoding.names().tolist() != record.terms)
    ):
        raise ValueError
    model.raw.model.scores(encoded)


def _codes_every_level(code: dict[str, Any], levels: list[str] | None) -> bool:
    numbers = [*code["levels"].values(), code["missing"], code["unseen"]]
    pools_the_rest = code["unseen"] != UNKNOWN
    return (
        all(type(number) is int for number in numbers)
        and type(code["binary"]) is bool
        and levels is not None
        and (pools_the_rest or code["levels"].keys() == set(levels))
    )
