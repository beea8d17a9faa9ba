"""What a model file holds."""

from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from spsvm_core.documents import Record
from spsvm_core.selection.fitted_model import Effect, Factor, FittedModel, Pair
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.normalising import WAYS
from spsvm_core.tasks import TASKS
from spsvm_core.tasks.predictions.rule import PredictionRule
from spsvm_core.wording import counted

Two = Field(min_length=2, max_length=2)


class Column(Record):
    name: str
    type: Literal["number", "category", "code"]
    range: Annotated[list[float], Two] | None = None  # of a number, in the training rows
    below_limit: float | None = None  # what stands for "<LOD"
    levels: list[str] | None = None  # of a category, in the training rows


class Label(Record):
    """How a column of labels becomes classes, or a number to predict."""

    name: str
    numeric: bool  # whether the classes are its own numbers
    cut_at: float | None
    merged: list[Annotated[list[str], Two]]
    merge_spellings: bool


class Reading(Record):
    """How values were spelt in training, which a new file is taken to share."""

    missing: list[str]
    not_missing: list[str]
    below_limit: Literal["half", "limit", "missing"]

    def under(self, options: Mapping[str, Any]) -> dict[str, Any]:
        """The reader's options: those that are given, and otherwise these."""
        return {**options, **{name: value for name, value in self if options.get(name) is None}}


class Normalisation(Record):
    """Each new sample is first put on the scale of training, over all of these columns."""

    how: Literal["cpm", "median", "clr"]
    columns: Annotated[list[str], Field(min_length=2)]

    @property
    def needs(self) -> str:
        return (
            f"The model works on {WAYS[self.how]}, so a new table needs the raw values of all "
            f"{counted(len(self.columns), 'column')} that were normalised, and not only the selected ones."
        )


class CurveRecord(Record):
    """It counts in the place of its term's weight."""

    term: str
    knots: list[float]
    values: list[list[float]]  # for each score, at each knot
    tails: list[Annotated[list[float], Two]] | None  # for each score, the slopes below and above

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        _require_rising(self.knots)
        if {len(row) for row in self.values} != {len(self.knots)}:
            raise ValueError("a curve does not have one value for each knot")
        if self.tails is not None and len(self.tails) != len(self.values):
            raise ValueError("a curve does not have tails for each score")
        return self


class FactorRecord(Record):
    """One term with its knots, or the terms of a category."""

    terms: Annotated[list[str], Field(min_length=1)]
    knots: list[float] | None

    @property
    def size(self) -> int:
        return len(self.terms) + 1 if self.knots is None else len(self.knots)


class PairRecord(Record):
    first: FactorRecord
    second: FactorRecord
    values: list[list[list[float]]]  # for each score, a table with the first factor down the side

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        for factor in (self.first, self.second):
            if factor.knots is not None:
                _require_rising(factor.knots)
        if np.shape(self.values)[1:] != (self.first.size, self.second.size):
            raise ValueError("a pair's values do not match its factors")
        return self


def _require_rising(knots: list[float]) -> None:
    if len(knots) < 2 or min(np.diff(knots)) <= 0:
        raise ValueError("the knots do not rise")


class Moments(Record):
    """Of the encoded training rows, to tell when new ones differ."""

    rows: Annotated[int, Field(ge=1)]
    means: list[float]
    deviations: list[float]


class ModelRecord(Record):
    """Any further fields are those of the task's rule, which refuses what it does not know."""

    model_config = ConfigDict(extra="allow")

    task: str
    method: str
    label: Label
    id: str | None
    groups: dict[str, list[str]]
    always_keep: list[str]
    terms: list[str]
    weights: list[list[float]]
    intercepts: list[float]
    curves: list[CurveRecord]
    pairs: list[PairRecord]
    moments: Moments | None = None
    columns: list[Column]
    # How far a number may pass its training range unremarked, as a share of that range.
    tolerance: Annotated[float, Field(ge=0)] = 0.0
    unnamed_columns: int | None  # how many the training file had, if it had no header
    reading: Reading
    formats: dict[str, ColumnFormat] = Field(default_factory=dict)  # how the columns were written
    normalisation: Normalisation | None = None
    preprocessing: dict[str, Any]
    kernel: dict[str, Any] | None
    # For the reader. Prediction does not depend on them.
    training: dict[str, Any]
    settings: dict[str, Any]

    @property
    def types(self) -> dict[str, str]:
        """Of every column that a new table needs."""
        totalled = dict.fromkeys(self.normalisation.columns if self.normalisation else (), "number")
        return totalled | {column.name: column.type for column in self.columns}

    @property
    def lows(self) -> dict[str, float]:
        return {column.name: column.below_limit for column in self.columns if column.below_limit is not None}

    @cached_property
    def rule(self) -> PredictionRule:
        return TASKS[self.task].rule.model_validate(self.model_extra)

    def fitted_model(self) -> FittedModel:
        """On the encoded columns of `terms`."""
        places = {term: place for place, term in enumerate(self.terms)}

        def factor(stored: FactorRecord) -> Factor:
            return Factor(tuple(places[term] for term in stored.terms), _array(stored.knots))

        return FittedModel(
            np.arange(len(self.terms)),
            np.array(self.weights, dtype=float),
            np.array(self.intercepts, dtype=float),
            None if self.kernel is None else ProximityMap.from_dict(self.kernel),
            tuple(
                Effect(places[curve.term], np.array(curve.knots), np.array(curve.values), _array(curve.tails))
                for curve in self.curves
            ),
            tuple(
                Pair(factor(pair.first), factor(pair.second), np.array(pair.values)) for pair in self.pairs
            ),
            self.rule.limits,
        )

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        if self.task not in TASKS:
            raise ValueError(f"there is no task called {self.task!r}")
        by_score: list[list[Any]] = [
            self.weights,
            self.intercepts,
            *(c.values for c in self.curves),
            *(p.values for p in self.pairs),
        ]
        if {len(part) for part in by_score} != {len(self.rule.score_names)}:
            raise ValueError("the weights, intercepts, curves and pairs are not one for each score")
        if any(len(row) != len(self.terms) for row in self.weights):
            raise ValueError("there is not one weight for each term")
        curved = [curve.term for curve in self.curves]
        if len(set(curved)) < len(curved) or not set(curved) <= set(
            self.terms if self.kernel is None else ()
        ):
            raise ValueError("a curve has no term of its own")
        return self


def _array(values: list[Any] | None) -> Any:
    return None if values is None else np.array(values)
