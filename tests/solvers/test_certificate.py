import numpy as np
import pytest
from numpy.testing import assert_allclose

from spsvm_core.solvers.certificate import certify
from spsvm_core.solvers.loss import HingeLoss, merged_loss
from spsvm_core.solvers.outer_products import OuterProducts
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.problem import Problem
from spsvm_core.solvers.routes import Solver
from spsvm_core.tasks.targets import ClassTargets
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import sample

GROUP_OF = np.array([0, 0, 0, 1, 2, 2, 3, -1])
SCALES = np.array([0.5, 1, 2, 1])


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("epsilon", [None, 0.1])
def test_the_bounds_hold_whatever_a_solver_returns(epsilon, n_classes, norm):
    X, y = sample(n_classes=n_classes)
    loss = HingeLoss(X, y, np.full(len(y), 0.5), n_classes)
    grouping = Grouping(np.tile(GROUP_OF, loss.n_scores), SCALES)
    problem = Problem(loss, Penalty(norm, grouping, lam=2.0, k=0.0 if epsilon else 1.5, epsilon=epsilon))
    knob = {"epsilon": epsilon} if epsilon else {"nu": 1.5 / 4}
    groups = [[0, 1, 2], [3], [4, 5], [6]]
    true = optimum(sp_svm(X, y, C=30, C_prime=8, norm=norm, groups=groups, scales=SCALES, kept=[7], **knob))
    best, rng = Solver().solve(problem), np.random.default_rng(0)
    for noise in np.repeat([1e-4, 1e-2, 1], 10):
        parts = (best.coef, best.intercept, best.alpha, best.beta)
        found = certify(problem, *(part + noise * rng.normal(size=part.shape) for part in parts), "noise")
        assert found.bound <= true * (1 + 1e-7) and found.objective >= true * (1 - 1e-7)
        assert found.gap > 1e-6
        assert noise > 1e-4 or found.gap < 0.05
    assert (
        certify(problem, best.coef * np.nan, best.intercept, best.alpha * np.nan, best.beta, "nan").gap > 0.5
    )


@pytest.mark.parametrize("group_of", [GROUP_OF, np.array([0, 1, 2, 3, -1, -1, -1, -1])])
@pytest.mark.parametrize("knob", [{"k": 1.0}, {"k": 2.5}, {"k": 4.0}, {"epsilon": 0.3}])
@pytest.mark.parametrize("prices", [None, np.array([3.0, 0.0, 1.0, 8.0])])
def test_the_curvature_is_the_derivative_of_the_response(prices, group_of, knob):
    rng = np.random.default_rng(0)
    penalty = Penalty(2, Grouping(group_of, SCALES, prices), lam=0.8, **knob)
    for pull in rng.normal(size=(10, 1, 8)):
        response = penalty.respond(pull)
        # Fenchel's equality, which only the maximiser meets.
        conjugate = np.vdot(response.coef, response.coef) + penalty.charge(response.beta)
        assert np.vdot(pull, response.coef) - penalty.value(response.coef) == pytest.approx(conjugate)
        held = penalty.held(response)
        slopes = [(penalty.respond(pull + 1e-7 * axis).coef - response.coef)[0] / 1e-7 for axis in np.eye(8)]
        assert_allclose(OuterProducts.of_matrix(np.eye(8)).gram(held) / 2, slopes, atol=1e-5)
        assert_allclose(held.remove_from_columns(np.eye(8)) / 2, slopes, atol=1e-5)


def test_equal_rows_merge_only_within_a_class():
    X = np.array([[1.0, 0.0], [1.0, -0.0], [1.0, 0.0], [0.0, 1.0], [5.0, 5.0]])
    loss = merged_loss(X, ClassTargets(np.array([0, 0, 1, 1, 1]), 2), np.array([1.0, 2.0, 4.0, 8.0, 0.0]))
    assert sorted(loss.cost) == [3, 4, 8]
