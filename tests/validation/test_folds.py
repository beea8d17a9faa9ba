import numpy as np
import pytest

from spsvm_core import InputError
from spsvm_core.validation.folds import make_splits

CLASSES = ("a", "b")
Y = np.repeat([0, 1], [40, 20])


def held(splits):
    return [split.test.tolist() for split in splits]


def test_folds_are_stratified_and_each_repeat_scores_every_row_once():
    splits = make_splits(Y, CLASSES, folds=5, seed=0, repeats=2)
    assert all(np.bincount(Y[split.test]).tolist() == [8, 4] for split in splits)
    for repeat in (splits[:5], splits[5:]):
        assert sorted(np.concatenate(held(repeat))) == list(range(60))
    assert held(splits[:5]) != held(splits[5:])


def test_the_seed_decides_the_folds():
    first, again, other = (held(make_splits(Y, CLASSES, folds=5, seed=seed)) for seed in (1, 1, 2))
    assert first == again != other


def test_a_subject_is_never_on_both_sides():
    subjects = np.repeat([f"s{i}" for i in range(15)], 4)
    for train, test in make_splits(Y, CLASSES, folds=5, seed=0, subjects=subjects):
        assert not set(subjects[train]) & set(subjects[test])


def test_a_class_of_two_rows_is_in_every_training_part():
    y = np.repeat([0, 1], [20, 2])
    assert all(1 in y[split.train] for split in make_splits(y, CLASSES, folds=5, seed=0))


def test_a_class_of_one_row_is_refused_by_name():
    with pytest.raises(InputError, match="'b' has only one training row"):
        make_splits(np.repeat([0, 1], [20, 1]), CLASSES, folds=5, seed=0)
