"""From groups to their columns, and from columns' figures to their groups'."""

from itertools import chain

import numpy as np

from spsvm_core.selection.model import DesignMatrix

_NEGLIGIBLE = 1e-6  # of the largest size: a solver's zeros are only near zeros


class Membership:
    """Which columns of a design each group holds: the group `owners[i]` has the column `members[i]`."""

    def __init__(self, design: DesignMatrix) -> None:
        counts = list(map(len, design.groups.values()))
        self.n_groups = len(counts)
        self.members = np.fromiter(chain.from_iterable(design.groups.values()), np.intp)
        self.owners = np.repeat(np.arange(self.n_groups), counts)
        self._kept = np.asarray(design.always_keep, np.intp)

    def columns(self, groups: np.ndarray) -> np.ndarray:
        """Those of `groups`, and the always kept."""
        return np.union1d(self.members[np.isin(self.owners, groups)], self._kept)

    def lengths(self, coef: np.ndarray) -> np.ndarray:
        """The Euclidean length of each group's weights, over all classes."""
        lengths = np.sqrt(np.bincount(self.owners, (coef**2).sum(axis=0)[self.members], self.n_groups))
        return np.where(lengths > _NEGLIGIBLE * lengths.max(initial=0.0), lengths, 0.0)

    def largest(self, scores: np.ndarray) -> np.ndarray:
        """The highest score among each group's columns."""
        result = np.zeros(self.n_groups)
        np.maximum.at(result, self.owners, scores[self.members])
        return result
