import numpy as np
import pytest
from scipy import sparse

from spsvm_core import Analysis, run
from spsvm_core.analysis.checks.stability import plan_stability
from spsvm_core.analysis.setup import set_up
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.summary.charts.checks import stability_figure
from spsvm_core.tables import Table, make_dataset
from spsvm_core.validation.likeness import look_alikes
from spsvm_core.validation.stability import Stability
from tests.support.samples import near_copies, noise


def test_a_real_feature_comes_back_and_a_lucky_one_does_not():
    frame = noise(0, 60, 12).rename(columns={"x0": "<a>real"})
    frame["<a>real"] += 3 * (frame.label == "b")
    result = run(frame, Analysis(keep=2, resamples=12, folds=2))
    shares = result.selection_frequencies
    assert shares.pop("<a>real") == 1 and max(shares.values()) < 0.9
    assert result.stability.frequencies(result.index).sum() == pytest.approx(2)

    selected = result.exploration.points[result.index].step.selected.tolist()
    figure = stability_figure(result.stability, result.exploration.setup, result.index, selected)
    assert figure["layout"]["yaxis"]["ticktext"][0] == "<b>&lt;a&gt;real</b>"
    assert figure["data"][0]["z"].shape == (12, 12)


def test_resamples_take_whole_subjects_and_no_held_out_row():
    frame = near_copies(0, 16, 3).assign(split=["train"] * 48 + ["test"] * 16)
    analysis = Analysis(label="label", subject="subject", resamples=7)
    dataset = make_dataset(Table.from_frame(frame), analysis.roles)
    samples = [task.args[1] for task in plan_stability(dataset, set_up(dataset, analysis), analysis).tasks]
    assert len({tuple(rows) for rows in samples}) == 7
    for rows in samples:
        assert rows.max() < 48 and len(rows) == 4 * len(set(dataset.subjects[rows])) < 48


@pytest.mark.parametrize(("columns", "keep"), [(500, 5), (20, 5)])
def test_the_reference_for_agreement_is_what_noise_reaches(columns, keep):
    random, found = np.random.default_rng(0), []
    for _ in range(30):
        products = random.normal(size=(90, columns))  # of each column with a centred label
        sums = np.array([products[random.permutation(90)[:60]].sum(axis=0) for _ in range(20)])
        counts = np.bincount(np.argsort(-np.abs(sums))[:, :keep].ravel(), minlength=columns)
        found.append(Stability(np.array([keep]), counts[None], 20))
    assert np.mean([one.agreement(0) for one in found]) == pytest.approx(found[0].by_chance(0), abs=0.03)
    assert found[0].by_chance(0) > 0.15


def test_agreement_is_one_for_identical_lists_and_nought_for_random_ones():
    random = np.random.default_rng(0)
    drawn = sum(random.permutation(50) < 5 for _ in range(200))
    stability = Stability(np.array([5, 5, 50]), np.array([200 * (np.arange(50) < 5), drawn, [200] * 50]), 200)
    assert stability.agreement(0) == 1
    assert stability.agreement(1) == pytest.approx(0, abs=0.01)
    assert stability.agreement(2) is None


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_look_alikes_are_the_most_correlated_of_the_unselected(form):
    a, b, c, d = np.random.default_rng(0).normal(size=(4, 200))
    X = np.column_stack([a + 5, 0.3 * b - a, a + 0.8 * c, a, d, np.ones(200)])
    r = np.corrcoef(X[:, :5].T)
    singles = DesignMatrix(form(X), np.zeros(200), {str(i): [i] for i in range(6)})
    assert look_alikes(singles, 0, [0, 3, 4]) == pytest.approx({1: r[0, 1], 2: r[0, 2]})
    assert not look_alikes(singles, 4, [0, 3, 4])

    grouped = DesignMatrix(form(X), np.zeros(200), {"p": [0, 3], "q": [1, 4], "r": [5]})
    assert look_alikes(grouped, 0, [0]) == pytest.approx({1: -r[0, 1]})
