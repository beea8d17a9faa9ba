import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from spsvm_core import InputError, NuSPSVC, NuSPSVR, nu_path
from spsvm_core.selection.cut_off import select
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.sp_fitter import SPFitter
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.problem import Solution
from tests.support.printed_model import optimum, sp_svm
from tests.support.samples import numeric_sample, sample

pytestmark = pytest.mark.filterwarnings("error::sklearn.exceptions.ConvergenceWarning")

GROUPS = {"a": [0, 1], "b": [1, 2, 3], "c": [4], "d": [5, 6]}
PRICES = {"a": 30, "b": 5, "c": 0, "d": 12.5}


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize(("n_classes", "multiclass"), [(2, "joint"), (3, "joint"), (3, "per_class")])
def test_the_objective_is_cvxpys(n_classes, multiclass, norm):
    X, y = sample(n_classes=n_classes)
    shared = {"C": 30, "C_prime": 8, "norm": norm}
    model = NuSPSVC(groups=GROUPS, prices=PRICES, always_keep=[7], multiclass=multiclass, **shared)
    shared |= {"groups": list(GROUPS.values()), "prices": list(PRICES.values()), "kept": [7]}
    path = nu_path(model, X, y, [0, 0.2, 0.7])
    for nu, objective in zip(path.nus, path.objectives, strict=True):
        true = optimum(sp_svm(X, y, nu=nu, per_class=multiclass == "per_class", **shared))
        assert objective == pytest.approx(true, rel=1e-5)


@pytest.mark.parametrize("norm", [1, 2])
def test_equal_prices_change_nothing(norm):
    X, y = sample(n_columns=7)
    plain, priced = (nu_path(NuSPSVC(norm=norm, fill=True, prices=p), X, y) for p in (None, [0.1] * 7))
    assert_array_equal(plain.supports, priced.supports)
    assert_array_equal(plain.coefs, priced.coefs)


@pytest.mark.parametrize("seed", range(12))
def test_the_budget_is_never_exceeded_and_fill_leaves_nothing_affordable(seed):
    rng = np.random.default_rng(seed)
    shape, norm = [(60, 10), (15, 40)][seed % 2], 1 + seed // 6
    X, y = numeric_sample(*shape, seed) if seed % 3 == 0 else sample(*shape, 1 + seed % 3, seed)
    prices = rng.lognormal(sigma=2, size=shape[1]) * (rng.random(shape[1]) > 0.15)
    estimator = NuSPSVR if seed % 3 == 0 else NuSPSVC
    model = estimator(C=30, C_prime=10 ** rng.uniform(-1, 1.5), norm=norm, prices=prices, fill=True)
    path = nu_path(model, X, y, [0, *rng.random(6) ** 3, 1])
    for nu, support, coef in zip(path.nus, path.supports, path.full_coefs, strict=True):
        change, sizes = nu * prices.sum() - prices @ support, np.abs(np.atleast_2d(coef)).sum(axis=0)
        assert change >= -1e-12 * prices.sum()
        assert (prices[~support & (sizes > 1e-3 * sizes.max())] > max(change, 0)).all()


def test_a_price_moves_the_choice_to_a_cheap_stand_in():
    y, noise = np.arange(200) % 2, np.random.default_rng(1).normal(size=(3, 200))
    frame = pd.DataFrame({"scan": 3 * y + noise[0], "question": 1.5 * y + noise[1], "noise": noise[2]})
    assert NuSPSVC(1 / 3, fill=True).fit(frame, y).selected_groups_ == ["scan"]
    for prices in ([100, 10, 40], {"noise": 40, "question": 10, "scan": 100}):
        assert NuSPSVC(0.1, fill=True, prices=prices).fit(frame, y).selected_groups_ == ["question"]


@pytest.mark.parametrize(("amount", "expected"), [(0, [2]), (0.3, [0, 1, 2]), (9, [0, 1, 2, 3])])
def test_an_amount_is_spent_to_the_last_cent(amount, expected):
    X, y = sample(n_columns=4)
    design = DesignMatrix(
        X, y, {n: [i] for i, n in enumerate("abcd")}, prices={"a": 0.1, "b": 0.2, "c": 0, "d": 7}
    )
    fitter = SPFitter(design, np.full(len(y), 0.2), C_prime=0.1, norm=2, fill=True)
    assert fitter.at_spend(amount).step.selected.tolist() == expected


def test_one_dear_group_displaces_a_cheap_one_that_would_waste_the_budget():
    prices = np.array([0.2, 1.4, 1.4])
    penalty = Penalty(2, Grouping(np.arange(3), np.ones(3), prices), lam=1.0, k=1.5)
    tied = Solution(prices[None], np.zeros(1), np.zeros((2, 1)), np.array([0.9, 0.7, 0.24]), 1, 1, 0, "")
    assert select(penalty, tied, fill=True).chosen.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("prices", "message"),
    [
        (PRICES | {"b": -1}, "price of 'b' must be a number, 0 or more; it is -1"),
        (PRICES | {"b": "cheap"}, "price of 'b' must be a number.*'cheap'"),
        (PRICES | {"b": np.nan}, "price of 'b' must be a number"),
        ({"a": 1, "c": None}, "no price for 'b' or 2 more"),
        (PRICES | {"e": 1}, "names 'e', which is neither"),
        ([1, 2], "each of the 4 groups"),
        (3, "each of the 4 groups"),
    ],
)
def test_a_bad_price_is_named(prices, message):
    with pytest.raises(InputError, match=message):
        NuSPSVC(groups=GROUPS, always_keep=[7], prices=prices).fit(*sample())


def test_what_is_always_kept_may_have_a_price_and_is_outside_the_budget():
    settings = {"nu": 0.4, "groups": GROUPS, "always_keep": [5, 6, 7]}
    with_it = NuSPSVC(prices=PRICES | {7: 1000}, **settings).fit(*sample())
    without = NuSPSVC(prices={name: PRICES[name] for name in "abc"}, **settings).fit(*sample())
    assert with_it.objective_ == without.objective_
