"""The experiments of Gómez-Verdejo et al. (2011), section IV."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from spsvm_core.examples.generators import orange
from spsvm_core.studies.reproduction.contenders import SPARSE_PRIMAL
from spsvm_core.studies.reproduction.data import SOURCES, Data, load
from spsvm_core.studies.reproduction.protocol import Case, Experiment, every_count, random_split, ten_counts
from spsvm_core.studies.reproduction.results import SearchGrid
from spsvm_core.studies.reproduction.trial import Draw, Extras

PAPER = "Gómez-Verdejo et al. (2011)"
NU_SP = ("nu-sp-svm-2", "nu-sp-svm-1")
JOINT = ("nu-sp-svm-2-joint", "nu-sp-svm-1-joint")
FIVE_METHODS = ("l2-svm", "l1-svm", "dr-svm", *NU_SP)
NOISE_INPUTS = (0, 2, 4, 6, 8, 12, 16)
WAVEFORM_NOISE = 19  # the last columns

_STANDARD_COSTS = [float(f"{cost:.4g}") for cost in np.logspace(-2, 6, 10)]
_COSTS = [0.01, 1.0, 100.0, 1e4, 1e6]
_DECADES = [0.01, 0.1, 1.0, 10.0, 100.0]
_PAPER_FOLDS = 5
_LARGE = 1500  # training rows
_THINNING = (
    "The lowest 3 of the 5 values of C and of C′/C, the lowest 5 of the standard SVMs' 10 values of C, and "
    "the middle 3 of the 5 values of λ₁ and of λ₂."
)


def _search(
    method: str,
    full: bool,
    *,
    budgets: list[float],
    thin_budgets: list[float] | None = None,
    thin_folds: int | None = _PAPER_FOLDS,
    all_decades: bool = False,
) -> SearchGrid:
    """Thinning leaves out the largest costs, which take the longest to solve."""
    budgets = budgets if full else thin_budgets or budgets
    standard = _STANDARD_COSTS if full else _STANDARD_COSTS[:5]
    lambdas, ratios = (_DECADES, _DECADES) if full or all_decades else (_DECADES[1:4], _DECADES[:3])
    grid = {
        "l2-svm": {"C/N": standard},
        "l1-svm": {"C/N": standard},
        "dr-svm": {"λ₁": lambdas, "λ₂": lambdas},
        "svm-rfe": {"C/N": standard, "size": budgets[::-1]},
    }.get(method, {"C/N": _COSTS if full else _COSTS[:3], "C′/C": ratios, "budget": budgets})
    return SearchGrid(grid=grid, folds=_PAPER_FOLDS if full and thin_folds else thin_folds, tol=1e-6)


def _case(
    title: str,
    files: tuple[str, ...],
    draw: Callable[[Path | None, int], Draw],
    search: Callable[[str, bool], SearchGrid],
    runs: tuple[int, int],
    methods: Sequence[str] = FIVE_METHODS,
) -> Case:
    contenders = {method: SPARSE_PRIMAL[method] for method in methods}
    return Case(title.lower().replace(" ", ""), title, files, draw, contenders, search, *runs)


def _orange_case(q: int) -> Case:
    def draw(_: Path | None, run: int) -> Draw:
        parts = [orange(n, q, 3 * run + part) for part, n in enumerate((100, 1000, 500))]
        train, test, validation = (Data(part.X.to_numpy(), part.y) for part in parts)
        return Draw(train, test, validation, is_raw=True)

    terms = (q + 2) * (q + 5) // 2
    search = partial(
        _search,
        budgets=every_count(terms),
        thin_budgets=ten_counts(terms, logarithmic=True),
        thin_folds=None,
        all_decades=True,
    )
    return _case(f"q = {q}", (), draw, search, (60, 200))


def _one_column_each(data: Data) -> Data:
    """The paper counts a categorical variable as one column, so its levels are numbered as they appear."""
    textual = data.X.select_dtypes(exclude="number")
    codes = {name: pd.factorize(column)[0] for name, column in textual.items()}
    return replace(data, X=data.X.assign(**{name: np.where(c < 0, np.nan, c) for name, c in codes.items()}))


def _draw_at_random(file: str, n_train: int, folder: Path | None, run: int) -> Draw:
    return Draw(*random_split(_one_column_each(load(file, folder)), n_train, run))


def _draw_hand(folder: Path | None, _: int) -> Draw:
    """Odd digits against even, without the two pixels that are always blank."""
    digits = load("optdigits.csv", folder)
    hand = replace(digits, X=digits.X.loc[:, digits.X.any()], y=digits.y.astype(int) % 2)
    return Draw(*hand.own_split())


def _uci_case(title: str, file: str, n_train: int) -> Case:
    is_hand, is_large = title == "Hand", n_train > _LARGE
    d = SOURCES[file].features - 2 * is_hand
    search = partial(
        _search,
        budgets=every_count(d),
        thin_budgets=ten_counts(d),
        thin_folds=3 if is_large else _PAPER_FOLDS,
    )
    draw = _draw_hand if is_hand else partial(_draw_at_random, file, n_train)
    methods = (*FIVE_METHODS[:3], "svm-rfe", *NU_SP)
    return _case(title, (file,), draw, search, (2 if is_large else 5, 50), methods)


_DEXTER_FILES = ("dexter_train.svm", "dexter_valid.svm")


def _draw_dexter(folder: Path | None, _: int) -> Draw:
    train, test = (load(file, folder) for file in _DEXTER_FILES)
    return Draw(train, test, is_raw=True)


def _search_dexter(method: str, full: bool) -> SearchGrid:
    """The paper's ν: ten steps up to 1% for the 1-norm, and up to 20% for the 2-norm."""
    budgets = ten_counts(200 if method == "nu-sp-svm-1" else 4000)
    return _search(method, full, budgets=budgets, all_decades=method == "dr-svm")


