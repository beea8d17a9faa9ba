"""How much evidence rows carry when they are not independent: a subject's rows, or rows in time order."""

import math

import numpy as np
from scipy import sparse

from spsvm_core.frames import dense
from spsvm_core.selection.model import DesignMatrix

_MOST_COLUMNS = 500  # that the correlation within units is measured on
_NEIGHBOURING_STEPS = 1.5  # they share a row, which multiplies the variance of their sum by at most this


def shared_inflation(design: DesignMatrix, residuals: np.ndarray) -> np.ndarray:
    """For each row, how many rows like it are worth one independent row, whichever column is judged.

    This is Moulton's factor, 1 + (unit's size − 1) × the residuals' correlation within units × a column's,
    with the lower quartile of the columns'. `residuals` are those of a constant prediction, as (scores, N).
    """
    if design.units is None or design.times is not None:
        return np.ones(len(design.y))
    units = np.unique(design.units, return_inverse=True)[1]
    columns = dense(design.X[:, :: math.ceil(design.X.shape[1] / _MOST_COLUMNS)])
    of_columns = np.quantile(_within_units(columns - columns.mean(axis=0), units), 0.25)
    return 1 + (np.bincount(units)[units] - 1) * _within_units(residuals.T, units).mean() * of_columns


def _within_units(centred: np.ndarray, units: np.ndarray) -> np.ndarray:
    """For each column of (N, columns), the correlation between two rows of one unit, and at least 0."""
    sizes, squares = np.bincount(units), (centred**2).sum(axis=0)
    sums = sparse.csr_matrix((np.ones(len(units)), (units, np.arange(len(units))))) @ centred
    covariances = ((sums**2).sum(axis=0) - squares) / max(sizes @ (sizes - 1), 1)
    return np.divide(covariances * len(units), squares, out=np.ones(len(squares)), where=squares > 0).clip(
        0, 1
    )


def feature_inflation(units: np.ndarray, change: np.ndarray, residuals: np.ndarray) -> float:
    """Moulton's factor for one feature, from what it adds to the scores and the residuals without it.

    Both are (scores, N).
    """
    units = np.unique(units, return_inverse=True)[1]
    of_change, of_residuals = (
        _within_units(part.T - part.mean(axis=1), units) for part in (change, residuals)
    )
    return float(1 + (np.bincount(units)[units].mean() - 1) * of_change.mean() * of_residuals.mean())


def neighbouring_rows(design: DesignMatrix, lines: np.ndarray) -> np.ndarray:
    """Shape (2, steps): rows in time order, and the row after each in its own series.

    A feature whose `lines`, as (terms, N), never move within a series is compared across the series instead.
    """
    assert design.times is not None
    if (series := design.series) is not None:
        order = np.lexsort((design.times, series))
        steps = np.array([order[:-1], order[1:]])[:, np.diff(series[order]) == 0]
        if (lines[:, steps[0]] != lines[:, steps[1]]).any():
            return steps
    order = np.argsort(design.times, kind="stable")
    return np.array([order[:-1], order[1:]])


def gain_from_steps(
    steps: np.ndarray, change: np.ndarray, residuals: np.ndarray, others: np.ndarray
) -> float:
    """The log odds for a feature from the steps between neighbouring rows, which drift does not inflate.

    `steps` come from `neighbouring_rows`, and `change` and `residuals` are as for `feature_inflation`.
    `others` is how each of the other features' terms moves the residuals, as (terms, N).
    """
    earlier, later = steps
    own, others = (part.T[later] - part.T[earlier] for part in (np.vstack([change, residuals]), others))
    change, residuals = np.hsplit(own - others @ np.linalg.lstsq(others, own, rcond=1e-8)[0], 2)
    products = (change * residuals).sum(axis=1)
    return (
        0.5 * max(products.sum(), 0) ** 2 / max(_NEIGHBOURING_STEPS * len(products) * products.var(), 1e-300)
    )
