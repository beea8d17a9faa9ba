"""What is odd about columns: cells far out, and exact copies. Matrices here have one row a column."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix

_FAR_OUT = 3.0  # Tukey's outer fences, in interquartile ranges
_DOMINATING = 1.5  # how many times far cells must multiply a column's variance before they are capped
_GAP = 4.0  # a far cell that is this many times as far from the median as the next is isolated
_MOST_ISOLATED = 0.02  # of the rows, at each end
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Profile:
    """One entry a column. Each range is (columns, 2), and lies within the one before it."""

    n_values: np.ndarray  # once it is trimmed
    median: np.ndarray
    whole: np.ndarray
    connected: np.ndarray  # without the isolated cells, which are mostly slips of the keyboard
    capped: np.ndarray  # and within the fences, if the far cells dominate
    # Of the column as `trimmed` gives it for the last two ranges.
    mean: np.ndarray
    spread: np.ndarray

    @property
    def is_trimmed(self) -> np.ndarray:
        return (self.capped != self.whole).any(axis=1)


def trimmed(values: np.ndarray, median: Any, connected: np.ndarray, capped: np.ndarray) -> np.ndarray:
    """One column or several, with the median for a cell outside `connected`, and then cut to `capped`."""
    is_isolated = (values < connected[..., :1]) | (values > connected[..., 1:])
    typical = np.where(is_isolated, np.asarray(median)[..., None], values)
    return typical.clip(capped[..., :1], capped[..., 1:], out=typical)


def profile(columns: Any, caps: bool = True) -> Profile:
    """Without `caps`, only isolated cells are trimmed."""
    dominating = _DOMINATING if caps else np.inf
    if sparse.issparse(columns):
        return _sparse_profile(columns, dominating)
    size = max(1, CHUNK_CELLS // columns.shape[1])
    parts = [_dense_profile(columns[at : at + size], dominating) for at in range(0, len(columns), size)]
    return Profile(*map(np.concatenate, zip(*parts, strict=True)))


def _fences(median: Any, lower: np.ndarray, upper: np.ndarray) -> np.ndarray:
    """From the quartiles of the values other than the median, so that mostly zeros leave a range."""
    lower, upper = np.minimum(lower, median), np.maximum(upper, median)
    return np.column_stack([lower - _FAR_OUT * (upper - lower), upper + _FAR_OUT * (upper - lower)])


def _before_gap(ordered: np.ndarray, median: np.ndarray, fence: np.ndarray) -> np.ndarray:
    """For each rising row, its last value before the isolated ones."""
    top = ordered[:, -1 - max(1, int(_MOST_ISOLATED * ordered.shape[1])) :]
    way = top - median[:, None]
    is_gap = (way[:, 1:] > _GAP * way[:, :-1]) & (way[:, :-1] > 0) & (top[:, 1:] > fence[:, None])
    ends = np.column_stack([is_gap, np.ones(len(top), bool)]).argmax(axis=1)
    return top[np.arange(len(top)), ends]


def _dense_profile(columns: np.ndarray, dominating: float) -> tuple[np.ndarray, ...]:
    ordered = np.array(columns, dtype=float, order="C")
    ordered.sort(axis=1)
    each, n = np.arange(len(ordered)), ordered.shape[1]
    median = ordered[:, n // 2].copy()
    below, tied = (ordered < median[:, None]).sum(axis=1), (ordered == median[:, None]).sum(axis=1)
    inward = np.maximum(n - tied - 1, 0) // 4
    lower, upper = (
        ordered[each, np.minimum(np.where(place < below, place, place + tied), n - 1)]
        for place in (inward, np.maximum(n - tied - 1, 0) - inward)
    )
    fences, whole = _fences(median, lower, upper), ordered[:, [0, -1]]

    connected, capped = whole.copy(), whole.copy()
    far = np.flatnonzero((whole[:, 0] < fences[:, 0]) | (whole[:, 1] > fences[:, 1]))
    values, middle, fences = ordered[far], median[far], fences[far]
    connected[far, 0] = -_before_gap(-values[:, ::-1], -middle, -fences[:, 0])
    connected[far, 1] = _before_gap(values, middle, fences[:, 1])
    ends = connected[far]
    fences = fences.clip(ends[:, :1], ends[:, 1:])
    loose, tight = trimmed(values, middle, ends, ends), trimmed(values, middle, ends, fences)
    dominates = (loose.var(axis=1) / dominating > tight.var(axis=1))[:, None]
    capped[far], ordered[far] = np.where(dominates, fences, ends), np.sort(np.where(dominates, tight, loose))
    n_values = 1 + (ordered[:, 1:] != ordered[:, :-1]).sum(axis=1)
    return n_values, median, whole, connected, capped, ordered.mean(axis=1), ordered.std(axis=1)


def _sparse_profile(columns: sparse.csr_matrix, dominating: float) -> Profile:
    """The same, with zero in the median's place and no cell isolated. No zero may be stored."""
    (d, n), starts, counts = columns.shape, columns.indptr[:-1], np.diff(columns.indptr)
    owner = np.repeat(np.arange(d), counts)
    ordered = columns.data[np.lexsort((columns.data, owner))]
    last = np.maximum(counts - 1, 0)
    least, lower, upper, most = (
        np.where(counts > 0, np.append(ordered, 0.0)[starts + place], 0.0)
        for place in (0, last // 4, last - last // 4, last)
    )
    whole = np.column_stack([np.minimum(least, 0), np.maximum(most, 0)])
    fences = _fences(0.0, lower, upper).clip(whole[:, :1], whole[:, 1:])

    def moments(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean = np.bincount(owner, values, d) / n
        return mean, (np.bincount(owner, (values - mean[owner]) ** 2, d) + (n - counts) * mean**2) / n

    loose, tight = moments(ordered), moments(ordered.clip(*fences[owner].T))
    dominates = loose[1] / dominating > tight[1]
    mean, variance = np.where(dominates, tight, loose)
    capped = np.where(dominates[:, None], fences, whole)
    is_new = (np.diff(ordered.clip(*capped[owner].T), prepend=np.nan) != 0) | (
        np.diff(owner, prepend=-1) != 0
    )
    n_values = np.bincount(owner[is_new], minlength=d) + (counts < n)
    return Profile(n_values, np.zeros(d), whole, whole, capped, mean, np.sqrt(variance))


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
    """Shape (N,): one column of what `by_column` gives."""
    return columns[index].toarray()[0] if sparse.issparse(columns) else columns[index]