def _draw_adult(folder: Path | None, run: int) -> Draw:
    adult = load("adult.csv", folder)
    train, test = adult.take(np.flatnonzero(adult.X.notna().all(axis=1))).own_split()
    return Draw(random_split(train, 3016, run)[0], test)


def _multiclass_case(title: str, file: str, draw: Callable[[Path | None, int], Draw]) -> Case:
    d = SOURCES[file].features
    search = partial(_search, budgets=every_count(d), thin_budgets=ten_counts(d))
    return _case(title, (file,), draw, search, (1, 1), (*FIVE_METHODS, *JOINT))


ORANGE = Experiment(
    "orange",
    PAPER,
    "Table I and Figure 1",
    "Two terms amid noise",
    "Simulated orange data with q inputs of noise, expanded to between 5 and 189 unscaled terms, of which "
    "two matter. Each run draws 100 rows to train, 500 to tune and 1,000 to test.",
    "The lowest 3 of the 5 values of C, the lowest 5 of the standard SVMs' 10, and ten budgets spaced "
    "logarithmically in place of every one.",
    tuple(map(_orange_case, NOISE_INPUTS)),
    Extras(path=True),
)
UCI = Experiment(
    "uci",
    PAPER,
    "Table III",
    "Eight benchmark tables",
    "Each run draws a stratified split of the paper's sizes; Hand has its own. Columns are standardised, a "
    "categorical variable is one column of numbers, and tuning is by 5-fold cross-validation.",
    f"{_THINNING} Ten evenly spaced budgets, which are also RFE's steps. Three folds on the four sets of "
    f"over {_LARGE:,} training rows.",
    (
        _uci_case("Abalone", "abalone.csv", 2507),
        _uci_case("Credit", "credit.csv", 483),
        _uci_case("Hand", "optdigits.csv", 3823),
        _uci_case("Image", "image.csv", 1848),
        _uci_case("Ionosphere", "ionosphere.csv", 234),
        _uci_case("Pima", "pima.csv", 538),
        _uci_case("Spam", "spambase.csv", 3065),
        _uci_case("Wdbc", "wdbc.csv", 379),
    ),
)
DEXTER = Experiment(
    "dexter",
    PAPER,
    "Table IV",
    "Text with 20,000 features",
    "Unscaled word counts. Tuning is by 5-fold cross-validation on the 300 training texts, and scoring on "
    "the 300 validation texts. The paper tunes on those, and scores on 2,000 whose labels are not public.",
    "The lowest 3 of the 5 values of C and of C′/C, and the lowest 5 of the standard SVMs' 10 values of C.",
    (_case("Dexter", _DEXTER_FILES, _draw_dexter, _search_dexter, (1, 1)),),
    Extras(path=True),
)
ADULT = Experiment(
    "adult",
    PAPER,
    "Figure 5",
    "Groups of columns",
    "Adult's 14 variables are 14 groups, the categorical ones in binary code, all standardised. Each run "
    "draws 3,016 training rows, tunes by 5-fold cross-validation and scores on the 15,060 test rows.",
    _THINNING,
    (_case("Adult", ("adult.csv",), _draw_adult, partial(_search, budgets=every_count(14)), (5, 100)),),
    Extras(path=True, names=True),
)
MULTICLASS = Experiment(
    "multiclass",
    PAPER,
    "Table VI",
    "More than two classes",
    "Segmentation has its own split, and Waveform a stratified one of the paper's sizes. Columns are "
    "standardised, and tuning is by 5-fold cross-validation. The paper's budget counts (class, feature) "
    "pairs; the joint form, which counts features, is set against the same published figures.",
    f"{_THINNING} Ten evenly spaced budgets.",
    (
        _multiclass_case(
            "Segmentation",
            "segmentation.csv",
            lambda folder, _: Draw(*load("segmentation.csv", folder).own_split()),
        ),
        _multiclass_case("Waveform", "waveform40.csv", partial(_draw_at_random, "waveform40.csv", 3500)),
    ),
    Extras(path=True, names=True),
)
