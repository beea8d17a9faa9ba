"""The one problem that every route solves: a penalty on the weights plus a hinge loss on the rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spsvm_core.solvers.loss import HingeLoss
from spsvm_core.solvers.penalty import Penalty


@dataclass(frozen=True, eq=False)
class Problem:
    loss: HingeLoss
    penalty: Penalty


@dataclass(frozen=True, eq=False)
class Solution:
    """A primal point, a feasible dual point, and the bounds on the optimum that they prove."""

    coef: np.ndarray  # (1, d) for two classes, else (K, d)
    intercept: np.ndarray  # (1,) or (K,)
    alpha: np.ndarray  # (K, N): the multiplier of each row against each wrong class
    beta: np.ndarray  # (G,): the multiplier of each group
    objective: float
    bound: float
    gap: float  # relative
    route: str

    @property
    def start(self) -> "Start":
        return Start(self.coef, self.intercept, self.alpha)


class Start(NamedTuple):
    """Where a route begins: a rule, and multipliers within their box."""

    coef: np.ndarray
    intercept: np.ndarray
    alpha: np.ndarray
