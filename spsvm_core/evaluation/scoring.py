"""Fit a path on a fold and score it. Every curve, search, comparison and reproduction comes through here."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np

from spsvm_core.evaluation.folds import Split
from spsvm_core.evaluation.task import Task
from spsvm_core.methods.model import Step

Detail = Literal["scores", "losses"] | None


@dataclass(frozen=True, eq=False, slots=True)
class Scored:
    """One fit, as a fold's test rows saw it."""

    tally: np.ndarray
    n_selected: int = 0
    gap: float | None = None
    pruned_tally: np.ndarray | None = None
    seconds: float = 0.0  # of CPU, without the preprocessing
    # Both are empty unless some detail was asked for.
    selected: Any = ()  # indices into the groups, which all folds share
    rows: Any = ()  # that detail, for each test row


FoldScorer = Callable[[Split], Iterable[Scored]]


def step_of(predict: Callable[[Any], np.ndarray], classes: np.ndarray, selected: Any, gap: float) -> Step:
    """Of an estimator that names a class, and that may not have met them all."""
    votes: Any = SimpleNamespace(scores=lambda X: (predict(X)[:, None] == classes).astype(float))
    return Step(votes, selected, gap)


def score_path(
    steps: Iterable[Step], X: Any, y: np.ndarray, task: Task, detail: Detail = None
) -> Iterator[Scored]:
    """`steps` fits each model as it is asked for. `X` and `y` are the test rows, which it has not seen."""
    began = time.process_time()
    for step in steps:
        seconds = time.process_time() - began
        scores = step.predictor.scores(X) if len(y) else np.empty((0, 1))
        pruned = None if step.pruned is None else task.tally(y, step.pruned.scores(X))
        rows = task.losses(y, scores) if detail == "losses" else scores.astype(np.float32)
        details = (step.selected, rows) if detail else ()
        yield Scored(task.tally(y, scores), len(step.selected), step.gap, pruned, seconds, *details)
        began = time.process_time()
