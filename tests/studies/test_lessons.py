"""Each lesson's claim, on several seeds."""

import numpy as np
import pytest
from sklearn.svm import SVC

from spsvm_core import run
from spsvm_core.runtime.plan import execute
from spsvm_core.studies.lessons import (
    LESSONS,
    budget,
    classes,
    grouping,
    leakage,
    margin,
    noise,
    places,
    plan_lesson,
    stretch,
    twins,
)
from spsvm_core.studies.lessons.lesson import Setting, fitter, standardised
from spsvm_core.tables import make_dataset

seeds = pytest.mark.parametrize("seed", range(5))


@seeds
def test_a_larger_c_narrows_the_margin_onto_fewer_points(seed):
    fits = margin.solve(*margin.sample(Setting(seed)))
    widths = np.array([fit.width for fit in fits])
    assert (np.diff(widths) < 1e-3).all() and widths[-1] < widths[0] / 2
    assert fits[-1].support.sum() <= 4 < fits[0].support.sum()


@seeds
def test_only_the_ringed_points_hold_the_boundary(seed):
    X, y = margin.sample(Setting(seed))
    step = margin.COST.values.index(20)
    fit = margin.solve(X, y)[step]
    referee = SVC(kernel="linear", C=20 / (2 * len(y)), tol=1e-8).fit(X, y)
    assert fit.w == pytest.approx(referee.coef_[0], abs=1e-3)
    assert set(referee.support_) == set(np.flatnonzero(fit.support))

    outwards = (2 * y - 1)[:, None] * fit.w
    assert margin.solve(X + outwards * ~fit.support[:, None], y)[step].w == pytest.approx(fit.w, abs=1e-3)
    assert margin.solve(X + outwards * fit.support[:, None], y)[step].w != pytest.approx(fit.w, abs=0.02)


@pytest.mark.parametrize(
    ("points", "words"),
    [
        ([[(0, 0)], [(0, 0)]], "No line is worth"),
        ([[(1, 1), (-1, -1)], [(1, -1), (-1, 1)]], "No line is worth"),
        ([[(-1, 0)], [(1, 0)]], "2.00"),
    ],
)
def test_awkward_points_are_drawn_and_explained(points, words):
    view = margin.view(Setting(mode="A", points=margin.checked_points(points))).to_plain()
    assert words in view["sentences"][-1]
    assert not any("nan" in sentence for sentence in view["sentences"])


@pytest.mark.parametrize(
    "points",
    [
        None,
        [[(0, 0)]],
        [[(0, 0)], []],
        [[(0, 0)], [(99, 0)]],
        [[(0, 0)], [("nan", 0)]],
        [[(0, 0)], [(1, 1)] * 41],
    ],
)
def test_unusable_points_are_refused(points):
    with pytest.raises(ValueError):
        margin.checked_points(points)


@seeds
def test_noise_spoils_the_plain_svm_and_not_the_selecting_one(seed):
    data = noise.Orange(seed)
    (clean, _), (plain, selecting) = data.fits(0), data.fits(noise.NOISE.values[-1])
    assert plain.error > clean.error + 0.15
    assert selecting.features == ["x1²", "x2²"] and selecting.error < clean.error + 0.02
    radii = np.linalg.norm(selecting.boundary, axis=1)
    assert np.isfinite(radii).sum() > 80 and np.nanmax(np.abs(radii - noise.SKIN_BEGINS)) < 0.4


@seeds
def test_without_noise_the_drawn_boundary_parts_the_predictions(seed):
    data = noise.Orange(seed)
    plain, _ = data.fits(0)
    points, outline = data.plane[noise.N_TRAIN :], plain.boundary[np.isfinite(plain.boundary[:, 0])]
    angles = [np.arctan2(own[:, 1], own[:, 0]) for own in (points, outline)]
    beyond = np.hypot(*points.T) - np.interp(*angles, np.hypot(*outline.T), period=2 * np.pi)
    called_skin = (data.y[noise.N_TRAIN :] == 1) != plain.wrong
    clear = np.abs(beyond) > 0.01
    assert ((beyond > 0) == called_skin)[clear].all()


@seeds
def test_the_count_never_passes_the_budget_and_ties_make_it_lag(seed):
    lags = []
    for allowed, step in zip(budget.BUDGET.values, budget.at_budgets(seed), strict=True):
        assert step.above.sum() <= allowed
        assert step.sizes[step.tied] == pytest.approx(step.epsilon, abs=1e-3)
        if step.above.sum() < allowed and step.epsilon > 0:
            lags.append(allowed)
            assert step.tied.sum() >= 2 and (step.above | step.tied).sum() > allowed
    assert lags


