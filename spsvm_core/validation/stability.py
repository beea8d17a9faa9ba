"""How far lists agree when the rows change, and what that means for an interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

PARTS = 3  # a resample leaves out one of this many
# What multiplies the variance behind an interval: where all folds select alike, and where no two do.
# These were set by simulation; `python -m benchmarks validation` checks them.
WIDENING = (1.25, 2.75)


@dataclass(frozen=True, eq=False)
class Stability:
    grid: np.ndarray
    counts: np.ndarray  # (steps, groups)
    resamples: int  # that are finished

    def frequencies(self, step: int) -> np.ndarray:
        """For each of the setup's groups, the share of the resamples that selected it."""
        return self.counts[step] / max(self.resamples, 1)

    def agreement(self, step: int) -> float | None:
        """Nogueira's index: 1 if every resample selects the same. Compare it with `by_chance`, not with 0."""
        shares = self.frequencies(step)
        at_random = shares.mean() * (1 - shares.mean())
        if self.resamples < 2 or at_random == 0:
            return None
        return float(1 - self.resamples / (self.resamples - 1) * (shares * (1 - shares)).mean() / at_random)

    def by_chance(self, step: int) -> float:
        """The agreement that pure noise can reach, since the resamples share rows and with them their luck.

        A useless group's statistic is taken as normal, and in two resamples as correlated by the share of
        rows that they have in common. Each resample selects the largest in size. A less steady method
        agrees less.
        """
        share, overlap = self.frequencies(step).mean(), 1 - 1 / PARTS
        cut, slope = -special.ndtri(share / 2), np.sqrt((1 - overlap) / (1 + overlap))
        in_both = 2 * share - 4 * (special.owens_t(cut, slope) + special.owens_t(cut, 1 / slope))
        return float((in_both - share**2) / (share * (1 - share)))


def widening(selections: Sequence[np.ndarray]) -> float:
    """For an interval from cross-validation, given what each fold selected.

    The folds share training rows, so their errors are not independent. And the final model is not one of
    theirs: the more the lists differ, the more its error on new rows may differ too.
    """
    counts = np.unique(np.concatenate(selections), return_counts=True)[1]
    shared = (counts - 1) @ counts / ((len(selections) - 1) * counts.sum()) if len(counts) else 1.0
    return float(np.interp(np.sqrt(1 - shared), (0, 1), WIDENING))
