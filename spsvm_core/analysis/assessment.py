"""Which error to report for an analysis, and the figures that go with it."""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np

from spsvm_core.analysis.checks.nested import Nested
from spsvm_core.analysis.exploration import GAP_TOLERANCE, Exploration
from spsvm_core.analysis.kept_alone import KeptAlone
from spsvm_core.analysis.pitfalls import Hindsight
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import is_planned, is_searched, search_space
from spsvm_core.tables import Dataset
from spsvm_core.tasks.calibration import Calibration
from spsvm_core.tasks.classification import ClassEvaluation
from spsvm_core.tasks.evaluation import Estimate, Measure
from spsvm_core.validation.curve import PickRule
from spsvm_core.validation.scoring import Scored

# "planned": nothing was chosen from the data, so plain cross-validation is fair.
# "by hand": a person chose, and plain cross-validation came out worse than the nested rule.
# "flattered": something was chosen, and nothing has been done about it yet.
Basis = Literal["held-out", "nested", "planned", "by hand", "flattered"]


@dataclass(frozen=True, eq=False)
class Assessment:
    """`reported` holds the figures to quote, unless `basis` is "flattered"."""

    analysis: Analysis
    setup: Setup
    index: int
    cross_validated: ClassEvaluation  # of the model as it stands
    held_out: ClassEvaluation | None
    shared_subjects: int  # how many have both training and held-out rows
    nested: ClassEvaluation | None  # None until it is computed, and where nothing is chosen
    nested_rule: PickRule | None
    nested_positions: tuple[float, ...]  # what each outer fold chose
    nested_is_certified: bool
    by_hand: bool  # the model is not the one that the nested procedure picks from all the training rows
    kept_cross_validated: ClassEvaluation | None
    kept_held_out: ClassEvaluation | None
    on_the_curve: float  # the model's figure as the curve shows it, whatever threshold was set by hand
    calibration: Calibration | None  # of a classifier, from its out-of-fold scores

    @property
    def measure(self) -> Measure:
        return self.setup.measure(self.analysis.choice)

    @property
    def hindsight(self) -> Hindsight | None:
        return self.setup.hindsight(self.analysis.choice)

    @property
    def figures(self) -> dict[str, Estimate]:
        return self.reported.figures(self.analysis.choice.prevalence, self.measure)

    @property
    def left_the_winner(self) -> bool:
        """Whether a search was run, and the model can no longer be said to be its choice."""
        if not is_searched(self.analysis):
            return False
        by_eye = self.by_hand and (self.hindsight or self.analysis.choice.chosen_by == "eye")
        if self.nested is not None and not by_eye:
            return self.by_hand  # nesting has run the search again
        tried = search_space(self.setup, self.analysis).models
        return self.analysis.search.changed_since or self.setup.model not in tried

    @property
    def training_basis(self) -> Basis:
        """Of the best figure that the training rows give."""
        if not needs_nesting(self.setup, self.analysis):
            return "planned"
        if self.nested is None:
            return "flattered"
        # No fold can repeat a person's choice. The rule stands in for it, but may not lend its lower error.
        plain, nested = (p.error(self.measure).value for p in (self.cross_validated, self.nested))
        return "by hand" if self.by_hand and plain > nested else "nested"

    @property
    def from_training_rows(self) -> ClassEvaluation:
        return self.nested if self.nested and self.training_basis == "nested" else self.cross_validated

    @property
    def basis(self) -> Basis:
        is_fair = self.held_out is not None and not self.shared_subjects and self.held_out_has_every_class
        return "held-out" if is_fair else self.training_basis

    @property
    def held_out_has_every_class(self) -> bool:
        """For a numeric label, whether it varies."""
        return self.held_out is not None and len(np.unique(self.held_out.y)) >= max(
            len(self.setup.classes), 2
        )

    @property
    def reported(self) -> ClassEvaluation:
        return self.held_out if self.held_out and self.basis == "held-out" else self.from_training_rows

    @property
    def kept_alone(self) -> ClassEvaluation | None:
        """The always-kept columns alone, on the rows of `reported`."""
        return self.kept_held_out if self.basis == "held-out" else self.kept_cross_validated

    @property
    def nested_error(self) -> float | None:
        """By the task's plain measure. Where nothing is chosen, nesting comes to plain cross-validation."""
        return None if self.training_basis == "flattered" else self.from_training_rows.error().value


