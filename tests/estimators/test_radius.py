import json
import warnings

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs, make_circles
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from spsvm_core import (
    RSVC,
    InputError,
    RMMClassifier,
    RSVCPlus,
    RSVCPlusCV,
    RSVCPlusMu,
    lam_path,
    radius_bounds,
)
from spsvm_core.selection.radius.kernels import MAX_KERNEL_ROWS, ProximityMap
from spsvm_core.solvers.radius import constraint_generation, newton, working_set
from tests.support.radius_referee import as_printed

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")
MODELS = {"plus-mu": RSVCPlusMu, "plus": RSVCPlus}
RADII = [{}, {"radius": "exact"}, {"radius": "exact", "outlier_fraction": 0.22}]


def sample(n, d, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, d)) * rng.uniform(0.5, 2, d) + rng.standard_normal(d)
    score = X[:, 0] - X[:, 1] + 0.5 * rng.standard_normal(n)
    return X, np.where(score > np.quantile(score, 0.6), 1, -1)


def optimum(*arguments, **settings):
    return as_printed(*arguments, **settings).solve(cp.CLARABEL)


@pytest.mark.parametrize("shape", [(40, 5), (14, 130)])
@pytest.mark.parametrize(("C", "lam"), [(0.3, 0.1), (30, 20)])
@pytest.mark.parametrize("radius", RADII)
@pytest.mark.parametrize("kind", MODELS)
def test_the_objective_is_that_of_the_problem_with_every_constraint(kind, radius, C, lam, shape):
    X, y = sample(*shape)
    model = MODELS[kind](C, lam, **radius).fit(X, y)
    assert model.objective_ == pytest.approx(optimum(kind, X, y, C, lam, **radius), rel=1e-5)


@pytest.mark.parametrize("shape", [(40, 5), (14, 130)])
def test_r_svm_has_the_objective_of_its_problem(shape):
    X, y = sample(*shape)
    model = RSVC(3, class_weight={-1: 1, 1: 2}).fit(X, y)
    assert model.objective_ == pytest.approx(optimum("r-svm", X, y, np.where(y > 0, 6, 3)), rel=1e-5)
    scores = model.decision_function(X)
    assert model.fit(X / 1e4, y).decision_function(X / 1e4) == pytest.approx(scores, abs=1e-4)


@pytest.mark.parametrize(("kind", "model"), [("r-svm", RSVC()), ("plus-mu", RSVCPlusMu(radius="exact"))])
def test_pooling_the_rows_far_from_the_margin_loses_nothing(kind, model):
    X, y = sample(1500, 4)
    assert model.fit(X, y).objective_ == pytest.approx(optimum(kind, X, y, 1.0, 1.0, "exact"), rel=1e-5)


@pytest.mark.parametrize("kind", MODELS)
def test_the_attributes_give_back_the_objective(kind):
    X, y = sample(900, 6)  # enough rows that the pairs are searched in several blocks
    model = MODELS[kind](2, 3).fit(X, y)
    w, used = model.coef_[0], model.coef_[0] != 0
    assert model.r_ == pytest.approx(pdist(X * np.sqrt(model.mu_)).max() ** 2 / 2)
    penalty = w @ w if kind == "plus" else (w[used] ** 2 / model.mu_[used]).sum()
    hinge = np.maximum(1 - y * model.decision_function(X), 0).sum()
    assert model.objective_ == pytest.approx(penalty / 2 + 3 * model.r_ + 2 * hinge)


@pytest.mark.parametrize("shape", [(80, 6), (20, 150)])
@pytest.mark.parametrize("kind", MODELS)
def test_in_exact_mode_r_is_the_squared_radius_of_the_ball(kind, shape):
    X, y = sample(*shape)
    model = MODELS[kind](radius="exact").fit(X, y)
    assert model.r_ == pytest.approx(radius_bounds(X, model.mu_).exact ** 2, rel=1e-5)


@pytest.mark.parametrize("shape", [(80, 6), (20, 150)])
def test_without_its_radius_term_r_svm_plus_is_the_linear_svm(shape):
    X, y = sample(*shape)
    ours, theirs = RSVCPlus(0.7, 0).fit(X, y), SVC(C=0.7, kernel="linear", tol=1e-9).fit(X, y)
    assert ours.coef_ == pytest.approx(theirs.coef_, abs=1e-4)
    assert ours.intercept_ == pytest.approx(theirs.intercept_, abs=1e-3)


