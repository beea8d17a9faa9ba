"""What a lesson is, and the pieces that the lessons' fits share."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.settings import Analysis
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.selection.sp_fitter import SPFitter
from spsvm_core.summary.charts.live import View
from spsvm_core.tables import Table
from spsvm_core.tasks.classification import predicted_classes

Points = tuple[tuple[tuple[float, float], ...], ...]  # the (x, y) pairs of each class


@dataclass(frozen=True)
class Setting:
    """All that a lesson's view depends on. The slider is not here: a view holds all its steps."""

    seed: int = 0
    mode: str = ""
    points: Points | None = None  # placed by hand, in place of the seed's


@dataclass(frozen=True)
class Knob:
    """What the slider moves."""

    name: str  # in a link
    values: tuple[float, ...]
    start: float


@dataclass(frozen=True)
class Mode:
    knob: Knob
    predict: str
    label: str = ""  # on the switch, where a lesson has several modes


@dataclass(frozen=True, eq=False)
class Lesson:
    title: str
    question: str
    modes: Mapping[str, Mode]  # the first is the default
    view: Callable[[Setting], View]
    # The data at one value of the knob, and the analysis that takes them up in Explore.
    carry_over: Callable[[Setting, float], tuple[Table, Analysis]]
    formulas: Sequence[str]  # LaTeX
    terms: Mapping[str, str]  # LaTeX, and what it means
    method: str  # how the data are made and the numbers measured
    switch: str = ""  # names the choice of mode
    switch_help: str = ""

    @property
    def first_mode(self) -> str:
        return next(iter(self.modes))


SLACK_FORMULA = r"y_l\,(w \cdot x_l + b) \ge 1 - \xi_l, \qquad \xi_l \ge 0"
SVM_TERMS = {
    "w, b": "The weights, one for each feature, and the offset of the boundary.",
    "x_l, y_l": "One of the N training rows, and its class: +1 or −1.",
    r"\xi_l": "The slack: how far that row lies on the wrong side of its margin.",
    "C": "The price of slack.",
}
BUDGET_TERMS = {
    r"\varepsilon": "The cut-off. What does not exceed it is dropped.",
    r"\gamma": "The excess over the cut-off, for each of the G candidates.",
    "C'": "The sparsity penalty: the cost of weight above the cut-off.",
    r"\nu": "The budget: at most this share of the candidates exceeds the cut-off.",
}


def budget_formula(size: str = r"\lVert w \rVert_2^2") -> str:
    return (
        rf"\min\; {size} + \frac{{C}}{{N}} \sum_l \xi_l"
        r" + C' \Big(\nu\,\varepsilon + \frac{1}{G} \sum \gamma\Big)"
    )


def standardised(X: np.ndarray, n_train: int | None = None) -> np.ndarray:
    """By the first `n_train` rows alone."""
    return (X - X[:n_train].mean(axis=0)) / X[:n_train].std(axis=0)


def shifted_classes(rng: np.random.Generator, n_rows: int, shifts: Any) -> tuple[np.ndarray, np.ndarray]:
    """Standard normal columns whose means are ∓`shifts` in two classes, which take turns."""
    y = np.arange(n_rows) % 2
    return rng.standard_normal((n_rows, len(shifts))) + np.outer(2 * y - 1, shifts), y


def fitter(
    X: np.ndarray, y: np.ndarray, model: ModelSettings, group_of: np.ndarray | None = None
) -> SPFitter:
    """ν-SP-SVM as Explore fits it under `model`. `group_of` numbers each column's group."""
    assert model.norm is not None and model.C is not None and model.C_prime is not None
    members: dict[str, list[int]] = {}
    for column, group in enumerate(range(X.shape[1]) if group_of is None else group_of):
        members.setdefault(f"{group:05}", []).append(column)
    return SPFitter(
        DesignMatrix(X, y, dict(sorted(members.items()))),
        np.full(len(y), model.C / len(y)),
        C_prime=model.C_prime,
        norm=model.norm,
        multiclass=model.multiclass,
        fill=model.fill,
        retrainer=Retrainer(X, y) if model.refit else None,
    )


def mistakes(rule: FittedModel, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return predicted_classes(rule.scores(X)) != y


def numbered(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{i + 1:0{len(str(count))}}" for i in range(count)]


def simulated_table(
    title: str, X: np.ndarray, y: np.ndarray, names: Sequence[str], classes: Sequence[str] = ("A", "B")
) -> Table:
    frame = pd.concat(
        [pd.DataFrame(X, columns=list(names)), pd.Series(np.array(classes)[y], name="label")], axis=1
    )
    return Table.from_frame(frame, f"{title} (simulated)")
