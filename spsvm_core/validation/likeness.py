"""The groups whose columns are most like those of another."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from spsvm_core.frames import dense
from spsvm_core.selection.model import DesignMatrix

MOST_ALIKE = 3
ALIKE_FROM = 0.5
MOST_MEMBERS = 100  # of a larger group, this many evenly spaced columns are compared


def _correlations(X: Any, columns: Sequence[int]) -> np.ndarray:
    """Shape (all columns, `columns`). Sparse rows stay sparse."""
    n_rows, mean = X.shape[0], np.asarray(X.mean(axis=0)).ravel()
    if sparse.issparse(X):
        X, squares = X.tocsc(), np.asarray(X.multiply(X).mean(axis=0)).ravel()
    else:
        X, mean = X - mean, np.zeros_like(mean)
        squares = np.einsum("ij,ij->j", X, X) / n_rows
    variance = squares - mean**2
    spread = np.sqrt(np.where(variance > 1e-12 * squares, variance, np.inf))
    products = dense(X.T @ X[:, columns])
    return (products / n_rows - np.outer(mean, mean[columns])) / np.outer(spread, spread[columns])


def look_alikes(design: DesignMatrix, group: int, listed: Sequence[int]) -> dict[int, float]:
    """The few groups outside `listed` that are most like `group`, each with its likeness, the nearest first.

    Between single columns that is their correlation. Between groups it is the mean, over the columns of
    `group`, of the largest absolute correlation with any column of the other.
    """
    groups = list(design.groups.values())
    sizes = np.array([len(columns) for columns in groups])
    members, starts = np.concatenate(groups), np.cumsum(sizes) - sizes
    compared = list(groups[group])[:: math.ceil(sizes[group] / MOST_MEMBERS)]
    correlations = _correlations(design.X, compared)[members]
    likeness = np.maximum.reduceat(np.abs(correlations), starts).mean(axis=1).clip(max=1)
    likeness[list(listed)] = 0
    signs = np.where((sizes == 1) & (sizes[group] == 1), np.sign(correlations[starts, 0]), 1)
    nearest = np.argsort(-likeness.round(12), kind="stable")[:MOST_ALIKE]
    return {
        int(other): float(signs[other] * likeness[other])
        for other in nearest
        if likeness[other] >= ALIKE_FROM
    }
