"""The evidence against its definition, and what it chooses on simulated tables."""

import numpy as np
import pytest
from scipy import integrate, sparse
from scipy.special import expit

from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement import PricedRefiner, Refiner
from spsvm_core.selection.refinement.structure import Extra, Structure
from spsvm_core.tasks.regression import Regression


def refiner(X, y, effects="auto", sources=None, **more):
    sources = sources or [f"x{i:02}" for i in range(X.shape[1])]
    groups = {name: [i for i, own in enumerate(sources) if own == name] for name in dict.fromkeys(sources)}
    task = {"task": Regression()} if y.dtype.kind == "f" else {}
    kind = PricedRefiner if "prices" in more else Refiner
    return kind(DesignMatrix(X, y, groups, sources=sources, **task, **more), np.ones(len(y)), effects)


def drawn(rng, log_odds):
    return (rng.random(len(log_odds)) < expit(log_odds)).astype(int)


def test_for_a_number_it_is_the_exact_marginal_likelihood():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 3))
    y = X[:, 0] ** 2 + X[:, 1] * X[:, 2] + rng.normal(size=60)
    search = refiner(X, y)
    extras = (Extra("curve", (0,), 1, 2.0), Extra("pair", (1, 2), 1, 0.5))
    trial = search.evidence.trial(Structure(frozenset({0, 1, 2}), extras, 0.3), tolerance=1e-9)
    layout, Z = search.basis.terms(trial.structure)

    def exact(Z, ridge):
        covariance = np.eye(60) + Z.T / ridge @ Z
        return 30 * np.log(y @ np.linalg.solve(covariance, y)) + np.linalg.slogdet(covariance)[1] / 2

    expected = exact(Z, layout.ridge) + layout.cost - exact(Z[:1], layout.ridge[:1])
    assert trial.evidence - trial.uneven_charge - search.null.evidence == pytest.approx(expected, abs=0.01)

    # The rest is charged by each row's leverage and its miss when it is left out.
    def miss(row):
        rest, others = np.delete(Z, row, axis=1).astype(float), np.delete(y, row)
        return y[row] - Z[:, row] @ np.linalg.solve(rest @ rest.T + np.diag(layout.ridge), rest @ others)

    squares = np.array([miss(row) for row in range(60)]) ** 2
    leverages = (Z.T @ np.linalg.solve(Z @ Z.T + np.diag(layout.ridge), Z)).diagonal()
    assert trial.uneven_charge == pytest.approx(2 * leverages @ (squares / squares.mean() - 1), abs=0.02)


def test_for_classes_it_is_near_the_integral():
    rng = np.random.default_rng(0)
    x = rng.normal(size=150)
    x, y = (x - x.mean()) / x.std(), drawn(rng, x)
    search = refiner(x[:, None], y)
    b, w = np.meshgrid(*[np.linspace(-3, 3, 121)] * 2)
    likelihood = np.exp(-np.logaddexp(0, (1 - 2 * y) * (b[..., None] + w[..., None] * x)).sum(axis=-1))
    by_weight, w = integrate.simpson(likelihood, axis=1), w[:, 0]
    odds = integrate.simpson(by_weight * np.exp(-(w**2) / 2) / np.sqrt(2 * np.pi), x=w) / by_weight[60]
    found = search.evidence.trial(Structure(frozenset({0})), tolerance=1e-9).evidence - search.null.evidence
    assert found == pytest.approx(-np.log(odds), abs=0.05)


def test_the_scan_foretells_an_addition_and_a_swap():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6)) + rng.normal(size=(400, 1))
    search = refiner(X, 0.15 * X[:, :3].sum(axis=1) + rng.normal(size=400), "straight")
    trial = search.fitted([0, 4])

    def gain(other):
        return trial.evidence - trial.uneven_charge - other.evidence + other.uneven_charge

    for group in (1, 2, 3, 5):
        added = search.evidence.trial(trial.structure._replace(groups=frozenset({0, 4, group})), trial)
        assert search.promise(trial)[group] == pytest.approx(gain(added), abs=0.3)
        swapped = gain(search.evidence.trial(search.swapped(trial, 4, group), trial))
        assert search.replacements(trial, [4])[0, group] == pytest.approx(swapped, abs=0.3)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", ["product", "curved", "categories", "sparse", "priced", "three classes"])
