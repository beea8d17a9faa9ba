"""Every answer that the teaching notes print, and every count that a lesson states."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from spsvm_core import run
from spsvm_core.estimators.standard import L1SVC, L2SVC
from spsvm_core.geometry import radius_bounds
from spsvm_core.studies.lessons import budget, classes, grouping, leakage, margin, noise, stretch, taps, twins
from spsvm_core.studies.lessons.lesson import Setting, fitter

NOTES = (Path(__file__).parents[2] / "docs" / "teaching.md").read_text(encoding="utf-8")
ANSWERS = re.findall(r"^\| \d \| .* \| (.*) \|$", NOTES.split("## Exercises")[1].split("\n## ")[0], re.M)
CHECKED = []
seeds = pytest.mark.parametrize("seed", range(3))


def answer(words):
    CHECKED.append(words)
    return lambda test: test


def test_every_printed_answer_is_one_that_is_checked_here():
    assert len(ANSWERS) == len(CHECKED)
    assert all(words in printed for words, printed in zip(CHECKED, ANSWERS, strict=True))


@answer("Drag a point without a ring away from the boundary")
@seeds
def test_a_point_without_a_ring_moves_the_circle_alone(seed):
    X, y = margin.sample(Setting(seed))
    fit = margin.solve(X, y)[-1]
    for row in np.flatnonzero(~fit.support):
        moved = X.copy()
        moved[row] += 4 * (2 * y[row] - 1) * fit.w / np.linalg.norm(fit.w)
        assert L2SVC(1000).fit(moved, y).coef_[0] == pytest.approx(fit.w, abs=5e-3)
        assert radius_bounds(moved).exact > radius_bounds(X).exact


@answer("None. No straight line")
def test_no_c_rights_a_point_among_the_other_class():
    X, y = margin.sample(Setting())
    for shares in np.random.default_rng(0).dirichlet(np.full(margin.N_IN_CLASS, 0.3), 25):
        fits = margin.solve(np.vstack([X, shares @ X[y == 0]]), np.append(y, 1))
        assert all((fit.heights <= 0).any() for fit in fits)


@answer("22 columns, 22 squares and 231 products")
def test_the_features_of_twenty_noise_columns():
    data = noise.Orange(0)
    names = data.names[data.columns(20)]
    assert (len(names), *(sum(mark in name for name in names) for mark in "²×")) == (275, 22, 231)


@answer("The tied weights are equal")
@seeds
def test_filling_spends_the_budget_on_tied_weights(seed):
    filling = fitter(*budget.sample(seed), replace(budget.MODEL, fill=True))
    steps = zip(budget.BUDGET.values, budget.at_budgets(seed), strict=True)
    lagging = [(allowed, step) for allowed, step in steps if step.epsilon and step.above.sum() < allowed]
    assert lagging
    for allowed, step in lagging:
        chosen = filling.at_count(allowed).selection.chosen
        assert chosen.sum() == allowed and step.tied[chosen & ~step.above].all()


@answer("The 2-norm charges 1 or ½. The 1-norm charges 1 both times")
def test_only_the_two_norm_gains_by_sharing_a_weight():
    X, y = twins.sample(0, 0, 1.0)
    (alone,), shared = (L1SVC(twins.COST).fit(X[:, :n], y).coef_[0] for n in (1, 2))
    assert np.abs(shared).sum() == pytest.approx(abs(alone), abs=1e-4)
    # At half the price, as if C were doubled.
    alone, shared = L2SVC(2 * twins.COST).fit(X[:, :1], y).coef_, L2SVC(twins.COST).fit(X[:, :2], y).coef_
    assert shared[0] == pytest.approx([alone[0, 0] / 2] * 2, abs=1e-3)


@answer("Four, since no group then has more than two")
def test_two_of_sixteen_groups_hold_four_useful_features():
    assert sorted(np.bincount(grouping.groups_at(16)[: grouping.N_USEFUL]))[-2:] == [2, 2]


@answer("k if the classes agree, and 3k if they never do")
@seeds
def test_the_classes_share_the_weights_as_the_lesson_says(seed):
    view, (by_class, _) = classes.view(Setting(seed)), classes.solve(seed)
    for k, fit, label, text in zip(
        classes.BUDGET.values, by_class, view.slider.labels, view.sentences, strict=True
    ):
        taken = [*map(int, re.search(r"take (\d+), (\d+) and (\d+) weights", text).groups())]
        assert taken == fit.chosen.sum(axis=1).tolist() and f": {sum(taken)} weights" in label
        assert k <= len(fit.columns) <= 3 * k


@answer("It is w ≠ 0, not μ > 0, that selects")
@seeds
def test_mu_rests_on_a_short_axis_that_has_no_weight(seed):
    _, learnt = stretch.solve(seed, stretch.STRETCH.start)
    assert learnt.mu.sum() == pytest.approx(1) and learnt.mu[1] > 0.3
    assert abs(learnt.w[1]) < 1e-3 * abs(learnt.w[0])


@answer("No. Choosing the lowest point is a selection too")
def test_the_lowest_point_on_noise_lies_below_others_that_have_the_same_truth():
    table, analysis = leakage.carry_over(Setting(), leakage.BUDGET)
    result = run(table, analysis.replace(keep=None, rule="min"))
    assert result.cv_error < result.exploration.curve.error().mean() - 0.03
    assert result.assessment.basis == "corrected"


@answer("48 weights on 70 samples fit much of those samples' own noise")
@seeds
def test_with_every_tap_the_training_error_is_below_the_noise_and_the_new_error_above(seed):
    fits = taps.solve(seed)
    assert (np.count_nonzero(fits.gains[-1]), taps.N_ROWS) == (48, 70)
    assert fits.training_error[-1] < taps.NOISE < fits.new_error[-1]


@pytest.mark.parametrize("seed", range(10))
def test_the_budget_lesson_counts_what_is_on_show(seed):
    view = budget.view(Setting(seed, "budget"))
    for allowed, above, text in zip(
        budget.BUDGET.values, view.readouts[0].values, view.sentences, strict=True
    ):
        assert ("every weight" in text) == (int(above) == budget.N_FEATURES)
        assert ("spent in full" in text) == (int(above) == allowed < budget.N_FEATURES)
        assert re.search(rf"\b{above}\b", text) and not re.search(r"lifts ε to 0\.00\b", text)
