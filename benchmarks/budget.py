"""Test error at 2, 3, 5 and 10 features: `spsvm fit --keep K`, against what people use today."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks import budget_peers as peers
from benchmarks.markdown import markdown_table
from spsvm_core import Analysis, read_table
from spsvm_core.analysis.fitting import FitSettings, encode, settle
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.tables import Dataset, Roles, make_dataset
from spsvm_core.tasks.classification import predicted_classes

BUDGETS = (2, 3, 5, 10)
SPLITS = 10
EBM_SPLITS = 2  # it takes about a hundred times as long as the others
MOST_TRAINING_ROWS = 1000
MOST_TEST_ROWS = 3000
TALL = "abalone adult breast_cancer credit hand heart image ionosphere pima spambase thyroid titanic wdbc"
WIDE = "colon dexter golub_leukemia p53 west_breast"
MANY_CLASSES = "segmentation waveform40 optdigits bladder"
NUMBERS = "airfoil communities compactiv concrete diabetes wine_red"
FAMILIES = {
    "Tall, two classes": TALL,
    "Wide": WIDE,
    "Many classes": MANY_CLASSES,
    "Monk": "monk",
    "Numbers": NUMBERS,
    "Bikeshare": "bikeshare",
}
NUMERIC = (*NUMBERS.split(), "bikeshare")


def load(name: str, folder: Path) -> Dataset | None:
    roles = Roles(label="label", task="regression" if name in NUMERIC else "classification")
    for path in (folder / f"{name}.csv.gz", folder / "regression" / f"{name}.csv.gz"):
        if path.exists():
            return make_dataset(read_table(path), roles)
    if (path := folder / f"{name}_train.svm.gz").exists():
        return make_dataset(read_table(path, test=folder / f"{name}_valid.svm.gz"))
    return None


def split(name: str, y: np.ndarray, seed: int) -> list[np.ndarray]:
    """The training and test rows. A set's own split is ignored, so that every set has several."""
    if name in NUMERIC:
        shuffled = np.random.default_rng(seed).permutation(len(y))
        return np.split(shuffled, [min(MOST_TRAINING_ROWS, 7 * len(y) // 10)])
    n_train = min(2 * len(y) // 3, MOST_TRAINING_ROWS)
    n_test = min(len(y) - n_train, MOST_TEST_ROWS)
    return train_test_split(
        np.arange(len(y)), train_size=n_train, test_size=n_test, stratify=y, random_state=seed
    )


def _ours(
    method: Method, refine: bool, design: DesignMatrix, X: Any, budgets: list[int]
) -> Iterator[np.ndarray]:
    model = settle(ModelSettings(refine=refine), design)
    for step in method.fit(model, design, np.array(budgets)):
        scores = step.predictor.scores(X)
        yield scores[:, 0] if peers.is_numeric(design) else predicted_classes(scores)


# From the training rows, the test rows and the budgets to each budget's predictions.
CONTENDERS: dict[str, Callable[[DesignMatrix, Any, list[int]], Iterator[np.ndarray]]] = {
    "Default": partial(_ours, NU_SP_SVM, True),
    "No proposal": partial(_ours, peers.NO_PROPOSAL, True),
    "Unrefined": partial(_ours, NU_SP_SVM, False),
    "Lasso": peers.lasso,
    "LightGBM": peers.lightgbm,
    "EBM": peers.ebm,
}


def error(name: str, dataset: Dataset, seed: int, title: str) -> float:
    """Over the budgets: the per cent misclassified, or the RMSE in per cent of the test labels' deviation."""
    (train, test), usual = split(name, dataset.y, seed), Analysis(refine=title in ("Default", "No proposal"))
    encoded, y = (
        encode(dataset, train, FitSettings(usual.preprocessing, usual.groups, usual.model)),
        dataset.y[test],
    )
    budgets, places = np.unique(np.minimum(BUDGETS, len(encoded.design.groups)), return_inverse=True)
    with quiet_solvers(), warnings.catch_warnings(action="ignore"):
        predicted = np.array(
            list(CONTENDERS[title](encoded.design, encoded.transform(test), budgets.tolist()))
        )
    errors = (
        np.sqrt(((predicted - y) ** 2).mean(axis=1)) / y.std()
        if name in NUMERIC
        else (predicted != y).mean(1)
    )
    return 100 * float(errors[places].mean())


def _errors(name: str, dataset: Dataset) -> list[float]:
    """Each contender's mean; the last two are the default's and EBM's, on EBM's splits."""
    found = [[error(name, dataset, seed, title) for seed in range(SPLITS)] for title in list(CONTENDERS)[:-1]]
    if name in (*WIDE.split(), *MANY_CLASSES.split()):  # a fit of EBM takes many minutes on these
        return [*map(np.mean, found), np.nan, np.nan]
    of_ebm = [error(name, dataset, seed, "EBM") for seed in range(EBM_SPLITS)]
    return [*map(np.mean, found), np.mean(found[0][:EBM_SPLITS]), np.mean(of_ebm)]


def run(data_dir: Path | None) -> str:
    rows = {}
    for family, names in FAMILIES.items():
        loaded = {name: load(name, data_dir or DATASETS_DIR) for name in names.split()}
        by_set = {name: _errors(name, dataset) for name, dataset in loaded.items() if dataset is not None}
        rows |= by_set | (
            {f"**{family}**": np.mean(list(by_set.values()), axis=0)} if len(by_set) > 1 else {}
        )
    cells = (
        [name, *("" if np.isnan(value) else f"{value:.1f}" for value in row)] for name, row in rows.items()
    )
    return markdown_table(["Set", *list(CONTENDERS)[:-1], "Default, on EBM's splits", "EBM"], cells)
