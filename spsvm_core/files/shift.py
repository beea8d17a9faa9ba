"""Whether new rows are unlike the training rows in the columns that a model uses."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from spsvm_core.wording import counted, quoted

_FEWEST_ROWS = 5
_LARGE = 0.5  # standard deviations
_CLEAR = 3.0  # standard errors
_SPREAD_RATIO = 3.0
_MOST_NAMED = 5


def moments(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation."""
    if not sparse.issparse(X):
        return X.mean(axis=0), X.std(axis=0)
    mean, squares = (np.asarray(part.mean(axis=0)).ravel() for part in (X, X.multiply(X)))
    return mean, np.sqrt(np.maximum(squares - mean**2, 0))


def shift_warning(
    X: Any,
    sources: Sequence[str],
    means: Sequence[float],
    deviations: Sequence[float],
    n_training: int,
    categorical: set[str],
) -> str | None:
    """`X` holds the new rows, encoded. `means` and `deviations` are the training rows' own."""
    if (n_rows := X.shape[0]) < _FEWEST_ROWS or not X.shape[1]:
        return None
    with np.errstate(all="ignore"):
        (mean, deviation), unit = moments(X), np.where(np.array(deviations) > 1e-9, deviations, np.nan)
        shifts, ratios = (mean - means) / unit, deviation / unit
        # One far cell moves the mean, but it also widens the error, and has a warning of its own.
        errors = np.sqrt(np.maximum(ratios, 1) ** 2 / n_rows + 1 / n_training)
    found: dict[str, str] = {}
    for column in np.argsort(-np.nan_to_num(np.abs(shifts)), kind="stable"):
        name, shift = sources[column], shifts[column]
        if abs(shift) > max(_LARGE, _CLEAR * errors[column]):
            side = "higher" if shift > 0 else "lower"
            found.setdefault(
                name,
                "has other shares of its levels"
                if name in categorical
                else f"is {abs(shift):.2g} standard deviations {side}",
            )
        elif (
            n_rows >= 30
            and name not in categorical
            and _is_widened(X[:, [column]], means[column], unit[column])
        ):
            found.setdefault(name, "is far more spread out")
    if not found:
        return None
    named = "; ".join(f"{quoted(name)} {how}" for name, how in list(found.items())[:_MOST_NAMED])
    return (
        f"These rows differ from the training rows in {len(found):,} of the model's "
        f"{counted(len(set(sources)), 'column')}: {named}. Unless they hold another mix of cases, the "
        "predictions may be far off. Check the units and the normalisation, "
        "or fit the model again with such rows."
    )


def _is_widened(column: Any, mean: float, deviation: float) -> bool:
    """Whether over a quarter of the values lie where, by Chebyshev's inequality, at most a ninth did."""
    values = column.toarray() if sparse.issparse(column) else column
    return bool((np.abs(values - mean) > _SPREAD_RATIO * deviation).mean() > 0.25)
