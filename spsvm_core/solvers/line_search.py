"""A line search on slopes alone, which stay accurate where the values differ only by rounding."""

from collections.abc import Callable
from functools import cache
from typing import TypeVar

from scipy.optimize import brentq

State = TypeVar("State")
_FLAT = 0.1  # of the initial slope


def line_search(slope_lost: Callable[[float], tuple[float, State]], initial: float) -> tuple[float, State]:
    """A length up to 1 where nearly all of the initial slope is gone, and the state there.

    ``slope_lost(length)`` gives how much of the slope is lost by then, which never decreases, and the state.
    """
    at = cache(slope_lost)

    def slope(length: float) -> float:
        left = initial - at(length)[0] if length else initial
        return left if abs(left) > _FLAT * initial else 0.0

    overshoots = initial > 0 and slope(1.0) < 0
    length = brentq(slope, 0, 1, xtol=1e-300, maxiter=30, disp=False) if overshoots else 1.0
    return length, at(length)[1]
