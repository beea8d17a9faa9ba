"""How long a list should be: each feature must pay a charge, in evidence or else in cross-validated error."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

# The best of G useless features gains about ln G in evidence by chance.
CHANCE_CHARGE = 1.0
# With many rows, even a feature that changes next to nothing is well evidenced. As the error's own
# uncertainty does, what a feature must gain over all the rows grows with the root of their number.
RELEVANCE_CHARGE = 0.2
ERROR_CHARGE = 0.25  # in standard errors, where there is no evidence
LOOK_AHEAD = 3  # steps without a better list, after which the length is settled


@dataclass(frozen=True)
class EvidenceRule:
    """Picks a step of one refined path from that path's own training rows. No fold or seed takes part.

    Both methods take each step's `evidence` (minus the log marginal likelihood) and how many groups it
    selects, from the first step on. Steps beyond `reach` change nothing.
    """

    charge: float
    is_priced: bool = False  # the next step may then afford what no earlier one could, so all are looked at

    @classmethod
    def of(cls, rows: int, groups: int, is_priced: bool = False) -> "EvidenceRule":
        return cls(
            max(CHANCE_CHARGE * math.log(max(groups, 2)), RELEVANCE_CHARGE * math.sqrt(rows)), is_priced
        )

    def reach(self, evidence: Sequence[float], counts: Sequence[int]) -> int | None:
        """How many steps settle the length. None if these do not."""
        charged = np.asarray(evidence) + self.charge * np.asarray(counts)
        for seen in () if self.is_priced else range(1, len(charged) + 1):
            if seen - 1 - np.argmin(charged[:seen]) >= LOOK_AHEAD:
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
