"""Awkward data get a certified answer, or a warning that says it is not."""

import warnings

import numpy as np
import pytest
from scipy import sparse

from spsvm_core import NuSPSVC, nu_path
from tests.support.samples import sample


def duplicate_rows(X, y, rng):
    rows = rng.integers(len(y) // 3, size=len(y))
    return np.vstack([X[rows], X[:6]]), np.concatenate([y[rows], np.arange(6) % (y.max() + 1)])


def duplicate_columns(X, y, rng):
    return X[:, rng.integers(3, size=X.shape[1])] * rng.choice([-1, 1], X.shape[1]), y


def constant_columns(X, y, rng):
    return np.where(rng.random(X.shape[1]) < 0.6, rng.choice([0, 1, -7], X.shape[1]), X), y


def only_constant_columns(X, y, rng):
    return np.full_like(X, rng.integers(2)), y


def few_distinct_values(X, y, rng):
    return (X > 0.5).astype(float), y


def separable_classes(X, y, rng):
    return X + 10 * np.eye(X.shape[1])[y], y


def a_class_of_two_rows(X, y, rng):
    rows = np.concatenate([np.flatnonzero(y > 0), np.flatnonzero(y == 0)[:2]])
    return X[rows], y[rows]


def wild_scales(X, y, rng):
    return X * rng.permutation(np.logspace(-8, 8, X.shape[1])), y


FAULTS = [
    duplicate_rows,
    duplicate_columns,
    constant_columns,
    only_constant_columns,
    few_distinct_values,
    separable_classes,
    a_class_of_two_rows,
    wild_scales,
]


def random_path(fault, norm, seed):
    rng = np.random.default_rng(seed)
    shape = [(80, 6), (18, 30)][seed % 2]
    X, y = fault(*sample(*shape, n_classes=rng.choice([2, 3]), seed=seed), rng)
    C = 10 ** rng.uniform(0, 3)
    groups = np.arange(shape[1]) // rng.choice([1, 2])
    model = NuSPSVC(
        C=C, C_prime=C * 10 ** rng.uniform(-2, 1), norm=norm, groups=groups, fill=True, refit=True
    )
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        path = nu_path(model, sparse.csr_matrix(X) if seed % 3 == 2 else X, y, [0.34, 0.67, 1])
    return path, groups, [str(warning.message) for warning in caught]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("fault", FAULTS)
def test_certified_or_warned(fault, norm, seed):
    path, groups, messages = random_path(fault, norm, seed)
    assert np.isfinite(path.coefs).all() and np.isfinite(path.intercepts).all()
    for nu, support in zip(path.nus, path.supports, strict=True):
        assert len(set(groups[support])) <= nu * len(set(groups))
    if fault is wild_scales and path.duality_gaps.max() > 1e-6:
        assert len(messages) == 1 and "common scale" in messages[0]
    else:
        assert path.duality_gaps.max() <= 1e-6 and messages == []


@pytest.mark.parametrize("norm", [1, 2])
@pytest.mark.parametrize("n_rows", [12, 300])
def test_a_class_that_weighs_nothing_is_never_predicted(n_rows, norm):
    X, y = sample(n_rows, n_classes=3)
    model = NuSPSVC(norm=norm, class_weight={1: 0}, refit=True).fit(X, y)
    assert model.duality_gap_ <= 1e-6
    assert set(model.predict(X[y != 1])) == {0, 2}
