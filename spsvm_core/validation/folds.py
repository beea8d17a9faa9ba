"""Stratified, seeded folds that keep a subject's rows together, and folds that each leave a batch out."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.labels import is_numeric

MOST_BATCHES = 50
FEWEST_UNITS = 4  # rows or subjects, for a numeric label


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
    subjects: np.ndarray | None = None,
) -> list[Split]:
    """Row numbers of each fold, repeat after repeat. Every training part holds every class.

    There are fewer folds than asked for when no class has enough rows (or subjects) to fill them.
    """
    from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold

    units = np.arange(len(y)) if subjects is None else np.unique(subjects, return_inverse=True)[1]
    unit = "row" if subjects is None else "subject"
    sizes = [len(np.unique(units[y == index])) for index in range(len(classes))]
    if min(sizes) < 2:
        raise InputError(
            f"Class {classes[int(np.argmin(sizes))]!r} has {'only one' if min(sizes) else 'no'} training "
            f"{unit}, and cross-validation needs two. Add {unit}s, or merge or drop that class."
        )
    folds = min(folds, max(sizes))
    splitter = StratifiedKFold if subjects is None else StratifiedGroupKFold
    state = np.random.RandomState(seed)
    splits = []
    with warnings.catch_warnings():
        # A class smaller than the number of folds is only absent from some test parts.
        warnings.filterwarnings("ignore", "The least populated class")
        for _ in range(repeats):
            parts = splitter(folds, shuffle=True, random_state=state)
            splits += [Split(*part) for part in parts.split(y, y, None if subjects is None else units)]
    if any(len(np.unique(y[train])) < len(classes) or not len(test) for train, test in splits):
        raise InputError(
            f"The subjects are too few or too uneven for {folds} folds that each train on every class. "
            "Use fewer folds or another seed, or merge or drop the smallest class."
        )
    return splits


def numeric_splits(
    y: np.ndarray, *, folds: int, seed: int, repeats: int = 1, subjects: np.ndarray | None = None
) -> list[Split]:
    """Rows or subjects are dealt to the folds in order of their label, so that each fold spans its range."""
    units = np.arange(len(y)) if subjects is None else np.unique(subjects, return_inverse=True)[1]
    means = np.bincount(units, y) / np.bincount(units)
    if len(means) < FEWEST_UNITS:
        unit = "rows" if subjects is None else "subjects"
        raise InputError(
            f"Cross-validation needs {FEWEST_UNITS} training {unit} or more, not {len(means)}. Add some."
        )
    folds, random, splits = min(folds, len(means)), np.random.default_rng(seed), []
    for _ in range(repeats):
        rounds = random.permuted(np.tile(np.arange(folds), (-(-len(means) // folds), 1)), axis=1)
        fold_of = np.empty(len(means), int)
        fold_of[np.lexsort((random.random(len(means)), means))] = rounds.ravel()[: len(means)]
        tests = fold_of[units] == np.arange(folds)[:, None]
        splits += [Split(np.flatnonzero(~is_test), np.flatnonzero(is_test)) for is_test in tests]
    return splits


def batch_splits(y: np.ndarray, batches: np.ndarray, subjects: np.ndarray | None = None) -> list[Split]:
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
        if len(np.unique(y[train])) < (2 if is_numeric(y) else len(np.unique(y))):
            lack = (
                "the label has nothing to learn from" if is_numeric(y) else "a class has no rows to train on"
            )
            raise InputError(f"Without the batch {name!r} and its subjects, {lack}. Use ordinary folds.")
        splits.append(Split(train, test))
    return splits
