"""Who is selected: which groups lie above ε, which lie on it, and which of those fill the budget."""

from dataclasses import dataclass

import numpy as np

from spsvm_core.solvers.penalty import Penalty
from spsvm_core.solvers.problem import Solution

_NEGLIGIBLE = 1e-4  # of the largest size


@dataclass(frozen=True, eq=False)
class Selection:
    """Each array has one entry for each group of the penalty."""

    sizes: np.ndarray
    epsilon: float
    above: np.ndarray
    tied: np.ndarray
    chosen: np.ndarray


def count_of(nu: float, n_groups: int) -> float:
    """k = νG, which is exactly i at ν = i/G."""
    k = nu * n_groups
    return float(round(k)) if abs(k - round(k)) <= 1e-12 * max(k, 1) else k


def select(penalty: Penalty, solution: Solution, fill: bool) -> Selection:
    sizes = penalty.grouping.sizes(solution.coef)
    epsilon, largest = penalty.level(sizes), sizes.max(initial=0.0)
    if largest == 0:
        nobody = np.zeros(len(sizes), bool)
        return Selection(sizes, epsilon, nobody, nobody, nobody)
    # A solver's ties are only near ties, so the multiplier decides: it is λ above ε and 0 below.
    height = (sizes - epsilon) / largest
    pressure = (height > 0).astype(float) if penalty.is_plain else solution.beta / penalty.lam
    above = height > np.maximum(1e-9, 1 - pressure)
    if penalty.epsilon is None and epsilon <= 1e-9 * largest:
        epsilon = 0.0
    tied = ~above & (-height <= np.clip(pressure, 1e-9, _NEGLIGIBLE)) & (epsilon > 0)
    chosen = above.copy()
    if fill and (room := int(penalty.k) - above.sum()) > 0:
        waiting = np.flatnonzero(tied & (sizes >= _NEGLIGIBLE * largest))
        # Rounded, so that noise does not come before the name; groups are in order of name.
        order = np.lexsort((-height[waiting].round(7), -pressure[waiting].round(7)))
        chosen[waiting[order[:room]]] = True
    return Selection(sizes, epsilon, above, tied, chosen)
