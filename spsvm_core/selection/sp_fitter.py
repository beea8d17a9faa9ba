"""Solve and select: what the SP-SVM estimators, their path and the dashboard all do."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
from scipy import sparse

from spsvm_core.selection.cut_off import Selection, count_of, select
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix, Step
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.solvers.loss import merged_loss
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.problem import Problem, Solution
from spsvm_core.solvers.routes import Solver
from spsvm_core.tasks.targets import TUBE


@dataclass(frozen=True, eq=False)
class SPFit:
    solution: Solution  # over the solver's copies of the columns
    selection: Selection  # over groups, or over (class, group) pairs
    full_coef: np.ndarray
    step: Step

    @property
    def predictor(self) -> FittedModel:
        return self.step.predictor

    @property
    def columns(self) -> np.ndarray:
        """Of the selected groups, and the always kept."""
        return self.predictor.columns


class SPFitter:
    """Fits one design at one budget after another. ``cost`` is (C/N) ω for each row.

    The errors of a numeric label cost nothing within ``tube``.
    """

    def __init__(
        self,
        design: DesignMatrix,
        cost: np.ndarray,
        *,
        C_prime: float,
        norm: int,
        multiclass: str = "joint",
        tube: float = TUBE,
        fill: bool = False,
        retrainer: Retrainer | None = None,
        solver: str = "auto",
        tol: float = 1e-6,
    ) -> None:
        self._fill, self._retrainer, self._solver = fill, retrainer, Solver(solver, tol)
        self._n_columns, self.n_groups = design.X.shape[1], len(design.groups)
        # Each group gets its own copy of its columns: groups may overlap, and the columns' order is lost.
        members = [*design.groups.values(), design.always_keep]
        self._source = np.fromiter(chain.from_iterable(members), np.intp)
        group_of = np.repeat(np.append(np.arange(self.n_groups), -1), list(map(len, members)))
        self._copy_group = group_of
        X = sparse.csr_matrix(design.X) if sparse.issparse(design.X) else design.X
        if not np.array_equal(self._source, np.arange(self._n_columns)):
            X = X[:, self._source]
        n_classes = design.shape.classes
        self._loss = merged_loss(X.astype(float, copy=False), design.task.targets(design.y, tube), cost)
        weights = design.group_weights or {}
        scale = np.array([weights.get(name, 1.0) for name in design.groups], float)
        self.n_layers = budget_layers(n_classes, multiclass)
        layer = np.arange(self._loss.n_scores)[:, None] % self.n_layers
        prices = np.ones(self.n_groups) if design.price_array is None else design.price_array
        grouping = Grouping(
            np.where(group_of < 0, -1, group_of + layer * self.n_groups),
            np.tile(scale, self.n_layers),
            np.tile(prices, self.n_layers),
        )
        self._total_price = self.n_layers * float(prices.sum())
        self.n_units = grouping.n_groups  # what the budget counts
        self._penalty = Penalty(norm, grouping, C_prime / max(self.n_units, 1))
        self._end: tuple[float, SPFit] | None = None

    def at_count(self, k: float) -> SPFit:
        """ν-SP-SVM at k = νG. With prices, that is the price of k average groups."""
        if self._end is not None and k >= self._end[0]:
            return self._end[1]
        penalty = replace(self._penalty, k=float(k))
        fit = self._fit(penalty)
        # With ε at 0 the penalty covers every non-zero weight, so a larger budget changes nothing.
        if penalty.level(fit.selection.sizes) == 0:
            self._end = (k, fit)
        return fit

    def at_spend(self, amount: float) -> SPFit:
        """ν-SP-SVM with at most this much to spend. Without prices, a group costs 1."""
        share = amount / self._total_price if amount < self._total_price else 1.0
        return self.at_count(count_of(share, self.n_units))

    def at_level(self, epsilon: float) -> SPFit:
        """SP-SVM, where ε is given."""
        return self._fit(replace(self._penalty, epsilon=float(epsilon)))

    def _fit(self, penalty: Penalty) -> SPFit:
        solution = self._solver.solve(Problem(self._loss, penalty))
        selection = select(penalty, solution, self._fill)
        sizes, chosen, tied = (
            values.reshape(self.n_layers, self.n_groups)
            for values in (selection.sizes, selection.chosen, selection.tied)
        )
        is_selected, copies = chosen.any(axis=0), FittedModel(self._source, solution.coef, solution.intercept)
        stays = np.append(is_selected, True)[self._copy_group]
        pruned = copies.pruned(stays, np.unique(self._source[stays]))
        values = {"epsilon": selection.epsilon, "objective": solution.objective}
        step = Step(
            pruned, np.flatnonzero(is_selected), solution.gap, pruned, sizes, chosen, tied, None, values
        )
        full_coef = copies.pruned(np.ones(len(stays), bool), np.arange(self._n_columns)).coef
        if self._retrainer:
            step = self._retrainer.retrained(step, pruned.columns)
        return SPFit(solution, selection, full_coef, step)


def budget_layers(n_classes: int, multiclass: str) -> int:
    """How many times the budget counts each group."""
    return n_classes if multiclass == "per_class" and n_classes > 2 else 1