def hand_threshold(analysis: Analysis, setup: Setup) -> float:
    """It is for two classes, and gives way to a goal."""
    return analysis.choice.score_threshold if len(setup.classes) == 2 and not analysis.goal else 0.0


def needs_nesting(setup: Setup, analysis: Analysis) -> bool:
    return is_searched(analysis) or not is_planned(analysis) or setup.hindsight(analysis.choice) is not None


def assess(
    dataset: Dataset,
    analysis: Analysis,
    exploration: Exploration,
    nested: Nested | None = None,
    kept: KeptAlone | None = None,
) -> Assessment:
    """The results must be finished ones, of this analysis's own plans."""
    setup, index = exploration.setup, exploration.index_of(analysis.choice)
    subjects, moved, point = dataset.subjects, hand_threshold(analysis, setup), exploration.points[index]

    def from_folds(fits: list[Scored]) -> ClassEvaluation:
        scores, thresholds = [fit.rows for fit in fits], [fit.threshold + moved for fit in fits]
        return setup.predictions.from_folds(setup.y, setup.units, setup.splits, scores, thresholds)

    def from_held_out(scores: np.ndarray | None, threshold: Any = 0.0) -> ClassEvaluation | None:
        if scores is None:
            return None
        y, owners = setup.y[setup.held_out], None if setup.units is None else setup.units[setup.held_out]
        return setup.predictions(y, scores[None], owners, threshold + moved, calibration=calibration)

    cross_validated = from_folds([fold[index] for fold in exploration.folds])
    rule, by_hand, picked, positions, is_certified = None, False, [], [], True
    if nested is not None:
        space, (rule, by_hand) = nested.space, _rule_behind(nested, analysis, setup, index)
        for fold in nested.finished:
            chosen = space.point(fold.inner, rule or "min")
            picked.append(fold.outer[chosen])
            positions.append(space.grid[chosen % len(space.grid)])
        curves = [nested.curve, *(fold.inner for fold in nested.finished)]
        is_certified = all(curve.gaps.max() <= GAP_TOLERANCE for curve in curves)
    fair, measure = cross_validated, setup.measure(analysis.choice)
    if picked and setup.hindsight(analysis.choice):  # its own folds may flatter it, and so its probabilities
        fair = max(fair, from_folds(picked), key=lambda predictions: predictions.error(measure).value)
    calibration = fair.fit_calibration() if setup.classes else None
    shared = set() if subjects is None else set(subjects[setup.train]) & set(subjects[setup.held_out])
    return Assessment(
        analysis=analysis,
        setup=setup,
        index=index,
        cross_validated=cross_validated,
        held_out=from_held_out(point.held_out_scores, point.threshold),
        shared_subjects=len(shared),
        nested=from_folds(picked) if picked else None,
        nested_rule=rule,
        nested_positions=() if setup.hindsight(analysis.choice) else tuple(positions),
        nested_is_certified=is_certified,
        by_hand=by_hand,
        kept_cross_validated=None
        if kept is None
        else setup.predictions.from_folds(setup.y, setup.units, setup.splits, kept.by_split, moved),
        kept_held_out=None if kept is None else from_held_out(kept.held_out),
        on_the_curve=float(exploration.curve.error(measure)[index]),
        calibration=calibration,
    )


def _rule_behind(
    nested: Nested, analysis: Analysis, setup: Setup, index: int
) -> tuple[PickRule | None, bool]:
    """The rule that comes nearest to the model as it stands, and whether it misses that model."""
    space, choice = nested.space, analysis.choice
    if setup.hindsight(choice):
        return "min", True  # a person who picks columns is after the lowest error
    rules = [choice.rule, *(() if setup.position_of(choice) is None else get_args(PickRule))]
    picks = {rule: space.pick(nested.curve, rule) for rule in rules}
    distances = {rule: abs(space.grid[pick.step] - setup.grid[index]) for rule, pick in picks.items()}
    rule = min(distances, key=distances.__getitem__)
    misses = bool(distances[rule] > 0) or space.models[picks[rule].model] != setup.model
    return None if space.fixed else rule, misses
