"""Where each method of a comparison stands, and each pinned setting."""

from dataclasses import dataclass, replace
from functools import cached_property
from statistics import fmean
from typing import Any, Literal

import numpy as np

from spsvm_core.analysis.comparison import Comparison, ComparisonFits, Pin, Run, entrants
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import Analysis
from spsvm_core.groups.money import tidy
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.scoring import Scored
from spsvm_core.validation.significance import Difference, differences, paper_scores

CURRENT_MARK = "★"


@dataclass(frozen=True, eq=False)
class LeaderboardRow:
    run: Run
    index: int  # the step that stands for the method
    # Whether that step was fixed in advance, picked on the folds that score it, or picked inside each fold.
    picked: Literal["fixed", "same-folds", "nested"]
    scored: list[Scored]  # one for each fold
    error: float
    spread: float  # the standard error
    held_out_error: float | None
    over_budget: bool
    price: float | None  # of the scored models, on average
    selected: list[str]  # on all the training rows

    @property
    def name(self) -> str:
        return self.run.contender.name

    @property
    def title(self) -> str:
        return self.run.contender.title

    @property
    def position(self) -> float:
        return float(self.run.contender.grid[self.index])

    @property
    def count(self) -> float:
        """How many groups the scored models select, on average."""
        return float(np.mean([len(outcome.selected) for outcome in self.scored]))

    @property
    def seconds(self) -> float:
        """For one whole path: the median over the folds."""
        return float(np.median([sum(step.seconds for step in path) for path in self.run.folds.by_split]))


@dataclass(frozen=True, eq=False)
class Leaderboard:
    fits: ComparisonFits
    analysis: Analysis  # the user's own
    comparison: Comparison

    @property
    def measure(self) -> Measure:
        return self.fits.setup.measure(self.analysis.choice)

    @property
    def baseline(self) -> float:
        return self.fits.setup.baseline(self.measure)

    @cached_property
    def current(self) -> str | None:
        """The entrant that stands for the method of the user's own model."""
        own = vars(self.analysis.model) | {"norm": self.fits.setup.model.norm}
        return next(
            (name for name, entrant in entrants().items() if entrant.settings.items() <= own.items()), None
        )

    def marked_title(self, row: LeaderboardRow) -> str:
        return f"{CURRENT_MARK} {row.title}" if row.name == self.current else row.title

    @cached_property
    def rows(self) -> list[LeaderboardRow]:
        """Those within the budget first; then by error, and by how many they select."""
        rows = map(self._row, self.fits.runs)
        return sorted(rows, key=lambda row: (row.over_budget, round(row.error, 12), row.price or row.count))

    def spent(self, curve: Curve) -> np.ndarray:
        """At each step, on average over the folds: in money if there are prices, and otherwise the count."""
        if not (axis := self.fits.setup.axis).prices:
            return curve.counts
        steps = zip(*curve.by_split, strict=False)
        return np.array([tidy(fmean(axis.spent(fit.selected) for fit in step)) for step in steps])

    def _best(self, curve: Curve) -> int:
        """Among the steps that keep within the budget, if there are any."""
        keep = self.comparison.keep
        within = None if keep is None else np.flatnonzero(self.spent(curve) <= keep).tolist()
        return curve.pick("min", self.measure, within or None)

    def _row(self, run: Run) -> LeaderboardRow:
        setup, keep, contender = self.fits.setup, self.comparison.keep, run.contender
        fixed = contender.axis.compared(np.array(contender.grid), keep)[1]
        picked: Any = "fixed" if fixed is not None else "nested" if run.inner else "same-folds"
        index = self._best(run.folds) if fixed is None else fixed
        indices = map(self._best, run.inner) if picked == "nested" else [index] * len(setup.splits)
        scored = [path[at] for path, at in zip(run.folds.by_split, indices, strict=True)]
        point, whole = Curve([[fit] for fit in scored], setup.repeats), run.whole[index]
        return LeaderboardRow(
            run=run,
            index=index,
            picked=picked,
            scored=scored,
            error=float(point.error(self.measure)[0]),
            spread=float(point.standard_error(self.measure)[0]),
            held_out_error=float(self.measure.of(getattr(whole, self.measure.part)))
            if len(setup.held_out)
            else None,
            over_budget=keep is not None and bool(self.spent(point)[0] > keep),
            price=float(self.spent(point)[0]) if setup.axis.prices else None,
            selected=sorted(setup.group_names[group] for group in whole.selected),
        )

    @cached_property
    def differences(self) -> list[list[Difference]]:
        """In the order of `rows`."""
        setup = self.fits.setup
        scored = [row.scored for row in self.rows]
        return differences(scored, setup.splits, self.comparison.test, self.measure, setup.repeats)

    @cached_property
    def scores(self) -> list[float]:
        return paper_scores(self.differences)


@dataclass(frozen=True, eq=False)
class Pinned:
    pin: Pin
    exploration: Exploration  # complete

    @property
    def index(self) -> int:
        return self.exploration.index_of(self.pin.choice)

    @property
    def is_picked(self) -> bool:
        """Whether a person or a rule chose the point by looking at these folds."""
        choice = self.pin.choice
        if self.exploration.setup.hindsight(choice) or self.pin.model.panel:
            return not choice.prespecified
        return self.exploration.setup.position_of(choice) is None or choice.chosen_by != "plan"

    @property
    def selected(self) -> list[str]:
        return self.exploration.selected_names(self.index)

    def error(self, measure: Measure) -> tuple[float, float]:
        """With its standard error."""
        curve = self.exploration.curve
        return float(curve.error(measure)[self.index]), float(curve.standard_error(measure)[self.index])

    def scored(self) -> list[Scored]:
        """On each fold, with the rows' losses."""
        setup, fits = self.exploration.setup, [fold[self.index] for fold in self.exploration.folds]
        return [
            replace(fit, rows=setup.task.losses(setup.y[split.test], fit.rows - fit.threshold))
            for fit, split in zip(fits, setup.splits, strict=True)
        ]

    def settings(self) -> dict[str, Any]:
        setup = self.exploration.setup
        position = {setup.axis.key: float(setup.grid[self.index])}
        return vars(setup.model) | {"method": setup.method.title} | position | vars(self.pin.preprocessing)
