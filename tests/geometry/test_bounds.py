import cvxpy as cp
import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

from spsvm_core import InputError, radius_bounds
from spsvm_core.geometry import RadiusTracker


def clouds():
    rng = np.random.default_rng(0)
    sphere = rng.standard_normal((400, 4))
    return {
        "tall": rng.standard_normal((300, 5)),
        "wide": rng.standard_normal((20, 200)),
        "line": rng.standard_normal((30, 1)),
        "duplicates": rng.integers(0, 2, (500, 4)).astype(float),
        "sphere": sphere / np.linalg.norm(sphere, axis=1, keepdims=True),
        "sparse": sparse.random(60, 300, density=0.03, random_state=0).toarray(),
    }


@pytest.mark.parametrize("name", clouds())
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix])
def test_the_ball_and_the_diameter_agree_with_a_referee(name, container):
    X = clouds()[name]
    mu = np.random.default_rng(1).uniform(size=X.shape[1]) if name != "sphere" else np.ones(4)
    scaled = X * np.sqrt(mu)
    found = radius_bounds(container(X), mu)

    center = cp.Variable((1, X.shape[1]))
    farthest = cp.max(cp.norm(scaled - np.ones((len(X), 1)) @ center, axis=1))
    assert found.exact == pytest.approx(cp.Problem(cp.Minimize(farthest)).solve(cp.CLARABEL), rel=1e-6)
    distances = np.linalg.norm(scaled - found.center, axis=1)
    assert distances.max() == pytest.approx(found.exact, rel=1e-6)
    assert distances[found.support] == pytest.approx(found.exact, rel=1e-4)
    assert 2 * found.half_diameter == pytest.approx(pdist(scaled).max(), rel=1e-10)
    assert 2 * found.half_diameter == pytest.approx(pdist(scaled[list(found.farthest_pair)])[0])


@pytest.mark.parametrize("seed", range(30))
def test_the_bounds_are_in_order(seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_t(3, (rng.integers(2, 200), rng.integers(1, 30)))
    found = radius_bounds(X, rng.dirichlet(np.ones(X.shape[1])))
    slack = 1 + 1e-12
    assert found.feature_max <= found.half_diameter * slack
    assert found.half_diameter <= found.exact * slack
    assert found.exact <= min(found.jung, found.feature_sum) * slack


@pytest.mark.parametrize(("rows", "holds"), [(3, True), (14, True), (15, False), (50, False)])
def test_a_simplex_meets_jungs_bound_and_breaks_the_lemma_from_14_dimensions(rows, holds):
    found = radius_bounds(np.eye(rows))
    assert found.exact == pytest.approx(np.sqrt(1 - 1 / rows))
    assert found.exact == pytest.approx(found.jung)
    assert (found.exact <= found.lemma) == holds


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0.0), (1e9, 0.0), (1.0, 1e7)])
def test_the_radius_follows_scale_and_ignores_position(scale, shift):
    X = clouds()["tall"]
    assert radius_bounds(scale * X + shift).exact == pytest.approx(scale * radius_bounds(X).exact, rel=1e-6)


def test_a_tracker_gives_what_a_fresh_start_gives():
    X, rng = clouds()["wide"], np.random.default_rng(2)
    tracker = RadiusTracker(X)
    for size in (1, 2, 50, 3, 200):
        columns, mu = rng.permutation(200)[:size], rng.uniform(size=size)
        warm, cold = tracker.bounds(columns, mu), radius_bounds(X[:, columns], mu)
        assert (warm.exact, warm.half_diameter) == pytest.approx((cold.exact, cold.half_diameter))


def test_no_spread_gives_no_radius():
    assert RadiusTracker(np.eye(3)).bounds([]).exact == 0
    assert radius_bounds(np.eye(3), np.zeros(3)).jung == 0
    one_row = radius_bounds([[1.0, 2.0]], [4, 1])
    assert (one_row.exact, one_row.center.tolist()) == (0, [2, 2])


@pytest.mark.parametrize(("X", "mu"), [([[np.nan]], None), (np.eye(2), [1, -1]), (np.eye(2), [1])])
def test_bad_input_is_refused(X, mu):
    with pytest.raises(InputError):
        radius_bounds(X, mu)
