"""Who is selected: which groups lie above ε, which lie on it, and which of those fill the budget.

ε is the (⌊k⌋+1)-th largest size, its smallest optimal value. With prices, a group's cut-off is p_g ε.
Tied groups fill the budget by their multiplier β_g, then by size, then by name. With duplicated columns or
overlapping groups the 1-norm's optimum is not unique, and back ends agree only on the objective.
"""

from dataclasses import dataclass

import numpy as np

from spsvm_core.selection.greedy_knapsack import in_turn
from spsvm_core.solvers.penalty import Penalty
from spsvm_core.solvers.problem import Solution

_NEGLIGIBLE = 1e-4  # of the largest size
_FIRSTS = 20  # how many dear groups the knapsack tries in first place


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
    price = penalty.grouping.price
    height = (sizes - price * epsilon) / largest
    pressure = (height > 0).astype(float) if penalty.is_plain else solution.beta / penalty.lam
    above = height > np.maximum(1e-9, 1 - pressure)
    if penalty.epsilon is None and epsilon * price.max() <= 1e-9 * largest:
        epsilon = 0.0
    tied = ~above & (-height <= np.clip(pressure, 1e-9, _NEGLIGIBLE)) & (price * epsilon > 0)
    chosen = above.copy()
    if fill and (room := penalty.allowance - price @ above) >= 0:
        is_open = ~above & (sizes >= _NEGLIGIBLE * largest)
        waiting = np.flatnonzero(is_open & tied)
        # Rounded, so that noise does not come before the name; groups are in order of name.
        waiting = waiting[np.lexsort((-height[waiting].round(7), -pressure[waiting].round(7)))]
        if penalty.grouping.is_priced:
            # A tied group's size is p ε, so its multiplier is its gain, β s, for its price.
            chosen[_knapsack(waiting, pressure.round(7) * price, price, room)] = True
            # The tied groups may all be too dear, and the change then goes to those just below ε.
            below = np.flatnonzero(is_open & ~tied)
            below = below[np.argsort((price[below] * largest / sizes[below]).round(7), kind="stable")]
            chosen[in_turn(below, price, penalty.allowance - price @ chosen)] = True
        else:
            chosen[waiting[: int(room)]] = True
    return Selection(sizes, epsilon, above, tied, chosen)


def _knapsack(ranked: np.ndarray, gain: np.ndarray, price: np.ndarray, room: float) -> list[int]:
    """The groups in turn, unless more is gained by taking first one that they would crowd out."""
    greedy = in_turn(ranked, price, room)
    left_out = np.setdiff1d(ranked[price[ranked] <= room], greedy)
    firsts = left_out[np.argsort(-gain[left_out], kind="stable")[:_FIRSTS]]
    others = (in_turn(np.append(first, ranked[ranked != first]), price, room) for first in firsts)
    return max([greedy, *others], key=lambda groups: gain[groups].sum().round(7))
