"""The problems, the small part of one that a back end sees, and what comes back.

With hinge constraints y_l (w·x_l + b) ≥ 1 − ξ_l and costs c_l:

    "r-svm"    ½ Σ w_i²/μ_i + Σ c_l ξ_l² / Σ μ_i R_i²      μ on the simplex
    "plus-mu"  ½ Σ w_i²/μ_i + λ r + Σ c_l ξ_l              μ on the simplex
    "plus"     ½ Σ w_i²     + λ r + Σ c_l ξ_l              μ = w²

r measures the rows scaled by √μ: half their squared diameter or, if ``exact``, the squared radius of
their ball, which a fraction of them may leave at a price.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

Kind = Literal["r-svm", "plus-mu", "plus"]


@dataclass(frozen=True, eq=False)
class RadiusProblem:
    kind: Kind
    X: np.ndarray  # (N, d), centred, with no constant column
    y: np.ndarray  # (N,), ±1
    costs: np.ndarray  # (N,), positive
    lam: float = 0.0
    exact: bool = False
    outlier_fraction: float = 0.0

    @cached_property
    def squared_half_ranges(self) -> np.ndarray:
        return (np.ptp(self.X, axis=0) / 2) ** 2

    @cached_property
    def deviations(self) -> np.ndarray:
        return self.X.std(axis=0)

    @property
    def outliers(self) -> float:
        """How many rows may leave the ball. Up to one, none gains by leaving."""
        return max(1.0, self.outlier_fraction * len(self.y))


@dataclass(frozen=True, eq=False)
class Restricted:
    """Some of a problem's columns, rows and radius constraints."""

    problem: RadiusProblem
    columns: np.ndarray  # (m,)
    X: np.ndarray  # (n, m); a row may be the mean of several of one class
    y: np.ndarray
    costs: np.ndarray
    # The constraints on r. Pairwise: differences of two rows, over √2. Exact: the rows themselves.
    spans: np.ndarray  # (p, m)


@dataclass(frozen=True, eq=False)
class PrimalDual:
    """A primal and a dual point."""

    w: np.ndarray
    b: float
    mu: np.ndarray
    center: np.ndarray  # of the ball, before scaling by √μ; zeros unless exact
    alpha: np.ndarray  # multipliers of the rows
    pi: np.ndarray  # multipliers of the spans, summing to λ


@dataclass(frozen=True, eq=False)
class RadiusSolution:
    point: PrimalDual  # over all the rows and columns
    spans: np.ndarray  # (p, 2): the rows that each entry of pi joins; twice the same row if exact
    r: float
    objective: float
    gap: float  # relative
