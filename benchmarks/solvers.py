"""Whole paths against CVXPY, and the cross-validated curve against scikit-learn's RFECV."""

import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sklearn.feature_selection import RFECV
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import LinearSVC

from benchmarks.markdown import markdown_table
from benchmarks.solver_data import certified, duration, load, seconds
from spsvm_core import NuSPSVC, nu_path
from spsvm_core.methods.model import Design, ModelSettings, predicted_classes
from spsvm_core.methods.nu_sp import NU_SP_SVM
from tests.support.printed_model import optimum, sp_svm

# The title, the file, and the targets for the 2-norm and 1-norm paths.
SETS = [("Wdbc", "wdbc", 20, 50), ("Spambase", "spambase", 200, 50), ("West", "west_breast", 200, 50)]


def row(work: str, ours: float, theirs: float, target: float) -> list[str]:
    ratio = theirs / ours
    verdict = "met" if ratio >= target else "**missed**"
    return [
        work,
        duration(ours),
        duration(theirs),
        f"{ratio:.{1 if ratio < 10 else 0}f}×",
        f"{target:g}×",
        verdict,
    ]


def path_times(design: Design, norm: int, C_prime: float) -> tuple[float, float]:
    """Ours, and CVXPY's at two of the path's values of ν, scaled to all of them."""
    settings = {"C": 10.0, "C_prime": C_prime, "norm": norm}
    model = NuSPSVC(groups=design.groups, **settings)
    path = nu_path(model, design.X, design.y)
    certified(path.duality_gaps)

    def referee(place: int) -> None:
        problem = sp_svm(
            design.X, design.y, nu=path.nus[place], groups=list(design.groups.values()), **settings
        )
        np.testing.assert_allclose(path.objectives[place], optimum(problem), rtol=1e-5)

    count = len(path.nus)
    theirs = count * np.mean([seconds(referee, place) for place in (count // 4, 3 * count // 4)])
    return seconds(nu_path, model, design.X, design.y), theirs


def error_curve(design: Design, model: ModelSettings) -> np.ndarray:
    """Five folds and all the rows, each retrained at every budget."""
    X, y, budgets = design.X, design.y, NU_SP_SVM.grid(model, design.shape)
    wrong = np.zeros(len(budgets))
    for train, test in [*StratifiedKFold(5).split(y, y), (np.arange(len(y)), np.arange(0))]:
        held_out = X[test]
        for place, step in enumerate(
            NU_SP_SVM.fit(model, Design(X[train], y[train], design.groups), budgets)
        ):
            certified(step.gap)
            wrong[place] += np.sum(predicted_classes(step.predictor.scores(held_out)) != y[test])
    return wrong / len(y)


def rows(data_dir: Path | None) -> Iterator[list[str]]:
    for title, name, *targets in SETS:
        if (design := load(name, data_dir)) is None:
            continue
        for norm, target in zip((2, 1), targets, strict=True):
            yield row(f"{title}, {norm}-norm path", *path_times(design, norm, 1.0), target)
            yield row(f"{title}, {norm}-norm path, C′ = C", *path_times(design, norm, 10.0), target / 2)
        model = ModelSettings(norm=2, C=10.0, C_prime=1.0, class_weight="none")
        step = math.ceil((len(design.groups) - 1) / (len(NU_SP_SVM.grid(model, design.shape)) - 1))
        theirs = seconds(RFECV(LinearSVC(), step=step, cv=5).fit, design.X, design.y)
        yield row(f"{title}, 5-fold curve against RFECV", seconds(error_curve, design, model), theirs, 1)
    for work, name, n_rows in (
        ("3016 rows of Adult, grouped path", "adult", 3016),
        ("Waveform, multiclass path", "waveform40", None),
    ):
        if (design := load(name, data_dir, n_rows)) is not None:
            yield row(work, *path_times(design, 2, 1.0), 30)


def run(data_dir: Path | None) -> str:
    return markdown_table(["Work", "Ours", "Theirs", "Faster by", "Target", ""], list(rows(data_dir)))
