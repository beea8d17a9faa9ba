"""Whether two methods' errors differ by more than chance, and the scores of Do and Kalousis (2013)."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import combinations
from typing import Literal, NamedTuple

import numpy as np
from scipy import stats

from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.folds import Split
from spsvm_core.validation.scoring import Scored

LEVEL = 0.05
TestName = Literal["corrected-t", "t", "mcnemar"]
TEST_TITLES: dict[TestName, str] = {
    "corrected-t": "corrected t-test",
    "t": "uncorrected t-test",
    "mcnemar": "McNemar's test",
}


class Difference(NamedTuple):
    excess: float  # the first method's error minus the second's
    p: float  # two-sided

    @property
    def is_significant(self) -> bool:
        return self.p < LEVEL

    @property
    def points(self) -> float:
        """The first method's: 1 for being significantly better, 0 for significantly worse, and else ½."""
        return float(self.excess < 0) if self.is_significant else 0.5


Test = Callable[[np.ndarray, np.ndarray], Difference]


def mcnemar(first_wrong: np.ndarray, second_wrong: np.ndarray) -> Difference:
    """The exact test, on whether each method misclassified each row."""
    first, second = np.asarray(first_wrong, bool), np.asarray(second_wrong, bool)
    only_first, only_second = int((first & ~second).sum()), int((second & ~first).sum())
    p = 2 * stats.binom.cdf(min(only_first, only_second), only_first + only_second, 0.5)
    return Difference((only_first - only_second) / len(first), min(float(p), 1.0))


def paired_t(first_errors: np.ndarray, second_errors: np.ndarray, test_ratio: float = 0.0) -> Difference:
    """The t-test on each split's error.

    Splits share training rows, so the plain test finds too many differences. Given `test_ratio`, the test
    rows over the training rows, the variance is corrected for that as by Nadeau and Bengio (2003).
    """
    excess = np.asarray(first_errors, float) - second_errors
    mean, n = float(excess.mean()), len(excess)
    if n < 2 or abs(mean) < 1e-12:
        return Difference(mean, 1.0)
    spread = np.sqrt(excess.var(ddof=1) * (1 / n + test_ratio))
    if spread < 1e-12:
        # Few rows often give the same gap in every split. That leaves the signs as the only evidence.
        return Difference(mean, 2.0 ** (1 - n))
    return Difference(mean, float(2 * stats.t.sf(abs(mean) / spread, n - 1)))


def pairwise(outcomes: Sequence[np.ndarray], test: Test) -> list[list[Difference]]:
    """`test` of each method (down the side) against each other."""
    table = [[Difference(0.0, 1.0)] * len(outcomes) for _ in outcomes]
    for i, j in combinations(range(len(outcomes)), 2):
        table[i][j] = found = test(outcomes[i], outcomes[j])
        table[j][i] = Difference(-found.excess, found.p)
    return table


def differences(
    methods: Sequence[Sequence[Scored]],
    splits: Sequence[Split],
    test: TestName,
    measure: Measure,
    repeats: int = 1,
) -> list[list[Difference]]:
    """Each method against each other, from its fit on each split, with the rows' losses."""
    if test == "mcnemar":
        once = len(splits) // repeats  # a row seen again in a later repeat is no new evidence
        return pairwise([np.concatenate([fit.rows for fit in fits[:once]]) for fits in methods], mcnemar)
    errors = [measure.of(np.array([getattr(fit, measure.part) for fit in fits])) for fits in methods]
    ratio = sum(len(split.test) for split in splits) / sum(len(split.train) for split in splits)
    return pairwise(errors, partial(paired_t, test_ratio=ratio if test == "corrected-t" else 0.0))


def paper_scores(table: Sequence[Sequence[Difference]]) -> list[float]:
    """Each method's points from all the others."""
    return [sum(cell.points for j, cell in enumerate(row) if j != i) for i, row in enumerate(table)]
