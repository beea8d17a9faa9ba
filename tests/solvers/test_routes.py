import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import qpsolvers
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from spsvm_core import NuSPSVC, nu_path
from spsvm_core.solvers import routes, working_set
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import sample, wdbc

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")


def tamper(monkeypatch, change):
    """Let ``change(solver, solution)`` see, and alter, every answer of qpsolvers."""
    solve = qpsolvers.solve_problem

    def tampered(problem, solver, **options):
        solution = solve(problem, solver, **options)
        change(solver, solution)
        return solution

    monkeypatch.setattr(qpsolvers, "solve_problem", tampered)


def lie(solution):
    solution.x, solution.found = np.zeros_like(solution.problem.q), True


@pytest.mark.skipif("proxqp" not in qpsolvers.available_solvers, reason="proxsuite has no wheel here")
@pytest.mark.parametrize("data", [wdbc(), sample(), sample(20, 100), sample(n_classes=3)])
def test_a_default_fit_is_solved_by_proxqp(monkeypatch, data):
    called = set()
    tamper(monkeypatch, lambda solver, _: called.add(solver))
    assert NuSPSVC().fit(*data).route_ == "newton/proxqp"
    assert called == {"proxqp"}


def test_it_works_without_proxsuite():
    script = """
import sys
sys.modules["proxsuite"] = None
from spsvm_core import NuSPSVC
print(NuSPSVC().fit([[0, 1], [1, 0], [2, 2], [3, 1]], [0, 0, 1, 1]).route_)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "newton/daqp"


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("solver", sorted({*qpsolvers.available_solvers} - {"ecos"}))  # which takes no LP
def test_every_installed_back_end_can_be_named(monkeypatch, solver, norm):
    X, y = sample(30, 4)
    called = []
    tamper(monkeypatch, lambda name, _: called.append(name))
    model = NuSPSVC(norm=norm, solver=solver).fit(X, y)
    assert (called or [model.route_.split("/")[1]])[0] == solver
    assert model.objective_ == pytest.approx(optimum(sp_svm(X, y, nu=0.5, norm=norm)), rel=1e-5)


@pytest.mark.parametrize(
    ("liars", "route"),
    [
        ({"proxqp"}, "newton/daqp"),
        ({"proxqp", "daqp"}, "near-margin/piqp"),
        ({"proxqp", "daqp", "piqp"}, "printed/clarabel"),
    ],
)
def test_a_back_end_that_lies_gives_way_to_the_next(monkeypatch, liars, route):
    X, y = sample()
    tamper(monkeypatch, lambda solver, solution: solver in liars and lie(solution))
    model = NuSPSVC().fit(X, y)
    assert model.route_ == route
    assert model.objective_ == pytest.approx(optimum(sp_svm(X, y, nu=0.5)), rel=1e-5)


def test_a_failed_simplex_gives_way(monkeypatch):
    monkeypatch.setattr(routes.DualSimplex, "solve", lambda self, problem: None)
    assert NuSPSVC(norm=1).fit(*sample()).route_.endswith("/piqp")


def test_when_every_route_fails_it_warns_and_the_gap_is_honest(monkeypatch):
    X, y = sample()
    tamper(monkeypatch, lambda _, solution: lie(solution))
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        model = NuSPSVC().fit(X, y)
    assert model.duality_gap_ >= 1 - optimum(sp_svm(X, y, nu=0.5)) / model.objective_ > 1e-6
    with pytest.warns(ConvergenceWarning, match="duality gap"):
        nu_path(NuSPSVC(), X, y, [0.5])


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("shape", [(150, 10, 2), (20, 60, 2), (45, 5, 3)])
def test_the_papers_grid_is_certified(shape, norm):
    X, y = sample(*shape)
    for C in len(y) * np.logspace(-2, 6, 5):
        for ratio in (0.01, 1, 100):
            assert NuSPSVC(0.3, C=C, C_prime=ratio * C, norm=norm).fit(X, y).duality_gap_ <= 1e-6


def test_a_steep_path_needs_only_the_rows_near_the_margin(monkeypatch):
    X, y = sample(1500, 5)
    heights = []
    tamper(monkeypatch, lambda _, solution: heights.append(len(solution.problem.h)))
    path = nu_path(NuSPSVC(C=1e4, C_prime=1e3), X, y, [0.2, 0.4])
    assert max(heights) < 500
    assert path.objectives[1] == pytest.approx(optimum(sp_svm(X, y, nu=0.4, C=1e4, C_prime=1e3)), rel=1e-5)


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("shape", [(300, 10_000), (6000, 300)])
def test_sparse_input_stays_sparse_and_nothing_is_square_in_the_long_side(shape, norm):
    rng = np.random.default_rng(0)
    X = sparse.random(*shape, density=0.005, format="lil", random_state=rng)
    y = np.arange(shape[0]) % 2
    X[:, 0] = (3 * y + rng.normal(size=len(y)))[:, None]
    X = X.tocsr()
    tracemalloc.start()
    try:
        model = NuSPSVC(0.01, norm=norm, refit=True).fit(X, y)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert model.get_support()[0]
    assert peak < 8 * shape[0] * shape[1] * 0.8


def test_more_rows_on_the_margin_than_one_qp_holds(monkeypatch):
    X, y = sample(90, 200)
    expected = NuSPSVC().fit(X, y).objective_
    monkeypatch.setattr(working_set, "_MOST_SINGLES", 30)
    monkeypatch.setattr(working_set, "BLOCK", 30)
    sizes = []
    tamper(monkeypatch, lambda _, solution: sizes.append(len(solution.x)))
    assert NuSPSVC().fit(X, y).objective_ == pytest.approx(expected, rel=1e-6)
    assert max(sizes) < 50
