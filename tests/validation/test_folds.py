import numpy as np
import pytest

from spsvm_core import InputError
from spsvm_core.tables.study_design import StudyDesign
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
    for train, test in make_splits(Y, CLASSES, folds=5, seed=0, study=StudyDesign(subjects)):
        assert not set(subjects[train]) & set(subjects[test])


def test_a_class_of_two_rows_is_in_every_training_part():
    y = np.repeat([0, 1], [20, 2])
    assert all(1 in y[split.train] for split in make_splits(y, CLASSES, folds=5, seed=0))


def test_a_class_of_one_row_is_refused_by_name():
    with pytest.raises(InputError, match="'b' has only one training row"):
        make_splits(np.repeat([0, 1], [20, 1]), CLASSES, folds=5, seed=0)


def test_a_subject_in_two_batches_is_never_on_both_sides():
    rows = np.arange(60)
    subjects = rows // 7
    study = StudyDesign(subjects, rows // 20, by_batch=True)
    for train, test in make_splits(rows % 2, CLASSES, folds=5, seed=0, study=study):
        assert len(test) == 20 and not set(subjects[train]) & set(subjects[test])
    with pytest.raises(InputError, match="a class has no rows to train on"):
        make_splits(rows % 2, CLASSES, folds=5, seed=0, study=StudyDesign(None, rows % 2, by_batch=True))


@pytest.mark.parametrize("subjects", [None, np.arange(180) // 4, np.arange(180) % 9])
def test_in_time_order_each_fold_tests_on_later_rows_of_other_subjects(subjects):
    mixed = np.random.default_rng(0).permutation(180)
    times, y = (np.arange(180.0) // 3)[mixed], np.arange(180) % 2
    subjects = None if subjects is None else subjects[mixed]
    splits = make_splits(y, CLASSES, folds=5, seed=0, repeats=3, study=StudyDesign(subjects, times=times))
    tested = np.concatenate(held(splits))
    assert len(splits) == 5 and len(set(tested)) == len(tested)
    for train, test in splits:
        assert times[train].max() < times[test].min() and len(train) >= 30
        assert subjects is None or not set(subjects[train]) & set(subjects[test])


def test_in_time_order_testing_waits_for_a_late_class_and_refuses_one_that_replaces_the_other():
    study, rows = StudyDesign(times=np.arange(60.0)), np.arange(60)
    splits = make_splits((rows >= 30) * (rows % 2), CLASSES, folds=4, seed=0, study=study)
    assert splits[0].test[0] == 32
    with pytest.raises(InputError, match="--no-order"):
        make_splits(Y, CLASSES, folds=4, seed=0, study=study)
