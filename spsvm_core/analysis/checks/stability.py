"""How often each group is selected when the rows change, and what could stand in for it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse, special

from spsvm_core.analysis.fitting import FitSettings, encode, fit_path, splits_within
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.tables import Dataset

DEFAULT_RESAMPLES = 60
PARTS = 3  # a resample leaves out one of this many
STAND_INS = 3
STAND_IN_FROM = 0.5
MOST_MEMBERS = 100  # of a larger group, this many evenly spaced columns are compared


@dataclass(frozen=True, eq=False)
class Stability:
    grid: np.ndarray
    counts: np.ndarray  # (steps, groups)
    resamples: int  # that are finished

    def frequencies(self, step: int) -> np.ndarray:
        """For each of the setup's groups, the share of the resamples that selected it."""
        return self.counts[step] / max(self.resamples, 1)

    def agreement(self, step: int) -> float | None:
        """Nogueira's index: 1 if every resample selects the same. Compare it with `by_chance`, not with 0."""
        shares = self.frequencies(step)
        at_random = shares.mean() * (1 - shares.mean())
        if self.resamples < 2 or at_random == 0:
            return None
        return float(1 - self.resamples / (self.resamples - 1) * (shares * (1 - shares)).mean() / at_random)

    def by_chance(self, step: int) -> float:
        """The agreement that pure noise can reach, since the resamples share rows and with them their luck.

        A useless group's statistic is taken as normal, and in two resamples as correlated by the share of
        rows that they have in common. Each resample selects the largest in size. A less steady method
        agrees less.
        """
        share, overlap = self.frequencies(step).mean(), 1 - 1 / PARTS
        cut, slope = -special.ndtri(share / 2), np.sqrt((1 - overlap) / (1 + overlap))
        in_both = 2 * share - 4 * (special.owens_t(cut, slope) + special.owens_t(cut, 1 / slope))
        return float((in_both - share**2) / (share * (1 - share)))


def _selections(
    dataset: Dataset, rows: np.ndarray, fit_settings: FitSettings, grid: np.ndarray
) -> Iterator[np.ndarray]:
    """At each step, the selected groups as packed bits."""
    design = encode(dataset, rows, fit_settings).design
    for step in fit_path(fit_settings.model, design, grid):
        is_selected = np.zeros(len(design.groups), bool)
        is_selected[step.selected] = True
        yield np.packbits(is_selected)


def plan_stability(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[Stability]:
    """The path on stratified two-thirds of the training rows, or of their subjects.

    Its steps line up with those of the whole exploration.
    """
    wanted, grid, n_groups = (
        analysis.checks.resamples or DEFAULT_RESAMPLES,
        setup.including(analysis.choice).grid,
        len(setup.group_names),
    )
    # Tiny classes allow only two parts a round.
    splits = splits_within(dataset, setup.train, PARTS, analysis.seed, -(-wanted // 2), at_random=True)[
        :wanted
    ]
    fit_settings = replace(setup.fit_settings, model=replace(setup.model, refit=False, panel=()))
    if setup.model.panel:  # it never changes, so ask how often a list of its size has each member
        fit_settings = replace(fit_settings, groups=replace(fit_settings.groups, use_prices=False))

    def combine(items: list[list[np.ndarray]]) -> Stability:
        paths = [path for path in items if len(path) == len(grid)]
        counts = np.zeros((len(grid), n_groups), np.uint16)
        for path in paths:
            counts += np.unpackbits(np.array(path), axis=1, count=n_groups)
        return Stability(grid, counts, len(paths))

    tasks = [partial(_selections, dataset, split.train, fit_settings, grid) for split in splits]
    return Plan(tasks, combine, len(tasks) * len(grid), doing="Resampling")


def _correlations(X: Any) -> Any:
    """A function from some columns to every column's correlations with them. Sparse rows stay sparse."""
    n_rows, mean = X.shape[0], np.asarray(X.mean(axis=0)).ravel()
    if sparse.issparse(X):
        X, squares = X.tocsc(), np.asarray(X.multiply(X).mean(axis=0)).ravel()
    else:
        X, mean = X - mean, np.zeros_like(mean)
        squares = np.einsum("ij,ij->j", X, X) / n_rows
    variance = squares - mean**2
    spread = np.sqrt(np.where(variance > 1e-12 * squares, variance, np.inf))

    def with_columns(columns: Sequence[int]) -> np.ndarray:
        products = X.T @ X[:, columns]
        products = products.toarray() if sparse.issparse(products) else products
        return (products / n_rows - np.outer(mean, mean[columns])) / np.outer(spread, spread[columns])

    return with_columns


def stand_ins(
    design: DesignMatrix, selected: Sequence[int], of: Sequence[int]
) -> list[list[tuple[int, float]]]:
    """For each of the groups `of`, the unselected groups most like it, each with its likeness.

    Between single columns that is their correlation. Between groups it is the mean, over the selected
    group's columns, of the largest absolute correlation with any column of the other.
    """
    groups, with_columns = list(design.groups.values()), _correlations(design.X)
    sizes = np.array([len(group) for group in groups])
    members, starts = np.concatenate(groups), np.cumsum(sizes) - sizes
    found = []
    for group in of:
        correlations = with_columns(list(groups[group])[:: -(-sizes[group] // MOST_MEMBERS)])[members]
        likeness = np.maximum.reduceat(np.abs(correlations), starts).mean(axis=1).clip(max=1)
        likeness[list(selected)] = 0
        signs = np.where((sizes == 1) & (sizes[group] == 1), np.sign(correlations[starts, 0]), 1)
        nearest = np.argsort(-likeness.round(12), kind="stable")[:STAND_INS]
        found.append(
            [(int(g), float(signs[g] * likeness[g])) for g in nearest if likeness[g] >= STAND_IN_FROM]
        )
    return found
