"""Which rows depend on which: subjects and matched sets, batches, and time order."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from spsvm_core.errors import InputError

TIME_BLOCKS = 10
MOST_BATCHES = 50
UNTESTED_SHARE = 1 / 3  # in time order, the first rows only train
SUBJECT_TURNS = 3  # where subjects span the periods, each period tests one in this many

Fold = tuple[np.ndarray, np.ndarray]  # the training rows and the test rows


@dataclass(frozen=True, eq=False)
class StudyDesign:
    """Who may share a fold with whom. Folds, resamples, shuffles, calibration and intervals all ask this.

    Each array has one entry a row. With none, the rows are independent.
    """

    subjects: np.ndarray | None = None  # or matched sets; the rows of one are never on both sides of a fold
    batches: np.ndarray | None = None
    by_batch: bool = False  # whether each fold tests on one batch
    times: np.ndarray | None = None  # each fold tests on rows later than those that it trains on
    frequencies: np.ndarray | None = None  # an estimator's sample weights
    series: np.ndarray | None = None  # where several share the times, as shops do: whose each row is

    def take(self, rows: np.ndarray) -> "StudyDesign":
        """The design of some rows, given as positions or a mask."""
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return replace(self, **{name: part[rows] for name, part in parts.items() if np.ndim(part)})

    @property
    def has_fixed_folds(self) -> bool:
        """Whether no seed changes the folds, so that repeating them would add nothing."""
        return self.by_batch or self.times is not None

    def fixed_folds(self, y: np.ndarray, classes: Sequence[str], folds: int) -> list[Fold]:
        """Forward in time, or a batch at a time. The arguments are those of `make_splits`."""
        if self.times is not None:
            return _time_folds(y, classes, folds, self.times, self.subjects)
        assert self.batches is not None
        return _batch_folds(y, classes, self.batches, self.subjects)

    @property
    def units(self) -> np.ndarray | None:
        """Each row's independent unit, numbered from 0: its block of time, or else its subject.

        None if every row is a unit of its own.
        """
        if self.times is not None:
            return periods(self.times, TIME_BLOCKS)
        return None if self.subjects is None else _numbered(self.subjects)

    def for_resampling(self) -> "StudyDesign":
        """The design whose folds deal whole units at random, to draw subsets of the rows with."""
        return StudyDesign(subjects=self.units)

    def shuffled(self, y: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """The labels `y`, cut off from the features but as dependent on one another as they were."""
        if self.times is not None:
            return y[_rotated(self.times, self.series, random)]
        if self.subjects is not None:
            return y[_swapped(_numbered(self.subjects), _numbered(y), random)]
        if self.by_batch and self.batches is not None:
            return y[_shuffled_within(_numbered(self.batches), random)]
        return y[random.permutation(len(y))]


def periods(times: np.ndarray, count: int) -> np.ndarray:
    """Each row's period, from 0, of at most `count` with about as many rows. Equal times share one."""
    earlier = np.searchsorted(np.sort(times), times)
    return _numbered(earlier * count // len(times))


def _numbered(values: np.ndarray) -> np.ndarray:
    return np.unique(values, return_inverse=True, axis=0 if values.ndim > 1 else None)[1].ravel()


def _rotated(times: np.ndarray, series: np.ndarray | None, random: np.random.Generator) -> np.ndarray:
    """For each row, the row a fixed number of steps later, wrapping around at the end."""
    in_order = np.lexsort((times,) if series is None else (times, series))
    block = max(1, len(times) // TIME_BLOCKS)
    sources = np.empty_like(in_order)
    sources[in_order] = np.roll(in_order, random.integers(block, len(times) - block + 1))
    return sources


def _shuffled_within(groups: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A permutation that moves each position to one of its own group."""
    sources = np.empty(len(groups), int)
    sources[np.argsort(groups, kind="stable")] = np.lexsort((random.random(len(groups)), groups))
    return sources


def _swapped(subjects: np.ndarray, labels: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """For each row, the row whose label it takes.

    Subjects with one label swap it. A subject with several takes those of one of its size, in any order.
    """
    sizes = np.bincount(subjects)
    by_subject = np.lexsort((random.random(len(subjects)), subjects))
    starts = np.cumsum(sizes) - sizes
    is_mixed = np.bincount(subjects, labels != labels[by_subject[starts]][subjects]) > 0
    donors = _shuffled_within(np.where(is_mixed, sizes, 0), random)[subjects]
    places = np.empty(len(subjects), int)
    places[np.argsort(subjects, kind="stable")] = np.arange(len(subjects)) - np.repeat(starts, sizes)
    return by_subject[starts[donors] + places * is_mixed[subjects]]


def _batch_folds(
    y: np.ndarray, classes: Sequence[str], batches: np.ndarray, subjects: np.ndarray | None
) -> list[Fold]:
    """Each tests on one batch, and trains on the others without the subjects that it tests on."""
    names, splits = np.unique(batches), []
    if not 2 <= len(names) <= MOST_BATCHES:
        raise InputError(
            f"Leaving one batch out needs 2 to {MOST_BATCHES} batches among the training rows, and there "
            f"{'is' if len(names) == 1 else 'are'} {len(names):,}. Use ordinary folds."
        )
    units = np.arange(len(y)) if subjects is None else _numbered(subjects)
    for name in names:
        test = np.flatnonzero(batches == name)
        train = np.flatnonzero(~np.isin(units, units[test]))
        if not can_learn(y[train], classes):
            lack = "a class has no rows to train on" if classes else "the label has nothing to learn from"
            raise InputError(f"Without the batch {name!r} and its subjects, {lack}. Use ordinary folds.")
        splits.append((train, test))
    return splits


def _time_folds(
    y: np.ndarray, classes: Sequence[str], folds: int, times: np.ndarray, subjects: np.ndarray | None
) -> list[Fold]:
    """Each tests on one period, and trains on the rows before it."""
    # Testing starts once every class has been seen. A row without a time is on neither side.
    last_to_appear = max(
        (np.fmin.reduce(times[y == k], initial=np.inf) for k in range(len(classes))), default=-np.inf
    )
    start = max(np.sort(times)[int(UNTESTED_SHARE * np.count_nonzero(~np.isnan(times)))], last_to_appear)
    later, splits = np.flatnonzero(times > start), []
    if len(later):
        period_of = periods(times[later], folds)
        tests = [later[period_of == period] for period in np.unique(period_of)]
        splits = [(np.flatnonzero(times < times[test].min()), test) for test in tests]
    if subjects is not None:
        splits = _apart_by_subject(splits, _numbered(subjects))
    splits = [(train, test) for train, test in splits if len(test) and can_learn(y[train], classes)]
    if len(splits) < 2 or np.ptp(np.concatenate([y[test] for _, test in splits])) == 0:
        need = "every class" if classes else "different labels"
        raise InputError(
            f"Folds in time order need {need} among the early rows, and two later periods in which the label "
            "varies. Add rows, or use ordinary folds (--no-order)."
        )
    return splits


def _apart_by_subject(splits: list[Fold], subjects: np.ndarray) -> list[Fold]:
    """Without the training rows of a tested subject. If that leaves too few, the subjects take turns."""

    def apart(train: np.ndarray, test: np.ndarray) -> Fold:
        return (train[~np.isin(subjects[train], subjects[test])], test)

    if all(2 * len(apart(train, test)[0]) >= len(train) for train, test in splits):
        return [apart(*split) for split in splits]
    return [
        apart(train, test[subjects[test] % SUBJECT_TURNS == number % SUBJECT_TURNS])
        for number, (train, test) in enumerate(splits)
    ]


def can_learn(y: np.ndarray, classes: Sequence[str]) -> bool:
    """Whether some training labels hold every class, or two different numbers."""
    return len(np.unique(y)) >= max(len(classes), 2)
