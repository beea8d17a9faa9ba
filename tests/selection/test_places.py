"""Places on simulated tables whose true columns are known."""

import numpy as np
import pytest
from scipy.special import expit

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.selection.places import PathPlaces
from spsvm_core.tasks.regression import Regression


def places(X, y, keep=5, groups=None, refine=True, **more):
    groups = groups or [[i] for i in range(X.shape[1])]
    more |= {"task": Regression()} if y.dtype.kind == "f" else {}
    design = DesignMatrix(X, y, {f"g{i:03}": group for i, group in enumerate(groups)}, **more)
    model = NU_SP_SVM.settle(ModelSettings(class_weight="none", refine=refine), design.shape)
    (step,) = NU_SP_SVM.fit(model, design, np.array([keep]))
    return [{place.member, *place.stand_ins} for place in PathPlaces(design, model).of(step)]


def drawn(rng, log_odds):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


def test_clear_places_hold_the_true_columns_among_few_names():
    found, truths = [], {0, 5, 10}
    for rng in map(np.random.default_rng, range(8)):
        X = np.repeat(rng.normal(size=(300, 6)), 5, axis=1) + 0.3 * rng.normal(size=(300, 30))
        found += places(X, drawn(rng, 1.2 * X[:, [0, 5, 10]].sum(axis=1)))
    assert sum(bool(names & truths) for names in found) >= max(0.9 * len(found), 0.7 * 24)
    assert np.mean([len(names) for names in found]) <= 3


def test_where_hundreds_of_columns_are_alike_a_place_admits_it():
    found = []
    for rng in map(np.random.default_rng, range(20)):
        X = 0.85 * rng.normal(size=(60, 1)) + 0.5 * rng.normal(size=(60, 500))
        found += places(X, drawn(rng, 1.5 * X[:, :3].sum(axis=1)), 3)
    assert sum(bool(names & {0, 1, 2}) for names in found) >= 0.85 * max(len(found), 15)


@pytest.mark.parametrize("refine", [True, False])
def test_copies_and_near_copies_stand_in_and_do_not_hide_each_other(refine):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 8))
    X[:, 1], X[:, 2] = X[:, 0] + 0.01 * X[:, 1], -X[:, 0]
    assert places(X, 2 * X[:, 0] + X[:, 5] + 3 * rng.normal(size=300), 8, refine=refine) == [{0, 1, 2}, {5}]


def test_a_curve_a_pair_and_a_group_are_clear():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 12))
    X[:, 3] = X[:, 1] + 0.01 * X[:, 3]
    y = X[:, 0] ** 2 + X[:, 1] * X[:, 2] + 0.3 * X[:, 9:].sum(axis=1) + rng.normal(size=400)
    found = places(X, y, 6, [*([i] for i in range(9)), [9, 10, 11]])
    assert sorted(map(sorted, found)) == [[0], [1, 3], [2], [9]]


@pytest.mark.parametrize("kind", ["tall", "wide", "replicates", "one column by subject", "random walks"])
def test_noise_seldom_has_a_clear_place(kind):
    with_places = 0
    for rng in map(np.random.default_rng, range(10)):
        X, y, more = (
            rng.normal(size=(60, 200) if kind == "wide" else (160, 12)),
            rng.integers(2, size=160),
            {},
        )
        if kind == "random walks":
            X, y = X.cumsum(axis=0), rng.normal(size=160).cumsum()
            more = {"times": np.arange(160), "units": np.arange(160) // 16}
        elif kind not in ("tall", "wide"):
            units, shared = np.arange(160) // 8, slice(None) if kind == "replicates" else slice(3)
            X[:, shared], y, more = X[units, shared] + 0.2 * X[:, shared], y[units], {"units": units}
        with_places += bool(places(X, y[: len(X)], 4, **more))
    assert with_places == 0


def test_a_real_effect_is_clear_among_subjects_and_in_time():
    rng = np.random.default_rng(0)
    units, X = np.arange(400) // 4, rng.normal(size=(400, 8))
    visits = X[units] + 0.3 * X
    assert places(visits, drawn(rng, 3 * X[:100, 2])[units], units=units) == [{2}]
    walks, in_time = X.cumsum(axis=0), {"times": np.arange(400), "units": np.arange(400) // 40}
    assert places(walks, walks[:, 2] + rng.normal(size=400).cumsum(), **in_time) == [{2}]


def test_noisy_rows_of_a_count_make_no_idle_column_clear():
    found = []
    for rng in map(np.random.default_rng, range(10)):
        X = rng.normal(size=(150, 8))
        counts = rng.poisson(np.exp(1 + X[:, 0] + 0.5 * rng.normal(size=150)))
        found += places(X, counts.astype(float), 3)
    assert 8 <= found.count({0}) >= len(found) - 1


def test_a_strong_column_that_is_not_listed_stands_in_for_nothing_unlike_it():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6))
    y = drawn(rng, 1.2 * X[:, 0] + 2 * X[:, 1])
    design, model = DesignMatrix(X, y, {f"g{i}": [i] for i in range(6)}), ModelSettings(class_weight="none")
    weaker = Step(FittedModel.from_dense(np.eye(6)[:1], np.zeros(1)), np.array([0]))
    assert PathPlaces(design, model).of(weaker) == [(0, ())]


def test_in_time_order_a_trend_that_is_not_clear_does_not_hide_what_is():
    rng, times = np.random.default_rng(0), np.arange(80.0)
    X = np.column_stack([(times - 40) / 23, rng.normal(size=(80, 3))])
    y = 15 * X[:, 0] + 2 * X[:, 1] + rng.normal(size=80)
    assert {1} in places(X, y, 2, units=times // 8, times=times)


def test_along_a_long_path_each_true_newcomer_is_clear_and_no_idle_one():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 30))
    y = X[:, :24].sum(axis=1) + rng.normal(size=600)
    design = DesignMatrix(X, y, {f"g{i:02}": [i] for i in range(30)}, task=Regression())
    model = NU_SP_SVM.settle(ModelSettings(), design.shape)
    judge = PathPlaces(design, model)
    steps = NU_SP_SVM.fit(model, design, np.arange(22, 31))
    clear = [{place.member for place in judge.of(step)} for step in steps]
    assert [len(members) for members in clear[:2]] == [22, 23] and clear[2:] == [set(range(24))] * 7
