"""How long a list should be: each feature must pay a charge, in evidence or else in cross-validated error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy

from spsvm_core.selection.model import DesignMatrix

# Where m of G columns are real, the prior odds against the next one cost ln(G/m) in evidence. A spare feature
# harms predictions less than a missing one, so only a part of that is charged. The places say which are real.
CHANCE_SHARE = 0.6
DISCOVERY_RATE = 0.1  # m counts the columns that are linked to the label alone, at this false discovery rate
# With many rows, even a feature that changes next to nothing is well evidenced. So the charge is at least
# this times the root of their number, as the uncertainty of a loss summed over them grows.
RELEVANCE_CHARGE = 1 / 8
DECISIVE_ODDS = 20
ERROR_CHARGE = 0.15  # in standard errors, where there is no evidence
LOOK_AHEAD = 3  # steps without a better list, after which the length is settled
# It is settled a step sooner if the lists have by then fallen this many charges behind. A longer list's gains
# mostly shrink, so the next would seldom make that up.
FAR_BEHIND = 0.75


@dataclass(frozen=True)
class EvidenceRule:
    """Picks a step of one refined path from that path's own training rows. No fold or seed takes part.

    `reach` and `pick` take each step's `evidence` (minus the log marginal likelihood) and how many groups it
    selects, from the first step on. Steps beyond `reach` change nothing.
    """

    charge: float
    log_odds: float = 0.0  # against a group being real, before its evidence is seen
    is_priced: bool = False  # the next step may then afford what no earlier one could, so all are looked at

    @classmethod
    def of(cls, design: DesignMatrix) -> "EvidenceRule":
        """With the charge that these training rows call for."""
        chances = np.nan_to_num(design.task.column_tests(design.X, design.y)[1], nan=1.0).clip(0, 1)
        linked = int((scipy.stats.false_discovery_control(chances) < DISCOVERY_RATE).sum())
        odds = min(len(chances) / max(linked, 1), len(design.groups))
        rows = len(design.y if design.units is None else np.unique(design.units))
        charge = max(CHANCE_SHARE * math.log(odds), RELEVANCE_CHARGE * math.sqrt(rows), 1.0)
        return cls(charge, math.log(odds), design.prices is not None)

    def is_decisive(self, evidence: float, count: int) -> bool:
        """Whether a list is far likelier than none, allowing for the search that found it."""
        return evidence + self.log_odds * count < -math.log(DECISIVE_ODDS)

    def reach(self, evidence: Sequence[float], counts: Sequence[int]) -> int | None:
        """How many steps settle the length. None if these do not."""
        charged = np.asarray(evidence) + self.charge * np.asarray(counts)
        for seen in () if self.is_priced else range(1, len(charged) + 1):
            best = np.argmin(charged[:seen])
            is_far_behind = charged[seen - 1] > charged[best] + FAR_BEHIND * self.charge
            if seen - 1 - best >= (LOOK_AHEAD - 1 if is_far_behind else LOOK_AHEAD):
                return seen
        return None

    def pick(self, evidence: Sequence[float], counts: Sequence[int]) -> int:
        seen = self.reach(evidence, counts)
        return first_that_pays(evidence[:seen], counts[:seen], self.charge)


def first_that_pays(
    losses: Sequence[float] | np.ndarray, counts: Sequence[int] | np.ndarray, charge: float
) -> int:
    """Finds the lowest loss with `charge` added for each group, and gives the first step about as good.

    Where each step adds a group that is the same step. With prices it is the cheapest such list.
    """
    losses = np.asarray(losses)
    best = np.argmin(losses + charge * np.asarray(counts))
    return int(np.argmax(losses <= losses[best] + charge * (1 - 1e-9)))
