"""Cross-validated error along a path, and the one way in which a point on it is picked."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np

from spsvm_core.tasks.classification import ERROR
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.length import ERROR_CHARGE, first_that_pays
from spsvm_core.validation.scoring import Scored

PickRule = Literal["auto", "min", "one-se"]


@dataclass(frozen=True, eq=False)
class Curve:
    """It reaches as far as all the splits have got. Its arrays begin (steps, splits)."""

    by_split: Sequence[Sequence[Scored]]
    repeats: int = 1
    _parts: dict[str, np.ndarray] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return min(map(len, self.by_split))

    def _stacked(self, part: str) -> np.ndarray:
        if part not in self._parts:
            steps = zip(*self.by_split, strict=False)
            self._parts[part] = np.array([[getattr(fit, part) for fit in step] for step in steps])
        return self._parts[part]

    @property
    def tallies(self) -> np.ndarray:
        return self._stacked("tally")

    @cached_property
    def counts(self) -> np.ndarray:
        """How many groups each step selects, on average."""
        return self._stacked("n_selected").mean(axis=-1)

    @property
    def gaps(self) -> np.ndarray:
        return np.array([fit.gap or 0.0 for path in self.by_split for fit in path])

    @cached_property
    def pruned(self) -> "Curve":
        """Of the pruned models. Empty for a method that has none."""
        return Curve([[fit.pruned for fit in path if fit.pruned] for path in self.by_split], self.repeats)

    def error(self, measure: Measure = ERROR) -> np.ndarray:
        return measure.of(self._stacked(measure.part).sum(axis=1)) if len(self) else np.empty(0)

    def standard_error(self, measure: Measure = ERROR) -> np.ndarray:
        # Repeats reuse the same rows, so they steady the mean but do not narrow its uncertainty.
        folds = len(self.by_split) / self.repeats
        if not len(self) or folds < 2:
            return np.zeros(len(self))
        return measure.of(self._stacked(measure.part)).std(axis=1, ddof=1) / np.sqrt(folds)

    def without_each_fold(self) -> list["Curve"]:
        """For each split, the curve of the other folds of its repeat, which test on other rows."""
        folds = len(self.by_split) // self.repeats
        repeats = [self.by_split[start : start + folds] for start in range(0, len(self.by_split), folds)]
        return [Curve([*paths[:own], *paths[own + 1 :]]) for paths in repeats for own in range(folds)]

    def pick(
        self,
        rule: PickRule,
        measure: Measure = ERROR,
        among: Sequence[int] | None = None,
        fewest: bool = False,
    ) -> int:
        """The step that a rule picks by these errors.

        "min" takes the first with the lowest error, and "one-se" the first within one standard error of that.
        "auto" charges each group a part of a standard error, or is "one-se" where all steps use as many.
        `among` limits the choice and gives the order. With `fewest`, those that select fewer go first.
        """
        steps = np.arange(len(self)) if among is None else np.asarray(among)
        if fewest:
            steps = steps[np.argsort(self.counts[steps], kind="stable")]
        error = measure.of(self._stacked(measure.part)[steps].sum(axis=1))
        if rule == "auto" and np.ptp(self.counts[steps]):
            charge = ERROR_CHARGE * np.median(self.standard_error(measure)[steps])
            return int(steps[first_that_pays(error, self.counts[steps], max(charge, 1e-12))])
        best = int(np.argmax(error <= error.min() + 1e-12))
        if rule != "min":
            best = int(np.argmax(error <= error[best] + self.standard_error(measure)[steps[best]] + 1e-12))
        return int(steps[best])
