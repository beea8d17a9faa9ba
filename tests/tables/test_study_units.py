import numpy as np

from spsvm_core.tables.study_design import StudyDesign


def shuffles(study, y):
    return np.array([study.shuffled(y, np.random.default_rng(seed)) for seed in range(30)])


def test_labels_are_shuffled_between_pure_subjects_and_within_mixed_ones():
    y = np.array([[0, 0, 1, 1, 0, 1], [0, 0, 1, 1, 0, 0], [0, 0, 1, 1, 1, 0], [0, 0, 1, 1, 1, 0]])
    found = shuffles(StudyDesign(np.tile(list("pqrstu"), 4)), y.ravel()).reshape(-1, 4, 6)
    for shuffle in found:
        assert sorted(shuffle[:, :4].sum(axis=0)) == [0, 0, 4, 4]
        assert sorted(shuffle[:, 4:].sum(axis=0)) == [1, 2]
    assert np.ptp(found, axis=0).all()


def test_subjects_of_any_size_swap_their_one_label():
    subjects = np.repeat(np.arange(4), [1, 2, 3, 4])
    found = shuffles(StudyDesign(subjects), subjects + 0.5)
    assert all(len(set(zip(subjects, y, strict=True))) == len(set(y)) == 4 for y in found)
    assert len(set(found[:, 0])) == 4


def test_in_time_order_a_shuffle_keeps_each_label_beside_its_neighbours():
    times = np.random.default_rng(0).permutation(50).astype(float)
    for y in shuffles(StudyDesign(times=times), times):
        (shift,) = set((y - times) % 50)
        assert 5 <= shift <= 45


def test_where_a_batch_is_left_out_labels_stay_in_their_batch():
    rows = np.arange(12)
    found = shuffles(StudyDesign(batches=rows % 3, by_batch=True), rows)
    assert (found % 3 == rows % 3).all() and np.ptp(found, axis=0).all()


def test_blocks_of_time_are_in_order_and_never_part_equal_times():
    times = np.arange(100.0)[::-1] // 4
    units = StudyDesign(times=times).units
    assert set(units) == set(range(10)) and (np.diff(units) <= 0).all()
    assert len(set(zip(times, units, strict=True))) == 25
