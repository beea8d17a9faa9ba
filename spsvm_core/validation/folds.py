"""Folds that respect a study's design: stratified at random, a batch at a time, or forward in time."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.tables.study_design import StudyDesign, periods

MOST_BATCHES = 50
FEWEST_UNITS = 4  # rows or subjects, for a numeric label
UNTESTED_SHARE = 1 / 3  # in time order, the first rows only train
SUBJECT_TURNS = 3  # where subjects span the periods, each period tests one in this many


class Split(NamedTuple):
    train: np.ndarray
    test: np.ndarray


def make_splits(
    y: np.ndarray,
    classes: Sequence[str],
    *,
    folds: int,
    seed: int,
    repeats: int = 1,
    study: StudyDesign = StudyDesign(),  # noqa: B008
) -> list[Split]:
    """Row numbers of each fold, repeat after repeat.

    Args:
        y: (N,) What to stratify by: positions in `classes`, or any numbers if there are no classes.
        classes: Every training part holds every class.
        folds: There are fewer where the rows cannot fill them, and by batch there is one for each.
        seed: For the folds that are dealt at random.
        repeats: Folds that the design fixes are given once, whatever this says.
        study: The design of these N rows.
    """
    if study.times is not None:
        return _time_splits(y, classes, folds, study.times, study.subjects)
    if study.by_batch and study.batches is not None:
        return _batch_splits(y, classes, study.batches, study.subjects)
    units, unit = (np.arange(len(y)), "row") if study.units is None else (study.units, "subject")
    if classes:
        return _class_splits(y, classes, folds, seed, repeats, units, unit)
    return _numeric_splits(y, folds, seed, repeats, units, unit)


def _class_splits(
    y: np.ndarray, classes: Sequence[str], folds: int, seed: int, repeats: int, units: np.ndarray, unit: str
) -> list[Split]:
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    sizes = [len(np.unique(units[y == index])) for index in range(len(classes))]
    if min(sizes) < 2:
        raise InputError(
            f"Class {classes[int(np.argmin(sizes))]!r} has {'only one' if min(sizes) else 'no'} training "
            f"{unit}, and cross-validation needs two. Add {unit}s, or merge or drop that class."
        )
    folds = min(folds, max(sizes))
    splitter, groups = (StratifiedKFold, None) if unit == "row" else (StratifiedGroupKFold, units)
    state = np.random.RandomState(seed)
    splits = []
    with warnings.catch_warnings():
        # A class smaller than the number of folds is only absent from some test parts.
        warnings.filterwarnings("ignore", "The least populated class")
        for _ in range(repeats):
            parts = splitter(folds, shuffle=True, random_state=state)
            splits += [Split(*part) for part in parts.split(y, y, groups)]
    if not all(_can_learn(y[train], classes) and len(test) for train, test in splits):
        raise InputError(
            f"The subjects are too few or too uneven for {folds} folds that each train on every class. "
            "Use fewer folds or another seed, or merge or drop the smallest class."
        )
    return splits


def _numeric_splits(
    y: np.ndarray, folds: int, seed: int, repeats: int, units: np.ndarray, unit: str
) -> list[Split]:
    """Units are dealt to the folds in order of their label, so that each fold spans its range."""
    means = np.bincount(units, y) / np.bincount(units)
    if len(means) < FEWEST_UNITS:
        raise InputError(
            f"Cross-validation needs {FEWEST_UNITS} training {unit}s or more, not {len(means)}. Add some."
        )
    folds, random, splits = min(folds, len(means)), np.random.default_rng(seed), []
    for _ in range(repeats):
        rounds = random.permuted(np.tile(np.arange(folds), (-(-len(means) // folds), 1)), axis=1)
        fold_of = np.empty(len(means), int)
        fold_of[np.lexsort((random.random(len(means)), means))] = rounds.ravel()[: len(means)]
        tests = fold_of[units] == np.arange(folds)[:, None]
        splits += [Split(np.flatnonzero(~is_test), np.flatnonzero(is_test)) for is_test in tests]
    return splits


def _batch_splits(
    y: np.ndarray, classes: Sequence[str], batches: np.ndarray, subjects: np.ndarray | None
) -> list[Split]:
    """Each tests on one batch, and trains on the others without the subjects that it tests on."""
    names, splits = np.unique(batches), []
    if not 2 <= len(names) <= MOST_BATCHES:
        raise InputError(
            f"Leaving one batch out needs 2 to {MOST_BATCHES} batches among the training rows, and there "
            f"{'is' if len(names) == 1 else 'are'} {len(names):,}. Use ordinary folds."
        )
    units = np.arange(len(y)) if subjects is None else np.unique(subjects, return_inverse=True)[1]
    for name in names:
        test = np.flatnonzero(batches == name)
        train = np.flatnonzero(~np.isin(units, units[test]))
        if not _can_learn(y[train], classes):
            lack = "a class has no rows to train on" if classes else "the label has nothing to learn from"
            raise InputError(f"Without the batch {name!r} and its subjects, {lack}. Use ordinary folds.")
        splits.append(Split(train, test))
    return splits


def _time_splits(
    y: np.ndarray, classes: Sequence[str], folds: int, times: np.ndarray, subjects: np.ndarray | None
) -> list[Split]:
    """Each tests on one period, and trains on the rows before it."""
    # Testing starts once every class has been seen.
    last_to_appear = max((times[y == k].min(initial=np.inf) for k in range(len(classes))), default=-np.inf)
    start = max(np.quantile(times, UNTESTED_SHARE, method="lower"), last_to_appear)
    later, splits = np.flatnonzero(times > start), []
    if len(later):
        period_of = periods(times[later], folds)
        tests = [later[period_of == period] for period in np.unique(period_of)]
        splits = [Split(np.flatnonzero(times < times[test].min()), test) for test in tests]
    if subjects is not None:
        splits = _apart_by_subject(splits, np.unique(subjects, return_inverse=True)[1])
    splits = [split for split in splits if len(split.test) and _can_learn(y[split.train], classes)]
    if len(splits) < 2 or np.ptp(np.concatenate([y[split.test] for split in splits])) == 0:
        need = "every class" if classes else "different labels"
        raise InputError(
            f"Folds in time order need {need} among the early rows, and two later periods in which the label "
            "varies. Add rows, or use ordinary folds (--no-order)."
        )
    return splits


def _apart_by_subject(splits: list[Split], subjects: np.ndarray) -> list[Split]:
    """Without the training rows of a tested subject. If that leaves too few, the subjects take turns."""

    def apart(train: np.ndarray, test: np.ndarray) -> Split:
        return Split(train[~np.isin(subjects[train], subjects[test])], test)

    if all(2 * len(apart(*split).train) >= len(split.train) for split in splits):
        return [apart(*split) for split in splits]
    return [
        apart(train, test[subjects[test] % SUBJECT_TURNS == number % SUBJECT_TURNS])
        for number, (train, test) in enumerate(splits)
    ]


def _can_learn(y: np.ndarray, classes: Sequence[str]) -> bool:
    return len(np.unique(y)) >= max(len(classes), 2)
