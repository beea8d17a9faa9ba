"""The terms that a refined model is made of: a line for each column, and curves and blanks as extras."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spsvm_core.selection.fitted_model import Effect, FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.columns import (
    CHUNK_CELLS,
    by_column,
    column_values,
    original_groups,
    profile,
)
from spsvm_core.tasks.losses import Loss

_KNOT_QUANTILES = np.array([0.02, 0.25, 0.5, 0.75, 0.98])
_FEW_VALUES = 4
_CURVE_RIDGE = 4.0
_INTERCEPT_RIDGE = 1e-6  # keeps the intercept finite for a class that the training rows lack
# What an extra must gain, for each class. Of two classes, chance gains this about once in 50 times.
_CURVE_COST = 2.0
_BLANK_COST = 1.5
_MOST_CURVES = 200


class Subset(NamedTuple):
    """What a model is made of, besides the always-kept columns."""

    groups: frozenset[int] = frozenset()
    extras: frozenset[int] = frozenset()


class Hats(NamedTuple):
    """The terms of a curve, in the design's units."""

    knots: np.ndarray
    heights: np.ndarray  # (terms, knots)
    trend: np.ndarray  # the slope of the straight line through each


@dataclass(frozen=True, eq=False)
class Extra:
    """Terms that may join a column's line, if they lower the loss by more than `cost`."""

    line: int
    terms: np.ndarray
    cost: float
    hats: Hats | None = None  # None for a blank's indicator


