from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from spsvm_core import L2SVC, NuSPSVC
from spsvm_core.selection.axis import budget_grid
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Shape
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.solvers.routes import Solver
from spsvm_core.tasks.classification import predicted_classes
from tests.support.samples import sample, wdbc


def design_of(X, y, always_keep=()):
    groups = {f"x{i:03}": [i] for i in range(X.shape[1]) if i not in always_keep}
    return DesignMatrix(X, y, groups, always_keep=always_keep)


def steps_of(design, budgets=None, **settings):
    model = NU_SP_SVM.settle(
        replace(ModelSettings(class_weight="none", refine=False), **settings), design.shape
    )
    return list(
        NU_SP_SVM.fit(model, design, NU_SP_SVM.grid(model, design.shape) if budgets is None else budgets)
    )


@pytest.fixture
def solved(monkeypatch):
    problems, solve = [], Solver.solve
    monkeypatch.setattr(
        Solver, "solve", lambda self, problem: problems.append(problem) or solve(self, problem)
    )
    return problems


def test_the_grid_is_every_count_and_then_logarithmic():
    assert_array_equal(budget_grid(64), range(1, 65))
    for total in (65, 20_000):
        grid = budget_grid(total)
        assert_array_equal(grid[:20], range(1, 21))
        assert grid[-1] == total and 40 <= len(grid) <= 45 and (np.diff(grid) > 0).all()


def test_settling_takes_the_1_norm_on_wide_data_and_keeps_what_is_given():
    assert NU_SP_SVM.settle(ModelSettings(), Shape(100, 101, 101, 2)).norm == 1
    assert NU_SP_SVM.settle(ModelSettings(), Shape(100, 100, 100, 2)).norm == 2
    sizes = [(999, 2), (1000, 2), (10_000, 2), (10_001, 2), (1000, 3)]
    assert [NU_SP_SVM.settle(ModelSettings(), Shape(n, 50, 50, k)).norm for n, k in sizes] == [2, 1, 1, 2, 2]
    given = ModelSettings(norm=2, C=3.0, C_prime=0.0, top_up=False)
    assert NU_SP_SVM.settle(given, Shape(10, 1000, 1000, 2)) == given


@pytest.mark.parametrize("class_weight", ["none", "balanced"])
def test_steps_are_the_estimators_fits(class_weight):
    X, y = sample(n_classes=3)
    y[:15] = 0
    steps = steps_of(design_of(X, y), C=10, C_prime=5, multiclass="per_class", class_weight=class_weight)
    model = NuSPSVC(5 / 24, C_prime=5, multiclass="per_class", fill=True, refit=True)
    model.set_params(class_weight=None if class_weight == "none" else class_weight).fit(X, y)
    step = steps[4]
    assert len(steps) == 24 and step.sizes.shape == (3, 8) and step.chosen.sum() == 5
    assert step.values["objective"] == pytest.approx(model.objective_, rel=1e-6)
    assert_array_equal(step.selected, model.selected_groups_)
    assert_allclose(step.predictor.coef, model.coef_[:, model.support_], atol=1e-3)
    assert_allclose(step.pruned.coef, model.full_coef_[:, model.support_], atol=1e-3)


def test_on_the_landing_example_weights_press_onto_epsilon():
    steps = steps_of(design_of(*wdbc()))
    assert max(step.gap for step in steps) <= 1e-6
    assert np.median([step.tied.sum() for step in steps[:15]]) >= 4
    for step in steps:
        assert_allclose(step.sizes[step.tied], step.values["epsilon"], atol=1e-6)
        assert (step.sizes[step.chosen & ~step.tied] > step.values["epsilon"]).all()


def test_nothing_is_solved_again_once_epsilon_is_0(solved):
    steps = steps_of(design_of(*sample(20, 60)), refit=False)
    assert len(solved) == 1 + sum(step.values["epsilon"] > 0 for step in steps) < 30
    assert len(steps) == 60


def test_a_budget_of_0_leaves_the_always_kept_columns():
    X, y = sample()
    (step,) = steps_of(design_of(X, y, always_keep=(0, 2)), [0])
    assert len(step.selected) == 0
    assert_allclose(step.predictor.coef, L2SVC(0.6 * len(y)).fit(X[:, [0, 2]], y).coef_, atol=1e-4)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_an_empty_selection_predicts_the_largest_class(n_classes):
    X, y = sample(n_classes=n_classes)
    y[:10] = 1
    (step,) = steps_of(design_of(X, y), [0])
    assert (predicted_classes(step.predictor.scores(X)) == 1).all()


def test_an_unchanged_selection_is_not_retrained(solved):
    retrainer = Retrainer(*sample())
    assert retrainer.fit([3, 1])[0] is retrainer.fit([1, 3])[0]
    assert len(solved) == 1


def test_the_retrained_models_gap_counts(monkeypatch):
    fit = Retrainer.fit
    monkeypatch.setattr(Retrainer, "fit", lambda self, columns: (fit(self, columns)[0], 0.25))
    assert steps_of(design_of(*sample()), [2])[0].gap == 0.25


@pytest.mark.parametrize(("asked", "settled"), [(None, True), (False, False)])
def test_topping_up_is_on_with_the_default_costs_unless_it_is_turned_off(asked, settled):
    model = ModelSettings(refine=False, top_up=asked)
    assert NU_SP_SVM.settle(model, Shape(100, 10, 10, 2)).top_up is settled
