"""A model file, ready to predict. It needs no solver and no scikit-learn, which are slow to load."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from spsvm_core.documents import MODEL, damaged, read_document
from spsvm_core.errors import InputError
from spsvm_core.files.model_record import ModelRecord
from spsvm_core.files.predicted_numbers import numbers_of
from spsvm_core.files.predictions import PredictedTable, predictions_of
from spsvm_core.preprocessing.categorical import UNKNOWN
from spsvm_core.preprocessing.encoding import Encoding
from spsvm_core.reading import Samples, read_samples, sources
from spsvm_core.reading.samples import AbsentColumns
from spsvm_core.selection.fitted_model import Effect, FittedModel
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.tables.normalising import normalised
from spsvm_core.tasks.calibration import Calibration
from spsvm_core.tasks.classification import predicted_classes

M = TypeVar("M", bound="StoredModel")


class StoredModel:
    def __init__(self, record: ModelRecord) -> None:
        self.record = record
        self.preprocessor = Encoding.from_dict(record.preprocessing)
        places = {term: place for place, term in enumerate(record.terms)}
        self.predictor = FittedModel(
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


def read_model(source: sources.Source, make: Callable[[ModelRecord], M]) -> M:
    record = read_document(sources.fetch(source)[1], MODEL, ModelRecord)
    try:
        model = make(record)
        _try_out(model)
    except InputError as error:
        raise damaged(MODEL, str(error).split(". ")[0].rstrip(".")) from None
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        raise damaged(MODEL, "its columns, preprocessing and weights do not fit together") from None
    return model


def _try_out(model: StoredModel) -> None:
    """Predict one empty row, so that a fault shows on loading and is not blamed on a later table."""
    record, preprocessor = model.record, model.preprocessor
    encoded = model.encode(pd.DataFrame(np.nan, index=[0], columns=model.feature_names_in_))
    features = (
        encoded if model.predictor.feature_map is None else model.predictor.feature_map.transform(encoded)
    )
    codes = {code["source"]: code for code in record.preprocessing["categorical"]}
    if (
        sorted(preprocessor.inputs.positions) != sorted(column.name for column in record.columns)
        or codes.keys() != {column.name for column in record.columns if column.type != "number"}
        or not all(_codes_every_level(codes[c.name], c.levels) for c in record.columns if c.name in codes)
        or features.shape[1] != len(record.terms)
        or (
            record.moments
            and {len(record.moments.means), len(record.moments.deviations)} != {encoded.shape[1]}
        )
        or (record.kernel is None and preprocessor.names().tolist() != record.terms)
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
