"""Measures, figures with their 95% intervals, and the scored rows that they are computed from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any, Literal, NamedTuple, Self

import numpy as np

from spsvm_core.wording import percent

_DRAWS_A_ROW = 10
Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Measure:
    """What judges a model, computed from a task's tally of some rows. Lower is better."""

    key: str  # in settings and JSON
    name: str
    of: Callable[[np.ndarray], np.ndarray] = field(compare=False)  # of each tally in the last axes
    # Of the best constant prediction for these labels.
    baseline: Callable[[np.ndarray], float] = field(compare=False)
    text: Callable[[float], str] = percent
    tick: str = ".1~%"  # the same format, as Plotly takes it
    costs: tuple[float, ...] = ()
    part: Literal["tally", "ranking"] = "tally"  # which of a fit's tallies it reads
    is_complement: bool = False  # `name` and `text` speak of 1 minus the measure

    @property
    def title(self) -> str:
        return self.name[0].upper() + self.name[1:]

    def shown(self, values: Any) -> Any:
        """The numbers to plot under its name."""
        return 1 - np.asarray(values) if self.is_complement else np.asarray(values)

    def difference_text(self, difference: float) -> str:
        """Of a gap or a standard error, which is the same whichever way up the measure is shown."""
        return self.text(1 - difference if self.is_complement else difference)


def decimals(value: float) -> str:
    """To three places."""
    return f"{value:,.3f}"


def share_misranked(tally: np.ndarray) -> np.ndarray:
    """From a tally of the pairs in the wrong order, and of all pairs. With no pairs it is a half."""
    return np.divide(
        tally[..., 0], tally[..., 1], out=np.full(tally.shape[:-1], 0.5), where=tally[..., 1] > 0
    )


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def complement(self) -> "Estimate":
        return Estimate(1 - self.value, 1 - self.high, 1 - self.low)


def drawn_by_weight(weights: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Positions of rows, each about as often as its weight says: a systematic sample in order of label."""
    order, n_drawn = np.argsort(y, kind="stable"), _DRAWS_A_ROW * len(y)
    shares = weights[order].cumsum() / weights.sum()
    return order[np.searchsorted(shares, (np.arange(n_drawn) + 0.5) / n_drawn)]


def wilson(share: float, n: float) -> Estimate:
    """Wilson's interval for a share of `n` independent rows. It keeps its width when no row is wrong."""
    pull = Z**2 / n
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return Estimate(share, float(np.clip(centre - reach, 0, share)), float(np.clip(centre + reach, share, 1)))


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The scores of rows that their model did not see. Each task's subclass makes its figures of them.

    A figure is None where the rows cannot give it, as when a class is absent.
    """

    y: np.ndarray  # (N,)
    scores: np.ndarray  # (repeats, N, 1), or (repeats, N, K) for more than two classes
    subjects: np.ndarray | None = None
    threshold: Any = 0.0  # what is taken from the scores to decide: one number, or an array like them
    folds: np.ndarray | None = None  # (repeats, N): which split tested each row
    calibration: Any = None  # learnt from other rows
    widening: float = 1.0  # multiplies the variance behind every interval, for rows of overlapping folds

    @classmethod
    def from_folds(
        cls,
        y: np.ndarray,
        subjects: np.ndarray | None,
        splits: Iterable[tuple[np.ndarray, np.ndarray]],
        scores: Sequence[np.ndarray],
        threshold: Any = 0.0,
    ) -> Self:
        """From each split's scores of its test rows, and one threshold or a list of each split's own.

        `y` and `subjects` are of all the rows that the splits number. Those that are tested must be
        tested equally often, and come out in rising order.
        """
        tests = [test for _, test in splits]
        tested = np.concatenate(tests)
        rows, order = np.unique(tested), np.argsort(tested, kind="stable")

        def by_repeat(parts: Sequence[np.ndarray]) -> np.ndarray:
            stacked = np.concatenate(parts)[order]
            return stacked.reshape(len(rows), -1, *stacked.shape[1:]).swapaxes(0, 1)

        if isinstance(threshold, list):
            threshold = by_repeat([np.zeros(own.shape) + t for t, own in zip(threshold, scores, strict=True)])
        folds = by_repeat([np.full(len(test), number) for number, test in enumerate(tests)])
        owners = None if subjects is None else subjects[rows]
        return cls(y[rows], by_repeat(scores).astype(float), owners, threshold, folds)

    def take(self, rows: np.ndarray) -> Self:
        """Some rows, given as positions. The copies of a row count as one subject."""
        return replace(
            self,
            y=self.y[rows],
            scores=self.scores[:, rows],
            subjects=rows if self.subjects is None else self.subjects[rows],
            threshold=np.broadcast_to(self.threshold, self.scores.shape)[:, rows],
            folds=None if self.folds is None else self.folds[:, rows],
        )

    def error(self, measure: Measure | None = None) -> Estimate:
        """With no measure, by the task's plain one."""
        raise NotImplementedError

    def figures(self, prevalence: float | None = None, measure: Measure | None = None) -> dict[str, Estimate]:
        """The task's usual figures by their JSON names, as far as these rows give them."""
        raise NotImplementedError

    def resampled(self, measure: Measure, weights: np.ndarray) -> np.ndarray:
        """The measure on each of B resamples, shape (B,). `weights` (B, N) is how often each has a row."""
        raise NotImplementedError

    @property
    def row_losses(self) -> np.ndarray:
        """Shape (N,): a proper loss of each row's prediction, averaged over the repeats."""
        raise NotImplementedError

    def quality(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        """The figures in which two models' difference is stated, on each resample. Higher is better."""
        raise NotImplementedError

    def fit_calibration(self) -> Any:
        """From these scores to probabilities, for a task that has them."""
        return None

    def _mean_loss(self, weights: np.ndarray) -> np.ndarray:
        return weights @ self.row_losses / weights.sum(axis=1)

    def _by_subject(self, values: np.ndarray) -> np.ndarray:
        """Values for each row, added up for each independent unit."""
        if self.subjects is None:
            return values
        return np.bincount(np.unique(self.subjects, return_inverse=True)[1], values)
