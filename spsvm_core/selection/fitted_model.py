"""The fitted model: one additive score of lines, curves and pairs, on the columns of a design matrix."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np

from spsvm_core.frames import Matrix, dense


class FeatureMap(Protocol):
    def transform(self, X: Any) -> np.ndarray: ...


def hats(x: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Shape (N, knots): the weights that interpolate between the knots at each x, and stay flat outside."""
    place = np.interp(x, knots, np.arange(len(knots)))
    return np.maximum(1 - np.abs(np.subtract.outer(np.arange(len(knots)), place)), 0).T


class Effect(NamedTuple):
    """What one column adds to each score: straight lines between the knots, and a slope beyond each end."""

    column: int
    knots: np.ndarray  # (n,), rising, in the design's units
    values: np.ndarray  # (scores, n)
    tails: np.ndarray | None = None  # (scores, 2): the slopes below and above the knots; None is flat

    @property
    def kind(self) -> str:
        return "curved" if len(self.knots) > 2 else "capped"

    def at(self, x: np.ndarray) -> np.ndarray:
        """Shape (N, scores) for N values of the column, or (scores,) for one."""
        within = np.array([np.interp(x, self.knots, row) for row in self.values]).T
        if self.tails is None:
            return within
        beyond = np.stack([np.minimum(x - self.knots[0], 0), np.maximum(x - self.knots[-1], 0)], axis=-1)
        return within + beyond @ self.tails.T


class Factor(NamedTuple):
    """One side of a pair: one column with its knots, or the encoded columns of a category."""

    columns: tuple[int, ...]
    knots: np.ndarray | None = None

    def terms(self, features: Any) -> np.ndarray:
        """Shape (N, terms), from the design's rows: a hat for each knot, or 1 and then the columns."""
        x = dense(features[:, list(self.columns)])
        return np.column_stack([np.ones(len(x)), x]) if self.knots is None else hats(x[:, 0], self.knots)


class Pair(NamedTuple):
    """What two features add together, beyond what each adds alone. Between two numbers it is bilinear."""

    first: Factor
    second: Factor
    values: np.ndarray  # (scores, the first's terms, the second's terms)

    @property
    def columns(self) -> tuple[int, ...]:
        return self.first.columns + self.second.columns

    def at(self, features: Any) -> np.ndarray:
        """Shape (N, scores), from the design's rows."""
        return ((self.first.terms(features) @ self.values) * self.second.terms(features)).sum(axis=2).T


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A score on some columns of the design, or of ``feature_map``'s output for a kernel.

    A column with a curve counts by that alone. Its `coef` is then only the curve's overall slope, for show.
    """

    columns: np.ndarray  # (m,), rising; those of the curves and pairs are among them
    coef: np.ndarray  # (scores, m): one score, or one for each of many classes
    intercept: np.ndarray  # (scores,)
    feature_map: FeatureMap | None = None
    curves: tuple[Effect, ...] = ()
    pairs: tuple[Pair, ...] = ()
    limits: tuple[float, float] = (-np.inf, np.inf)  # the score is held within what the label can be

    @classmethod
    def from_dense(cls, coef: np.ndarray, intercept: np.ndarray) -> "FittedModel":
        """From a weight for every column, as (scores, columns)."""
        columns = np.flatnonzero(coef.any(axis=0))
        return cls(columns, coef[:, columns], np.asarray(intercept))

    def scores(self, X: Matrix) -> np.ndarray:
        """Shape (N, scores), from the design's rows. Of two classes, the second has the positive scores."""
        features = X if self.feature_map is None else self.feature_map.transform(X)
        weights = np.zeros((features.shape[1], len(self.coef)))
        weights[self.columns] = self.coef.T
        weights[[curve.column for curve in self.curves]] = 0
        total = np.asarray(features @ weights) + self.intercept
        if self.curves:
            total += _sum_of(self.curves, features)
        return sum((pair.at(features) for pair in self.pairs), total).clip(*self.limits)

    def contributions(self, row: np.ndarray) -> np.ndarray:
        """Like `coef`: what each column of one dense row adds to each score, without the pairs."""
        parts = self.coef * row[self.columns]
        for curve in self.curves:
            parts[:, np.searchsorted(self.columns, curve.column)] = curve.at(row[curve.column])
        return parts

    def sizes(self, n_columns: int) -> np.ndarray:
        """How much each of the design's columns counts. A curve goes by its span, as a U has no slope."""
        sizes = np.zeros(n_columns)
        sizes[self.columns] = np.abs(self.coef).sum(axis=0)
        for curve in self.curves:
            sizes[curve.column] = np.ptp(curve.values, axis=1).sum() / 4  # a line spans about four deviations
        for pair in self.pairs:
            sizes[list(pair.columns)] += np.ptp(pair.values, axis=(1, 2)).sum() / 4 / len(pair.columns)
        return sizes

    def rescaled(self, slope: float, shift: Any = 0.0) -> "FittedModel":
        """The model whose scores are slope × these + shift, within the same limits."""
        curves = tuple(
            Effect(column, knots, slope * values, None if tails is None else slope * tails)
            for column, knots, values, tails in self.curves
        )
        pairs = tuple(pair._replace(values=slope * pair.values) for pair in self.pairs)
        intercept = slope * self.intercept + shift
        return replace(self, coef=slope * self.coef, intercept=intercept, curves=curves, pairs=pairs)

    def pruned(self, stays: np.ndarray, columns: np.ndarray) -> "FittedModel":
        """On `columns`, with only the weights that `stays` marks. Those of one column add up."""
        places = np.searchsorted(columns, self.columns[stays])
        coef = np.array([np.bincount(places, row[stays], len(columns)) for row in self.coef], float)
        return FittedModel(columns, coef, self.intercept)

    def alone(self) -> "FittedModel":
        """The same model, for rows that hold just its own columns."""
        place = {column: number for number, column in enumerate(self.columns.tolist())}

        def moved(factor: Factor) -> Factor:
            return factor._replace(columns=tuple(place[column] for column in factor.columns))

        curves = tuple(curve._replace(column=place[curve.column]) for curve in self.curves)
        pairs = tuple(Pair(moved(first), moved(second), values) for first, second, values in self.pairs)
        return replace(self, columns=np.arange(len(place)), feature_map=None, curves=curves, pairs=pairs)


def _sum_of(curves: Sequence[Effect], features: Any) -> np.ndarray:
    """Shape (N, scores). The capped lines, of which a wide model has hundreds, go in one product."""
    capped = [curve for curve in curves if len(curve.knots) == 2 and curve.tails is None]
    others = [curve for curve in curves if len(curve.knots) > 2 or curve.tails is not None]
    x = dense(features[:, [curve.column for curve in (*capped, *others)]])
    total: Any = sum(map(Effect.at, others, x.T[len(capped) :]))
    if capped:
        low, high = np.array([curve.knots for curve in capped]).T
        first, last = np.array([curve.values for curve in capped]).T
        way = (x[:, : len(capped)].clip(low, high) - low) / (high - low)
        total += way @ (last - first).T + first.sum(axis=1)
    return total
