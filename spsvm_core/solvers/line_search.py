"""A line search on slopes alone, which stay accurate where the values differ only by rounding."""

from collections.abc import Callable
from typing import TypeVar

State = TypeVar("State")


def flat_point(fall: Callable[[float], tuple[float, State]], rise: float) -> tuple[float, State]:
    """A length up to 1 where nearly all of the initial slope ``rise`` is gone, and the state there.

    ``fall(length)`` gives how much of the slope is lost by then, which never decreases, and the state.
    """
    length, (lost, state) = 1.0, fall(1.0)
    if rise <= 0 or not lost > 1.1 * rise:
        return length, state
    low, high, low_slope, high_slope = 0.0, 1.0, rise, rise - lost
    for _ in range(30):
        length = low + (high - low) * min(max(low_slope / (low_slope - high_slope), 0.1), 0.9)
        lost, state = fall(length)
        if not abs(rise - lost) > 0.1 * rise:
            break
        if lost < rise:
            low, low_slope, high_slope = length, rise - lost, high_slope / 2
        else:
            high, high_slope, low_slope = length, rise - lost, low_slope / 2
    return length, state
