"""Our figures beside the published ones, and whether they agree."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from spsvm_core.studies.reproduction.protocol import Case, Experiment
from spsvm_core.studies.reproduction.published import PUBLISHED, Published
from spsvm_core.studies.reproduction.results import Results, Runs
from spsvm_core.validation.significance import mcnemar, paired_t, pairwise, paper_scores

POINTS = 2.0  # of error in percent
SMALL_TEST_SET = 500  # rows


@dataclass(frozen=True)
class Entry:
    """One method on one data set. Errors are in percent."""

    experiment: Experiment
    runs: Runs
    published: Published | None

    @property
    def error(self) -> float:
        return 100 * sum(self.runs.wrong) / sum(self.runs.tested)

    @property
    def features(self) -> float:
        return float(np.mean(self.runs.features))

    @property
    def errors(self) -> np.ndarray:
        return 100 * np.divide(self.runs.wrong, self.runs.tested)

    @property
    def allowance(self) -> float:
        """Two points, or on a small test set two standard errors if that is more."""
        assert self.published is not None
        runs, share = self.runs, self.published.error / 100
        rows = sum(runs.tested[: self.experiment.runs_per_test_set])
        if rows > SMALL_TEST_SET:
            return POINTS
        if self.experiment.paper_has_one_test_set or len(runs) < 2:
            return max(POINTS, 200 * sqrt(share * (1 - share) / rows))
        return max(POINTS, 2 * float(self.errors.std(ddof=1)) / sqrt(len(runs)))

    @property
    def departure(self) -> int:
        """1 if our error is above the paper's by more than the allowance, −1 if below, and else 0."""
        if self.published is None or abs(self.error - self.published.error) <= self.allowance:
            return 0
        return 1 if self.error > self.published.error else -1

    def path(self, field: str = "path_wrong") -> np.ndarray:
        """For each budget, the mean count or the error."""
        totals = np.sum(getattr(self.runs, field), axis=0)
        return totals / len(self.runs) if field == "path_features" else 100 * totals / sum(self.runs.tested)

    def wrong_by_row(self, n_runs: int) -> np.ndarray:
        pairs = zip(self.runs.tested[:n_runs], self.runs.wrong_rows, strict=False)
        return np.concatenate([np.isin(np.arange(tested), wrong) for tested, wrong in pairs])


@dataclass(frozen=True)
class Agreement:
    experiment: Experiment
    results: Results

    @cached_property
    def entries(self) -> dict[tuple[str, str], Entry]:
        """By case and method."""
        published = PUBLISHED.get(self.experiment.name, {})
        return {
            (one.case, one.method): Entry(self.experiment, one.runs, published.get((one.case, one.method)))
            for one in self.results.series
        }

    @property
    def cases(self) -> list[Case]:
        """Those with a result."""
        return [case for case in self.experiment.cases if any(key == case.key for key, _ in self.entries)]

    @property
    def methods(self) -> dict[str, str]:
        """Their titles."""
        return {key: one.title for case in self.experiment.cases for key, one in case.contenders.items()}

    @property
    def is_whole(self) -> bool:
        if not self.experiment.cases:
            return bool(self.results.radii)
        return all((case.key, key) in self.entries for case in self.experiment.cases for key in self.methods)

    def column(self, method: str) -> list[Entry]:
        return [self.entries[case.key, method] for case in self.experiment.cases]

    def budgets(self, case: str, method: str) -> list[float]:
        series = self.results.find(case, method)
        return [] if series is None else series.search.grid.get("budget", [])

    def scores(self) -> dict[str, float]:
        """Do and Kalousis's points among the methods of their table, summed over the cases."""
        in_paper = {method for _, method in PUBLISHED[self.experiment.name]}
        methods = [method for method in self.methods if method in in_paper]
        totals = np.zeros(len(methods))
        for case in self.experiment.cases:
            entries = [self.entries[case.key, method] for method in methods]
            shared = min(len(entry.runs) for entry in entries)
            if self.experiment.extras.rows:
                table = pairwise([entry.wrong_by_row(shared) for entry in entries], mcnemar)
            else:
                table = pairwise([entry.errors[:shared] for entry in entries], paired_t)
            totals += paper_scores(table)
        return dict(zip(methods, totals.tolist(), strict=True))
