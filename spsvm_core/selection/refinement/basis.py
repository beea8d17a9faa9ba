"""The terms of lines, curves and pairs on one design, and the way back from their weights to a model."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spsvm_core.frames import dense
from spsvm_core.selection.fitted_model import Effect, Factor, FittedModel, Pair, hats
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.columns import (
    CHUNK_CELLS,
    by_column,
    column_values,
    original_groups,
    profile,
    trimmed,
)
from spsvm_core.selection.refinement.structure import Extra, Structure

CURVE_FORMS = ((7, 4), (13, 9), (25, 20))  # knots, and terms
PAIR_FORMS = ((6, 1), (6, 3), (12, 6))  # a category's levels, and the terms of a number
_MOST_PAIR_TERMS = 36
_OUTER_QUANTILE = 0.02
_FEW_VALUES = 4
_FARTHEST = 1e9  # deviations; single precision cannot square a cell that is farther out
_INTERCEPT_RIDGE = 1e-6  # keeps the intercept finite for a class that the training rows lack
_MOST_DENSE_LINES = 64


class Terms(NamedTuple):
    """Some centred functions of one feature."""

    factor: Factor
    heights: np.ndarray  # (terms, the factor's terms)
    values: np.ndarray  # (terms, N), in the training rows


class Layout(NamedTuple):
    """Where a structure's terms stand: the intercept, then a line for each of `columns`, then the extras."""

    columns: np.ndarray
    blocks: dict[Extra, slice]
    ridge: np.ndarray  # (terms,)
    n_features: int

    @property
    def cost(self) -> float:
        return sum(extra.cost(self.n_features) for extra in self.blocks)

    @property
    def lines(self) -> slice:
        return slice(1, 1 + len(self.columns))


