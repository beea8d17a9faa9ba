"""What a model file holds."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from spsvm_core.documents import Record
from spsvm_core.tables.normalising import WAYS
from spsvm_core.wording import counted

FAR = 0.5  # of the training range's width, beyond either end
Pair = Field(min_length=2, max_length=2)


class Column(Record):
    name: str
    type: Literal["number", "category", "code"]
    range: Annotated[list[float], Pair] | None = None  # of a number, in the training rows
    below_limit: float | None = None  # what stands for "<LOD"
    levels: list[str] | None = None  # of a category, in the training rows


class Label(Record):
    """How a column of labels becomes classes, or a number to predict."""

    name: str
    numeric: bool  # whether the classes are its own numbers
    cut_at: float | None
    merged: list[Annotated[list[str], Pair]]
    merge_spellings: bool
    logged: bool = False  # the score is the base-2 logarithm of a numeric label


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
    values: list[list[float]]


class CalibrationRecord(Record):
    slope: Annotated[float, Field(ge=0)]
    intercepts: list[float]  # one for each class


class IntervalRecord(Record):
    """What to add to a regression's score for the ends of its prediction interval."""

    coverage: float
    low: Annotated[float, Field(le=0)]
    high: Annotated[float, Field(ge=0)]


class Moments(Record):
    """Of the encoded training rows, to tell when new ones differ."""

    rows: Annotated[int, Field(ge=1)]
    means: list[float]
    deviations: list[float]


class ModelRecord(Record):
    method: str
    label: Label
    id: str | None
    classes: list[str]  # of two, the last is the positive one; a regression has none
    groups: dict[str, list[str]]
    always_keep: list[str]
    terms: list[str]
    weights: list[list[float]]
    intercepts: list[float]
    curves: list[CurveRecord]
    threshold: float
    calibration: CalibrationRecord | None = None  # a file of version 1 has neither
    moments: Moments | None = None
    interval: IntervalRecord | None = None  # of a regression
    columns: list[Column]
    unnamed_columns: int | None  # how many the training file had, if it had no header
    reading: Reading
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

    def usual_range(self, column: Column) -> tuple[float, float]:
        """A number outside it is far from all that training saw."""
        if column.range is None:
            return -1e308, 1e308
        (low, high), numeric = column.range, self.preprocessing["numeric"]
        if not numeric["floor"][numeric["names"].index(column.name)]:
            return low - FAR * (high - low), high + FAR * (high - low)
        return (
            (low / (high / low) ** FAR, high * (high / low) ** FAR)
            if low > 0
            else (0, high + FAR * (high - low))
        )

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        n_classes = len(self.classes)
        if self.interval is not None:
            if n_classes or self.threshold:
                raise ValueError("a regression has neither classes nor a threshold")
        elif n_classes < 2 or len(set(self.classes)) < n_classes:
            raise ValueError("it needs two or more different classes")
        if not len(self.weights) == len(self.intercepts) == (1 if n_classes <= 2 else n_classes):
            raise ValueError("the weights and intercepts do not match the classes")
        if any(len(row) != len(self.terms) for row in self.weights):
            raise ValueError("there is not one weight for each term")
        unbent = set(self.terms if self.kernel is None else ())
        for curve in self.curves:
            if curve.term not in unbent:
                raise ValueError("a curve has no term of its own")
            unbent.remove(curve.term)
            if len(curve.knots) < 2 or min(np.diff(curve.knots)) <= 0:
                raise ValueError("a curve's knots do not rise")
            if list(map(len, curve.values)) != [len(curve.knots)] * len(self.weights):
                raise ValueError("a curve does not have one value for each knot")
        if self.calibration is not None and len(self.calibration.intercepts) != n_classes:
            raise ValueError("the calibration does not match the classes")
        if self.threshold and n_classes > 2:
            raise ValueError("a threshold needs two classes")
        return self
