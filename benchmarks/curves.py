"""The cross-validated error curve, against scikit-learn's RFECV over as many sizes."""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.feature_selection import RFECV
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from benchmarks.solver_data import certified, load, race_row, race_table, seconds
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.tasks.classification import predicted_classes

MODEL = ModelSettings(norm=2, C=10.0, C_prime=1.0, class_weight="none", refine=False)
# The title, the file, how many of its rows, and whether the refined curve has a target too.
SETS = [
    ("Wdbc", "wdbc", None, False),
    ("Spambase", "spambase", None, False),
    ("West", "west_breast", None, False),
    ("Waveform", "waveform40", None, False),
    ("1,500 digits", "optdigits", 1500, True),
]


def error_curve(design: DesignMatrix, model: ModelSettings) -> np.ndarray:
    """Five folds and all the rows, each retrained or refined at every budget."""
    X, y, budgets = design.X, design.y, NU_SP_SVM.grid(model, design.shape)
    wrong = np.zeros(len(budgets))
    for train, test in [*StratifiedKFold(5).split(y, y), (np.arange(len(y)), np.arange(0))]:
        held_out = X[test]
        for place, step in enumerate(
            NU_SP_SVM.fit(model, DesignMatrix(X[train], y[train], design.groups), budgets)
        ):
            certified(step.gap)
            wrong[place] += np.sum(predicted_classes(step.predictor.scores(held_out)) != y[test])
    return wrong / len(y)


def rows(data_dir: Path | None) -> Iterator[list[str]]:
    for title, name, n_rows, also_refined in SETS:
        if (design := load(name, data_dir, n_rows)) is None:
            continue
        step = math.ceil((len(design.groups) - 1) / (len(NU_SP_SVM.grid(MODEL, design.shape)) - 1))
        with warnings.catch_warnings(action="ignore"):  # liblinear may stop short at its stock settings
            theirs = seconds(RFECV(LinearSVC(), step=step, cv=5).fit, design.X, design.y)
        yield race_row(title, seconds(error_curve, design, MODEL), theirs, 2)
        if also_refined:
            yield race_row(
                f"{title}, refined", seconds(error_curve, design, replace(MODEL, refine=True)), theirs, 2
            )


def run(data_dir: Path | None) -> str:
    return race_table("`RFECV`", rows(data_dir))
