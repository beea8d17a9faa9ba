"""Prices and the tube, on each route by itself, against CVXPY."""

import numpy as np
import pytest
from scipy import sparse

from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.dual_newton import solve_newton
from spsvm_core.solvers.dual_simplex import DualSimplex
from spsvm_core.solvers.loss import merged_loss
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.primal import solve_near_margin, solve_printed
from spsvm_core.solvers.problem import Problem, Start
from spsvm_core.solvers.routes import Solver
from spsvm_core.tasks.classification import Classification
from spsvm_core.tasks.regression import Regression
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import numeric_sample, sample

LAYOUTS = {"groups": [0, 0, 0, 1, 2, 2, 3, -1], "columns": [0, 1, 2, 3, -1, -1, -1, -1]}
SCALES = np.array([0.5, 1, 2, 1])


def problem_and_optimum(labels, norm, layout, prices, knob):
    X, y = numeric_sample() if labels == "numbers" else sample(n_classes=labels)
    targets = (Regression if labels == "numbers" else Classification)().targets(y, tube=0.3)
    loss, group_of = merged_loss(X, targets, np.full(len(y), 0.5)), np.array(LAYOUTS[layout])
    grouping = Grouping(np.tile(group_of, loss.n_scores), SCALES, np.array(prices, float))
    penalty = Penalty(norm, grouping, 2.0, 4 * knob.get("nu", 0), knob.get("epsilon"))
    *groups, kept = (np.flatnonzero(group_of == group).tolist() for group in (0, 1, 2, 3, -1))
    settings = {"groups": groups, "scales": SCALES, "kept": kept, "prices": prices, "tube": 0.3}
    return Problem(loss, penalty), optimum(sp_svm(X, y, C=30, C_prime=8, norm=norm, **settings, **knob))


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("labels", [2, 3, "numbers"])
@pytest.mark.parametrize(
    ("layout", "prices", "knob"),
    [
        ("groups", [5, 1, 30, 2], {"nu": 0.2}),
        ("columns", [9, 0, 3, 2], {"nu": 0.4}),
        ("groups", [0, 1, 3, 2], {"nu": 0.0}),
        ("groups", [5, 1, 0, 2], {"epsilon": 0.1}),
    ],
)
def test_every_route_reaches_the_optimum_and_no_bound_passes_it(layout, prices, knob, labels, norm):
    problem, true = problem_and_optimum(labels, norm, layout, prices, knob)
    loss, rng = problem.loss, np.random.default_rng(0)
    origin = Start(np.zeros((loss.n_scores, 8)), np.zeros(loss.n_scores), np.zeros_like(loss.required))
    answers = [solve_printed(problem, "piqp")]
    if norm == 1:
        answers.append(DualSimplex(problem, loss.rivals).solve(problem))
    else:
        answers.append(solve_newton(problem, origin, "daqp", 1e-7, 100))
        answers.append(solve_near_margin(problem, origin, "piqp", 1e-6))
    for found in answers:
        assert found.gap <= 1e-6 and found.objective == pytest.approx(true, rel=1e-6), found.route
    for noise in np.repeat([1e-4, 1e-2, 1], 3):
        parts = (found.coef, found.intercept, found.alpha, found.beta)
        off = certify(problem, *(part + noise * rng.normal(size=part.shape) for part in parts), "noise")
        assert off.bound <= true * (1 + 1e-7) and off.objective >= true * (1 - 1e-7)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("shape", [(200, 6), (20, 50)])
@pytest.mark.parametrize("tube", [0, 0.1, 100])
def test_a_label_of_any_scale_is_certified(tube, shape, norm):
    X, y = numeric_sample(*shape)
    grouping = Grouping(np.arange(shape[1]), np.ones(shape[1]))
    for scale, rows in ((1e-4, X), (1, sparse.csr_matrix(X)), (1e5, X)):
        loss, solver = (
            merged_loss(rows, Regression().targets(scale * y, scale * tube), np.full(len(y), 0.2)),
            Solver(),
        )
        for k in (1, 2.5, 5):
            assert solver.solve(Problem(loss, Penalty(norm, grouping, 0.3, k))).gap <= 1e-6
