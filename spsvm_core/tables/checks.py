"""Look in the values for what would give a result too good to be true."""

import numpy as np
import pandas as pd
import scipy

from spsvm_core.frames import Matrix
from spsvm_core.tables.convert import category_codes

# A column gives the label away if it leaves at most this share of the errors of guessing the largest class.
_ERRORS_LEFT = 0.1
_SLICE = 2**16
FEWEST_COUNTS = 20  # columns


def as_array(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """With categories as their positions, and which columns those are."""
    is_category = np.array([dtype.kind != "f" for dtype in X.dtypes], dtype=bool)
    if not is_category.any():
        return X.to_numpy(), is_category
    values = np.empty(X.shape, order="F")
    values[:, ~is_category] = X.take(np.flatnonzero(~is_category), axis=1).to_numpy(dtype=float)
    values[:, is_category] = category_codes(X, is_category)
    return values, is_category


def first_copies(values: Matrix) -> np.ndarray:
    """For each row, the first that equals it: itself, unless it is a repeat."""
    if isinstance(values, np.ndarray):
        step = max(1, _SLICE // len(values))
        hashes = np.zeros(len(values), np.uint64)
        for start in range(0, values.shape[1], step):
            part = values[:, start : start + step]
            hashes += _mixed(part, start + np.arange(part.shape[1])).sum(axis=1)
    else:
        running = np.concatenate([np.zeros(1, np.uint64), _mixed(values.data, values.indices).cumsum()])
        hashes = running[values.indptr[1:]] - running[values.indptr[:-1]]
    codes, distinct = pd.factorize(hashes)
    first = np.empty(len(distinct), int)
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first[codes]


def _mixed(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A hash of each value with its column. Their sum, which wraps around, identifies a row."""
    bits = values.view(np.uint64) + pd.util.hash_array(columns.astype(np.uint64))
    for _ in range(2):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(0xD6E8FEB86659FD93)
    return bits ^ (bits >> np.uint64(32))


def leaking(values: Matrix, is_category: np.ndarray, y: np.ndarray, units: np.ndarray) -> np.ndarray:
    """The columns that give the label away. `units` marks one row of each subject or set of copies."""
    counts = np.bincount(y)
    # Among many columns and few independent rows, some line up with the label by chance.
    evidence = np.bincount(y[units]) if values.shape[1] > units.sum() else counts
    if scipy.special.gammaln(evidence.sum() + 1) - scipy.special.gammaln(evidence + 1).sum() <= np.log(
        100 * values.shape[1]
    ):
        return np.empty(0, int)
    allowed = _ERRORS_LEFT * (len(y) - counts.max())
    if not isinstance(values, np.ndarray):
        present = np.array([(values[y == k] != 0).getnnz(axis=0) for k in range(len(counts))])
        right = present.max(axis=0) + (counts[:, None] - present).max(axis=0)
        return np.flatnonzero(len(y) - right <= allowed)
    lows, highs = np.empty((2, len(counts), values.shape[1]))
    for k in range(len(counts)):
        rows = values.T.compress(y == k, axis=1)
        lows[k], highs[k] = np.fmin.reduce(rows, axis=1), np.fmax.reduce(rows, axis=1)
    order = lows.argsort(axis=0)
    apart = np.take_along_axis(highs, order, 0)[:-1] < np.take_along_axis(lows, order, 0)[1:]
    leaks = np.asarray(apart.all(axis=0))
    leaks[leaks] = ~is_category[leaks] & (np.isnan(values[:, leaks]).mean(axis=0) < 0.5)
    # Codes and batches: the rows that share a value share a class. Three rows screen the columns.
    pure = np.zeros(values.shape[1], int)
    for row in (0, len(y) // 2, len(y) - 1):
        alike = values == values[row]
        size = np.count_nonzero(alike, axis=0)
        pure += (size > max(1, len(y) / 5000)) & (
            np.count_nonzero(alike & (y == y[row])[:, None], axis=0) >= 0.8 * size
        )
    most_levels = min(len(y) / 3, max(units.sum() / 3, 2 * len(counts)))
    for column in np.flatnonzero(pure > 1):
        codes, levels = pd.factorize(values[:, column], use_na_sentinel=False)
        if len(levels) <= most_levels:
            table = np.bincount(codes * len(counts) + y, minlength=len(levels) * len(counts))
            leaks[column] |= len(y) - table.reshape(len(levels), -1).max(axis=1).sum() <= allowed
    return np.flatnonzero(leaks)


def totals_by_class(values: Matrix, y: np.ndarray) -> np.ndarray | None:
    """Each class's median row total if the values look like counts and the totals differ; else None."""
    head = values[: max(20, _SLICE // values.shape[1])]
    sample = np.nan_to_num(head if isinstance(head, np.ndarray) else head.data)
    is_whole = np.mean(sample == np.floor(sample)) > 0.9
    # Pixels and ratings are whole too, but many reach one ceiling. Intensities are not whole, but are many.
    if (
        sample.min(initial=0) < 0
        or sample.max(initial=0) < 100
        or np.mean(sample == sample.max()) > 0.002 + 1 / sample.size
    ):
        return None
    if not is_whole and values.shape[1] < 200:
        return None
    cells = np.nan_to_num(values) if isinstance(values, np.ndarray) else values
    totals = np.ravel(np.asarray(cells.sum(axis=1)))
    # One abundant marker moves the total, but not the typical column.
    logs = np.log1p(np.maximum(cells, 0)) if isinstance(cells, np.ndarray) else abs(cells).log1p()
    typical = np.ravel(np.asarray(logs.mean(axis=1)))
    medians = pd.Series(totals).groupby(y).median().to_numpy()
    ranks = (pd.Series(one).rank().to_numpy() for one in (totals, typical))
    if medians.max() <= 1.1 * medians.min() or not all(_differ(one, y) for one in ranks):
        return None
    # Depth lifts every column alike. An illness lifts some, and leaves or lowers the others.
    high, low = (
        np.ravel(np.asarray(cells[y == k].mean(axis=0))) for k in (medians.argmax(), medians.argmin())
    )
    common = high + low >= np.median(high + low)
    is_lifted = high[common] > low[common] * (medians.max() / max(medians.min(), 1e-12)) ** 0.25
    return medians if is_lifted.mean() >= 0.7 else None


def _differ(values: np.ndarray, y: np.ndarray) -> bool:
    """By a one-way analysis of variance, at 1%."""
    fitted = (np.bincount(y, values) / np.bincount(y))[y]
    k, within = y.max() + 1, max(((values - fitted) ** 2).sum(), 1e-12)
    return bool(
        scipy.special.fdtrc(k - 1, len(y) - k, len(y) * fitted.var() / (k - 1) / within * (len(y) - k)) < 0.01
    )


def go_together(table: np.ndarray) -> bool:
    """Whether counts show an association that is both clear (χ², 5%) and sizeable (Cramér's V)."""
    if min(table.shape) < 2:
        return False
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    chi2 = ((table - expected) ** 2 / expected).sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return bool(
        scipy.special.chdtrc(freedom, chi2) < 0.05
        and (chi2 - freedom) / table.sum() / (min(table.shape) - 1) > 0.2**2
    )