@seeds
def test_a_fixed_cut_off_selects_and_the_other_nu_does_not(seed):
    counts = [step.above.sum() for step in budget.at_levels(seed)]
    assert counts[0] >= 6 and counts[-1] <= 1
    for nu, model in zip(budget.OTHER_NU.values, budget.other_nu_models(seed), strict=True):
        assert nu <= len(model.support_) / budget.N_ROWS < nu + 0.06
        assert np.count_nonzero(model.coef_) == budget.N_FEATURES


@seeds
def test_of_near_twins_only_the_plain_one_norm_keeps_one(seed):
    assert twins.uses_both(twins.solve(seed, 0)).mean() > 0.9
    two_norm, one_norm, budgeted = twins.solve(seed, twins.LIKENESS.values[-1])
    for shared in (two_norm, budgeted):
        assert (shared.min(axis=1) > 0.4 * shared.sum(axis=1)).all()
    assert twins.uses_both(one_norm).mean() <= 0.3
    assert set(one_norm.argmax(axis=1)) == {0, 1}


@seeds
def test_groups_help_when_they_hold_the_signal_and_hurt_when_it_is_scattered(seed):
    alone, grouped = grouping.solve(seed)
    assert grouped[0].error < alone.error - 0.03 and grouped[0].found > alone.found
    assert grouped[-1].error > alone.error + 0.05 and grouped[-1].found < alone.found
    assert {len(fit.columns) for fit in (alone, *grouped)} == {grouping.N_USEFUL}


@seeds
def test_at_one_nu_selecting_by_class_needs_more_columns(seed):
    for allowed, by_class, joint in zip(classes.BUDGET.values, *classes.solve(seed), strict=True):
        assert by_class.chosen.sum() == joint.chosen.sum() == 3 * allowed
        assert len(joint.columns) == allowed < len(by_class.columns)
    assert joint.error < by_class.error + 0.03


@seeds
def test_a_useless_axis_grows_the_radius_until_mu_leaves_it(seed):
    (plain, learnt), (stretched, relearnt) = (stretch.solve(seed, stretch.STRETCH.values[i]) for i in (0, -1))
    assert stretched.width == pytest.approx(plain.width, abs=2e-3)
    assert stretched.ball.exact > 1.7 * plain.ball.exact
    assert learnt.mu[1] > 0.3 and relearnt.mu[1] < 0.005
    assert relearnt.product < min(1.01 * plain.product, stretched.product / 3)


@seeds
def test_selecting_before_the_folds_finds_signal_in_noise(seed):
    before, inside = leakage.cross_validate(*leakage.sample(seed, leakage.WIDTH.values[-1]))
    assert before.error < 0.2 and 0.33 < inside.error < 0.67
    before, inside = leakage.cross_validate(*leakage.sample(seed, leakage.BUDGET))
    assert before.error == inside.error


@seeds
def test_a_list_of_ten_shrinks_to_the_three_that_are_real(seed):
    study = places.solve(seed)
    assert len(study.genes) == 10 and study.is_real.sum() == 3
    assert (study.is_clear == study.is_real).all()
    assert study.training_error[0] < study.training_error[-1] and study.new_error[-1] < study.new_error[0]


@pytest.mark.parametrize(("number", "mode"), [(n, mode) for n in LESSONS for mode in LESSONS[n].modes])
def test_a_view_has_a_takeaway_at_every_step_and_its_data_carry_over(number, mode):
    lesson, setting = LESSONS[number], Setting(1, mode)
    knob, view = lesson.modes[mode].knob, execute(plan_lesson(number, setting))
    assert len(view["slider"]["labels"]) == len(view["sentences"]) == len(knob.values)
    assert len(set(view["sentences"])) > 1
    table, analysis = lesson.carry_over(setting, knob.start)
    assert make_dataset(table, analysis.roles).columns == table.columns[:-1]


def test_a_takeaway_quotes_the_figures_on_show():
    view = grouping.view(Setting(2))
    for readout in view.readouts:
        assert all(value in text for value, text in zip(readout.values, view.sentences, strict=True))
    assert view.sentences[0].startswith("Groups help") and view.sentences[-1].startswith("Groups hurt")


def test_explore_selects_what_the_lesson_did():
    assert list(run(*noise.carry_over(Setting(), 4)).selected) == ["x1²", "x2²"]
    X, y = budget.sample(0)
    shown = fitter(standardised(X), y, budget.MODEL).at_count(5).columns
    table, analysis = budget.carry_over(Setting(0, "budget"), 5)
    assert list(run(table, analysis).selected) == [table.columns[i] for i in shown]
