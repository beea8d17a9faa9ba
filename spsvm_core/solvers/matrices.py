"""The few operations on a matrix that differ between a dense array and a CSR matrix."""

import numpy as np
from scipy import sparse

from spsvm_core.frames import Matrix, dense

_MIXER = np.uint64(0x9E3779B97F4A7C15)


def take_columns(X: Matrix, columns: np.ndarray) -> Matrix:
    """Unlike indexing, this keeps a dense row in one piece."""
    return X[:, columns] if sparse.issparse(X) or not X.flags.c_contiguous else X.take(columns, 1)


def scaled_rows(rows: Matrix, factors: np.ndarray) -> Matrix:
    return rows.multiply(factors[:, None]).tocsr() if sparse.issparse(rows) else rows * factors[:, None]


def spread_over(rows: Matrix, signs: np.ndarray) -> Matrix:
    """Each row once for each of its ``signs``, times that sign, side by side."""
    if sparse.issparse(rows):
        return sparse.hstack([sparse.diags(sign) @ rows for sign in signs.T], format="csr")
    return np.einsum("mk,md->mkd", signs, rows, order="C").reshape(len(rows), -1)


def gram(rows: Matrix) -> np.ndarray:
    return dense(rows @ rows.T)


def column_squares(X: Matrix) -> np.ndarray:
    """Shape (d,): the sum of squares of each column of (N, d)."""
    if sparse.issparse(X):
        return np.bincount(X.indices, X.data**2, X.shape[1])
    return np.einsum("ij,ij->j", X, X)


def distinct_rows(X: Matrix, kinds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One of each set of equal rows of one kind, in an order of their own; and each row's set."""
    _, first, copy_of = np.unique(
        _row_hashes(X) + kinds.astype(np.uint64), return_index=True, return_inverse=True
    )
    copies = np.flatnonzero(first[copy_of] != np.arange(len(kinds)))
    originals = first[copy_of[copies]]
    if len(copies) and ((X[copies] != X[originals]).sum() or (kinds[copies] != kinds[originals]).any()):
        return np.arange(len(kinds)), np.arange(len(kinds))  # two different rows share a hash
    return first, copy_of


def _row_hashes(X: Matrix) -> np.ndarray:
    spaced = np.arange(1, X.shape[1] + 1, dtype=np.uint64) * _MIXER
    odd: np.ndarray = (spaced ^ spaced >> 29) * _MIXER | 1
    if not sparse.issparse(X):
        height = max(1, 2**16 // max(X.shape[1], 1))  # a block at a time, to spare two copies of X
        return np.concatenate([_bits(X[top : top + height]) @ odd for top in range(0, len(X), height)])
    running = np.concatenate([np.zeros(1, np.uint64), np.cumsum(_bits(X.data) * odd[X.indices])])
    return np.diff(running[X.indptr])


def _bits(values: np.ndarray) -> np.ndarray:
    bits = np.add(values, 0.0, order="C").view(np.uint64)  # adding 0 turns -0 into 0
    return bits ^ bits >> 31