class Basis:
    """Term 0 is the intercept, term 1 + i is the design's column i, and the curves' terms follow.

    Lines are capped where far cells dominate, and put on a common scale, whatever the design's scaling.
    """

    def __init__(self, design: DesignMatrix, loss: Loss, curved: bool) -> None:
        (n_rows, self._n_columns), self.n_groups = design.X.shape, len(design.groups)
        columns = by_column(design.X)
        self._profile = found = profile(columns)
        self._has_limits = curved
        varies, many_valued = found.n_values > 1, found.n_values > _FEW_VALUES
        self.is_wide = design.shape.columns > n_rows

        # One entry for each line of each group. Constants and always-kept columns add nothing to a group.
        self.originals = original_groups(design, columns, varies)
        varies[list(design.blanks)] = True  # a column of ticks and blanks tells by its blanks alone
        kept = np.isin(np.arange(self._n_columns), design.always_keep)
        self._membership = Membership(design)
        members, owners = self._membership.members, self._membership.owners
        useful = (varies & ~kept)[members]
        self.member_line, self.member_group = members[useful] + 1, owners[useful]
        self.sizes = np.bincount(self.member_group, minlength=self.n_groups)
        self._always = np.append(0, np.flatnonzero(kept & varies) + 1)

        # A few values are coded from −1 to 1, so that a rare one is shrunk. A category keeps its scale.
        is_alone = np.zeros(self._n_columns, bool)
        is_alone[self.member_line[self.sizes[self.member_group] == 1] - 1] = True
        is_alone[list(design.blanks.values())] = True
        scale = np.where(is_alone | found.is_capped, (found.high - found.low) / 2, 1.0)
        scale = np.where(many_valued, found.spread, scale)
        self._scale = np.where(varies & (scale > 0), scale, 1.0)
        self._centre = np.zeros(self._n_columns) if sparse.issparse(columns) else found.mean

        classes = loss.freedom + 1
        self.extras = [
            Extra(column + 1, np.array([indicator + 1]), _BLANK_COST * classes)
            for column, indicator in design.blanks.items()
        ]
        hats = []
        if curved and many_valued.sum() <= n_rows:
            first = 1 + self._n_columns
            for column in _most_promising(columns, np.flatnonzero(many_valued), loss):
                limits = found.low[column], found.high[column]
                shape, terms = _hats(column_values(columns, column), *limits, sparse.issparse(columns))
                own = np.arange(first, first := first + terms.shape[0])
                self.extras.append(Extra(column + 1, own, _CURVE_COST * classes, shape))
                hats.append(terms)
        self.matrix = self._stacked(columns, hats)
        self.ridge = np.full(self.matrix.shape[0], _CURVE_RIDGE)
        self.ridge[0], self.ridge[1 : 1 + self._n_columns] = _INTERCEPT_RIDGE, 1.0
        self.extra_lines = np.array([extra.line for extra in self.extras], np.intp)
        self.extra_costs = np.array([extra.cost for extra in self.extras])
        self.group_costs = self._group_costs(loss, many_valued)

    def _stacked(self, columns: Any, hats: list[Any]) -> Any:
        """In single precision, which halves the time of a scan over all the terms."""
        low, high, d = self._profile.low, self._profile.high, self._n_columns
        if sparse.issparse(columns):
            lines, owner = columns.copy(), np.repeat(np.arange(d), np.diff(columns.indptr))
            lines.data = np.clip(lines.data, low[owner], high[owner]) / self._scale[owner]
            ones = sparse.csr_matrix(np.ones((1, columns.shape[1])))
            return sparse.vstack([ones, lines, *hats], format="csr", dtype=np.float32)
        matrix = np.ones((1 + d + sum(map(len, hats)), columns.shape[1]), np.float32)
        size = max(1, CHUNK_CELLS // columns.shape[1])
        for part in (slice(first, min(first + size, d)) for first in range(0, d, size)):
            capped = np.clip(columns[part], low[part, None], high[part, None])
            matrix[1:][part] = (capped - self._centre[part, None]) / self._scale[part, None]
        if hats:
            np.concatenate(hats, out=matrix[1 + d :])
        return matrix

    def _group_costs(self, loss: Loss, many_valued: np.ndarray) -> np.ndarray:
        """For what a group's size gains by chance, or a category would win by its number of levels."""
        information = loss.most_curvature * loss.weights.sum() * (self._profile.spread / self._scale) ** 2
        freedom = information / (information + 1)
        if self.is_wide:
            freedom[many_valued] = 0  # a few large groups fit any labels, so their sizes do not add up
        of_groups = np.bincount(self.member_group, freedom[self.member_line - 1], self.n_groups)
        return 0.75 * loss.freedom * np.maximum(of_groups - 1, 0)

    def lines(self, groups: Iterable[int]) -> np.ndarray:
        """For each term, how many of the groups hold it. The intercept and the always kept count once."""
        is_chosen = np.zeros(self.n_groups, bool)
        is_chosen[np.fromiter(groups, np.intp)] = True
        counts = np.bincount(self.member_line[is_chosen[self.member_group]], minlength=len(self.ridge))
        counts[self._always] = 1
        return counts

    def holds(self, subset: Subset) -> np.ndarray:
        """Above zero for each term of the subset's model."""
        counts = self.lines(subset.groups)
        for extra in subset.extras:
            counts[self.extras[extra].terms] = 1
        return counts

    def subset(self, groups: Iterable[int], extras: Iterable[int]) -> Subset:
        """The groups, with those of the extras that belong to their columns or to the always kept."""
        groups, extras = frozenset(groups), np.fromiter(extras, np.intp)
        if len(extras):
            extras = extras[self.lines(groups)[self.extra_lines[extras]] > 0]
        return Subset(groups, frozenset(extras.tolist()))

    def cost(self, subset: Subset) -> float:
        return float(
            self.group_costs[list(subset.groups)].sum() + self.extra_costs[list(subset.extras)].sum()
        )

    def values(self, terms: np.ndarray) -> Any:
        """Shape (terms, N). Sparse only if the design is, and the result is large."""
        values = self.matrix[terms].astype(float)
        return values.toarray() if sparse.issparse(values) and len(terms) <= 64 else values

    def model(self, subset: Subset, terms: np.ndarray, coef: np.ndarray) -> FittedModel:
        """The fit in the design's own units. It lists every column of the groups, even a constant."""
        is_line = (terms >= 1) & (terms <= self._n_columns)
        used = terms[is_line] - 1
        columns = np.union1d(self._membership.columns(np.fromiter(subset.groups, np.intp)), used)
        slopes = np.zeros((len(coef), self._n_columns))
        slopes[:, used] = coef[:, is_line] / self._scale[used]

        low, high = self._profile.low, self._profile.high
        capped = used[self._profile.is_capped[used] & self._has_limits]
        limits = np.column_stack([low[capped], high[capped]])
        at_limits = slopes[:, capped].T[:, :, None] * (limits - self._centre[capped, None])[:, None]
        curves = {curve.column: curve for curve in map(Effect, capped.tolist(), limits, at_limits)}
        for extra in map(self.extras.__getitem__, subset.extras):
            if (hats := extra.hats) is not None:
                column, weights = extra.line - 1, coef[:, np.searchsorted(terms, extra.terms)]
                line = hats.knots.clip(low[column], high[column]) - self._centre[column]
                curves[column] = Effect(
                    column, hats.knots, slopes[:, column, None] * line + weights @ hats.heights
                )
                slopes[:, column] += weights @ hats.trend
        centre = self._centre.copy()
        centre[list(curves)] = 0  # a curve is centred already
        shapes = tuple(curves[column] for column in sorted(curves))
        return FittedModel(columns, slopes[:, columns], coef[:, 0] - slopes @ centre, curves=shapes)


def _peaks(values: np.ndarray) -> np.ndarray:
    """The knots of a column's hat functions."""
    ordered = np.sort(values)
    peaks = set(ordered[np.rint(_KNOT_QUANTILES * (len(ordered) - 1)).astype(int)].tolist())
    if len(peaks) < 4:
        others = ordered[ordered != ordered[len(ordered) // 2]]
        peaks.update(others[np.rint(_KNOT_QUANTILES[1:4] * (len(others) - 1)).astype(int)].tolist())
    return np.array(sorted(peaks))


def _hat_values(values: np.ndarray, peaks: np.ndarray) -> np.ndarray:
    """For each peak, the function that is 1 there and falls to 0 at its neighbours."""
    hats = np.interp(values, peaks, np.arange(len(peaks))).astype(np.float32)
    hats = 1 - np.abs(hats - np.arange(len(peaks), dtype=np.float32)[:, None])
    return np.maximum(hats, 0, out=hats)


def _hats(values: np.ndarray, low: float, high: float, keep_sparse: bool) -> tuple[Hats, Any]:
    """A column's hat functions, scaled together to a total variance of 1, and their values in its rows."""
    values = np.ascontiguousarray(values)
    peaks = _peaks(values)
    knots = np.array(sorted({*peaks.tolist(), low, high}))
    terms, heights = _hat_values(values, peaks), _hat_values(np.append(knots, 0), peaks)
    means = terms.sum(axis=1, keepdims=True) / len(values)
    scale = np.sqrt(max(np.vdot(terms, terms) / len(values) - np.vdot(means, means), 1 / len(values)))
    origin = heights[:, -1:] if keep_sparse else means
    terms -= origin
    terms /= scale
    line = (values.clip(low, high) - low) / (high - low)
    line = (line - line.sum() / len(line)).astype(np.float32)
    trend = (terms @ line).astype(float) / float(line @ line) / (high - low)
    hats = Hats(knots, (heights[:, :-1] - origin) / scale, trend)
    return hats, sparse.csr_matrix(terms) if keep_sparse else terms


def _most_promising(columns: Any, candidates: np.ndarray, loss: Loss) -> list[int]:
    """The columns that may be curved: of very many, those whose curves tell most by themselves."""
    room = int(np.clip(10_000_000 // columns.shape[1], 30, _MOST_CURVES))
    if len(candidates) <= room:
        return candidates.tolist()
    pull = loss.at(np.zeros((loss.n_scores, columns.shape[1]))).gradient
    pull -= pull.sum(axis=1, keepdims=True) * loss.weights / loss.weights.sum()
    told = []
    for column in candidates:
        values = np.ascontiguousarray(column_values(columns, column))
        hats = _hat_values(values, _peaks(values))
        hats -= hats.mean(axis=1, keepdims=True)
        told.append((((hats @ pull.T) ** 2).sum(axis=1) / ((hats**2).sum(axis=1) + 1)).sum())
    return np.sort(candidates[np.argsort(-np.array(told), kind="stable")[:room]]).tolist()
