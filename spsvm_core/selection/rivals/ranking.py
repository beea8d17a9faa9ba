"""From a method's ranking of the groups to a model within each budget."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from spsvm_core.selection.axis import whole_budget
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.greedy_knapsack import allowance, best_buy
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Shape, Step

UNTIL_FULL = "lowering the penalty until the budget was filled"
_RUNG = 1.3
_RUNGS = 27  # three orders of magnitude


@dataclass(frozen=True, eq=False)
class Ranking:
    sizes: np.ndarray  # (G,): larger is better, and a group at 0 is never selected
    own: FittedModel | None = None  # the method's own model, if it has one
    gap: float | None = None
    values: dict[str, float] = field(default_factory=dict)
    is_order: bool = False  # the sizes say which group is better, and not by how much

    def best(self, budget: float, prices: np.ndarray | None = None) -> np.ndarray:
        """Equal sizes go in order of name."""
        if prices is not None:
            return best_buy(self.sizes, prices, budget, self.is_order)
        first = np.argsort(-self.sizes, kind="stable")[: whole_budget(budget)]
        return np.sort(first[self.sizes[first] > 0])

    def fills(self, budget: float, prices: np.ndarray | None) -> bool:
        if prices is None:
            return int(np.count_nonzero(self.sizes)) >= whole_budget(budget)
        is_affordable = prices <= allowance(budget)
        is_ranked = is_affordable & (self.sizes > 0)
        return bool(prices[is_ranked].sum() >= budget > 0 or (is_ranked == is_affordable).all())


def falling_penalties(design: DesignMatrix, weights: np.ndarray) -> np.ndarray:
    """Values of λ₁, in Σ ω loss + λ₁ ‖w‖₁, from about where the task's smooth loss moves a first weight."""
    loss, constant = design.task.loss(design.y, weights), design.task.constant_scores(design.y, weights)
    gradient = loss.at(np.repeat(constant[:, None], len(weights), axis=1)).gradient
    return max(float(np.abs(design.X.T @ gradient.T).max()), 1e-12) / _RUNG ** np.arange(1, _RUNGS + 1)


def first_to_fill(
    rankings: Iterator[Ranking], design: DesignMatrix, budgets: Iterable[float]
) -> Iterator[Ranking]:
    """For each of the rising budgets, the first ranking that can fill it, or else the last."""
    ranking = next(rankings)
    for budget in budgets:
        while not ranking.fills(budget, design.price_array) and (following := next(rankings, None)):
            ranking = following
        yield ranking


def budget_method(
    rank: Callable[[ModelSettings, DesignMatrix, list[float]], Iterable[Ranking]],
    default_cost: Callable[[int], float] | None = None,
    **about: Any,
) -> Method:
    """`rank` gives one ranking for each budget. `default_cost` gives C from the number of rows."""

    def path(model: ModelSettings, design: DesignMatrix, grid: np.ndarray) -> Iterator[Step]:
        budgets, members = grid.tolist(), Membership(design)
        for budget, ranking in zip(budgets, rank(model, design, budgets), strict=True):
            selected, own = ranking.best(budget, design.price_array), ranking.own
            columns = members.columns(selected)
            pruned = own and own.pruned(np.isin(own.columns, columns), columns)
            predictor = pruned or FittedModel(columns, np.zeros((1, len(columns))), np.zeros(1))
            yield Step(predictor, selected, ranking.gap, pruned, ranking.sizes[None], values=ranking.values)

    def settle(model: ModelSettings, shape: Shape) -> ModelSettings:
        cost = None if default_cost is None else model.C or default_cost(shape.rows)
        return replace(model, C=cost, norm=None, C_prime=None, multiclass="joint")

    return Method(path=path, settle=settle, reads=("refit", "solver", *["C"] * bool(default_cost)), **about)
