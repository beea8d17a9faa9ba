"""Fit a path on a fold and score it. Every curve, search, comparison and reproduction comes through here."""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from types import SimpleNamespace
from typing import Any, Literal

import numpy as np

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import Step
from spsvm_core.tasks import Task
from spsvm_core.validation.folds import Split

# What is kept of each test row. "both scores" has those of the pruned model too.
Detail = Literal["scores", "both scores", "losses"] | None


@dataclass(frozen=True, eq=False, slots=True)
class Scored:
    """One fit, as a fold's test rows saw it."""

    tally: np.ndarray
    n_selected: int = 0
    gap: float | None = None
    ranking: np.ndarray | None = None  # a second tally, of how well the scores are ordered
    threshold: Any = 0.0  # what a goal takes from the scores
    pruned: "Scored | None" = None
    seconds: float = 0.0  # of CPU, without the preprocessing
    evidence: float | None = None  # of a refined model, on the rows that it was fitted to
    # Both are empty unless some detail was asked for.
    selected: Any = ()  # indices into the groups, which all folds share
    rows: Any = ()  # that detail, for each test row


FoldScorer = Callable[[Split], Iterable[Scored]]


def step_of(predict: Callable[[Any], np.ndarray], classes: np.ndarray, selected: Any, gap: float) -> Step:
    """Of an estimator that names a class, and that may not have met them all."""
    votes: Any = SimpleNamespace(scores=lambda X: (predict(X)[:, None] == classes).astype(float))
    return Step(votes, selected, gap)


def score_path(
    steps: Iterable[Step],
    X: Any,
    y: np.ndarray,
    task: Task,
    detail: Detail = None,
    threshold_of: Callable[[Step], np.ndarray] | None = None,
) -> Iterator[Scored]:
    """`steps` fits each model as it is asked for. `X` and `y` are the test rows, which it has not seen."""

    def scored(step: Step, predictor: FittedModel, threshold: Any = 0.0) -> tuple[Scored, np.ndarray]:
        scores = predictor.scores(X) if len(y) else np.empty((0, 1))
        tally, ranking = task.tally(y, scores - threshold), task.ranking(y, scores)
        return Scored(tally, len(step.selected), step.gap, ranking, threshold), scores

    began = time.process_time()
    for step in steps:
        seconds = time.process_time() - began
        fit, scores = scored(step, step.predictor, 0.0 if threshold_of is None else threshold_of(step))
        # A goal's threshold suits the finished model's scores alone.
        pruned = None
        if step.pruned is not None and threshold_of is None:
            pruned, pruned_scores = scored(step, step.pruned)
            if detail == "both scores":
                pruned = replace(pruned, selected=step.selected, rows=pruned_scores.astype(task.precision))
        if detail is not None:
            rows = (
                task.losses(y, scores - fit.threshold)
                if detail == "losses"
                else scores.astype(task.precision)
            )
            fit = replace(fit, selected=step.selected, rows=rows)
        yield replace(fit, pruned=pruned, seconds=seconds, evidence=step.evidence)
        began = time.process_time()