class Basis:
    """Lines are trimmed of far cells and put on a common scale, whatever the design's scaling.

    Without `caps`, which a straight model could not keep to, only isolated cells are trimmed.
    """

    def __init__(self, design: DesignMatrix, caps: bool) -> None:
        (self.n_rows, n_columns), self.n_groups = design.X.shape, len(design.groups)
        self._columns, self._caps, self.blanks = by_column(design.X), caps, design.blanks
        self.profile = found = profile(self._columns, caps)
        self.is_wide = design.shape.columns > self.n_rows
        self.is_trimmed, varies = found.is_trimmed, found.n_values > 1

        # One entry for each line of each group. Constants and always-kept columns add nothing to a group.
        self.originals = original_groups(design, self._columns, varies)
        varies[list(design.blanks)] = True  # a column of ticks and blanks tells by its blanks alone
        is_kept = np.isin(np.arange(n_columns), design.always_keep)
        self._membership = Membership(design)
        useful = (varies & ~is_kept)[self._membership.members]
        self.members, self.owners = self._membership.members[useful], self._membership.owners[useful]
        self.sizes = np.bincount(self.owners, minlength=self.n_groups)
        self._starts = np.cumsum(self.sizes) - self.sizes
        self.kept = np.flatnonzero(is_kept & varies)

        # The columns of a category share their source, and the first of them stands for it.
        self.feature_of = np.arange(n_columns)
        if design.sources is not None:
            n_plain = n_columns - len(design.blanks)
            firsts: dict[str, int] = {}
            self.feature_of[:n_plain] = list(map(firsts.setdefault, design.sources, range(n_plain)))
        self.is_category = np.bincount(self.feature_of)[self.feature_of] > 1

        # A few values are coded from −1 to 1, so that a rare one is shrunk. A category keeps its scale.
        scale = np.where(found.n_values > _FEW_VALUES, found.spread, np.ptp(found.capped, axis=1) / 2)
        self._scale = np.where(varies & (scale > 0) & ~self.is_category, scale, 1.0)
        self._centre = np.zeros(n_columns) if sparse.issparse(self._columns) else found.mean
        self.lines = self._all_lines()
        self._curves: dict[tuple[int, int, int], Terms] = {}
        self._tails: dict[tuple[int, int], list[tuple[int, np.ndarray, np.ndarray]]] = {}
        self._sides: dict[tuple[int, int, int], Terms] = {}

    def _all_lines(self) -> Any:
        """Shape (columns, N), in single precision, which halves the time of a scan."""
        found, columns = self.profile, self._columns
        if sparse.issparse(columns):
            lines, owner = columns.copy(), np.repeat(np.arange(columns.shape[0]), np.diff(columns.indptr))
            lines.data = lines.data.clip(*found.capped[owner].T) / self._scale[owner]
            return lines.astype(np.float32)
        lines, size = np.empty(columns.shape, np.float32), max(1, CHUNK_CELLS // self.n_rows)
        for part in (slice(first, first + size) for first in range(0, len(columns), size)):
            values = trimmed(columns[part], found.median[part], found.connected[part], found.capped[part])
            lines[part] = (values - self._centre[part, None]) / self._scale[part, None]
        return lines

    def lines_of(self, group: int) -> np.ndarray:
        return self.members[self._starts[group] :][: self.sizes[group]]

    def holders(self, groups: Iterable[int]) -> np.ndarray:
        """For each column, how many of the groups hold its line. An always-kept column counts once."""
        is_chosen = np.zeros(self.n_groups, bool)
        is_chosen[list(groups)] = True
        counts = np.bincount(self.members[is_chosen[self.owners]], minlength=len(self._scale))
        counts[self.kept] = 1
        return counts

    def regrouped(self, structure: Structure, groups: Iterable[int]) -> Structure:
        """With other groups, and without the extras whose columns are then gone."""
        groups = frozenset(groups)
        holders = self.holders(groups)
        extras = tuple(extra for extra in structure.extras if all(holders[c] for c in extra.columns))
        return Structure(groups, extras, structure.line_variance)

    def limits(self, column: int, tails: int) -> np.ndarray:
        """The range that a column is cut to, for each form of its tails."""
        return (self.profile.capped, self.profile.connected, self.profile.whole)[tails][column]

    def wider_tails(self, column: int, tails: int) -> list[tuple[int, np.ndarray, np.ndarray]]:
        """The forms that give a column back more of its far cells: each with those rows, and how much."""
        if (key := (column, tails)) not in self._tails:
            self._tails[key] = []
            for form in range(tails + 1, 3):
                is_wider = (self.limits(column, form) != self.limits(column, form - 1)).any()
                if is_wider and np.ptp(self.limits(column, form)) < _FARTHEST * self._scale[column]:
                    excess = self.line(column, form) - self.line(column, tails)
                    self._tails[key].append((form, np.flatnonzero(excess), excess[excess != 0]))
        return self._tails[key]

    def _values(self, column: int, tails: int) -> np.ndarray:
        values, found = column_values(self._columns, column), self.profile
        if tails == 2 or not self.is_trimmed[column]:
            return np.ascontiguousarray(values)
        return trimmed(values, found.median[column], found.connected[column], self.limits(column, tails))

    def line(self, column: int, tails: int) -> np.ndarray:
        return (self._values(column, tails) - self._centre[column]) / self._scale[column]

    def curve(self, column: int, form: int = 0, tails: int = 0) -> Terms:
        """For a column of three values or more."""
        if (key := (column, form, tails)) not in self._curves:
            self._curves[key] = _curve_terms(column, self._values(column, tails), *CURVE_FORMS[form])
        return self._curves[key]

    def side(self, feature: int, n_levels: int, n_terms: int) -> Terms:
        """What a feature brings to a pair: its largest levels, or its line and its broadest bends."""
        if (key := (feature, n_levels, n_terms)) not in self._sides:
            make = self._levels if self.is_category[feature] else self._line_and_bends
            self._sides[key] = make(feature, n_levels if self.is_category[feature] else n_terms)
        return self._sides[key]

    def _levels(self, feature: int, count: int) -> Terms:
        columns = np.flatnonzero(self.feature_of == feature)
        columns = np.sort(columns[np.argsort(-self.profile.spread[columns].round(9), kind="stable")[:count]])
        values, means = dense(self._columns[columns]), self.profile.mean[columns]
        heights = _principal(np.eye(len(columns)), np.cov(values), count)
        terms = (heights @ (values - means[:, None])).astype(np.float32)
        return Terms(Factor(tuple(columns.tolist())), np.column_stack([-heights @ means, heights]), terms)

    def _line_and_bends(self, column: int, count: int) -> Terms:
        mean, scale = self.profile.mean[column], self._scale[column]
        line = ((self._values(column, 0) - mean) / scale).astype(np.float32)
        if count == 1 or self.profile.n_values[column] < 3:
            knots = self.limits(column, 0)
            return Terms(Factor((column,), knots), (knots[None] - mean) / scale, line[None])
        curve = self.curve(column, sum(count > n_terms for _, n_terms in CURVE_FORMS[:-1]))
        heights = np.vstack([(curve.factor.knots - mean) / scale, curve.heights[: count - 1]])
        return Terms(curve.factor, heights, np.vstack([line, curve.values[: count - 1]]))

    def sides(self, pair: Extra) -> list[Terms]:
        """In the finest form, a side with few terms leaves the other room for more."""
        n_levels, n_terms = PAIR_FORMS[pair.form]
        sides = [self.side(feature, n_levels, n_terms) for feature in pair.columns]
        if pair.form == len(PAIR_FORMS) - 1:
            room = max(n_terms, _MOST_PAIR_TERMS // min(len(side.values) for side in sides))
            sides = [self.side(feature, n_levels, room) for feature in pair.columns]
        return sides

    def terms(self, structure: Structure) -> tuple[Layout, Any]:
        """A structure's layout, and its terms' values as (terms, N). They are sparse only if many are."""
        columns, tails = np.flatnonzero(self.holders(structure.groups)), structure.forms("tails")
        lines = self.lines[columns]
        is_sparse = sparse.issparse(lines) and len(columns) > _MOST_DENSE_LINES
        if tails:
            lines = lines.tolil() if is_sparse else dense(lines)
            for (column,), form in tails.items():
                lines[np.searchsorted(columns, column)] = self.line(column, form)
        extras = structure.weighted_extras
        parts = [np.ones((1, self.n_rows)), lines, *(self._extra_values(extra, tails) for extra in extras)]
        sizes = [part.shape[0] for part in parts]
        ends = np.cumsum(sizes).tolist()
        ridges = [_INTERCEPT_RIDGE, 1 / structure.line_variance, *(1 / extra.variance for extra in extras)]
        n_features = int(np.count_nonzero(self.feature_of[columns] == columns))
        layout = Layout(
            columns,
            dict(zip(extras, map(slice, ends[1:], ends[2:]), strict=True)),
            np.repeat(ridges, sizes),
            n_features,
        )
        if is_sparse:
            return layout, sparse.vstack(parts, format="csr", dtype=np.float32)
        return layout, np.concatenate(list(map(dense, parts)), dtype=np.float32)

    def n_terms(self, extra: Extra) -> int:
        return self._extra_values(extra, {}).shape[0]

    def _extra_values(self, extra: Extra, tails: dict[tuple[int, ...], int]) -> Any:
        if extra.kind == "blank":
            return self.lines[[self.blanks[extra.columns[0]]]]
        if extra.kind == "curve":
            return self.curve(extra.columns[0], extra.form, tails.get(extra.columns, 0)).values
        first, second = self.sides(extra)
        return (first.values[:, None] * second.values).reshape(-1, self.n_rows)

    def model(self, structure: Structure, layout: Layout, coef: np.ndarray) -> FittedModel:
        """The fit in the design's own units. It lists every column of the groups, even a constant."""
        weights = {extra: coef[:, block] for extra, block in layout.blocks.items()}
        marks = {self.blanks[extra.columns[0]]: w for extra, w in weights.items() if extra.kind == "blank"}
        used = np.array([*layout.columns, *marks], np.intp)
        slopes = np.zeros((len(coef), len(self._scale)))
        slopes[:, used] = np.hstack([coef[:, layout.lines], *marks.values()]) / self._scale[used]

        tails, curves, pairs = structure.forms("tails"), {}, []
        for column in used[self.is_trimmed[used] & self._caps].tolist():
            limits = self.limits(column, tails.get((column,), 0))
            if (column,) not in tails or (limits != self.profile.whole[column]).any():
                curves[column] = self._effect(column, limits, slopes)
        for extra, own in weights.items():
            if extra.kind == "curve":
                column = extra.columns[0]
                terms = self.curve(column, extra.form, tails.get(extra.columns, 0))
                curves[column] = self._continued(
                    self._effect(column, terms.factor.knots, slopes), own @ terms.heights
                )
            elif extra.kind == "pair":
                first, second = self.sides(extra)
                grid = own.reshape(len(coef), len(first.heights), -1)
                pairs.append(Pair(first.factor, second.factor, first.heights.T @ grid @ second.heights))

        centre = self._centre.copy()
        centre[list(curves)] = 0  # a curve is centred already
        columns = np.union1d(self._membership.columns(np.fromiter(structure.groups, np.intp)), used)
        return FittedModel(
            columns,
            slopes[:, columns],
            coef[:, 0] - slopes @ centre,
            curves=tuple(curves[column] for column in sorted(curves)),
            pairs=tuple(pairs),
        )

    def _effect(self, column: int, knots: Any, slopes: np.ndarray) -> Effect:
        return Effect(column, knots, slopes[:, column, None] * (knots - self._centre[column]))

    def _continued(self, line: Effect, bends: np.ndarray) -> Effect:
        """A curve goes on by its outer slope at each end that was not capped."""
        values, knots = line.values + bends, line.knots
        is_open = knots[[0, -1]] == self.profile.whole[line.column]
        outer = (np.diff(values) / np.diff(knots))[:, [0, -1]]
        return Effect(line.column, knots, values, outer * is_open if is_open.any() else None)


def _quantile_knots(values: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The knots, of which the first and last are the column's ends; and those that set the prior's scale."""
    distinct, repeats = np.unique(values, return_counts=True)
    if len(distinct) <= count:
        return distinct, distinct
    # A value that fills much of the column, such as 0, would otherwise take most of the knots.
    reached = np.cumsum(np.minimum(repeats, max(2 * (len(values) - repeats.max()) / count, 1)))
    levels = np.linspace(_OUTER_QUANTILE, 1 - _OUTER_QUANTILE, count)
    inner = distinct[np.unique(np.searchsorted(reached, levels * reached[-1]))]
    if len(inner) < 3:
        inner = distinct[[0, len(distinct) // 2, -1]]
    return np.concatenate([distinct[:1], inner[1:-1], distinct[-1:]]), inner


def _curve_terms(column: int, values: np.ndarray, n_knots: int, n_terms: int) -> Terms:
    """The ways in which a column's effect may leave its line, the broadest first.

    The prior is a random walk from one knot to the next, so more knots add detail and little else.
    """
    knots, inner = _quantile_knots(values, n_knots)
    weights = hats(values, knots)
    means = weights.mean(axis=0)
    covariance = weights.T @ weights / len(values) - np.outer(means, means)
    ramps = np.tri(len(knots), len(knots) - 1, -1).T * (np.diff(knots) / np.diff(inner))[:, None]
    line = (knots - knots[0]) / (knots[-1] - knots[0])
    ramps -= np.outer(ramps @ covariance @ line / (line @ covariance @ line), line)
    heights = _principal(ramps - (ramps @ means)[:, None], covariance, n_terms)
    return Terms(Factor((column,), knots), heights, (heights @ weights.T).astype(np.float32))


def _principal(functions: np.ndarray, covariance: np.ndarray, count: int) -> np.ndarray:
    """Uncorrelated mixtures of some functions, the most variable first, with a total variance of 1."""
    variances, mixtures = np.linalg.eigh(functions @ covariance @ functions.T)
    largest = np.flatnonzero(variances > 1e-9 * variances[-1])[::-1][:count]
    return mixtures[:, largest].T @ functions / np.sqrt(variances[largest].sum())
