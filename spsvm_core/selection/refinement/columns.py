"""What is odd about columns: cells far out, and exact copies. Matrices here have one row a column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix

_FAR_OUT = 3.0  # Tukey's outer fences, in interquartile ranges
_DOMINATING = 1.5  # how many times far cells must multiply a column's variance before they are capped
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Profile:
    """One entry a column. The mean and spread are of its values capped at `low` and `high`."""

    n_values: np.ndarray
    low: np.ndarray
    high: np.ndarray
    is_capped: np.ndarray
    mean: np.ndarray
    spread: np.ndarray


def profile(columns: Any) -> Profile:
    if sparse.issparse(columns):
        return _sparse_profile(columns)
    size = max(1, CHUNK_CELLS // columns.shape[1])
    parts = [_dense_profile(columns[first : first + size]) for first in range(0, len(columns), size)]
    return Profile(*map(np.concatenate, zip(*parts, strict=True)))


def _fences(median: Any, lower: np.ndarray, upper: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From the quartiles of the values other than the median, so that mostly zeros leave a range."""
    lower, upper = np.minimum(lower, median), np.maximum(upper, median)
    return lower - _FAR_OUT * (upper - lower), upper + _FAR_OUT * (upper - lower)


def _dense_profile(columns: np.ndarray) -> tuple[np.ndarray, ...]:
    ordered = np.array(columns, dtype=float, order="C")
    ordered.sort(axis=1)
    each, n = np.arange(len(ordered)), ordered.shape[1]
    median = ordered[:, n // 2]
    below, tied = (ordered < median[:, None]).sum(axis=1), (ordered == median[:, None]).sum(axis=1)
    inward = np.maximum(n - tied - 1, 0) // 4
    lower, upper = (
        ordered[each, np.minimum(np.where(place < below, place, place + tied), n - 1)]
        for place in (inward, np.maximum(n - tied - 1, 0) - inward)
    )
    low, high = _fences(median, lower, upper)
    least, most = ordered[:, 0], ordered[:, -1]
    mean, variance = ordered.mean(axis=1), ordered.var(axis=1)
    far = np.flatnonzero((least < low) | (most > high))
    within = np.clip(ordered[far], low[far, None], high[far, None])
    dominates = variance[far] > _DOMINATING * within.var(axis=1)
    is_capped = np.isin(each, far[dominates])
    mean[is_capped], variance[is_capped] = within[dominates].mean(axis=1), within[dominates].var(axis=1)
    return (
        1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1),
        np.where(is_capped, np.maximum(low, least), least),
        np.where(is_capped, np.minimum(high, most), most),
        is_capped,
        mean,
        np.sqrt(variance),
    )


def _sparse_profile(columns: sparse.csr_matrix) -> Profile:
    """The same, with zero in the median's place. No zero may be stored."""
    (d, n), starts, counts = columns.shape, columns.indptr[:-1], np.diff(columns.indptr)
    owner = np.repeat(np.arange(d), counts)
    ordered = columns.data[np.lexsort((columns.data, owner))]
    last = np.maximum(counts - 1, 0)
    least, lower, upper, most = (
        np.where(counts > 0, np.append(ordered, 0.0)[starts + place], 0.0)
        for place in (0, last // 4, last - last // 4, last)
    )
    least, most = np.minimum(least, 0), np.maximum(most, 0)
    low, high = _fences(0.0, lower, upper)

    def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.bincount(owner, values, d) / n
        return mean, (np.bincount(owner, (values - mean[owner]) ** 2, d) + (n - counts) * mean**2) / n

    raw, within = moments(ordered), moments(np.clip(ordered, low[owner], high[owner]))
    is_capped = raw[1] > _DOMINATING * within[1]
    mean, variance = np.where(is_capped, within, raw)
    is_new = (np.diff(ordered, prepend=np.nan) != 0) | (np.diff(owner, prepend=-1) != 0)
    return Profile(
        np.bincount(owner[is_new], minlength=d) + (counts < n),
        np.where(is_capped, np.maximum(low, least), least),
        np.where(is_capped, np.minimum(high, most), most),
        is_capped,
        mean,
        np.sqrt(variance),
    )


def original_groups(design: DesignMatrix, columns: Any, varies: np.ndarray) -> np.ndarray:
    """For each group, the first whose columns are its own up to unit, origin and sign.

    It is −1 for a group that can add nothing: its columns are constant, or copy an always-kept one.
    """
    probes = np.random.default_rng(0).standard_normal((columns.shape[1], 3))
    seen = np.abs(columns @ (probes - probes.mean(axis=0))) * varies[:, None]
    prints = seen[:, :2] / np.maximum(seen.sum(axis=1, keepdims=True), 1e-300)
    prints[list(design.blanks)] += prints[list(design.blanks.values())]
    members, kept = Membership(design), prints[list(design.always_keep)]
    of_groups = [np.bincount(members.owners, part[members.members], members.n_groups) for part in prints.T]
    prints = np.vstack([np.zeros(2), kept, np.column_stack(of_groups)])

    order = np.argsort(prints[:, 0], kind="stable")
    is_new = np.append(True, np.abs(np.diff(prints[order], axis=0)).max(axis=1) > 1e-12)
    firsts = np.empty(len(order), np.intp)
    firsts[order] = np.minimum.reduceat(order, np.flatnonzero(is_new))[np.cumsum(is_new) - 1]
    return np.maximum(firsts[1 + len(kept) :] - 1 - len(kept), -1)


def by_column(X: Any) -> Any:
    """A design's matrix as the functions here take it."""
    if not sparse.issparse(X):
        return np.asarray(X, float).T
    if X.shape[0] * X.shape[1] <= min(CHUNK_CELLS, 20 * X.nnz):  # small and full enough to be quicker dense
        return X.toarray().astype(float, copy=False).T
    columns = sparse.csr_matrix(X.T, dtype=float, copy=True)
    columns.sum_duplicates()
    columns.eliminate_zeros()
    return columns


def column_values(columns: Any, index: int) -> np.ndarray:
    return columns[index].toarray()[0] if sparse.issparse(columns) else columns[index]
