import cvxpy as cp
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from spsvm_core import L1SVC, L2SVC, SPSVC, DrSVC, InputError, NuSPSVC
from tests.support.printed_model import hinge, optimum
from tests.support.samples import sample, wdbc


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    ("model", "cost", "l1", "l2"),
    [
        (L1SVC(30), 0.5, 1, 0),
        (L2SVC(30), 0.5, 0, 1),
        (DrSVC(3, 0.4), 1, 3, 0.2),
        (DrSVC(3, 0), 1, 3, 0),
        (DrSVC(0, 4), 1, 0, 2),
    ],
)
def test_objective_agrees_with_cvxpy(model, cost, l1, l2, n_classes):
    X, y = sample(n_classes=n_classes)
    w, slack, constraints = hinge(X, y)
    objective = cost * cp.sum(slack) + l1 * cp.sum(cp.abs(w)) + l2 * cp.sum_squares(w)
    assert model.fit(X, y).objective_ == pytest.approx(
        optimum(cp.Problem(cp.Minimize(objective), constraints)), rel=1e-5
    )


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_2_norm_svm_is_libsvms(class_weight):
    X, y = wdbc()
    peer = SVC(kernel="linear", C=1, tol=1e-8, class_weight=class_weight).fit(X, y)
    assert_allclose(L2SVC(2 * len(y), class_weight=class_weight).fit(X, y).coef_, peer.coef_, atol=1e-3)


@pytest.mark.parametrize("model", [L1SVC(), DrSVC(20, 1)])
def test_the_sparse_models_select_their_non_zero_weights(model):
    model.fit(*wdbc())
    assert 0 < model.get_support().sum() < 20
    assert_array_equal(model.get_support(), model.coef_[0] != 0)


def test_the_elastic_net_needs_a_penalty():
    with pytest.raises(InputError, match="both 0"):
        DrSVC(0, 0).fit(*sample())


@pytest.mark.filterwarnings("ignore:No features were selected", "ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize(
    "model", [NuSPSVC(), NuSPSVC(norm=1, fill=True, refit=True), SPSVC(), L1SVC(), L2SVC(), DrSVC()], ids=repr
)
def test_scikit_learns_estimator_checks(model):
    results = check_estimator(model, on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


def test_where_many_intercepts_are_optimal_the_middle_one_is_taken():
    X, y = sample()
    peer = SVC(kernel="linear", C=1e-3, tol=1e-9).fit(X, y)
    assert len(peer.support_) == len(y)
    assert_allclose(L2SVC(2e-3 * len(y)).fit(X, y).intercept_, peer.intercept_, atol=1e-6)
