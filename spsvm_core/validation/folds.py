"""Folds that respect a study's design: stratified at random, a batch at a time, or forward in time."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.tables.study_design import StudyDesign, can_learn

FEWEST_UNITS = 4  # rows or subjects, for a numeric label
_MANY_SUBJECTS = 500  # from which balancing the folds subject by subject is slow, and needless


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
    if study.has_fixed_folds:
        return [Split(*parts) for parts in study.fixed_folds(y, classes, folds)]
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
    if unit == "subject" and sum(sizes) >= _MANY_SUBJECTS and min(sizes) >= 10 * folds:
        return _numeric_splits(y, folds, seed, repeats, units, unit)
    splitter, groups = (StratifiedKFold, None) if unit == "row" else (StratifiedGroupKFold, units)
    state = np.random.RandomState(seed)
    splits = []
    with warnings.catch_warnings():
        # A class smaller than the number of folds is only absent from some test parts.
        warnings.filterwarnings("ignore", "The least populated class")
        for _ in range(repeats):
            parts = splitter(folds, shuffle=True, random_state=state)
            splits += [Split(*part) for part in parts.split(y, y, groups)]
    if not all(can_learn(y[train], classes) and len(test) for train, test in splits):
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
