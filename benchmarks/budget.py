"""Test error at a given budget: the default of `spsvm fit --keep K`, against what people use today."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.model_selection import train_test_split
from sklearn.svm import LinearSVC

from spsvm_core.analysis.recipe import Recipe, encode, settle
from spsvm_core.analysis.settings import Analysis
from spsvm_core.evaluation.significance import paired_t
from spsvm_core.execution.plan import quiet_solvers
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.methods.membership import Membership
from spsvm_core.methods.method import Method
from spsvm_core.methods.model import Design, LinearModel, ModelSettings, predicted_classes
from spsvm_core.methods.registry import METHODS
from spsvm_core.methods.retraining import row_weights
from spsvm_core.methods.rivals.ranking import Ranking, budget_method, falling_penalties, first_to_fill
from spsvm_core.methods.rivals.scikit import fitted
from spsvm_core.tables import Dataset, Roles, make_dataset, read_table

BUDGETS = (2, 3, 5, 10)
SEEDS = range(10)
MOST_TRAINING_ROWS = 1000
MOST_TEST_ROWS = 3000
TALL = "abalone adult breast_cancer credit hand heart image ionosphere pima spambase thyroid titanic wdbc"
WIDE = "colon dexter golub_leukemia p53 west_breast"
SETS = (*TALL.split(), *WIDE.split())


def _rank_by_linear_svc(model: ModelSettings, design: Design, budgets: list[int]) -> Iterator[Ranking]:
    members, weights = Membership(design), row_weights(design.y, model.class_weight)
    # The squared hinge is four times as steep as the logistic loss is at 0.
    svms = (
        LinearSVC(C=1 / (4 * lambda1), penalty="l1", dual=False, intercept_scaling=20, random_state=0)
        for lambda1 in falling_penalties(design, weights)
    )
    fits = (fitted(svm, design.X, design.y, weights) for svm in svms)
    return first_to_fill((Ranking(members.lengths(fit.coef_)) for fit in fits), budgets)


CONTENDERS = (
    METHODS[ModelSettings().method],
    budget_method(_rank_by_linear_svc, name="l1-linear-svc", title="L1 LinearSVC", summary="", sentence=""),
    METHODS["svm-rfe"],
    METHODS["f-test"],
)


@dataclass(frozen=True)
class Trial:
    """One split of one set, encoded by its training rows."""

    design: Design
    X_test: Any
    y_test: np.ndarray

    def error(self, rule: LinearModel) -> float:
        return float(np.mean(predicted_classes(rule.scores(self.X_test)) != self.y_test))

    def errors(self, method: Method) -> list[float]:
        """At each budget, with the defaults, along the path that `spsvm fit` takes."""
        model = settle(ModelSettings(method.name) if method.name in METHODS else ModelSettings(), self.design)
        grid = method.grid(model, self.design.shape)[: max(BUDGETS)]
        steps = list(method.fit(model, self.design, grid))
        return [self.error(steps[min(budget, len(steps)) - 1].predictor) for budget in BUDGETS]


def load(name: str, folder: Path) -> Dataset | None:
    if (path := folder / f"{name}.csv.gz").exists():
        return make_dataset(read_table(path), Roles(label="label"))
    if (path := folder / f"{name}_train.svm.gz").exists():
        return make_dataset(read_table(path, test=folder / f"{name}_valid.svm.gz"))
    return None


def trial(dataset: Dataset, seed: int) -> Trial:
    """Two thirds of the rows train. A set's own split is ignored, so that every set has several."""
    n_train = min(2 * len(dataset.y) // 3, MOST_TRAINING_ROWS)
    train, test = train_test_split(
        np.arange(len(dataset.y)),
        train_size=n_train,
        test_size=min(len(dataset.y) - n_train, MOST_TEST_ROWS),
        stratify=dataset.y,
        random_state=seed,
    )
    defaults = Analysis()
    encoded = encode(dataset, train, Recipe(defaults.preprocessing, defaults.groups, defaults.model))
    return Trial(encoded.design, encoded.transform(test), dataset.y[test])


def _row(label: str, errors: np.ndarray) -> str:
    cells = [f"{100 * error:.2f}" for error in errors]
    lowest = cells[int(errors.argmin())]
    return f"| {label} | {' | '.join(f'**{cell}**' if cell == lowest else cell for cell in cells)} |"


def run(data_dir: Path | None) -> str:
    found, seconds = {}, np.zeros(len(CONTENDERS))
    for name in SETS:
        if (dataset := load(name, data_dir or DATASETS_DIR)) is None:
            continue
        found[name] = np.zeros((len(SEEDS), len(CONTENDERS), len(BUDGETS)))
        for i, seed in enumerate(SEEDS):
            split = trial(dataset, seed)
            for j, method in enumerate(CONTENDERS):
                began = time.process_time()
                with quiet_solvers():
                    found[name][i, j] = split.errors(method)
                seconds[j] += time.process_time() - began
    if not found:
        return f"None of the sets is in {data_dir}."
    errors = np.array(list(found.values()))  # set, split, method, budget
    by_set = errors.mean(axis=(1, 3))
    chances = [f"{paired_t(by_set[:, 0], rival).p:.2g}" for rival in by_set.T[1:]]
    return "\n".join(
        [
            f"| Test error, % | {' | '.join(method.title for method in CONTENDERS)} |",
            "|---|" + "---:|" * len(CONTENDERS),
            *(_row(name, row) for name, row in zip(found, by_set, strict=True)),
            *(
                _row(f"All sets, {k} features", errors[..., i].mean(axis=(0, 1)))
                for i, k in enumerate(BUDGETS)
            ),
            _row("**Mean**", by_set.mean(axis=0)),
            f"| p against ν-SP-SVM, paired over the sets | | {' | '.join(chances)} |",
            f"| CPU time, relative | {' | '.join(f'{ratio:.2f}' for ratio in seconds / seconds[0])} |",
        ]
    )
