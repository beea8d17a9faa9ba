"""The search over norm, C, C′ and the budget, and the point that a rule picks from it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from spsvm_core.evaluation.curve import Curve, Measure, PickRule, error_of
from spsvm_core.evaluation.folds import Split
from spsvm_core.evaluation.recipe import FoldStep, Recipe, fold_steps
from spsvm_core.methods.method import ModelSettings
from spsvm_core.tables import Dataset

# Pairs of C and C′/C, from the defaults of those two and the number of rows. Of two that tie, the earlier
# wins, so the defaults come first.
GRIDS: dict[str, Callable[[float, float, int], Iterable[tuple[float, float]]]] = {
    "quick": lambda C, ratio, n: product((C, C / 5, C * 5), [ratio]),
    "wide": lambda C, ratio, n: product((C, C / 5, C * 5, C * 25), (ratio, ratio / 10, ratio * 10)),
    "paper": lambda C, ratio, n: product(n * 10.0 ** np.arange(-2, 7, 2), (0.01, 0.1, 1, 10, 100)),
}


@dataclass(frozen=True)
class Procedure:
    """All that is chosen from the data, and so all that an outer fold must repeat."""

    recipe: Recipe  # with the first of the models
    models: tuple[ModelSettings, ...]
    grid: tuple[float, ...]
    measure: Measure
    fixed: bool  # the position was given: it is the grid's last value, and the others only lead up to it

    @property
    def chooses(self) -> bool:
        return len(self.models) > 1 or not self.fixed

    @property
    def n_fits(self) -> int:
        """On one split."""
        return len(self.models) * len(self.grid)


class Trial(NamedTuple):
    """What a search keeps of one fit."""

    confusion: np.ndarray
    n_selected: int
    gap: float
    retrained_confusion: np.ndarray | None = None  # where the pruned model is the one judged

    @classmethod
    def of(cls, step: FoldStep) -> "Trial":
        return cls(step.confusion, len(step.selected), step.gap or 0.0)


class Pick(NamedTuple):
    model: int
    step: int


@dataclass(frozen=True, eq=False)
class Surface:
    """Cross-validated error over settings and steps. Each array begins (settings, steps, splits)."""

    confusions: np.ndarray
    n_selected: np.ndarray
    gaps: np.ndarray
    retrained_confusions: np.ndarray | None
    measure: Measure
    repeats: int

    @classmethod
    def of(
        cls, by_split: Sequence[Sequence[Trial]], n_steps: int, measure: Measure, repeats: int = 1
    ) -> "Surface":
        """From each split's trials, setting after setting, of which all splits have finished at least one."""
        done = min(map(len, by_split)) // n_steps

        def stacked(part: str) -> np.ndarray:
            values = np.array([[getattr(t, part) for t in trials[: done * n_steps]] for trials in by_split])
            return np.moveaxis(values.reshape(len(by_split), done, n_steps, *values.shape[2:]), 0, 2)

        retrained = None if by_split[0][0].retrained_confusion is None else stacked("retrained_confusion")
        return cls(stacked("confusion"), stacked("n_selected"), stacked("gap"), retrained, measure, repeats)

    @cached_property
    def error(self) -> np.ndarray:
        """(settings, steps)."""
        return error_of(self.confusions.sum(axis=2), self.measure)

    def best_settings(self, among: Sequence[int] | None = None) -> np.ndarray:
        """For each step, the first of the settings with the lowest error there."""
        rows = np.arange(len(self.error)) if among is None else np.asarray(among)
        return rows[np.argmin(self.error[rows].round(12), axis=0)]

    def pick(self, rule: PickRule | None, among: Sequence[int] | None = None) -> Pick:
        """Each step takes its best setting, and then the rule picks a step. With no rule it is the last."""
        best = self.best_settings(among)
        envelope = Curve(self.confusions[best, np.arange(len(best))], self.repeats)
        step = len(best) - 1 if rule is None else envelope.pick(rule, self.measure)
        return Pick(int(best[step]), step)


def steps_of(dataset: Dataset, split: Split, procedure: Procedure) -> Iterator[FoldStep]:
    """Every setting's path on one split."""
    return fold_steps(dataset, split, procedure.recipe, np.array(procedure.grid), procedure.models)


def trials(dataset: Dataset, split: Split, procedure: Procedure) -> Iterator[Trial]:
    return map(Trial.of, steps_of(dataset, split, procedure))


def trials_with_retraining(dataset: Dataset, split: Split, procedure: Procedure) -> Iterator[Trial]:
    """The trials of pruned models, each with the retrained model's result beside it."""
    retraining = replace(procedure, models=tuple(replace(model, refit=True) for model in procedure.models))
    for step in steps_of(dataset, split, retraining):
        assert step.pruned_confusion is not None
        yield Trial.of(step)._replace(confusion=step.pruned_confusion, retrained_confusion=step.confusion)
