from itertools import combinations

import numpy as np
import pytest
from scipy.special import expit

from spsvm_core.selection.axis import money_grid
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.refinement import PricedRefiner
from spsvm_core.selection.registry import METHODS
from spsvm_core.tasks.classification import Classification


def priced(seed, n_groups, rows=200, prices=None):
    rng = np.random.default_rng(seed)
    sizes = rng.choice([1, 1, 2, 3], n_groups)
    d = sizes.sum()
    X = rng.normal(size=(rows, d)) + 0.6 * rng.normal(size=(rows, 3)) @ rng.normal(size=(3, d))
    X = (X - X.mean(axis=0)) / X.std(axis=0)
    y = (rng.random(rows) < expit(X @ (0.8 * rng.normal(size=d) * (rng.random(d) < 0.6)))).astype(int)
    groups = {f"g{i:02}": part.tolist() for i, part in enumerate(np.split(np.arange(d), sizes.cumsum()[:-1]))}
    prices = rng.lognormal(2, 1, n_groups).round(1) + 0.1 if prices is None else prices
    return DesignMatrix(X, y, groups, prices=dict(zip(groups, prices, strict=True)))


def path(design, grid, method="nu-sp-svm", **settings):
    model = METHODS[method].settle(ModelSettings(method, class_weight="none", **settings), design.shape)
    return list(METHODS[method].fit(model, design, np.asarray(grid)))


def excesses(seed, n_groups):
    """How far each list's E is above that of the best affordable list."""
    design = priced(seed, n_groups)
    grid, judge = (
        np.array([0.15, 0.3, 0.5]) * design.price_array.sum(),
        PricedRefiner(design, np.ones(200), "straight"),
    )
    lists = [own for size in range(n_groups + 1) for own in combinations(range(n_groups), size)]
    for step, budget in zip(path(design, grid, refine=True, effects="straight"), grid, strict=True):
        left = {own: budget - design.price_array[list(own)].sum() for own in lists}
        full = [
            own for own in lists if 0 <= left[own] < np.delete(design.price_array, own).min(initial=np.inf)
        ]
        yield step.evidence - min(judge.fit(own).evidence for own in full)


def test_the_refined_list_is_nearly_as_good_as_exhaustive_search():
    found = [excess for seed, size in enumerate((6, 7, 8, 9)) for excess in excesses(seed, size)]
    assert min(found) > -0.5
    assert np.mean(found) < 1  # about 1% of the loss


@pytest.mark.parametrize(
    ("method", "settings"),
    [("nu-sp-svm", {"refine": True}), ("nu-sp-svm", {"norm": 1}), ("nu-sp-svm", {"fill": False})]
    + [
        (name, {})
        for name, method in METHODS.items()
        if method.axis.limit(1) and name != "random-forest" and method.suits(Classification)
    ],
)
def test_the_budget_is_never_exceeded(method, settings):
    design = priced(1, 8, rows=80, prices=[0, 0.1, 0.2, 3, 3, 7.5, 20, 400])
    grid = [0, 0.1, 0.3, 3.2, 10, 399, 434]
    steps = path(design, grid, method, **settings)
    assert all(design.price_array[s.selected].sum() <= b + 1e-9 for s, b in zip(steps, grid, strict=True))
    assert len(steps[-2].selected) > 1


def refined(X, y, prices, budgets):
    groups = {f"g{i:03}": [i] for i in range(X.shape[1])}
    design = DesignMatrix(X, y, groups, prices=dict(zip(groups, prices, strict=True)))
    search = PricedRefiner(design, np.ones(len(y)), "straight")
    return [search.refine([], budget).selected.tolist() for budget in budgets]


def shifted(shifts):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    return rng.normal(size=(400, len(shifts))) + np.outer(y, shifts), y


def test_several_leave_for_one_and_one_for_several():
    lists = refined(*shifted([1, 1, 1, 1, 1.8]), [3, 3, 3, 3, 7], [6, 7, 9])
    assert len(lists[0]) == 2 and lists[1] == [4]
    assert refined(*shifted([1, 1, 1, 1, 1.5]), [3, 3, 3, 3, 10], [10, 12])[1] == [0, 1, 2, 3]


def test_a_long_list_of_cheap_noise_gives_way_to_one_dear_group():
    assert 100 in refined(*shifted([0] * 100 + [3]), [1] * 100 + [50], [30, 45, 60])[-1]


def test_of_exact_copies_the_cheapest_is_bought():
    X, y = shifted([2, 0, 0])
    X[:, 1] = -3 * X[:, 0]
    assert refined(X, y, [5, 2, 1], [8]) == [[1, 2]]


@pytest.mark.parametrize(
    ("prices", "expected"),
    [
        ([2.5] * 3, [2.5, 5, 7.5]),
        ([0, 10, 30], [0, 10, 20, 30, 40]),
        ([0.1, 0.2], [0.1, 0.2, 0.3]),
        ([25, 455], [25, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250, 300, 400, 480]),
    ],
)
def test_the_slider_stops_at_round_amounts(prices, expected):
    assert money_grid(prices).tolist() == expected
