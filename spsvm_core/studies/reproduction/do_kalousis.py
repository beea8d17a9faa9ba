"""The experiments of Do and Kalousis (2013), sections 3.1 and 5."""

from pathlib import Path
from typing import Any

import numpy as np

from spsvm_core.estimators.radius_cv import PAPER_GRID
from spsvm_core.studies.radius import bounds_by_dimension
from spsvm_core.studies.reproduction.contenders import RADIUS_SELECTORS, kernel_classifiers
from spsvm_core.studies.reproduction.data import SOURCES, load, load_splits
from spsvm_core.studies.reproduction.protocol import Case, Experiment, every_count, random_split, ten_counts
from spsvm_core.studies.reproduction.results import MeasuredRadii, SearchGrid
from spsvm_core.studies.reproduction.trial import Draw, Extras

PAPER = "Do and Kalousis (2013)"
KERNELS: dict[str, dict[str, Any]] = {
    "linear": {"kernel": "linear"},
    "quadratic": {"kernel": "poly", "degree": 2, "gamma": 1.0},
    "cubic": {"kernel": "poly", "degree": 3, "gamma": 1.0},
    "Gaussian": {"kernel": "rbf", "gamma": 0.5},
}

_GRID = list(PAPER_GRID)
_FOLDS = 10
_DIMENSIONS = list(range(20, 121, 10))
_BOUNDS = ("feature_max", "half_diameter", "exact", "lemma", "jung", "feature_sum")


def measure_radii(run: int) -> MeasuredRadii:
    bounds = list(bounds_by_dimension("normal", 1000, _DIMENSIONS, run))
    squared = {name: [round(float(getattr(one, name)) ** 2, 4) for one in bounds] for name in _BOUNDS}
    return MeasuredRadii(dimensions=_DIMENSIONS, squared=squared)


def _search(grid: dict[str, list[float]], full: bool) -> SearchGrid:
    return SearchGrid(grid=grid, folds=_FOLDS if full else 3, tol=1e-6 if full else 1e-3)


def _microarray_case(key: str, title: str, file: str) -> Case:
    def draw(folder: Path | None, run: int) -> Draw:
        data, (repeat, fold) = load(file, folder), divmod(run, _FOLDS)
        train, test = data.folds(_FOLDS, repeat)[fold]
        return Draw(data.take(train), data.take(test))

    def search(method: str, full: bool) -> SearchGrid:
        values = _GRID if full else _GRID[:3]
        percents = every_count(100) if full else ten_counts(100, logarithmic=True)
        sizes = np.round(np.multiply(percents[::-1], SOURCES[file].features / 100)).tolist()
        second = {"dr-svm": {"λ": values}, "r-svm-plus-mu": {"λ": values}, "svm-rfe": {"size": sizes}}
        return _search({"C": values, **second.get(method, {})}, full)

    return Case(key, title, (file,), draw, RADIUS_SELECTORS, search, _FOLDS, _FOLDS)


def _search_kernel(method: str, full: bool) -> SearchGrid:
    """Thinning avoids the slow corner, a small C beside a large λ."""
    highest, middle, lowest = (_GRID,) * 3 if full else (_GRID[1:], _GRID[1:4], _GRID[:3])
    second: dict[str, dict[str, list[float]]] = {"l2-svm": {}, "rmm": {"B": middle}}
    return _search({"C": highest, **second.get(method, {"λ": lowest})}, full)


def _kernel_cases(title: str, stem: str, n_train: int) -> list[Case]:
    table, splits = f"{stem}.csv", f"{stem}_splits.npz"
    files = (table, splits) if splits in SOURCES else (table,)

    def draw(folder: Path | None, run: int) -> Draw:
        data, given = load(table, folder), load_splits(splits, folder) if splits in files else []
        if run < len(given):
            return Draw(data.take(given[run][0]), data.take(given[run][1]))
        return Draw(*random_split(data, n_train, run))

    return [
        Case(
            f"{title.split()[0]}-{name}".lower(),
            f"{title}, {name}",
            files,
            draw,
            kernel_classifiers(**kernel),
            _search_kernel,
            10,
            100,
        )
        for name, kernel in KERNELS.items()
    ]


RADIUS = Experiment(
    "radius",
    PAPER,
    "Figure 2",
    "The radius and its bounds",
    "1,000 simulated standard normal rows in 20 to 120 dimensions, with every μ equal to 1. The paper gives "
    "a figure and no numbers.",
)
MICROARRAY = Experiment(
    "microarray",
    PAPER,
    "Table 1",
    "Selecting genes",
    "10-fold cross-validation, with standardising and tuning inside each fold. West has the size of the "
    "paper's 'Breast cancer 2'; its label, which the paper does not state, is lymph-node status here. Colon "
    "and Golub are not in the paper: they stand in for its six other sets.",
    "The lowest 3 of the 5 values of C and of λ, ten of RFE's 100 sizes spaced logarithmically, 3 inner "
    "folds in place of 10, and a duality gap of 10⁻³.",
    (
        _microarray_case("west", "West", "west_breast.csv"),
        _microarray_case("colon", "Colon (stand-in)", "colon.csv"),
        _microarray_case("golub", "Golub (stand-in)", "golub_leukemia.csv"),
    ),
    Extras(rows=True),
    run_noun="fold",
    runs_per_test_set=_FOLDS,
)
KERNEL_SPACES = Experiment(
    "kernels",
    PAPER,
    "Table 2",
    "Radius with kernels",
    "Breast cancer and Titanic take Rätsch's splits as far as the file has them; other splits are drawn at "
    "his sizes. Columns are standardised, and each kernel is scaled to a mean diagonal of 1 where the paper "
    "says a trace of 1. The exact-radius R-SVM⁺ is not in the paper.",
    "The highest 4 of the 5 values of C, the middle 3 of B, the lowest 3 of λ, 3 inner folds in place of 10, "
    "and a duality gap of 10⁻³.",
    (
        *_kernel_cases("Breast cancer", "breast_cancer", 200),
        *_kernel_cases("Heart", "heart", 170),
        *_kernel_cases("Thyroid", "thyroid", 140),
        *_kernel_cases("Titanic", "titanic", 150),
    ),
    run_noun="split",
    selects=False,
    paper_has_one_test_set=False,
)
