"""Reading a comparison: where each method stands, who wins, and what to bear in mind."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np

from spsvm_core.analysis.comparison import OURS, TITLES, Comparison, ComparisonFits, Run
from spsvm_core.analysis.exploration import GAP_TOLERANCE
from spsvm_core.analysis.settings import Analysis
from spsvm_core.evaluation.comparison import TEST_TITLES, Outcome, Paths, differences
from spsvm_core.evaluation.curve import Measure, baseline_error, error_of
from spsvm_core.evaluation.significance import Difference, paper_scores
from spsvm_core.wording import counted


@dataclass(frozen=True, eq=False)
class LeaderboardRow:
    run: Run
    index: int  # the step that stands for the method
    # Whether that step was fixed in advance, picked on the folds that score it, or picked inside each fold.
    picked: Literal["fixed", "same-folds", "nested"]
    scored: list[Outcome]  # one for each fold
    error: float
    spread: float  # the standard error
    held_out_error: float | None
    over_budget: bool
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
        return float(np.median([sum(step.seconds for step in path) for path in self.run.folds.outcomes]))


def count_text(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")


def chance_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}" if p < 0.1 else f"p = {p:.2f}"


def gap_sentence(difference: Difference, comparison: Comparison) -> str:
    claim = "is more than chance would give" if difference.is_significant else "could be chance"
    return f"The gap {claim} ({chance_text(difference.p)}, {TEST_TITLES[comparison.test]})."


@dataclass(frozen=True, eq=False)
class Leaderboard:
    race: ComparisonFits
    analysis: Analysis  # the user's own
    comparison: Comparison

    @property
    def measure(self) -> Measure:
        return self.race.setup.measure(self.analysis.choice)

    @property
    def measure_name(self) -> str:
        return "balanced error" if self.measure == "balanced" else "error"

    @property
    def baseline(self) -> float:
        return baseline_error(self.race.setup.y[self.race.setup.train], self.measure)

    @cached_property
    def rows(self) -> list[LeaderboardRow]:
        """Those within the budget first; then by error, and by how many they select."""
        rows = map(self._row, self.race.runs)
        return sorted(rows, key=lambda row: (row.over_budget, round(row.error, 12), row.count))

    def _row(self, run: Run) -> LeaderboardRow:
        setup, keep, grid = self.race.setup, self.comparison.keep, run.contender.grid
        picked: Any = "nested" if run.inner else "same-folds"
        index = run.folds.best(self.measure, keep)
        if keep is not None and run.contender.knob == "budget":
            index, picked = grid.index(min(keep, grid[-1])), "fixed"
        indices = [index] * len(setup.splits)
        if picked == "nested":
            indices = [inner.best(self.measure, keep) for inner in run.inner]
        scored = [path[at] for path, at in zip(run.folds.outcomes, indices, strict=True)]
        point, whole = Paths([[outcome] for outcome in scored], setup.repeats), run.whole[index]
        return LeaderboardRow(
            run=run,
            index=index,
            picked=picked,
            scored=scored,
            error=float(point.curve.error(self.measure)[0]),
            spread=float(point.curve.standard_error(self.measure)[0]),
            held_out_error=float(error_of(whole.confusion, self.measure)) if len(setup.held_out) else None,
            over_budget=keep is not None and bool(point.counts[0] > keep),
            selected=sorted(setup.group_names[group] for group in whole.selected),
        )

    @cached_property
    def differences(self) -> list[list[Difference]]:
        """In the order of `rows`."""
        setup = self.race.setup
        predictions = [[outcome.predicted for outcome in row.scored] for row in self.rows]
        settings: dict[str, Any] = {"test": self.comparison.test, "measure": self.measure}
        return differences(predictions, setup.y, setup.splits, repeats=setup.repeats, **settings)

    @cached_property
    def scores(self) -> list[float]:
        return paper_scores(self.differences)

    def verdict(self) -> tuple[str, str]:
        """Who wins, and the figures behind that. There must be a row."""
        running = [row for row in self.rows if not row.over_budget]
        if not running:
            return "None of these methods keeps within the budget.", "Raise it, or add a method that selects."
        best = running[0]
        if best.error >= self.baseline - 1e-12:
            return (
                "No method does better than always guessing the largest class.",
                f"That has {self.baseline:.1%} {self.measure_name}, and {best.title} {self._figures(best)}.",
            )
        # The contest is between ν-SP-SVM and the rest, where both take part.
        opponents = [row for row in running if (row.name in OURS) != (best.name in OURS)] or running[1:]
        if not opponents:
            return f"{best.title} has {self._figures(best)}.", "Add a method to compare it with."
        other = opponents[0]
        detail = f"It has {self._figures(best)}, against {self._figures(other)} for {other.title}."
        if other.error - best.error < 1e-12:
            figures = dict.fromkeys(map(self._figures, (best, other)))
            return f"{best.title} and {other.title} are level.", f"They have {' and '.join(figures)}."
        difference = self.differences[self.rows.index(best)][self.rows.index(other)]
        beats_ours = other.name in OURS and best.name not in OURS
        headline = f"{best.title} {'beats ν-SP-SVM' if beats_ours else 'wins'} here"
        if difference.points < 1:
            headline += ", but not clearly"
        return f"{headline}.", f"{detail} {gap_sentence(difference, self.comparison)}"

    def _figures(self, row: LeaderboardRow) -> str:
        noun = self.race.setup.noun + ("" if row.count == 1 else "s")
        return f"{row.error:.1%} {self.measure_name} with {count_text(row.count)} {noun}"

    def picking_note(self) -> str | None:
        """Explains the asterisk."""
        if not any(row.picked == "same-folds" for row in self.rows):
            return None
        return (
            "Methods marked * are scored where they did best on these same folds, which flatters them. "
            "Fix a budget, or nest the choice, for errors that can be quoted."
        )

    def notes(self) -> list[str]:
        setup, model, notes = self.race.setup, self.analysis.model, []
        if any(row.over_budget for row in self.rows):
            notes.append("Methods over the budget are listed last, for reference, and cannot win.")
        if self.comparison.nested:
            notes.append(
                "Where a point had to be picked, each fold picked its own from its training rows alone."
            )
        is_ours = model.method == setup.model.method and any(row.name in OURS for row in self.rows)
        if is_ours and (model.C, model.C_prime) != (None, None):
            notes.append(
                f"The {setup.model.norm}-norm ν-SP-SVM uses your C and C′, and the others their defaults. "
                "If you tuned them on these rows, that flatters it."
            )
        if not setup.model.refit:
            notes.append(
                "Retraining is off, so the methods that have weights of their own predict with those."
            )
        if self.comparison.test == "t":
            notes.append(
                "The uncorrected t-test finds too many differences, since folds share training rows."
            )
        if self.comparison.test == "mcnemar":
            notes.append(
                "McNemar's test counts every row once and alike, so it knows nothing of class weights, "
                "subjects or repeats."
            )
        for row in self.rows:
            if loose := sum(not (outcome.gap or 0) <= GAP_TOLERANCE for outcome in row.scored):
                notes.append(f"{row.title}: {counted(loose, 'scored fit')} could not be proved optimal.")
        return notes

    def skip_notes(self) -> list[str]:
        """One for each reason."""
        titles: dict[str, list[str]] = {}
        for name, reason in self.race.skipped.items():
            titles.setdefault(reason, []).append(TITLES[name])
        return [f"Skipped {', '.join(names)}. {reason}" for reason, names in titles.items()]

    def table(self) -> dict[str, list[str]]:
        """As people read it, column by column."""
        rows, setup = self.rows, self.race.setup
        marks = ["*" if row.picked == "same-folds" else "" for row in rows]
        columns = {
            "Method": [row.title for row in rows],
            self.measure_name.capitalize(): [
                f"{row.error:.1%} ± {100 * row.spread:.1f}{mark}"
                for row, mark in zip(rows, marks, strict=True)
            ],
            "Held out": [f"{row.held_out_error:.1%}" for row in rows if row.held_out_error is not None],
            f"{setup.noun.capitalize()}s": [
                count_text(row.count) + " (over)" * row.over_budget for row in rows
            ],
            "Score": [f"{score:g}" for score in self.scores],
            "Time": [f"{row.seconds:.2f} s" for row in rows],
        }
        return {name: cells for name, cells in columns.items() if cells}

    def to_dict(self) -> dict[str, Any]:
        """What `spsvm compare --json` prints."""
        names = [row.name for row in self.rows]
        methods = [
            {
                "method": row.name,
                "error": row.error,
                "standard_error": row.spread,
                "held_out_error": row.held_out_error,
                row.run.contender.knob: row.position,
                "picked": row.picked,
                "mean_selected": row.count,
                "over_budget": row.over_budget,
                "selected": row.selected,
                "score": score,
                "p_values": {name: x.p for name, x in zip(names, against, strict=True) if name != row.name},
                "seconds": row.seconds,
            }
            for row, score, against in zip(self.rows, self.scores, self.differences, strict=True)
        ]
        return {
            "measure": self.measure,
            "test": self.comparison.test,
            "methods": methods,
            "skipped": self.race.skipped,
            "verdict": " ".join(self.verdict()) if methods else None,
        }
