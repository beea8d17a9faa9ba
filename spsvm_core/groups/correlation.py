"""Groups suggested by correlation: average linkage on |r|, without a d × d matrix on wide data.

Beyond BLOCK columns, each is linked to its best partners, strongest links first, into blocks that are each
clustered exactly. A weak cluster can so be divided between blocks.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.cluster.hierarchy import DisjointSet, leaves_list, linkage
from scipy.spatial.distance import squareform

from spsvm_core.groups.group_set import Group
from spsvm_core.groups.suggesting import largest_first

BLOCK = 1500  # the most columns that are clustered at once
PARTNERS = 5
MAX_COLUMNS = 30_000  # finding partners takes time that does grow with the square
MAX_CELLS = 6_000_000


@dataclass(frozen=True, eq=False)
class CorrelationTree:
    """A dendrogram, as its leaves in order and the level at which each is joined to the next."""

    names: list[str]
    joins: np.ndarray  # (d − 1,): the mean |r| between the two clusters that the join unites
    profiles: np.ndarray  # (d, N): centred and of unit length, so that a dot product is a correlation
    notes: tuple[str, ...] = ()

    def clusters(self, threshold: float) -> list[np.ndarray]:
        """The leaves of each cluster of two or more."""
        runs = np.split(np.arange(len(self.names)), np.flatnonzero(self.joins < threshold) + 1)
        return [run for run in runs if len(run) > 1]

    def groups(self, threshold: float) -> list[Group]:
        groups = []
        for leaves in self.clusters(threshold):
            members = sorted(self.names[leaf] for leaf in leaves)
            groups.append(Group(f"like {members[0]}", tuple(members)))
        return largest_first(groups)

    def excerpt(self, threshold: float, most: int) -> "CorrelationTree":
        """The tree of at most ``most`` columns: from a wide table, some from each of the largest clusters."""
        if len(self.names) <= most:
            return self
        largest = sorted(self.clusters(threshold) or self.clusters(self.joins.max()), key=len, reverse=True)
        spaced = [run[:: -(-len(run) // max(most // 8, 2))] for run in largest[:most]]
        leaves = np.sort(np.concatenate(spaced)[:most])
        joins = np.minimum.reduceat(self.joins[: leaves[-1]], leaves[:-1])
        return CorrelationTree([self.names[leaf] for leaf in leaves], joins, self.profiles[leaves])


def correlation_tree(X: Any, columns: tuple[str, ...]) -> CorrelationTree:
    """Cluster the numeric columns of a frame or sparse matrix. A missing cell counts as the mean."""
    names, profiles, notes = _profiles(X, columns)
    leaves: list[int] = []
    joins: list[float] = []
    for block in _blocks(profiles):
        order, levels = _clustered(profiles[block])
        leaves.extend(block[order])
        joins.extend([*levels, 0.0])
    return CorrelationTree([names[leaf] for leaf in leaves], np.array(joins[:-1]), profiles[leaves], notes)


def _profiles(X: Any, columns: tuple[str, ...]) -> tuple[list[str], np.ndarray, tuple[str, ...]]:
    is_frame = isinstance(X, pd.DataFrame)
    numeric = (
        [i for i, dtype in enumerate(X.dtypes) if dtype.kind in "biuf"] if is_frame else range(len(columns))
    )
    chosen = np.array(
        sorted(numeric, key=columns.__getitem__), dtype=int
    )  # by name, so that order cannot matter
    values = X.iloc[:, chosen].to_numpy(dtype=float) if is_frame else sparse.csr_matrix(X)[:, chosen]
    notes = []
    if len(chosen) > MAX_COLUMNS:
        spread = np.nanvar(values, axis=0) if is_frame else values.getnnz(axis=0)
        widest = np.sort(np.argsort(-spread, kind="stable")[:MAX_COLUMNS])
        chosen, values = chosen[widest], values[:, widest]
        notes.append(f"Only the {MAX_COLUMNS:,} columns that vary most were compared.")
    if values.shape[0] > (n_rows := MAX_CELLS // max(len(chosen), 1)):
        values = values[np.random.default_rng(0).choice(values.shape[0], n_rows, replace=False)]
        notes.append(f"The correlations are those of {n_rows:,} rows drawn at random.")

    rows = np.array(values.T if is_frame else values.T.toarray(), order="C")
    missing = np.isnan(rows)
    rows[missing] = 0
    rows /= np.maximum(np.abs(rows).max(axis=1, keepdims=True), np.finfo(float).tiny)
    rows -= rows.sum(axis=1, keepdims=True) / np.maximum((~missing).sum(axis=1, keepdims=True), 1)
    rows[missing] = 0
    lengths = np.linalg.norm(rows, axis=1)
    varying = lengths > 1e-10
    profiles = (rows[varying] / lengths[varying, None]).astype(np.float32)
    return [columns[i] for i in chosen[varying]], profiles, tuple(notes)


def _blocks(profiles: np.ndarray) -> list[np.ndarray]:
    """Sets of at most BLOCK columns, made by linking each to its best partners, strongest links first."""
    d = len(profiles)
    if d <= BLOCK:
        return [np.arange(d)] if d else []
    partners = np.empty((d, PARTNERS), dtype=int)
    strengths = np.empty((d, PARTNERS))
    for start in range(0, d, 256):
        own = np.arange(start, min(start + 256, d))
        strength = profiles[own] @ profiles.T
        np.abs(strength, out=strength)
        best = own
        for rank in range(PARTNERS):
            strength[own - start, best] = -1
            partners[own, rank] = best = strength.argmax(axis=1)
            strengths[own, rank] = strength[own - start, best]

    sets = DisjointSet(range(d))
    for link in np.argsort(-strengths, axis=None, kind="stable").tolist():
        column, partner = link // PARTNERS, int(partners.flat[link])
        if sets.subset_size(column) + sets.subset_size(partner) <= BLOCK:
            sets.merge(column, partner)
    return [np.array(sorted(block)) for block in sets.subsets()]


def _clustered(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    d = len(profiles)
    if d == 1:
        return np.zeros(1, dtype=int), np.zeros(0)
    merges = linkage(squareform(np.maximum(1 - np.abs(profiles @ profiles.T), 0), checks=False), "average")
    order = leaves_list(merges)
    last = np.argsort(order).tolist()  # for each node, the place of its last leaf
    levels = np.empty(d - 1)
    for left, right, distance, _ in merges:
        levels[last[int(left)]] = 1 - distance
        last.append(last[int(right)])
    return order, levels
