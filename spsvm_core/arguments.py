"""Checks of the numbers and choices that a caller gives."""

from numbers import Real
from typing import Any

import numpy as np

from spsvm_core.errors import InputError


def check_number(name: str, value: Any, *, zero: bool = False, most: float = np.inf) -> None:
    """Require a finite number above 0, or from 0 with ``zero``, and up to ``most``."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else np.nan
    if not (np.isfinite(number) and (number >= 0 if zero else number > 0) and number <= most):
        limits = ("0 or more" if zero else "above 0") + (f" and at most {most:g}" if most < np.inf else "")
        raise InputError(f"{name} must be a number, {limits}; it is {value!r}.")


def check_choice(name: str, value: Any, choices: tuple[Any, ...]) -> None:
    """Refuses a `value` of the argument `name` that is not among `choices`."""
    if not np.isscalar(value) or value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}; it is {value!r}.")
