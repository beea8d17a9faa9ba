"""What only large problems use, brought down to a size that CVXPY can referee."""

import numpy as np
import pytest
import qpsolvers
from numpy.testing import assert_allclose
from scipy import sparse

from spsvm_core import NuSPSVC, NuSPSVR, nu_path
from spsvm_core.selection.retraining import Retrainer
from spsvm_core.solvers import box_qp, dual_simplex, routes, smoothed_hessian
from spsvm_core.tasks.classification import Classification
from spsvm_core.tasks.regression import Regression
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import numeric_sample, sample

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def labelled(labels, n_rows, n_columns):
    if labels == "numbers":
        return NuSPSVR, *numeric_sample(n_rows, n_columns)
    return NuSPSVC, *sample(n_rows, n_columns, labels)


@pytest.mark.parametrize("by_gradients", [False, True])
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
@pytest.mark.parametrize(
    ("labels", "shape"), [(2, (40, 70)), (5, (60, 14)), (3, (80, 6)), ("numbers", (50, 6))]
)
def test_smoothing_to_the_end(monkeypatch, labels, shape, form, by_gradients):
    monkeypatch.setattr(routes, "_MOST_IN_DOUBT", 0)
    if by_gradients:
        monkeypatch.setattr(smoothed_hessian, "LARGE", 20)
        monkeypatch.setattr(smoothed_hessian, "_HUGE", 20)
    estimator, X, y = labelled(labels, *shape)
    groups = [[0, 1], *([i] for i in range(3, shape[1]))]
    shared = {"C": 20, "C_prime": 5, "prices": np.arange(len(groups)) % 4}
    model = estimator(0.2, groups=dict(enumerate(groups)), always_keep=[2], **shared).fit(form(X), y)
    assert model.route_ == "smoothed/lapack"
    true = optimum(sp_svm(X, y, nu=0.2, groups=groups, kept=[2], **shared))
    assert model.objective_ == pytest.approx(true, rel=2e-6)


@pytest.mark.parametrize("n_classes", [5, 8])
def test_overlapping_classes_are_smoothed_and_certified(monkeypatch, n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(320, 5))
    y = (X[:, :3].sum(axis=1) + rng.normal(size=320)).argsort().argsort() * n_classes // 320
    monkeypatch.setattr(routes, "solve_newton", None)
    model = NuSPSVC(0.4, C=3, C_prime=1).fit(X, y)
    assert model.duality_gap_ <= 1e-6
    assert model.objective_ == pytest.approx(optimum(sp_svm(X, y, nu=0.4, C=3, C_prime=1)), rel=2e-6)


def test_many_classes_need_no_qp(monkeypatch):
    monkeypatch.setattr(box_qp, "solve_qp", None)
    assert Retrainer(*sample(450, 3, n_classes=15)).fit(range(3))[1] <= 1e-6


@pytest.mark.parametrize("labels", [2, "numbers"])
def test_the_simplex_sets_distant_rows_aside(monkeypatch, labels):
    estimator, X, y = labelled(labels, 1200, 12)
    model = estimator(C=300, C_prime=20, norm=1, always_keep=[5])
    expected = nu_path(model, X, y, [0.1, 0.5, 1])
    monkeypatch.setattr(dual_simplex, "_MANY_COLUMNS", 0)
    monkeypatch.setattr(dual_simplex, "_MANY_ENTRIES", 0)
    monkeypatch.setattr(routes, "solve_printed", None)
    widths, run = [], dual_simplex.highspy.Highs.run
    monkeypatch.setattr(
        dual_simplex.highspy.Highs, "run", lambda lp: (widths.append(lp.getNumCol()), run(lp))
    )
    assert_allclose(nu_path(model, X, y, [0.1, 0.5, 1]).objectives, expected.objectives, rtol=1e-7)
    assert min(widths) < 600


@pytest.mark.parametrize("seed", range(3))
def test_elimination_solves_the_same_qp_with_fewer_variables(monkeypatch, seed):
    rng, n = np.random.default_rng(seed), 160
    root, lower = rng.normal(size=(n, 2 * n)) / n**0.5, -rng.random(n) * (np.arange(n) < 130)
    pairs = np.eye(n)[:20] + np.eye(n)[-20:]
    balances = rng.normal(size=(3, n)), np.full(3, 0.1)
    qp = qpsolvers.Problem(
        root @ root.T, rng.normal(size=n) / 4, pairs, np.full(20, 0.2), *balances, lower, lower + 1
    )
    sizes, solve = [], box_qp.solve_qp
    monkeypatch.setattr(box_qp, "solve_qp", lambda qp, *a, **k: sizes.append(len(qp.q)) or solve(qp, *a, **k))
    x, y = box_qp.solve_box_qp(qp, "daqp")
    expected = solve(qp, "clarabel")
    assert_allclose(x, expected.x, atol=1e-5)
    assert_allclose(y, expected.y, atol=1e-5)
    assert max(sizes) < n


@pytest.mark.parametrize("labels", [2, 4, "numbers"])
def test_a_retrainer_gives_the_same_whatever_it_fitted_before(labels):
    _, X, y = labelled(labels, 150, 12)
    X, y = X.round().clip(-1, 1), y.round()  # many rows are equal on a few columns
    task = Regression() if labels == "numbers" else Classification()
    retrainer = Retrainer(X, y, task=task)
    for columns in ([0], [0, 1], [0, 1, 2], [], [1, 3], range(11), range(1, 12), [2]):
        (found, gap), (fresh, _) = retrainer.fit(columns), Retrainer(X, y, task=task).fit(columns)
        assert gap <= 1e-6
        assert_allclose(found.coef, fresh.coef, atol=1e-5)
