"""What methods take and give: their settings, a design, and the linear models along a path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from scipy import sparse

from spsvm_core.labels import count_classes

COST_RANGE = (1e-6, 1e12)


@dataclass(frozen=True)
class ModelSettings:
    """The method and its settings. ``None`` and ``"auto"`` are settled from the data's shape."""

    method: str = "nu-sp-svm"
    norm: Literal[1, 2] | None = None
    C: float | None = None
    C_prime: float | None = None
    multiclass: Literal["joint", "per_class"] = "joint"
    fill: bool = True
    refit: bool = True
    refine: bool = False
    effects: Literal["auto", "straight"] = "auto"  # of a refined model
    top_up: bool = False  # ν-SP-SVM settles it on under `fill`, `refit` and its default costs
    panel: tuple[str, ...] = ()  # the groups or columns to fit, in the place of any selection
    class_weight: Literal["auto", "balanced", "none"] = "auto"
    solver: str = "auto"
    # The radius-margin models and RMM
    radius: Literal["pairwise", "exact"] = "pairwise"
    outlier_fraction: float = 0.0
    kernel: Literal["linear", "poly", "rbf"] | None = None
    kernel_degree: int = 2
    kernel_gamma: float | None = None
    output_bound: float = 10.0  # RMM's B


class Shape(NamedTuple):
    """All that a method's defaults may depend on."""

    rows: int
    columns: int  # encoded
    groups: int
    classes: int
    always_kept: int = 0
    prices: tuple[float, ...] = ()  # of the groups, if the budget is money


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Encoded training rows, and the units that a method selects among."""

    X: np.ndarray | sparse.csr_matrix
    y: np.ndarray  # class indices, 0 to K-1, or the floats of a numeric label
    # In order of name. Every column of X is in a group, is always kept, or marks blanks.
    groups: Mapping[str, Sequence[int]]
    group_weights: Mapping[str, float] | None = None
    always_keep: Sequence[int] = ()
    # From a column to the one that marks its empty cells, which only a refined model may use.
    blanks: Mapping[int, int] = field(default_factory=dict)
    prices: Mapping[str, float] | None = None  # one for every group, none negative

    @property
    def shape(self) -> Shape:
        n_classes = count_classes(self.y)
        n_columns = self.X.shape[1] - len(self.blanks)
        prices = () if self.price_array is None else tuple(self.price_array.tolist())
        return Shape(len(self.y), n_columns, len(self.groups), n_classes, len(self.always_keep), prices)

    @cached_property
    def price_array(self) -> np.ndarray | None:
        return None if self.prices is None else np.array([self.prices[name] for name in self.groups], float)


class FeatureMap(Protocol):
    def transform(self, X: Any) -> np.ndarray: ...


class Effect(NamedTuple):
    """What a column adds to each score: straight lines between the knots, and flat outside them."""

    column: int
    knots: np.ndarray  # (n,), rising, in the design's units
    values: np.ndarray  # (1, n) or (K, n)

    @property
    def kind(self) -> str:
        return "curved" if len(self.knots) > 2 else "capped"

    def at(self, x: np.ndarray) -> np.ndarray:
        return np.array([np.interp(x, self.knots, row) for row in self.values]).T


def _sum_of(curves: Sequence[Effect], features: Any) -> np.ndarray:
    """Shape (N, scores). Those with two knots, of which a wide model has hundreds, go in one product."""
    curves = sorted(curves, key=lambda curve: len(curve.knots))
    x, n = features[:, [curve.column for curve in curves]], sum(len(curve.knots) == 2 for curve in curves)
    x = x.toarray() if sparse.issparse(x) else x
    total: Any = sum(map(Effect.at, curves[n:], x.T[n:]))
    if n:
        low, high = np.array([curve.knots for curve in curves[:n]]).T
        first, last = np.array([curve.values for curve in curves[:n]]).T
        total += (x[:, :n].clip(low, high) - low) / (high - low) @ (last - first).T + first.sum(axis=1)
    return total


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A linear model on some columns of the design, or of ``feature_map``'s output for a kernel.

    A column with a curve counts by that alone. Its `coef` is then only the curve's overall slope, for show.
    """

    columns: np.ndarray  # (m,)
    coef: np.ndarray  # (1, m) for two classes, else (K, m)
    intercept: np.ndarray  # (1,) or (K,)
    feature_map: FeatureMap | None = None
    curves: tuple[Effect, ...] = ()

    @classmethod
    def from_dense(cls, coef: np.ndarray, intercept: np.ndarray) -> "FittedModel":
        columns = np.flatnonzero(coef.any(axis=0))
        return cls(columns, coef[:, columns], np.asarray(intercept))

    def pruned(self, stays: np.ndarray, columns: np.ndarray) -> "FittedModel":
        """On `columns`, with only the weights that `stays` marks. Those of one column add up."""
        places = np.searchsorted(columns, self.columns[stays])
        coef = np.array([np.bincount(places, row[stays], len(columns)) for row in self.coef], float)
        return FittedModel(columns, coef, self.intercept)

    def alone(self) -> "FittedModel":
        """The same model, for rows that hold just its own columns."""
        curves = (c._replace(column=int(np.searchsorted(self.columns, c.column))) for c in self.curves)
        return FittedModel(np.arange(len(self.columns)), self.coef, self.intercept, curves=tuple(curves))

    def scores(self, X: np.ndarray | sparse.csr_matrix) -> np.ndarray:
        """Shape (N, 1), a number or positive for the second class; or (N, K)."""
        features = X if self.feature_map is None else self.feature_map.transform(X)
        weights = np.zeros((features.shape[1], len(self.coef)))
        weights[self.columns] = self.coef.T
        weights[[curve.column for curve in self.curves]] = 0
        straight = np.asarray(features @ weights) + self.intercept
        return straight + _sum_of(self.curves, features) if self.curves else straight

    def sizes(self, n_columns: int) -> np.ndarray:
        """How much each of the design's columns counts. A curve goes by its span, as a U has no slope."""
        sizes = np.zeros(n_columns)
        sizes[self.columns] = np.abs(self.coef).sum(axis=0)
        for column, _, values in self.curves:
            sizes[column] = np.ptp(values, axis=1).sum() / 4  # a line spans about four deviations
        return sizes

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """Like `coef`: what each column of one dense row adds to each score. Not for a kernel."""
        parts = self.coef * row[self.columns]
        for curve in self.curves:
            parts[:, np.searchsorted(self.columns, curve.column)] = curve.at(row[curve.column])
        return parts


def predicted_classes(scores: np.ndarray) -> np.ndarray:
    """Class indices from scores whose last axis is as ``FittedModel.scores`` gives it."""
    return (scores[..., 0] > 0).astype(int) if scores.shape[-1] == 1 else scores.argmax(axis=-1)


@dataclass(frozen=True, eq=False)
class Step:
    """One fit on a path."""

    predictor: FittedModel  # what predicts
    selected: np.ndarray  # indices into the design's groups
    gap: float | None = None  # relative duality gap; None for a method that has no certificate
    pruned: FittedModel | None = None  # the unretrained model, where the method has both
    sizes: np.ndarray | None = None  # (1, G) or, by class, (K, G): how much weight each group carries
    chosen: np.ndarray | None = None  # like sizes: which of them the budget went to
    tied: np.ndarray | None = None  # like sizes: which of them lie on epsilon
    mu: np.ndarray | None = None  # (d,): the learnt scaling of the radius models
    values: Mapping[str, float] = field(default_factory=dict)  # "epsilon", "objective", ...
    proposed: np.ndarray | None = None  # the method's own selection, if it was then refined or topped up
