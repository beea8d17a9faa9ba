"""Warnings about data that would give a result too good, or too shaky, to be true."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln

from spsvm_core.tables.convert import category_codes
from spsvm_core.wording import counted, listed, quoted

TINY_CLASS = 5
# A column gives the label away if it leaves at most this share of the errors of guessing the largest class.
_ERRORS_LEFT = 0.1
_SLICE = 2**21


def find_warnings(
    X: pd.DataFrame | sparse.csr_matrix, columns: tuple[str, ...], y: np.ndarray, classes: tuple[str, ...]
) -> tuple[list[str], tuple[str, ...]]:
    """The warnings, and the columns that give the label away."""
    counts = np.bincount(y, minlength=len(classes))
    if isinstance(X, pd.DataFrame):
        values, is_category = _as_array(X)
        leaks, hashes = _dense_leaks(values, is_category, y, counts), _dense_hashes(values)
    else:
        leaks, hashes = _sparse_leaks(X, y, counts), _sparse_hashes(X)
    found = []
    # Among many columns and few rows, some line up with the label by chance.
    log_labellings = gammaln(len(y) + 1) - gammaln(counts + 1).sum()
    leaking = tuple(columns[i] for i in leaks) if log_labellings > np.log(100 * len(columns)) else ()
    if leaking:
        found.append(
            f"{listed(leaking)} {'each give' if leaking[1:] else 'gives'} the label away, fully or nearly. "
            "Ignore a column that restates the outcome or marks a batch, or the error will look too good."
        )
    if tiny := [f"{quoted(name)} ({n})" for name, n in zip(classes, counts, strict=True) if n < TINY_CLASS]:
        found.append(
            f"Too few rows to learn or test the class {', '.join(tiny[:5])}"
            f"{f' and {len(tiny) - 5} more' if tiny[5:] else ''}. Check the spelling, merge it or drop it."
        )
    if repeats := len(hashes) - len(pd.unique(hashes)):
        found.append(
            f"{counted(repeats, 'row repeats', 'rows repeat')} an earlier row in every feature. "
            "Remove any that are copies: a copy in another fold makes the error look too good."
        )
    return found, leaking


def _as_array(X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    is_category = np.array([dtype.kind != "f" for dtype in X.dtypes], dtype=bool)
    if not is_category.any():
        return X.to_numpy(), is_category
    values = np.empty(X.shape, order="F")
    values[:, ~is_category] = X.take(np.flatnonzero(~is_category), axis=1).to_numpy(dtype=float)
    values[:, is_category] = category_codes(X, is_category)
    return values, is_category


def _dense_leaks(
    values: np.ndarray, is_category: np.ndarray, y: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    lows, highs = np.empty((2, len(counts), values.shape[1]))
    for k in range(len(counts)):
        rows = values[y == k]
        lows[k], highs[k] = np.fmin.reduce(rows, axis=0), np.fmax.reduce(rows, axis=0)
    order = lows.argsort(axis=0)
    apart = (np.take_along_axis(highs, order, 0)[:-1] < np.take_along_axis(lows, order, 0)[1:]).all(axis=0)
    leaks = apart & ~is_category & (np.isnan(values).mean(axis=0) < 0.5)
    # Codes and batches: the rows that share a value share a class. Three rows screen the columns.
    pure = np.zeros(values.shape[1], int)
    for row in (0, len(y) // 2, len(y) - 1):
        alike = values == values[row]
        size = alike.sum(axis=0)
        pure += (size > 1) & (alike[y == y[row]].sum(axis=0) >= 0.8 * size)
    allowed = _ERRORS_LEFT * (len(y) - counts.max())
    for column in np.flatnonzero(pure > 1):
        codes, levels = pd.factorize(values[:, column], use_na_sentinel=False)
        if len(levels) <= len(y) / 3:
            table = np.bincount(codes * len(counts) + y, minlength=len(levels) * len(counts))
            leaks[column] |= len(y) - table.reshape(len(levels), -1).max(axis=1).sum() <= allowed
    return np.flatnonzero(leaks)


def _sparse_leaks(X: sparse.csr_matrix, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    present = np.array([(X[y == k] != 0).getnnz(axis=0) for k in range(len(counts))])
    right = present.max(axis=0) + (counts[:, None] - present).max(axis=0)
    return np.flatnonzero(len(y) - right <= _ERRORS_LEFT * (len(y) - counts.max()))


def _mixed(values: np.ndarray, columns: np.ndarray) -> np.ndarray:
    """A hash of each value with its column. Their sum, which wraps around, identifies a row."""
    return pd.util.hash_array(pd.util.hash_array(values) + columns.astype(np.uint64))


def _dense_hashes(values: np.ndarray) -> np.ndarray:
    step = max(1, _SLICE // values.shape[1])
    parts = (values[start : start + step] for start in range(0, len(values), step))
    columns = np.arange(values.shape[1])
    return np.concatenate(
        [_mixed(p.ravel(), np.tile(columns, len(p))).reshape(p.shape).sum(axis=1) for p in parts]
    )


def _sparse_hashes(X: sparse.csr_matrix) -> np.ndarray:
    running = np.concatenate([np.zeros(1, np.uint64), _mixed(X.data, X.indices).cumsum()])
    return running[X.indptr[1:]] - running[X.indptr[:-1]]
