"""From a method's ranking of the groups to a model within each budget."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from spsvm_core.methods.method import Design, LinearModel, Method, ModelSettings, Shape, Step
from spsvm_core.methods.nu_sp import budget_grid
from spsvm_core.methods.retraining import Retrainer, row_weights

_NEGLIGIBLE = 1e-6  # of the largest size: a solver's zeros are only near zeros
_RUNG = 1.3
_RUNGS = 27  # three orders of magnitude


@dataclass(frozen=True, eq=False)
class Ranking:
    sizes: np.ndarray  # (G,): larger is better, and a group at 0 is never selected
    own: LinearModel | None = None  # the method's own classifier, if it has one
    gap: float | None = None
    values: dict[str, float] = field(default_factory=dict)

    def best(self, budget: int) -> np.ndarray:
        """Equal sizes go in order of name."""
        first = np.argsort(-self.sizes, kind="stable")[:budget]
        return np.sort(first[self.sizes[first] > 0])


class Membership:
    """Which columns of a design each group holds."""

    def __init__(self, design: Design) -> None:
        counts = [len(columns) for columns in design.groups.values()]
        self.n_groups = len(counts)
        self._columns = np.fromiter((i for columns in design.groups.values() for i in columns), np.intp)
        self._group = np.repeat(np.arange(self.n_groups), counts)
        self._kept = np.asarray(design.always_keep, np.intp)

    def columns(self, groups: np.ndarray) -> np.ndarray:
        """Those of `groups`, and the always kept."""
        return np.union1d(self._columns[np.isin(self._group, groups)], self._kept)

    def lengths(self, coef: np.ndarray) -> np.ndarray:
        """The Euclidean length of each group's weights, over all classes."""
        lengths = np.sqrt(np.bincount(self._group, (coef**2).sum(axis=0)[self._columns], self.n_groups))
        return np.where(lengths > _NEGLIGIBLE * lengths.max(initial=0.0), lengths, 0.0)

    def largest(self, scores: np.ndarray) -> np.ndarray:
        """The highest score among each group's columns."""
        result = np.zeros(self.n_groups)
        np.maximum.at(result, self._group, scores[self._columns])
        return result


def falling_penalties(design: Design, weights: np.ndarray) -> np.ndarray:
    """Values of λ₁, in Σ ω loss + λ₁ ‖w‖₁, from about where a logistic model gets its first weight."""
    indicators = np.eye(int(design.y.max()) + 1)[design.y]
    residuals = weights[:, None] * (indicators - np.average(indicators, axis=0, weights=weights))
    return max(float(np.abs(design.X.T @ residuals).max()), 1e-12) / _RUNG ** np.arange(1, _RUNGS + 1)


def first_to_fill(rankings: Iterator[Ranking], budgets: Iterable[int]) -> Iterator[Ranking]:
    """For each of the rising budgets, the first ranking that can fill it, or else the last."""
    ranking = next(rankings)
    for budget in budgets:
        while np.count_nonzero(ranking.sizes) < budget and (following := next(rankings, None)):
            ranking = following
        yield ranking


def budget_method(
    name: str,
    title: str,
    rank: Callable[[ModelSettings, Design, list[int]], Iterable[Ranking]],
    default_cost: Callable[[int], float] | None = None,
) -> Method:
    """`rank` gives one ranking for each budget. `default_cost` gives C from the number of rows."""

    def path(model: ModelSettings, design: Design, knob: np.ndarray) -> Iterator[Step]:
        budgets, members = [int(value + 1e-9) for value in knob], Membership(design)
        weights = row_weights(design.y, model.class_weight)
        retrainer = Retrainer(design.X, design.y, weights, solver=model.solver)
        for budget, ranking in zip(budgets, rank(model, design, budgets), strict=True):
            selected = ranking.best(budget)
            columns = members.columns(selected)
            predictor = pruned = None if ranking.own is None else _pruned(ranking.own, columns)
            gap = ranking.gap
            if model.refit or predictor is None:
                predictor, refit_gap = retrainer.fit(columns)
                gap = max(gap or 0.0, refit_gap)
            yield Step(predictor, selected, gap, pruned, ranking.sizes[None], values=ranking.values)

    def settle(model: ModelSettings, shape: Shape) -> ModelSettings:
        cost = None if default_cost is None else model.C or default_cost(shape.rows)
        return replace(model, C=cost, norm=None, C_prime=None, multiclass="joint")

    return Method(name, title, "budget", lambda _, design: budget_grid(len(design.groups)), path, settle)


def _pruned(predictor: LinearModel, columns: np.ndarray) -> LinearModel:
    stays = np.isin(predictor.columns, columns)
    coef = np.zeros((len(predictor.coef), len(columns)))
    coef[:, np.searchsorted(columns, predictor.columns[stays])] = predictor.coef[:, stays]
    return LinearModel(columns, coef, predictor.intercept)
