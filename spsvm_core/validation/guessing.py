"""The guesses that a model has to beat, which look at no feature."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from spsvm_core.tables.study_design import StudyDesign
from spsvm_core.tasks import Task
from spsvm_core.tasks.evaluation import Evaluation
from spsvm_core.validation.folds import Split

HALF_LIVES = (0.005, 0.05)  # of a label's weight in the latest level, as shares of the training rows


def constant(task: Task, rows: Evaluation) -> Evaluation:
    """The same rows, each with the score that suits their labels best."""
    scores = task.constant_scores(rows.y, np.ones(len(rows.y)))
    return replace(rows, scores=np.zeros(rows.scores.shape) + scores, calibration=None)


def latest_level(
    task: Task, y: np.ndarray, study: StudyDesign, units: np.ndarray | None, splits: Sequence[Split]
) -> Evaluation | None:
    """Each fold's period, predicted by the labels just before it. None if a constant does as well.

    `y`, `study` and `units` have an entry for every row that the splits number. Of several series, each may
    go by its own labels.
    """
    times = study.times
    assert times is not None

    def level(rows: np.ndarray, half_life: float, one_of_each: np.ndarray) -> np.ndarray:
        later_rows = len(rows) - np.searchsorted(np.sort(times[rows]), times[rows], "right")
        weights = 0.5 ** (later_rows / (half_life * len(rows)))
        traces = np.full(len(one_of_each), 1e-3 / len(one_of_each))  # so that no class is ruled out
        return task.constant_scores(y[np.append(rows, one_of_each)], np.append(weights, traces))

    def carried_forward(half_life: float, series: np.ndarray | None) -> Evaluation:
        scores = []
        for train, test in splits:
            one_of_each = train[np.unique(task.strata(y[train])[0], return_index=True)[1]]
            scores.append(np.tile(level(train, half_life, one_of_each), (len(test), 1)))
            if series is not None:
                earlier, later = (pd.Series(rows).groupby(series[rows]).indices for rows in (train, test))
                for name in earlier.keys() & later.keys():
                    scores[-1][later[name]] = level(train[earlier[name]], half_life, one_of_each)
        return task.evaluation.from_folds(y, units, splits, scores)

    ways = [None] if study.series is None else [None, study.series]
    guesses = (carried_forward(half_life, series) for series in ways for half_life in HALF_LIVES)
    best = min(guesses, key=lambda rows: rows.row_losses.mean())
    return best if best.row_losses.mean() < constant(task, best).row_losses.mean() else None
