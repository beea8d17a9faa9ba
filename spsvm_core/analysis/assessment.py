"""The one figure to report for a model, and what it says: does the list tell anything, and is it enough?"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeVar

import numpy as np

from spsvm_core.analysis.checks.nested import Nested
from spsvm_core.analysis.exploration import GAP_TOLERANCE, Exploration
from spsvm_core.analysis.pitfalls import Hindsight
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import Tuning, is_planned, is_searched, needs_search, search_space
from spsvm_core.tasks import Task
from spsvm_core.tasks.evaluation import Estimate, Evaluation, Measure, drawn_by_weight
from spsvm_core.tasks.predictions.rule import Equation, Training
from spsvm_core.validation import guessing, paired
from spsvm_core.validation.curve import Curve, PickRule
from spsvm_core.validation.scoring import Scored

T = TypeVar("T")
NEGLIGIBLE_GAIN = 0.05  # of a list's own error
CLEARLY = 0.975  # the confidence that a model needs to count as better
ON_SECOND_TRY = 0.995  # and that a longer list needs, where the simplest has failed

# "planned": nothing was chosen from the data, so plain cross-validation is fair.
# "corrected": each fold is scored at a point that was picked without its test rows.
# "nested": the same, with inner folds to pick from.
# "by hand": a person chose, and the model's own cross-validation is worse than the automatic pick's.
# "flattered": the figure waits for a search that is still running, which happens only on a page.
Basis = Literal["held-out", "planned", "corrected", "nested", "by hand", "flattered"]


@dataclass(frozen=True)
class Longer:
    """A list that is worth its further groups."""

    index: int | None  # its step, or None for the plain model of all the groups
    count: int
    error: float  # by the assessment's measure, allowing for its having been picked


@dataclass(frozen=True, eq=False)
class Assessment:
    """The model at one step, which the curve must have reached. Each part is computed on demand."""

    analysis: Analysis
    exploration: Exploration
    index: int
    search: Tuning | None = None  # the finished `Planner.search`, where there is one
    nested_folds: Nested | None = None
    hides_test_rows: bool = False
    _shared: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)  # by all the steps

    def at(self, index: int) -> Self:
        """The same as if the slider had been moved to another step."""
        if index == self.index:
            return self
        moved = replace(self, index=index)
        object.__setattr__(moved, "_shared", self._shared)
        return moved

    @property
    def setup(self) -> Setup:
        return self.exploration.setup

    @cached_property
    def task(self) -> Task:
        setup = self.setup
        return setup.task.as_chosen(self.analysis.choice, setup.y[setup.train])

    @cached_property
    def measure(self) -> Measure:
        return self.setup.measure(self.analysis.choice)

    @property
    def view_key(self) -> Hashable:
        """Of two assessments of one exploration: equal if they state the same at every step."""
        choice = self.analysis.choice
        if not is_planned(self.analysis):  # then no step's figure depends on where the slider stands
            choice = self.exploration.choice_at(0, choice)
        return choice, self.search is None

    # The figure to report

    @property
    def reported(self) -> Evaluation:
        """The rows that every quoted figure comes from."""
        return self.held_out if self.held_out and self.basis == "held-out" else self.from_training_rows

    @property
    def estimate(self) -> Estimate:
        """The one figure to report, by `measure`."""
        return self._of_reported("estimate", lambda: self.reported.error(self.measure))

    @property
    def figures(self) -> dict[str, Estimate]:
        return self.reported.figures(self.analysis.choice.prevalence, self.measure)

    @cached_property
    def basis(self) -> Basis:
        is_fair = self.held_out is not None and not self.shared_subjects and self.held_out_has_every_class
        return "held-out" if is_fair else self.training_basis

    @cached_property
    def training_basis(self) -> Basis:
        """Of the best figure that the training rows give."""
        if not self.is_picked:
            return "planned"
        if self._automatic is None:
            return "flattered"
        if self.by_hand and not self._automatic_is_higher:
            return "by hand"
        return "corrected" if self.nested is None else "nested"

    @property
    def from_training_rows(self) -> Evaluation:
        return self._automatic if self._automatic and self._states_automatic else self.cross_validated

    @cached_property
    def _states_automatic(self) -> bool:
        """The automatic pick may raise the model's own figure. Only a nested one may lower it."""
        return self._automatic is not None and (self._automatic_is_higher or self.training_basis == "nested")

    @cached_property
    def _automatic_is_higher(self) -> bool:
        assert self._automatic is not None
        error = self._automatic.error
        automatic = self._once(("error", self.rule), lambda: error(self.measure))
        return automatic.value > self._own_estimate.value

    @property
    def _own_estimate(self) -> Estimate:
        return self._of_point("estimate", lambda: self.cross_validated.error(self.measure))

    @cached_property
    def cross_validated(self) -> Evaluation:
        """Of the model as it stands, with no allowance for how it was picked."""
        return self._evaluation([fold[self.index] for fold in self.exploration.folds])

    def figure_of(self, fits: Sequence[Scored]) -> float:
        """By `measure`, of another model that has one of `fits` on each split."""
        return self._evaluation(list(fits)).error(self.measure).value

    @property
    def on_the_curve(self) -> float:
        """The model's figure as the curve shows it, whatever threshold was set by hand."""
        return float(self.exploration.curve.error(self.measure)[self.index])

    # Who picked the model, and the automatic pick that each fold repeats

    @property
    def simplest(self) -> int:
        return self._pick(self.analysis.choice.simplest_rule)

    @property
    def lowest(self) -> int:
        """Of the steps that the curve has reached."""
        return self._pick("min")

    @cached_property
    def hindsight(self) -> Hindsight | None:
        return self.setup.hindsight(self.analysis.choice)

    @property
    def is_picked(self) -> bool:
        """Whether anything about the model was chosen with these rows in view."""
        return needs_search(self.setup, self.analysis) or not self._is_at_planned_step

    @property
    def _is_at_planned_step(self) -> bool:
        return is_planned(self.analysis) and self.index == self.exploration.index_of(self.analysis.choice)

    @cached_property
    def rule(self) -> PickRule | None:
        """What the folds pick their steps by. None where the step was fixed in advance.

        No fold can repeat a person's choice. A person is after the lowest error, so that rule stands in.
        """
        if self.hindsight:
            return "min"
        if self._is_at_planned_step or (self.search and self.search.space.fixed):
            return None
        choice = self.analysis.choice
        return next((rule for rule in (choice.rule, choice.simplest_rule) if self._is_pick_of(rule)), "min")

    @cached_property
    def by_hand(self) -> bool:
        """Whether the model is not the one that `rule` picks from all the training rows."""
        return bool(self.hindsight) or (self.is_picked and not self._is_pick_of(self.rule))

    def _is_pick_of(self, rule: PickRule | None) -> bool:
        if (search := self.search) is None:
            return rule is None or self._pick(rule) == self.index
        pick = self._once(("search", rule), lambda: search.pick(rule or "min"))
        position, model = search.space.grid[pick.step], search.space.models[pick.model]
        return position == self.setup.grid[self.index] and model == self.setup.model

    def _pick(self, rule: PickRule) -> int:
        return self._once(("pick", rule), lambda: self.exploration.pick(rule, self.analysis.choice))

    @cached_property
    def _automatic(self) -> Evaluation | None:
        return self._once(("automatic", self.rule), self._evaluate_automatic) if self.is_picked else None

    def _evaluate_automatic(self) -> Evaluation | None:
        if not (picks := self._fold_picks(self.rule or "min")):
            return None
        rows = self._evaluation([fit for _, fit in picks])
        is_on_own_folds = self.nested_folds is None and not needs_search(self.setup, self.analysis)
        if self.rule != "min" or not is_on_own_folds or self._reach is None:
            return rows
        # A column that is lucky in this table is lucky in all its folds, so their pick flatters a little.
        # The lowest point therefore counts as better than the simplest only where it clearly is.
        simplest = self.at(self.simplest)
        if simplest._better is not None:
            return rows
        picks = self._fold_picks(self.analysis.choice.simplest_rule)
        candidates = rows, simplest.cross_validated, self._evaluation([fit for _, fit in picks])
        return max(candidates, key=lambda candidate: candidate.error(self.measure).value)

    def _fold_picks(self, rule: PickRule) -> list[tuple[float, Scored]]:
        """For each fold, the position that is picked without its test rows, and its fit there."""
        if self.nested_folds is not None and not self._picks_by_evidence:
            return self.nested_folds.picks(rule)
        if needs_search(self.setup, self.analysis):
            return [] if self.search is None else self.search.fold_picks(rule)
        steps = zip(
            self.exploration.fold_picks(rule, self.analysis.choice), self.exploration.folds, strict=True
        )
        return [(float(self.setup.grid[step]), fold[step]) for step, fold in steps]

    @property
    def _picks_by_evidence(self) -> bool:
        """Each fold then picks from its own training rows, and so is nested without inner folds."""
        has_evidence = self.setup.evidence_rule is not None and not needs_search(self.setup, self.analysis)
        return self.rule == "auto" and has_evidence

    @property
    def nested(self) -> Evaluation | None:
        """None until it is asked for and computed, and where nothing is picked."""
        is_nested = self.analysis.checks.nested if self._picks_by_evidence else self.nested_folds is not None
        return self._automatic if is_nested else None

    @property
    def nested_error(self) -> float | None:
        """By the task's plain measure. Where nothing is picked, nesting comes to plain cross-validation."""
        return None if self.is_picked and self.nested is None else self.from_training_rows.error().value

    @property
    def nested_is_certified(self) -> bool:
        return self.nested_folds is None or self.nested_folds.largest_gap <= GAP_TOLERANCE

    @property
    def left_the_winner(self) -> bool:
        """Whether a search was run, and the model can no longer be said to be its choice."""
        if not is_searched(self.analysis):
            return False
        by_eye = self.by_hand and (self.hindsight or self.analysis.choice.chosen_by == "eye")
        if self.search is not None and not by_eye:
            return self.by_hand
        tried = search_space(self.setup, self.analysis).models
        return self.analysis.search.changed_since or self.setup.model not in tried

    # The held-out rows

    @cached_property
    def held_out(self) -> Evaluation | None:
        point = self.exploration.points[self.index]
        if point.held_out_scores is None or self.hides_test_rows:
            return None
        return self._on_held_out(point.held_out_scores, self.equation)

    @cached_property
    def equation(self) -> Equation:
        """From the model's own scores to those that are printed, saved and decided by."""
        # A person's columns may be flattered by their own folds, and so would their probabilities be.
        unseen = self.from_training_rows if self.hindsight else self.cross_validated
        return self._equation(unseen, self.exploration.points[self.index].threshold)

    def _equation(self, unseen: Evaluation, goal_threshold: Any) -> Equation:
        setup, moved = self.setup, hand_threshold(self.analysis, self.setup)
        y, class_weight = setup.y[setup.train], setup.model.class_weight
        if (weights := setup.study.frequencies) is not None:
            y = y[drawn_by_weight(weights[setup.train], y)]
            unseen = unseen.take(drawn_by_weight(weights[setup.tested], unseen.y))
        is_ordered = setup.study.times is not None
        training = Training(self.task, y, unseen, class_weight, goal_threshold, moved, is_ordered)
        return self.task.rule.fit(training)

    def _on_held_out(self, scores: np.ndarray, equation: Equation) -> Evaluation:
        setup, rows = self.setup, self.setup.held_out
        units = None if setup.units is None else setup.units[rows]
        return equation.rule.judged(setup.task, setup.y[rows], equation.scores(scores), units)

    @property
    def shared_subjects(self) -> int:
        """How many have both training and held-out rows."""
        if (subjects := self.setup.study.subjects) is None:
            return 0
        return len(set(subjects[self.setup.train]) & set(subjects[self.setup.held_out]))

    @property
    def held_out_has_every_class(self) -> bool:
        """Or whatever else the task needs of the rows that judge a model."""
        return self.setup.task.can_judge(self.setup.y[self.setup.held_out])

    # What the figure says

    @property
    def beats_guessing(self) -> bool:
        """Whether the model is clearly better than the best constant, by a proper score."""
        rows = self.reported
        latest = self.latest_level if rows.folds is not None else None
        if latest is not None and latest.error(self.measure).value < self.estimate.value:
            return False  # its own scores are too sure, so a proper score alone is easy to beat
        return self._is_clear(self._of_reported("guess", lambda: paired.confidence(rows, self._guess(rows))))

    def _is_clear(self, confidence: float) -> bool:
        """A few large losses can blur a real gain, so under decisive evidence any gain will do."""
        rule, points = self.setup.evidence_rule, self.exploration.points[: self.index + 1]
        if confidence > CLEARLY or rule is None or self.hindsight:
            return confidence > CLEARLY
        steps = (point.step for point in points)
        return confidence > 0.5 and any(
            rule.is_decisive(step.evidence or 0.0, len(step.selected)) for step in steps
        )

    @property
    def latest_level(self) -> Evaluation | None:
        """In time order, each period predicted by the labels just before it, if that beats a constant.

        Columns that merely drift can do this too, so it is the guess that a model has to beat.
        """
        setup = self.setup
        if setup.study.times is None:
            return None
        return self._once(
            "latest level",
            lambda: guessing.latest_level(setup.task, setup.y, setup.study, setup.units, setup.splits),
        )

    def _guess(self, rows: Evaluation) -> Evaluation:
        is_out_of_fold = rows.folds is not None
        return (self.latest_level if is_out_of_fold else None) or guessing.constant(self.setup.task, rows)

    @property
    def kept_alone(self) -> Evaluation | None:
        """The always-kept columns alone, on the rows of `reported`."""
        cross_validated, fit = self._kept_cross_validated, self.exploration.kept_on_held_out
        if cross_validated is None or fit is None or self.basis != "held-out":
            return cross_validated
        return self._once(
            "kept, held out",
            lambda: self._on_held_out(fit.rows.astype(float), self._equation(cross_validated, fit.threshold)),
        )

    @property
    def _kept_cross_validated(self) -> Evaluation | None:
        fits = [references.kept_alone for references in self.exploration.references if references.kept_alone]
        return self._once("kept", lambda: self._evaluation(fits)) if fits else None

    @property
    def added_value(self) -> dict[str, Estimate]:
        """What the list adds to the always-kept columns, by the figures' JSON names. Above 0 is better."""
        kept = self.kept_alone
        return {} if kept is None else self._of_reported("added", lambda: paired.gains(self.reported, kept))

    @property
    def tells_anything(self) -> bool:
        """Whether the list clearly beats guessing, or the always-kept columns alone if there are any."""
        if (kept := self.kept_alone) is None:
            return self.beats_guessing
        return self._is_clear(self._of_reported("kept", lambda: paired.confidence(self.reported, kept)))

    @property
    def nothing_found(self) -> bool:
        """Whether neither this list nor the simplest tells anything, and no longer list is seen to."""
        if self._reach is None or self.tells_anything or self.at(self.simplest).tells_anything:
            return False
        rows = self._best_within(self._reach)[1]
        reference = self._kept_cross_validated or self._guess(rows)
        return self._once("longer", lambda: paired.confidence(rows, reference)) < ON_SECOND_TRY

    @property
    def is_enough(self) -> bool:
        """Whether the list tells something, and no other was found that is worth having instead."""
        return self._reach is not None and self.tells_anything and self._better is None

    @property
    def longer(self) -> Longer | None:
        """What a longer list would gain, if that is worth saying."""
        better, count = self._better, len(self.exploration.points[self.index].step.selected)
        return better if better and better.count > count else None

    @property
    def is_settled(self) -> bool:
        """Whether the path has got far enough to judge the list's length. Until then nothing is claimed."""
        return self._reach is not None

    @property
    def _reach(self) -> int | None:
        reach = self._once("reach", lambda: self.exploration.reach(self.analysis.choice))
        return reach if reach is not None and reach <= len(self.exploration.curve) else None

    @cached_property
    def _better(self) -> Longer | None:
        """Looks among the steps that settled the length, so that the answer need not wait for the rest.

        If those show nothing better and the whole path does, it is still not called enough.
        """
        if self._reach is None:
            return None
        own = self._of_point("replicates", lambda: self._replicates(self.cross_validated))
        reaches = [self._reach, len(self.setup.grid)] if self.exploration.is_complete else [self._reach]
        for reach in reaches:
            best, _, replicates = self._best_within(reach)
            gain = own - replicates
            is_worth_it = gain[0] > max(NEGLIGIBLE_GAIN * own[0], paired.standard_error(gain))
            if is_worth_it and best.index != self.index:
                return best
        return None

    def _best_within(self, reach: int) -> tuple[Longer, Evaluation, np.ndarray]:
        """Of the first steps and the model of all the groups: the lowest, its fair rows, their jackknife."""

        def find() -> tuple[Longer, Evaluation, np.ndarray]:
            exploration = self.exploration
            pairs = zip(exploration.folds, exploration.references, strict=True)
            paths = [[*fold[:reach], *filter(None, [references.all_groups])] for fold, references in pairs]
            curve = Curve(paths, self.setup.repeats)
            steps = [others.pick("min", self.measure) for others in curve.without_each_fold()]
            rows = self._evaluation([path[step] for path, step in zip(paths, steps, strict=True)])
            replicates, best = self._replicates(rows), curve.pick("min", self.measure)
            if best == reach:
                return Longer(None, len(self.setup.group_names), float(replicates[0])), rows, replicates
            count = len(exploration.points[best].step.selected)
            return Longer(best, count, float(replicates[0])), rows, replicates

        return self._once(("best", reach), find)

    def _replicates(self, rows: Evaluation) -> np.ndarray:
        return rows.resampled(self.measure, self._once("weights", lambda: paired.jackknife_weights(rows)))

    # A live view assesses every step again and again as the path arrives, so what is dear is kept.

    def _evaluation(self, fits: list[Scored]) -> Evaluation:
        rows = self.exploration.evaluation(fits)
        if not (moved := hand_threshold(self.analysis, self.setup)):
            return rows
        # The threshold is moved in log-odds, and the folds' scores are on their models' own scale.
        return replace(rows, threshold=rows.threshold + moved / (rows.fit_calibration().slope or 1.0))

    def _once(self, key: Hashable, make: Callable[[], T]) -> T:
        if key not in self._shared:
            self._shared[key] = make()
        return self._shared[key]

    def _of_point(self, name: str, make: Callable[[], T]) -> T:
        key = name, self.measure, hand_threshold(self.analysis, self.setup)
        return self.exploration.points[self.index].once(key, make)

    def _of_reported(self, name: str, make: Callable[[], T]) -> T:
        if self.basis == "held-out":
            return self._once((name, "held out", self.index), make)
        return self._once((name, self.rule), make) if self._states_automatic else self._of_point(name, make)


def assess(
    analysis: Analysis,
    exploration: Exploration,
    search: Tuning | None = None,
    nested: Nested | None = None,
    *,
    hides_test_rows: bool = False,
) -> Assessment:
    """The model that the analysis chooses. `search` and `nested` are finished results of its own planner."""
    return Assessment(
        analysis, exploration, exploration.index_of(analysis.choice), search, nested, hides_test_rows
    )


def hand_threshold(analysis: Analysis, setup: Setup) -> float:
    """It is for two classes, and gives way to a goal."""
    return analysis.choice.score_threshold if len(setup.classes) == 2 and not analysis.goal else 0.0