@pytest.mark.parametrize("fraction", [0.05, 0.3])
@pytest.mark.parametrize("kind", MODELS)
def test_at_most_the_stated_fraction_lies_outside_a_soft_ball(kind, fraction):
    X, y = sample(110, 4)
    model = MODELS[kind](lam=5, radius="exact", outlier_fraction=fraction).fit(X, y)
    scaled, center = X * np.sqrt(model.mu_), cp.Variable((1, 4))
    distances = cp.sum(cp.square(scaled - np.ones((110, 1)) @ center), axis=1)
    cp.Problem(cp.Minimize(cp.sum(cp.pos(distances - model.r_)))).solve(cp.CLARABEL)
    assert fraction / 2 < np.mean(distances.value > model.r_ * 1.001) <= fraction


@pytest.mark.parametrize("kind", MODELS)
def test_an_outlier_moves_a_soft_radius_far_less_than_a_hard_one(kind):
    X, y = sample(200, 3)
    spoilt = X.copy()
    spoilt[np.argmax(y)] = [20, -20, 20]  # on the right side of the boundary

    def growth(fraction):
        model = MODELS[kind](radius="exact", outlier_fraction=fraction)
        # For μ summing to 1: R-SVM⁺ also answers an outlier by shrinking every weight.
        before, after = (model.fit(rows, y).r_ / model.mu_.sum() for rows in (X, spoilt))
        return abs(after / before - 1)

    assert growth(0.05) < growth(0.0) / 10


@pytest.mark.parametrize("model", [RSVC(), RSVCPlusMu()])
def test_the_mu_models_select_and_pass_over_a_constant_column(model):
    X, y = sample(40, 200)
    X[:, 5] = 3.0
    model.fit(X, y)
    assert model.mu_.sum() == pytest.approx(1)
    assert model.mu_[5] == 0
    assert 0 < model.transform(X).shape[1] == np.count_nonzero(model.coef_) < 100
    assert model.fit(sparse.csr_matrix(X), y).coef_ == pytest.approx(model.fit(X, y).coef_, abs=1e-5)


def test_more_classes_go_one_against_the_rest():
    X, y = make_blobs(60, centers=3, random_state=0)
    model = RSVCPlusMu().fit(X, y)
    assert model.mu_.shape == (3, 2)
    assert model.coef_[2] == pytest.approx(RSVCPlusMu().fit(X, y == 2).coef_[0], abs=1e-6)


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf"])
def test_a_kernel_model_is_the_same_problem_on_kernel_values(kind, kernel):
    X, y = sample(32, 3)
    products, distances = X @ X.T, ((X[:, None] - X) ** 2).sum(axis=2)
    K = {"linear": products, "poly": (0.5 * products + 1) ** 3, "rbf": np.exp(-0.5 * distances)}[kernel]
    K = K / K.diagonal().mean()
    model = MODELS[kind](10, kernel=kernel, degree=3, gamma=0.5).fit(X, y)
    assert model.objective_ == pytest.approx(optimum(kind, K, y, 10, 1), rel=1e-5)
    assert model.decision_function(X[:3]) == pytest.approx(K[:3] @ model.coef_[0] + model.intercept_)


@pytest.mark.parametrize("estimator", [RSVCPlusMu, RSVCPlus, RMMClassifier])
def test_a_gaussian_kernel_learns_a_ring(estimator):
    X, y = make_circles(160, noise=0.05, factor=0.4, random_state=0)
    assert estimator(10, kernel="rbf").fit(X[:60], y[:60]).score(X[60:], y[60:]) > 0.95


def test_a_stored_kernel_comes_back_and_a_damaged_one_is_refused():
    X, _ = sample(10, 3)
    kernel = ProximityMap.of(X, "poly")
    stored = json.loads(json.dumps(kernel.to_dict()))
    assert (ProximityMap.from_dict(stored).transform(X) == kernel.transform(X)).all()
    for damage in ({"rows": [1, 2]}, {"kernel": "cosine"}, {"gamma": None}, {"factor": "1"}, {"other": 1}):
        with pytest.raises(InputError):
            ProximityMap.from_dict(stored | damage)


@pytest.mark.parametrize("shape", [(50, 4), (15, 60)])
@pytest.mark.parametrize("B", [0.1, 1.5])
def test_rmm_solves_its_problem(shape, B):
    X, y = sample(*shape)
    w, b = cp.Variable(shape[1]), cp.Variable()
    objective = cp.sum_squares(w) / 2 + 2 * cp.sum(cp.pos(1 - cp.multiply(y, X @ w + b)))
    expected = cp.Problem(cp.Minimize(objective), [cp.abs(X @ w + b) <= B]).solve(cp.CLARABEL)
    model = RMMClassifier(2, B).fit(X, y)
    assert model.objective_ == pytest.approx(expected, rel=1e-5)
    assert model.coef_[0] == pytest.approx(w.value, abs=1e-3)


