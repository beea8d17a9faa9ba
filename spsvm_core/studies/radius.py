"""What the Radius page computes: balls on two columns, bounds by dimension, and radius against margin."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import helmert

from spsvm_core.analysis.exploration import Exploration, plan_exploration
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup, set_up
from spsvm_core.frames import dense
from spsvm_core.geometry import RadiusBounds, RadiusTracker, radius_bounds
from spsvm_core.groups import GroupSet
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset

SHARES = np.arange(21) / 20  # μ of the first of two columns
_MOST_DIMENSION_STEPS = 30


@dataclass(frozen=True, eq=False)
class Plane:
    """The training rows on two columns, as the models get them."""

    names: tuple[str, str]
    points: np.ndarray  # (N, 2)
    y: np.ndarray
    classes: tuple[str, ...]


def drawable_columns(dataset: Dataset, setup: Setup) -> list[str]:
    """The numeric columns, those that say most of the label first. The first two differ usefully."""
    numeric = set(dataset.columns)
    positions = np.array([i for i, name in enumerate(setup.column_names) if name in numeric], dtype=int)
    if len(positions) < 2:
        return setup.column_names[positions].tolist()
    X = setup.training_rows(dataset)[:, positions]
    with warnings.catch_warnings(action="ignore"):  # of constant columns, which score nothing
        scores = np.nan_to_num(setup.task.column_tests(X, setup.y[setup.train])[0], posinf=1e300)
        order = np.argsort(-scores, kind="stable")
        leading = X[:, order[:100]]
        likeness = np.corrcoef(dense(leading), rowvar=False)[0]
    second = 1 + int(np.argmax((scores[order[:100]] * (1 - np.nan_to_num(likeness) ** 2) ** 2)[1:]))
    order = np.r_[order[0], order[second], np.delete(order, [0, second])]
    return setup.column_names[positions[order]].tolist()


def plane_of(dataset: Dataset, setup: Setup, names: tuple[str, str]) -> Plane:
    """The training rows in the two encoded columns that `names` gives."""
    positions = [setup.column_names.tolist().index(name) for name in names]
    points = dense(setup.training_rows(dataset)[:, positions])
    strata, classes = dataset.strata()
    return Plane(names, points, strata[setup.train], classes)


def balls_by_share(plane: Plane) -> list[RadiusBounds]:
    """The plane's ball and its bounds, with each of `SHARES` as the first column's μ."""
    tracker = RadiusTracker(plane.points)
    return [tracker.bounds(mu=[share, 1 - share]) for share in SHARES]


def _on_a_sphere(rng: np.random.Generator, shape: tuple[int, int]) -> np.ndarray:
    points = rng.standard_normal(shape)
    return points / np.linalg.norm(points, axis=1, keepdims=True)


DISTRIBUTIONS: dict[str, tuple[str, Callable[[np.random.Generator, tuple[int, int]], np.ndarray]]] = {
    "normal": ("Normal", lambda rng, shape: rng.standard_normal(shape)),
    "uniform": ("Uniform in a cube", lambda rng, shape: rng.uniform(-1, 1, shape)),
    "heavy": ("Heavy-tailed", lambda rng, shape: rng.standard_t(3, shape)),
    "sphere": ("On a sphere", _on_a_sphere),
    "simplex": ("Corners of a simplex", lambda rng, shape: helmert(shape[1] + 1).T),
}


def dimension_steps(lowest: int, highest: int) -> np.ndarray:
    """A slider's worth of dimensions, from `lowest` to `highest` inclusive."""
    stride = next(s for s in (1, 2, 5, 10, 20, highest) if (highest - lowest) / s <= _MOST_DIMENSION_STEPS)
    return np.union1d(np.arange(lowest, highest, stride), [highest]).astype(int)


def bounds_by_dimension(
    distribution: str, rows: int, steps: Sequence[int], seed: int
) -> Iterator[RadiusBounds]:
    """Of simulated rows. A simplex has one row more than dimensions, whatever ``rows`` is."""
    for dimensions in steps:
        rng = np.random.default_rng([seed, dimensions])
        yield radius_bounds(DISTRIBUTIONS[distribution][1](rng, (rows, dimensions)))


def plan_bounds_by_dimension(distribution: str, rows: int, steps: np.ndarray, seed: int) -> Plan[Any]:
    """The bounds of `rows` simulated points, in each number of dimensions in `steps`."""
    task = partial(bounds_by_dimension, distribution, rows, steps.tolist(), seed)
    return Plan([task], lambda items: items[0], len(steps))


@dataclass(frozen=True, eq=False)
class RadiusStudy:
    """A radius model, set up on the rows and columns that it is tried on."""

    dataset: Dataset
    setup: Setup
    plane: Plane | None  # if the design has just two columns


def set_up_trial(
    dataset: Dataset, analysis: Analysis, pair: tuple[str, str] | None, most_rows: int
) -> RadiusStudy:
    """On the training rows, or a sample of each class if they are too many, and on ``pair`` if given."""
    train = np.flatnonzero(~dataset.is_test)
    if len(train) > most_rows:
        rng, share = np.random.default_rng(analysis.seed), most_rows / len(train)
        classes = [rng.permutation(train[dataset.y[train] == k]) for k in range(len(dataset.classes))]
        drawn = [rows[: max(analysis.folds, round(share * len(rows)))] for rows in classes]
        train = np.sort(np.concatenate(drawn))
    dataset = dataset.take(train)
    if pair is not None:
        positions = [dataset.columns.index(name) for name in pair]
        X = dataset.X[:, positions] if sparse.issparse(dataset.X) else dataset.X.iloc[:, positions]
        dataset, analysis = replace(dataset, X=X, columns=pair), analysis.replace(groups=GroupSet(), degree=1)
    setup = set_up(dataset, analysis)
    names = tuple(setup.column_names.tolist())
    names = pair if pair is not None and set(pair) == set(names) else names
    return RadiusStudy(dataset, setup, plane_of(dataset, setup, names) if len(names) == 2 else None)


def plan_trial(trial: RadiusStudy) -> Plan[tuple[Exploration, Exploration]]:
    """The model's path, and on the same folds the plain SVM, which is R-SVM⁺ at λ = 0."""
    setup = trial.setup
    plain = replace(setup.model, method="r-svm-plus", C=setup.model.C or 1.0)
    plain_setup = replace(setup, fit_settings=replace(setup.fit_settings, model=plain), grid=np.zeros(1))
    path, reference = (plan_exploration(trial.dataset, one) for one in (setup, plain_setup))
    first = len(reference.tasks)
    return Plan(
        [*reference.tasks, *path.tasks],
        lambda items: (path.combine(items[first:]), reference.combine(items[:first])),
        path.total + reference.total,
        path.together,
        inputs=(path.inputs, reference.inputs),
    )
