"""How much of its fit a model loses without each selected group."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from spsvm_core.labels import is_numeric
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, Step
from spsvm_core.selection.retraining import row_weights

MOST_GROUPS = 50
MOST_ROWS = 1500
_RIDGE = 0.01  # on the parts' correlations, since with many groups and few rows any can stand in for any


class Importance(NamedTuple):
    groups: np.ndarray  # those with the largest weights, up to MOST_GROUPS; the most missed first
    lost: np.ndarray  # for each, a share of what the model gains over a constant prediction; or the R² lost


def sample_by_class(y: np.ndarray, most: int) -> np.ndarray:
    """At most so many positions, always the same. The large classes are thinned, so that a rare one shows."""
    if len(y) <= most:
        return np.arange(len(y))
    shuffled = np.random.default_rng(0).permutation(len(y))
    if is_numeric(y):
        return np.sort(shuffled[:most])
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    turn = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
    return np.sort(by_class[np.argsort(turn, kind="stable")[:most]])


def part_of(model: FittedModel, columns: Any) -> FittedModel:
    """What some of the design's columns add to the scores."""
    held = np.isin(model.columns, columns)
    curves = tuple(curve for curve in model.curves if curve.column in columns)
    return FittedModel(model.columns[held], model.coef[:, held], 0 * model.intercept, curves=curves)


class ClassLoss:
    """The logistic loss of scores, on a sample of the rows that is weighted to stand for them all."""

    def __init__(self, y: np.ndarray, class_weight: str) -> None:
        self.rows = sample_by_class(y, MOST_ROWS)
        self._y = y[self.rows]
        shares = np.bincount(y, row_weights(y, class_weight))
        shares = shares / shares.sum()
        self._weights = shares[self._y] / np.bincount(self._y)[self._y]
        self._of_constant = float(-self._weights @ np.log(shares[self._y]))

    def of(self, scores: np.ndarray) -> np.ndarray:
        """`scores` ends in (rows, 1) or (rows, classes)."""
        if scores.shape[-1] == 1:
            return np.logaddexp(0, (1 - 2 * self._y) * scores[..., 0]) @ self._weights
        return (logsumexp(scores, axis=-1) - scores[..., np.arange(len(self._y)), self._y]) @ self._weights

    def shares(self, rises: np.ndarray, loss: np.ndarray) -> np.ndarray:
        return rises / max(self._of_constant - loss, rises.max(), 1e-12)


class VarianceLeft:
    """1 − R² of a numeric label's predictions, on a sample of the rows."""

    def __init__(self, y: np.ndarray) -> None:
        self.rows = sample_by_class(y, MOST_ROWS)
        self._y, self._variance = y[self.rows], y[self.rows].var() or 1.0

    def of(self, scores: np.ndarray) -> np.ndarray:
        return ((scores[..., 0] - self._y) ** 2).mean(axis=-1) / self._variance

    def shares(self, rises: np.ndarray, _: np.ndarray) -> np.ndarray:
        return rises


class PathImportance:
    """A refit without each group at each step would cost more than the path. So a group's part of the
    scores is taken out, and the other parts make up for it as far as least squares can."""

    def __init__(self, design: DesignMatrix, class_weight: str) -> None:
        self._design, self._membership = design, Membership(design)
        self._groups = list(design.groups.values())
        self._loss = VarianceLeft(design.y) if is_numeric(design.y) else ClassLoss(design.y, class_weight)
        X = design.X if len(self._loss.rows) == len(design.y) else design.X[self._loss.rows]
        self._X = sparse.csc_matrix(X) if sparse.issparse(X) else X
        self._last: tuple[Step, Importance] | None = None

    def of(self, step: Step) -> Importance | None:
        """None for a kernel, whose weights are not on columns."""
        if step.predictor.feature_map is not None:
            return None
        if self._last is None or self._last[0].predictor is not step.predictor:
            self._last = step, self._measure(step)
        return self._last[1]

    def _measure(self, step: Step) -> Importance:
        model, membership, n_columns = step.predictor, self._membership, self._X.shape[1]
        sizes = membership.lengths(model.sizes(n_columns)[None])[step.selected]
        groups = step.selected[np.argsort(-sizes, kind="stable")[:MOST_GROUPS]].astype(int)
        if not len(groups):
            return Importance(groups, np.zeros(0))
        holders = np.bincount(membership.members[np.isin(membership.owners, step.selected)], None, n_columns)
        scores = model.scores(self._X)
        parts = [self._part(model, [c for c in self._groups[group] if holders[c] == 1]) for group in groups]
        own = _irreplaceable(np.array([*parts, scores - sum(parts)]))[:-1]
        loss = self._loss.of(scores)
        # The two losses are summed in different orders, and that difference must not be drawn as a bar.
        rises = np.maximum(self._loss.of(scores - own) - loss, 0).round(12)
        lost = self._loss.shares(rises, loss)
        order = np.argsort(-lost.round(9), kind="stable")
        return Importance(groups[order], lost[order])

    def _part(self, model: FittedModel, columns: list[int]) -> np.ndarray:
        blanks = self._design.blanks
        part = part_of(model, [*columns, *(blanks[column] for column in columns if column in blanks)])
        return part.alone().scores(self._X[:, part.columns])


def _irreplaceable(parts: np.ndarray) -> np.ndarray:
    """Of each part of (parts, rows, scores): what is left when it is regressed on the others."""
    centred = (parts - parts.mean(axis=1, keepdims=True)).transpose(2, 0, 1)
    lengths = np.linalg.norm(centred, axis=2, keepdims=True)
    varies = lengths > 1e-9 * lengths.max()
    units = np.divide(centred, lengths, out=np.zeros_like(centred), where=varies)
    inverse = np.linalg.inv(units @ units.transpose(0, 2, 1) + _RIDGE * np.eye(len(parts)))
    left = inverse @ units / np.diagonal(inverse, axis1=1, axis2=2)[..., None]
    return (left * lengths).transpose(1, 2, 0)
