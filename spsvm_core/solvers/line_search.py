"""A line search on slopes alone, which stay accurate where the values differ only by rounding."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from scipy.optimize import brentq

State = TypeVar("State")
_FLAT = 0.1  # of the initial slope


def flat_point(fall: Callable[[float], tuple[float, State]], rise: float) -> tuple[float, State]:
    """A length up to 1 where nearly all of the initial slope ``rise`` is gone, and the state there.

    ``fall(length)`` gives how much of the slope is lost by then, which never decreases, and the state.
    """
    fall = cache(fall)

    def slope(length: float) -> float:
        left = rise - fall(length)[0] if length else rise
        return left if abs(left) > _FLAT * rise else 0.0

    length = brentq(slope, 0, 1, xtol=1e-300, maxiter=30, disp=False) if rise > 0 and slope(1.0) < 0 else 1.0
    return length, fall(length)[1]
