"""A numeric label: test RMSE at a budget against the usual methods, interval coverage, and pure noise."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression, lars_path

from benchmarks.markdown import markdown_table
from spsvm_core import Analysis, read_table
from spsvm_core import run as run_analysis
from spsvm_core.analysis.fitting import FitSettings, encode, fit_path, settle
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.tables import Dataset, Roles, make_dataset

BUDGETS = (2, 3, 5, 10)
SEEDS = range(10)
MOST_TRAINING_ROWS = 1000
# From the training rows, the test rows and the budgets to each budget's predictions.
Contender = Callable[[DesignMatrix, Any, list[int]], Iterator[np.ndarray]]


def _ours(model: ModelSettings, design: DesignMatrix, X: Any, budgets: list[int]) -> Iterator[np.ndarray]:
    return (step.predictor.scores(X)[:, 0] for step in fit_path(settle(model, design), design, budgets))


def _least_squares(design: DesignMatrix, X: Any, columns: np.ndarray) -> np.ndarray:
    return LinearRegression().fit(design.X[:, columns], design.y).predict(X[:, columns])


def _lasso(design: DesignMatrix, X: Any, budgets: list[int]) -> Iterator[np.ndarray]:
    """The exact path, so that every budget is met, and least squares on what it selects."""
    centred = design.X - design.X.mean(axis=0), design.y - design.y.mean()
    supports = lars_path(*centred, method="lasso", max_iter=100)[2].T != 0
    for budget in budgets:
        first = np.argmax(supports.sum(axis=1) >= min(budget, supports.sum(axis=1).max()))
        yield _least_squares(design, X, supports[first])


def _abess(design: DesignMatrix, X: Any, budgets: list[int]) -> Iterator[np.ndarray]:
    from abess import LinearRegression as BestSubset  # GPL, so it is in the bench extra alone

    for budget in budgets:
        yield _least_squares(design, X, BestSubset(support_size=[budget]).fit(design.X, design.y).coef_ != 0)


CONTENDERS: dict[str, Contender] = {
    "Refined": partial(_ours, ModelSettings(refine=True)),
    "Lasso, refitted": _lasso,
    "abess": _abess,
    "Forest": partial(_ours, ModelSettings("random-forest")),
    "ν-SP-SVR, unrefined": partial(_ours, ModelSettings(refine=False)),
}


def _split(n_rows: int, seed: int) -> list[np.ndarray]:
    return np.split(
        np.random.default_rng(seed).permutation(n_rows), [min(MOST_TRAINING_ROWS, 7 * n_rows // 10)]
    )


def _errors(dataset: Dataset, seed: int) -> np.ndarray:
    """(contenders, budgets): the test RMSE over the test labels' deviation."""
    (train, test), usual = _split(len(dataset.y), seed), Analysis()
    errors = []
    for name, contender in CONTENDERS.items():
        encoded = encode(
            dataset,
            train,
            FitSettings(usual.preprocessing, usual.groups, ModelSettings(refine=name == "Refined")),
        )
        budgets = np.minimum(BUDGETS, len(encoded.design.groups))
        distinct, places = np.unique(budgets, return_inverse=True)
        predicted = np.array(list(contender(encoded.design, encoded.transform(test), distinct.tolist())))
        errors.append(np.sqrt(((predicted - dataset.y[test]) ** 2).mean(axis=1))[places])
    return np.array(errors) / dataset.y[test].std()


def _coverage(frame: pd.DataFrame, seed: int) -> float:
    train, test = _split(len(frame), seed)
    result = run_analysis(frame.iloc[train], Analysis(label="label", task="regression", refine=True, keep=5))
    predicted = result.predict_table(frame.iloc[test])
    return float(predicted.actual.between(predicted.lower, predicted.upper).mean())


def _noise_r2(seed: int) -> float:
    frame = pd.DataFrame(np.random.default_rng(seed).standard_normal((200, 21))).add_prefix("x")
    return run_analysis(frame, Analysis(label="x0", refine=True, nested=True)).assessment.figures["r2"].value


def run(data_dir: Path | None) -> str:
    paths = sorted(data_dir.glob("regression/*.csv.gz")) if data_dir else [DATASETS_DIR / "concrete.csv.gz"]
    rows, by_set = [], []
    with quiet_solvers(), warnings.catch_warnings(action="ignore"):
        for path in paths:
            dataset = make_dataset(read_table(path), Roles(label="label", task="regression"))
            by_set.append(errors := np.mean([_errors(dataset, seed) for seed in SEEDS], axis=0))
            covered = np.mean([_coverage(pd.read_csv(path), seed) for seed in SEEDS[:3]])
            cells = [f"{error:.3f}" for error in errors.mean(axis=1)]
            rows.append(
                [path.name.split(".")[0], *cells, f"{(errors[0] / errors[1]).max():.3f}", f"{covered:.1%}"]
            )
        noise = [_noise_r2(seed) for seed in SEEDS[:5]]
    means = np.mean(by_set, axis=(0, 2))
    rows.append(["Mean", *(f"{error:.3f}" for error in means), "", ""])
    table = markdown_table(
        ["Set", *CONTENDERS, "Refined over lasso, worst budget", "90% intervals cover"], rows
    )
    return (
        f"{table}\n\nThe refined model's mean is {1 - means[0] / means[1]:.1%} under the lasso's. "
        f"On pure noise the nested R² runs from {min(noise):.3f} to {max(noise):.3f}."
    )
