import numpy as np
import pytest
from scipy import stats

from spsvm_core.validation.significance import mcnemar, paired_t, pairwise, paper_scores


def test_mcnemar_counts_only_the_rows_where_the_methods_disagree():
    first = np.repeat([1, 0, 1, 0], [9, 1, 30, 60])
    second = np.repeat([0, 1, 1, 0], [9, 1, 30, 60])
    assert mcnemar(first, second) == pytest.approx((0.08, 2 * 11 / 1024))
    assert mcnemar(first, first) == (0, 1)


def test_the_uncorrected_t_test_is_scipys():
    first, second = np.random.default_rng(0).random((2, 10))
    assert paired_t(first, second).p == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_the_correction_by_hand():
    # Mean 2, variance 2.5: t = 2 / √(2.5 (1/5 + 1/4)).
    found = paired_t(np.arange(5.0), np.zeros(5), test_ratio=1 / 4)
    assert found.p == pytest.approx(2 * stats.t.sf(2 / np.sqrt(1.125), 4))


def test_the_correction_holds_the_level_on_overlapping_splits_where_the_plain_test_does_not():
    rng, rejected = np.random.default_rng(0), []
    for _ in range(200):
        wrong = rng.random((2, 100)) < 0.3  # two equally good methods
        tests = np.argsort(rng.random((30, 100)), axis=1)[:, :20]
        first, second = wrong[:, tests].mean(axis=2)
        rejected.append([paired_t(first, second, ratio).is_significant for ratio in (0, 20 / 80)])
    plain, corrected = np.mean(rejected, axis=0)
    assert plain > 0.3
    assert corrected < 0.1


def test_one_row_of_difference_in_each_of_five_folds_is_no_proof():
    assert paired_t(np.full(5, 0.2), np.full(5, 0.1)).p == 1 / 16


def test_scores_give_a_point_for_a_significant_win_and_share_it_otherwise():
    rows = np.arange(100)
    assert paper_scores(pairwise([rows < 10, rows < 12, rows < 40], mcnemar)) == [1.5, 1.5, 0]
