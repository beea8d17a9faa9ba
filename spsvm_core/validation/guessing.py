"""The guesses that a model has to beat, which look at no feature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from spsvm_core.tasks import Task
from spsvm_core.tasks.evaluation import Evaluation
from spsvm_core.validation.folds import Split

HALF_LIVES = (0.005, 0.05)  # of a label's weight in the latest level, as shares of the training rows


def constant(task: Task, rows: Evaluation) -> Evaluation:
    """The same rows, each with the score that suits their labels best."""
    scores = task.constant_scores(rows.y, np.ones(len(rows.y)))
    return replace(rows, scores=np.zeros(rows.scores.shape) + scores, calibration=None)


def latest_level(
    task: Task, y: np.ndarray, times: np.ndarray, units: np.ndarray | None, splits: Sequence[Split]
) -> Evaluation | None:
    """Each fold's period, predicted by the labels just before it. None if a constant does as well.

    `y`, `times` and `units` have an entry for every row that the splits number.
    """

    def carried_forward(half_life: float) -> Evaluation:
        scores = []
        for train, test in splits:
            later_rows = len(train) - np.searchsorted(np.sort(times[train]), times[train], "right")
            weights = 0.5 ** (later_rows / (half_life * len(train))) + 1e-3 / len(train)
            scores.append(np.tile(task.constant_scores(y[train], weights), (len(test), 1)))
        return task.evaluation.from_folds(y, units, splits, scores)

    best = min(map(carried_forward, HALF_LIVES), key=lambda rows: rows.row_losses.mean())
    return best if best.row_losses.mean() < constant(task, best).row_losses.mean() else None