def test_rmm_with_a_loose_bound_is_the_kernel_svm():
    X, y = sample(50, 3)
    ours, theirs = RMMClassifier(2, 100, kernel="rbf", gamma=0.3), SVC(C=2, gamma=0.3, tol=1e-9)
    expected = theirs.fit(X, y).decision_function(X + 0.2)
    assert ours.fit(X, y).decision_function(X + 0.2) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("shape", [(700, 4), (20, 150)])
@pytest.mark.parametrize("model", [RSVCPlusMu(), RSVCPlus(), RSVCPlus(radius="exact", outlier_fraction=0.2)])
def test_a_warm_path_gives_the_cold_fits_and_its_radius_falls(model, shape):
    X, y = sample(*shape)
    path = lam_path(model, X, y, [0, 0.3, 30])
    cold = [model.__sklearn_clone__().set_params(lam=fit.lam).fit(X, y).objective_ for fit in path]
    assert [fit.objective_ for fit in path] == pytest.approx(cold, rel=1e-5)
    assert path[1].r_ > path[2].r_


def test_tuning_scores_each_pair_as_a_pipeline_would_and_takes_the_best():
    X, y = sample(60, 4)
    frame = pd.DataFrame(X, columns=list("abcd"))
    tuned = RSVCPlusCV(RSVCPlus(), Cs=[1e-4, 1], lams=[0.1, 1e4], cv=3, preprocessor=StandardScaler())
    tuned.fit(frame, y)
    pipeline = make_pipeline(StandardScaler(), RSVCPlus(1, 0.1))
    assert (tuned.C_, tuned.lam_) == (1, 0.1)
    assert tuned.cv_errors_[1, 0] == np.mean(cross_val_predict(pipeline, X, y, cv=3) != y)
    assert tuned.decision_function(frame) == pytest.approx(pipeline.fit(X, y).decision_function(X))


def test_a_restart_from_the_descents_guess_ends_at_the_same_model(monkeypatch):
    X, y = sample(16, 300)
    expected, guesses, descend = RSVCPlusMu(lam=100).fit(X, y), [], working_set.descend
    monkeypatch.setattr(working_set, "_DESCENT_FROM", 10)
    monkeypatch.setattr(working_set, "descend", lambda *given: guesses.append(1) or descend(*given))
    model = RSVCPlusMu(lam=100).fit(X, y)
    assert len(guesses) == 1
    assert model.objective_ == pytest.approx(expected.objective_, rel=1e-5)
    assert (model.get_support() == expected.get_support()).all()


def test_the_cone_program_takes_over_when_newtons_steps_fail(monkeypatch):
    X, y = sample(14, 60)
    expected = RSVCPlus().fit(X, y).objective_
    monkeypatch.setattr(newton, "solve_qp", lambda *arguments, **settings: None)
    assert RSVCPlus().fit(X, y).objective_ == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("kind", MODELS)
def test_a_fit_that_is_cut_short_warns_and_its_gap_covers_its_error(kind, monkeypatch):
    X, y = sample(20, 150)
    best = MODELS[kind](lam=50).fit(X, y).objective_
    monkeypatch.setattr(constraint_generation, "_MAX_ROUNDS", 1)
    with pytest.warns(ConvergenceWarning):
        model = MODELS[kind](lam=50).fit(X, y)
    assert model.objective_ * (1 - model.duality_gap_) <= best < model.objective_


@pytest.mark.parametrize(
    ("model", "rows", "cause"),
    [
        (RSVCPlus(kernel="rbf"), MAX_KERNEL_ROWS + 1, "at most 1,000 training rows"),
        (RSVCPlus(kernel="sigmoid"), 10, "kernel must be"),
        (RSVCPlus(outlier_fraction=0.1), 10, "set radius to 'exact'"),
        (RSVCPlusMu(radius="exact", outlier_fraction=1), 10, "below 1"),
        (RSVCPlusMu(lam=-1), 10, "lam must be"),
        (RMMClassifier(B=0), 10, "B must be"),
        (RSVCPlusCV(RSVC(), cv=2), 10, "has no λ"),
    ],
)
def test_bad_settings_are_refused(model, rows, cause):
    with pytest.raises(InputError, match=cause):
        model.fit(*sample(rows, 2))


@pytest.mark.parametrize(
    "model", [RSVC(), RSVCPlusMu(), RSVCPlus(), RMMClassifier(), RSVCPlusCV(Cs=[1], lams=[0], cv=2)], ids=repr
)
def test_scikit_learns_checks(model):
    with warnings.catch_warnings(action="ignore"):  # one check weights a class ten million times the other
        check_estimator(model)
