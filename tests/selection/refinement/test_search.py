from itertools import combinations

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement import Refiner
from spsvm_core.tasks.classification import predicted_classes


def sample(seed=0, rows=300, columns=8, classes=2, telling=3):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=rows)
    X = rng.normal(size=(rows, columns))
    X[:, :telling] += (np.eye(classes) if classes > 2 else np.array([[0], [1]]))[y][
        :, np.arange(telling) % (classes if classes > 2 else 1)
    ]
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def refiner(X, y, groups=None, weights=None, kept=(), **options):
    groups = groups or [[i] for i in range(X.shape[1]) if i not in kept]
    design = DesignMatrix(X, y, {f"g{i:05}": group for i, group in enumerate(groups)}, always_keep=kept)
    return Refiner(design, np.ones(len(y)) if weights is None else weights, **options)


@pytest.mark.parametrize(
    ("rows", "columns", "classes"), [(300, 6, 2), (300, 6, 3), (40, 200, 2), (45, 200, 3), (600, 450, 2)]
)
def test_the_model_is_scikit_learns_ridge_logistic_regression(rows, columns, classes):
    X, y = sample(rows=rows, columns=columns, classes=classes)
    _, found, _, structure, _ = refiner(X, y, effects="straight").fit(range(columns))
    referee = LogisticRegression(C=structure.line_variance, tol=1e-10, max_iter=5000).fit(X, y)
    assert found.coef == pytest.approx(referee.coef_, abs=5e-3)
    assert found.intercept == pytest.approx(referee.intercept_, abs=5e-3)


def test_the_weights_of_two_classes_move_the_intercept_alone():
    X, y = sample()
    plain, weighted = (refiner(X, y, weights=np.where(y, cost, 1.0)).fit(range(8)).model for cost in (1, 5))
    assert weighted.scores(X) == pytest.approx(plain.scores(X) + np.log(5))


def test_the_weights_of_many_classes_count_at_their_effective_size():
    X, y = sample(classes=3)
    weights = np.where(y == 1, 5.0, 1.0)
    _, found, _, structure, _ = refiner(X, y, weights=weights, effects="straight").fit(range(8))
    effective = weights * weights.sum() / (weights**2).sum()
    referee = LogisticRegression(C=structure.line_variance, tol=1e-10).fit(X, y, sample_weight=effective)
    assert found.coef == pytest.approx(referee.coef_, abs=2e-3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("seed", range(3))
def test_from_a_bad_start_it_ends_within_the_guard_of_the_best_subset(seed, classes):
    X, y = sample(seed, classes=classes)
    X[:, 3:6] = 0.8 * X[:, :3] + 0.6 * X[:, 3:6]
    search = refiner(X, y, effects="straight")
    best = min(search.fit(subset).evidence for subset in combinations(range(8), 3))
    assert best - 0.5 <= search.refine([5, 6, 7], 3).evidence <= best + 1


def test_the_guard_keeps_a_proposal_that_only_chance_beats():
    tables = [sample(seed, rows=60, columns=500, telling=0) for seed in range(10)]
    assert sum(refiner(X, y).refine([7], 1).selected.tolist() == [7] for X, y in tables) >= 7


def test_every_budget_is_filled():
    search = refiner(*sample(columns=30))
    assert [len(search.refine([29], budget).selected) for budget in range(1, 31)] == list(range(1, 31))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_model_as_plain_data_is_the_one_that_was_fitted(classes):
    X, y = sample(rows=900, classes=classes)
    X[:, 4] *= 1 + 2 * (y == 1)
    X[:, 5] = np.where(y == 1, 1, -1) * X[:, 2] + X[:, 5]
    X[np.flatnonzero(y == 1)[0], 0] = 500 * (1 if classes > 2 else -1)
    search = refiner(X, y)
    trial = search.fitted([0, 1, 2, 4, 5])
    model = search.basis.model(trial.structure, trial.layout, trial.fit.coef)
    assert {0: "capped", 4: "curved"}.items() <= {curve.column: curve.kind for curve in model.curves}.items()
    assert (2, 5) in [pair.columns for pair in model.pairs]
    is_plain = np.abs(X[:, 0]) < 100
    assert model.scores(X)[is_plain] == pytest.approx(trial.fit.scores.T[is_plain], abs=1e-4)
    assert model.alone().scores(X[:, model.columns]) == pytest.approx(model.scores(X))


def test_straight_effects_are_plain_weights_that_a_far_cell_does_not_flatten():
    X, y = sample()
    clean = refiner(X, y, effects="straight").refine([], 3).model
    X[0, 0] = -1e6
    model = refiner(X, y, effects="straight").refine([], 3).model
    assert not model.curves
    assert model.coef == pytest.approx(clean.coef, abs=0.25)


def test_units_and_origins_change_nothing():
    X, y = sample()
    X[:, 4] *= 1 + 2 * y
    other = X * np.geomspace(1e-4, 1e4, 8) + 50
    assert refiner(other, y).refine([], 4).model.scores(other) == pytest.approx(
        refiner(X, y).refine([], 4).model.scores(X), abs=1e-3
    )


def test_copies_and_constants_never_take_a_place():
    X, y = sample(columns=6)
    X[:, 3], X[:, 4], X[:, 5] = X[:, 0], 3 - 2 * X[:, 1], 7
    assert refiner(X, y).refine([3, 4, 5], 6).selected.tolist() == [0, 1, 2]
    assert refiner(X, y, kept=(0,)).refine([], 5).model.columns.tolist() == [0, 1, 2]


def test_overlapping_groups_share_a_column_and_kept_columns_are_free():
    X, y = sample(rows=600, telling=4)
    selected, model, *_ = refiner(X, y, [[0, 1], [0, 1, 4], [1, 2], [5, 6, 7]], kept=(3,)).refine([0, 1], 2)
    assert 2 in selected and {0, 1, 2, 3} <= set(model.columns)
    assert len(set(model.columns)) == len(model.columns)


def test_a_category_does_not_win_by_its_number_of_levels():
    rng = np.random.default_rng(1)
    X, y = sample(rows=600, columns=1, telling=0)
    X = np.hstack([X + 0.35 * y[:, None], np.eye(100)[rng.integers(100, size=600)]])
    assert refiner(X, y, [[0], list(range(1, 101))]).refine([1], 1).selected.tolist() == [0]


def test_sparse_input_finds_words_and_curves():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=900)
    X = rng.uniform(1, 3, (900, 200)) * (rng.random((900, 200)) < 0.01)
    X[:, 0] = rng.random(900) < 0.05 + 0.4 * y
    X[:, 1] = np.where(
        y == 1, rng.uniform(0.9, 1.1, 900), 2 * (rng.random(900) < 0.5) * rng.uniform(0.9, 1.1, 900)
    )
    search, rows = refiner(sparse.csr_matrix(X), y), sparse.csr_matrix(X)
    selected, model, *_ = search.refine([5], 1)
    assert selected.tolist() == [1]
    assert refiner(sparse.csr_matrix(np.delete(X, 1, axis=1)), y).refine([5], 1).selected.tolist() == [0]
    assert np.mean(predicted_classes(model.scores(rows)) != y) < 0.02
    assert model.scores(rows) == pytest.approx(model.scores(X))
    assert len(search.refine([], 150).selected) == 150


def test_topping_up_adds_only_what_clearly_helps():
    X, y = sample(rows=600)
    search = refiner(X, y, effects="straight")
    assert search.top_up([1], 6).tolist() == [0, 1, 2]
    assert len(search.top_up([], 2)) == 2