def test_two_of_thirty_that_tell_only_together_are_found_at_a_budget_of_two(kind, seed):
    rng, more = np.random.default_rng(seed), {}
    X = rng.normal(size=(600, 30))
    y = drawn(rng, 3 * X[:, 7] * X[:, 19])
    if kind == "curved":
        y = drawn(rng, 3 * np.sign(np.abs(X[:, 7]) - 0.67) * np.sign(np.abs(X[:, 19]) - 0.67))
    elif kind == "categories":
        levels = rng.integers(3, size=(600, 30))
        y = drawn(rng, np.where(levels[:, 7] == levels[:, 19], 2.0, -2.0))
        X, more = np.eye(3)[levels].reshape(600, 90), {"sources": [f"x{i // 3:02}" for i in range(90)]}
    elif kind == "sparse":
        X = sparse.csr_matrix(X)
    elif kind == "priced":
        more = {"prices": {f"x{i:02}": 1 - i % 2 / 10 for i in range(30)}}
    elif kind == "three classes":
        y = np.digitize(X[:, 7] * X[:, 19] + 0.2 * rng.normal(size=600), [-0.3, 0.3])
    found = refiner(X, y, **more).refine([0, 1], 2)
    assert found.selected.tolist() == [7, 19] and len(found.model.pairs) == 1
    assert not refiner(X, y, "curved", **more).refine([7, 19], 2).model.pairs


def test_a_couple_is_found_behind_stronger_columns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 30))
    y = 3 * X[:, :3].sum(axis=1) + 0.6 * X[:, 7] * X[:, 19] + rng.normal(size=400)
    assert refiner(X, y / y.std()).refine([], 5).selected.tolist() == [0, 1, 2, 7, 19]


def test_an_additive_table_seldom_gets_a_pair():
    with_pairs = 0
    for rng in map(np.random.default_rng, range(20)):
        X = rng.normal(size=(300, 15))
        y = drawn(rng, X[:, 0] + X[:, 1] ** 2 - 1 + np.sin(2 * X[:, 2]))
        with_pairs += bool(refiner(X, y).refine([], 5).model.pairs)
    assert with_pairs < 2


@pytest.mark.parametrize("effects", ["auto", "straight"])
@pytest.mark.parametrize("tail", [1, 2])
def test_a_line_goes_on_through_a_long_tail(tail, effects):
    errors = []
    for rng in map(np.random.default_rng, range(9)):
        X = np.column_stack([rng.lognormal(0, tail, 1200), rng.normal(size=(1200, 3))])
        y = 3 * X[:, 0] + X[:, 1] + rng.normal(size=1200)
        unit = y[:200].std()
        misses = unit * refiner(X[:200], y[:200] / unit, effects).refine([], 2).model.scores(X)[:, 0] - y
        errors.append(np.sqrt(np.mean(misses[200:] ** 2)))
        assert abs(misses[X[:200, 0].argmax()]) < 4
    assert np.median(errors) < 1.15


def test_a_curve_goes_on_by_its_outer_slope():
    rng = np.random.default_rng(0)
    dose = rng.uniform(0, 10, (300, 1))
    model = refiner(dose, np.sqrt(dose[:, 0]) + 0.05 * rng.normal(size=300)).refine([], 1).model
    assert model.scores(np.array([[10.0], [12.0]]))[:, 0] == pytest.approx(np.sqrt([10, 12]), abs=0.15)


def test_a_narrow_peak_gets_the_knots_that_it_needs():
    rng = np.random.default_rng(0)
    hour = rng.integers(24, size=(1000, 1)).astype(float)
    model = refiner(hour, (hour[:, 0] == 8) + 0.2 * rng.normal(size=1000)).refine([], 1).model
    assert model.scores(np.array([[7.0], [8.0], [9.0]]))[:, 0] == pytest.approx([0, 1, 0], abs=0.2)


@pytest.mark.parametrize("effects", ["auto", "straight"])
@pytest.mark.parametrize("seed", range(4))
def test_one_mistyped_cell_changes_little(seed, effects):
    rng = np.random.default_rng(seed)
    X = rng.normal(50, 10, (1150, 4))
    y = drawn(rng, (X[:, 0] - 50) / 4)
    mistyped = X[:150].copy()
    mistyped[np.flatnonzero(y == seed % 2)[0], 0] *= 100
    clean, other = (
        np.mean(
            (expit(refiner(rows, y[:150], effects).refine([], 2).model.scores(X[150:]))[:, 0] - y[150:]) ** 2
        )
        for rows in (X[:150], mistyped)
    )
    assert other == pytest.approx(clean, abs=0.005)
