"""What methods take and give: their settings, a design, and the linear models along a path."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from scipy import sparse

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


@dataclass(frozen=True, eq=False)
class Design:
    """Encoded training rows, and the units that a method selects among."""

    X: np.ndarray | sparse.csr_matrix
    y: np.ndarray  # class indices, 0 to K-1
    # In order of name. Every column of X is in a group, or always kept.
    groups: Mapping[str, Sequence[int]]
    group_weights: Mapping[str, float] | None = None
    always_keep: Sequence[int] = ()

    @property
    def shape(self) -> Shape:
        n_classes = max(2, int(self.y.max()) + 1)
        return Shape(len(self.y), self.X.shape[1], len(self.groups), n_classes, len(self.always_keep))


class FeatureMap(Protocol):
    def transform(self, X: Any) -> np.ndarray: ...


@dataclass(frozen=True, eq=False)
class LinearModel:
    """A linear classifier on some columns of the design, or of ``feature_map``'s output for a kernel."""

    columns: np.ndarray  # (m,)
    coef: np.ndarray  # (1, m) for two classes, else (K, m)
    intercept: np.ndarray  # (1,) or (K,)
    feature_map: FeatureMap | None = None

    @classmethod
    def from_dense(cls, coef: np.ndarray, intercept: np.ndarray) -> "LinearModel":
        columns = np.flatnonzero(coef.any(axis=0))
        return cls(columns, coef[:, columns], np.asarray(intercept))

    def pruned(self, stays: np.ndarray, columns: np.ndarray) -> "LinearModel":
        """On `columns`, with only the weights that `stays` marks. Those of one column add up."""
        places = np.searchsorted(columns, self.columns[stays])
        coef = np.array([np.bincount(places, row[stays], len(columns)) for row in self.coef], float)
        return LinearModel(columns, coef, self.intercept)

    def scores(self, X: np.ndarray | sparse.csr_matrix) -> np.ndarray:
        """Shape (N, 1), positive for the second class, or (N, K)."""
        features = X if self.feature_map is None else self.feature_map.transform(X)
        weights = np.zeros((features.shape[1], len(self.coef)))
        weights[self.columns] = self.coef.T
        return np.asarray(features @ weights) + self.intercept


def predicted_classes(scores: np.ndarray) -> np.ndarray:
    """Class indices from scores whose last axis is as ``LinearModel.scores`` gives it."""
    return (scores[..., 0] > 0).astype(int) if scores.shape[-1] == 1 else scores.argmax(axis=-1)


@dataclass(frozen=True, eq=False)
class Step:
    """One fit on a path."""

    predictor: LinearModel  # what predicts
    selected: np.ndarray  # indices into the design's groups
    gap: float | None = None  # relative duality gap; None for a method that has no certificate
    pruned: LinearModel | None = None  # the unretrained model, where the method has both
    sizes: np.ndarray | None = None  # (1, G) or, by class, (K, G): how much weight each group carries
    chosen: np.ndarray | None = None  # like sizes: which of them the budget went to
    tied: np.ndarray | None = None  # like sizes: which of them lie on epsilon
    mu: np.ndarray | None = None  # (d,): the learnt scaling of the radius models
    values: Mapping[str, float] = field(default_factory=dict)  # "epsilon", "objective", ...
