"""A path for each of several settings, and the point that a rule picks from them all."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.curve import Curve, PickRule


class Pick(NamedTuple):
    model: int
    step: int


@dataclass(frozen=True, eq=False)
class Surface:
    curve: Curve  # over one setting's path after another's
    n_steps: int
    measure: Measure

    def by_setting(self, values: np.ndarray) -> np.ndarray:
        """A figure for each point of the curve as (settings, steps), of the settings that are finished."""
        return values[: len(values) // self.n_steps * self.n_steps].reshape(-1, self.n_steps)

    @cached_property
    def error(self) -> np.ndarray:
        return self.by_setting(self.curve.error(self.measure))

    def envelope(self, among: Sequence[int] | None = None) -> list[int]:
        """For each step, the curve's point for the first of the settings with the lowest error there."""
        points = self.by_setting(np.arange(len(self.curve)))[slice(None) if among is None else among]
        return [self.curve.pick("min", self.measure, column) for column in points.T]

    def point(self, rule: PickRule | None, among: Sequence[int] | None = None) -> int:
        """Each step takes its best setting, and then the rule picks a step. With no rule it is the last."""
        best = self.envelope(among)
        return best[-1] if rule is None else self.curve.pick(rule, self.measure, best)

    def pick(self, rule: PickRule | None, among: Sequence[int] | None = None) -> Pick:
        return Pick(*divmod(self.point(rule, among), self.n_steps))
