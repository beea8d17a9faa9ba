"""Logarithm, imputation and scaling of numeric columns, all columns at once."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from spsvm_core.frames import SparseMatrix
from spsvm_core.tables.inference import low_value

NORMAL_IQR = 1.3489795003921634  # so that robust and standard scaling agree on normal data
_SWAMPED = 1e-9  # of a column's largest value
ROUNDING = 1e-13  # a spread this small beside the values themselves is rounding error
LARGEST = 1e30  # of an encoded value, so that no square or score of a mistyped cell overflows


@dataclass(frozen=True, eq=False)
class BelowLimit:
    """What "<LOD" counts as. The reader saw the test rows too, so its value only marks those cells."""

    marks: Mapping[str, float]  # by column: the reader's value
    values: Mapping[str, float]  # by column: the value that the training rows give

    @classmethod
    def learn(
        cls, numbers: np.ndarray, names: list[str], marks: Mapping[str, float], rule: str
    ) -> "BelowLimit":
        """`numbers` (N, columns) are the training rows, and `rule` is the reader's `below_limit`."""
        values = {}
        for place, name in enumerate(names):
            if name in marks:
                measured = numbers[numbers[:, place] != marks[name], place]
                values[name] = float(low_value(np.fmin.reduce(measured, initial=np.nan), rule))
        return cls(marks, values)

    def applied(self, numbers: np.ndarray, names: list[str]) -> np.ndarray:
        if not self.values:
            return numbers
        marks, values = ([own.get(name, np.nan) for name in names] for own in (self.marks, self.values))
        return np.where(numbers == marks, values, numbers)


NO_LIMITS = BelowLimit({}, {})


@dataclass(frozen=True, eq=False)
class NumericCode:
    """Each array has one entry a column. The result is (value − offset) / scale, after log and fill."""

    floor: np.ndarray  # positive for a logged column: the least value that the logarithm sees
    fill: np.ndarray
    offset: np.ndarray
    scale: np.ndarray

    def take(self, columns: np.ndarray) -> "NumericCode":
        return NumericCode(self.floor[columns], self.fill[columns], self.offset[columns], self.scale[columns])

    def apply(self, values: np.ndarray) -> np.ndarray:
        values = _logged(values, self.floor)
        np.copyto(values, self.fill, where=np.isnan(values))
        with np.errstate(over="ignore"):
            values -= self.offset
            values /= self.scale
        return values.clip(-LARGEST, LARGEST, out=values)

    def apply_sparse(self, values: SparseMatrix) -> SparseMatrix:
        values = _logged_sparse(values, self.floor > 0)
        with np.errstate(over="ignore"):
            values.data = (values.data / self.scale[values.indices]).clip(-LARGEST, LARGEST)
        return values


def fit_numeric(values: np.ndarray, logged: np.ndarray, impute: str, scaling: str) -> NumericCode:
    floor = np.zeros(values.shape[1])
    least = np.where(values[:, logged] > 0, values[:, logged], np.inf).min(axis=0)
    floor[logged] = np.where(np.isfinite(least), least / 2, 1.0)
    values = _logged(values, floor)

    missing = np.isnan(values)
    if impute == "median":
        (fill,) = _quantiles(values, [0.5])
    elif impute == "mean":
        fill = np.nansum(values / np.maximum((~missing).sum(axis=0), 1), axis=0)
    else:
        fill = np.where(logged, np.log2(np.where(logged, floor, 1.0)), 0.0)
    np.copyto(values, fill, where=missing)
    return NumericCode(floor, fill, *centre_and_spread(values, scaling))


def fit_sparse(values: SparseMatrix, logged: np.ndarray, scaling: str) -> NumericCode:
    from sklearn.utils.sparsefuncs import mean_variance_axis

    values = _logged_sparse(values, logged)
    zeros = np.zeros(values.shape[1])
    scale = np.ones(values.shape[1])
    if scaling != "none":
        # The quartiles of a sparse column are both zero, so robust scaling takes the largest value.
        peak = abs(values).max(axis=0).toarray().ravel()
        scale = np.where(peak > 0, peak, 1.0)
    if scaling == "standard":
        values.data /= scale[values.indices]
        spread = np.sqrt(mean_variance_axis(values, axis=0)[1])
        scale = scale * np.where(spread > ROUNDING, spread, 1.0)
    return NumericCode(logged.astype(float), zeros, zeros, scale)


def centre_and_spread(values: np.ndarray, scaling: str) -> tuple[np.ndarray, np.ndarray]:
    if scaling == "none":
        return np.zeros(values.shape[1]), np.ones(values.shape[1])
    peak = np.abs(values).max(axis=0)
    peak[peak == 0] = 1.0
    shrunk = np.asfortranarray(values) / peak  # squares of the raw values could overflow
    centre, spread = shrunk.mean(axis=0) * peak, shrunk.std(axis=0) * peak
    constant = spread <= ROUNDING * peak
    # Standardising by one absurd cell would round all the others to the same value.
    is_swamped = ((np.abs(shrunk) < _SWAMPED) & (values != 0)).mean(axis=0) > 0.5
    if len(robust := np.flatnonzero(is_swamped | (scaling == "robust"))):
        low, centre[robust], high = _quantiles(values[:, robust], [0.25, 0.5, 0.75])
        has_range = high - low > ROUNDING * np.abs(centre[robust])
        spread[robust] = np.where(has_range, (high - low) / NORMAL_IQR, spread[robust])
    return np.where(constant, values[0], centre), np.where(constant, 1.0, spread)


def _quantiles(values: np.ndarray, levels: list[float]) -> list[np.ndarray]:
    """Column quantiles that skip NaN, and 0 for an empty column. ``np.nanquantile`` loops in Python."""
    ordered = np.sort(values, axis=0)
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    columns = np.arange(values.shape[1])
    quantiles = []
    for level in levels:
        place = level * last
        below, above = (
            ordered[np.floor(place).astype(int), columns],
            ordered[np.ceil(place).astype(int), columns],
        )
        quantiles.append(np.nan_to_num(below + (above - below) * (place % 1)))
    return quantiles


def _logged(values: np.ndarray, floor: np.ndarray) -> np.ndarray:
    # Column-major, so that a column's sums do not depend on which columns stand beside it.
    values = np.array(values, dtype=float, order="F")
    if (logged := floor > 0).any():
        values[:, logged] = np.log2(np.maximum(values[:, logged], floor[logged]))
    return values


def _logged_sparse(values: SparseMatrix, logged: np.ndarray) -> SparseMatrix:
    values = values.copy()
    values.sum_duplicates()
    values.data[np.isnan(values.data)] = 0.0
    cells = logged[values.indices]
    values.data[cells] = np.log2(1 + np.maximum(values.data[cells], 0))
    return values
