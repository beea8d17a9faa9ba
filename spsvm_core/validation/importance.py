"""How much of its fit a model loses without each selected group."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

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


def part_of(model: FittedModel, columns: Any) -> FittedModel:
    """What some of the design's columns add to the scores."""
    held = np.isin(model.columns, columns)
    curves = tuple(curve for curve in model.curves if curve.column in columns)
    return FittedModel(model.columns[held], model.coef[:, held], 0 * model.intercept, curves=curves)


class PathImportance:
    """A refit without each group at each step would cost more than the path. So a group's part of the
    scores is taken out, and the other parts make up for it as far as least squares can."""

    def __init__(self, design: DesignMatrix, class_weight: str) -> None:
        self._design, self._membership = design, Membership(design)
        self._groups = list(design.groups.values())
        task, y, weights = design.task, design.y, row_weights(design.y, class_weight)
        rows, strata = task.sample(y, MOST_ROWS), task.strata(y).codes
        # The sample is weighted to stand for all the rows.
        weights = np.bincount(strata, weights)[strata[rows]] / np.bincount(strata[rows])[strata[rows]]
        self._loss = task.loss(y[rows], weights)
        self._of_constant = self._loss_of(np.tile(task.constant_scores(y[rows], weights), (len(rows), 1)))
        X = design.X if len(rows) == len(y) else design.X[rows]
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
        of_pairs = [pair.at(self._X) for pair in model.pairs]
        own = _irreplaceable(np.array([*parts, scores - sum(parts) - sum(of_pairs)]))[:-1]
        for pair, added in zip(model.pairs, of_pairs, strict=True):  # a pair is lost with either of its two
            alone = [column for column in pair.columns if holders[column] == 1]
            own[[np.isin(self._groups[group], alone).any() for group in groups]] += added - added.mean(axis=0)
        loss = self._loss_of(scores)
        # A difference that is only rounding must not be drawn as a bar.
        rises = np.maximum([self._loss_of(scores - part) - loss for part in own], 0).round(12)
        lost = self._design.task.share_of_fit(rises, loss, self._of_constant)
        order = np.argsort(-lost.round(9), kind="stable")
        return Importance(groups[order], lost[order])

    def _loss_of(self, scores: np.ndarray) -> float:
        return self._loss.at(scores.T).value / self._loss.weights.sum()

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
