"""Amounts of money, in whatever currency the user has in mind."""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.wording import quoted

HIGHEST_PRICE = 1e12


def checked_price(name: str, price: Any) -> float:
    start = f"The price of {quoted(name)} is"
    if isinstance(price, bool) or not isinstance(price, Real) or not float(price) >= 0:
        raise InputError(f"{start} {quoted(price)}. Give a number, 0 or more; 0 means free.")
    if float(price) > HIGHEST_PRICE:
        raise InputError(f"{start} too large. Use a unit that keeps it under {HIGHEST_PRICE:g}.")
    return abs(float(price))


def tidy(value: float) -> float:
    """Without the rounding that would make 0.1 and 0.2 cost more than 0.3."""
    return float(f"{value:.13g}")


def total_price(prices: Iterable[float]) -> float:
    """Their sum, without the rounding error that could put it over a budget."""
    return tidy(math.fsum(prices))


def amount(price: float) -> str:
    """As it is shown, such as 1,234.5."""
    return f"{price:,.13g}"
