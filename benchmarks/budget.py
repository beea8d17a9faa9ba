"""Test error at a given budget: `spsvm fit --refine --keep K`, against what people use today."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks.budget_peers import ABESS, L1_LINEAR_SVC, NO_PROPOSAL, forward_selection
from spsvm_core.analysis.fitting import FitSettings, encode, settle
from spsvm_core.analysis.settings import Analysis
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.reading import read_table
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.method import Method
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.selection.registry import METHODS
from spsvm_core.selection.rivals.forest import RANDOM_FOREST
from spsvm_core.tables import Dataset, Roles, make_dataset
from spsvm_core.tasks.classification import predicted_classes
from spsvm_core.validation.significance import paired_t

BUDGETS = (2, 3, 5, 10)
SEEDS = range(10)
MOST_TRAINING_ROWS = 1000
MOST_TEST_ROWS = 3000
TALL = "abalone adult breast_cancer credit hand heart image ionosphere pima spambase thyroid titanic wdbc"
WIDE = "colon dexter golub_leukemia p53 west_breast"
SETS = (*TALL.split(), *WIDE.split())
MANY_CLASSES = ("segmentation", "waveform40", "optdigits", "bladder")


@dataclass(frozen=True)
class Trial:
    """One split of one set, encoded by its training rows."""

    design: DesignMatrix
    X_test: Any
    y_test: np.ndarray

    def error(self, model: FittedModel) -> float:
        return float(np.mean(predicted_classes(model.scores(self.X_test)) != self.y_test))


def load(name: str, folder: Path) -> Dataset | None:
    if (path := folder / f"{name}.csv.gz").exists():
        return make_dataset(read_table(path), Roles(label="label"))
    if (path := folder / f"{name}_train.svm.gz").exists():
        return make_dataset(read_table(path, test=folder / f"{name}_valid.svm.gz"))
    return None


def trial(dataset: Dataset, seed: int, refine: bool = False) -> Trial:
    """Two thirds of the rows train. A set's own split is ignored, so that every set has several."""
    n_train = min(2 * len(dataset.y) // 3, MOST_TRAINING_ROWS)
    train, test = train_test_split(
        np.arange(len(dataset.y)),
        train_size=n_train,
        test_size=min(len(dataset.y) - n_train, MOST_TEST_ROWS),
        stratify=dataset.y,
        random_state=seed,
    )
    defaults = Analysis(refine=refine)
    encoded = encode(dataset, train, FitSettings(defaults.preprocessing, defaults.groups, defaults.model))
    return Trial(encoded.design, encoded.transform(test), dataset.y[test])


Contender = Callable[[Dataset, int], list[float]]  # from a set and a seed to the error at each budget


def _errors(method: Method, dataset: Dataset, seed: int, refine: bool = False) -> list[float]:
    """With the defaults. ν-SP-SVM takes the whole path that `spsvm fit` takes."""
    split, name = trial(dataset, seed, refine), method.name if method.name in METHODS else "f-test"
    model = settle(ModelSettings(name, refine=refine), split.design)
    budgets = np.minimum(BUDGETS, len(split.design.groups)).tolist()
    grid = list(range(1, budgets[-1] + 1)) if method is NU_SP_SVM else sorted(set(budgets))
    steps = dict(zip(grid, method.fit(model, split.design, np.array(grid)), strict=True))
    return [split.error(steps[budget].predictor) for budget in budgets]


def _forward_errors(dataset: Dataset, seed: int) -> list[float]:
    split = trial(dataset, seed)
    models = list(forward_selection(split.design, max(BUDGETS)))
    return [split.error(models[budget - 1]) for budget in BUDGETS]


OURS: dict[str, Contender] = {
    "Refined": partial(_errors, NU_SP_SVM, refine=True),
    "Refined from empty": partial(_errors, NO_PROPOSAL, refine=True),
    "Unrefined": partial(_errors, NU_SP_SVM),
}
PEERS = (
    RANDOM_FOREST,
    METHODS["l1-logistic"],
    L1_LINEAR_SVC,
    ABESS,
    METHODS["svm-rfe"],
    METHODS["f-test"],
)
TABLES = {
    SETS: OURS | {method.title: partial(_errors, method) for method in PEERS},
    MANY_CLASSES: OURS | {"Forward selection": _forward_errors},
}


def measure(name: str, dataset: Dataset, seed: int, title: str) -> tuple[list[float], float]:
    """The errors, and the processor time that they took."""
    contender, began = TABLES[SETS if name in SETS else MANY_CLASSES][title], time.process_time()
    with quiet_solvers():
        return contender(dataset, seed), time.process_time() - began


def _row(label: str, errors: np.ndarray) -> str:
    cells = [f"{100 * error:.2f}" for error in errors]
    lowest = cells[int(errors.argmin())]
    return f"| {label} | {' | '.join(f'**{cell}**' if cell == lowest else cell for cell in cells)} |"


def _table(datasets: dict[str, Dataset], titles: list[str]) -> str:
    found = [
        [[measure(*named, seed, title) for title in titles] for seed in SEEDS] for named in datasets.items()
    ]
    # By set, split and contender; and the errors by budget too.
    errors, seconds = (np.array([[[f[i] for f in fits] for fits in own] for own in found]) for i in (0, 1))
    by_set, seconds, is_wide = (
        errors.mean(axis=(1, 3)),
        seconds.sum(axis=(0, 1)),
        np.isin(list(datasets), WIDE.split()),
    )
    chances = [f"{paired_t(by_set[:, 0], rival).p:.2g}" for rival in by_set.T[1:]] if len(by_set) > 1 else []
    return "\n".join(
        [
            f"| Test error, % | {' | '.join(titles)} |",
            "|---|" + "---:|" * len(titles),
            *(_row(name, row) for name, row in zip(datasets, by_set, strict=True)),
            *(
                _row(f"All sets, {k} features", errors[..., i].mean(axis=(0, 1)))
                for i, k in enumerate(BUDGETS)
            ),
            *([_row("The wide sets", by_set[is_wide].mean(axis=0))] if is_wide.any() else []),
            _row("**Mean**", by_set.mean(axis=0)),
            f"| p against refined, paired over the sets | | {' | '.join(chances)} |",
            f"| CPU time, relative | {' | '.join(f'{ratio:.2f}' for ratio in seconds / seconds[0])} |",
        ]
    )


def run(data_dir: Path | None) -> str:
    tables = []
    for names, contenders in TABLES.items():
        loaded = {name: load(name, data_dir or DATASETS_DIR) for name in names}
        if datasets := {name: dataset for name, dataset in loaded.items() if dataset is not None}:
            tables.append(_table(datasets, list(contenders)))
    return "\n\n".join(tables) or f"None of the sets is in {data_dir}."
