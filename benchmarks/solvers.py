"""Whole paths against CVXPY."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.preprocessing import scale

from benchmarks.solver_data import certified, load, race_row, race_table, seconds
from spsvm_core import NuSPSVC, NuSPSVR, nu_path
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.tasks.regression import Regression
from tests.support.printed_model import optimum, sp_svm

# The title, the file, and the targets for the 2-norm and 1-norm paths.
SETS = [("Wdbc", "wdbc", 20, 50), ("Spambase", "spambase", 200, 50), ("West", "west_breast", 200, 50)]


def path_times(design: DesignMatrix, norm: int, C_prime: float) -> tuple[float, float]:
    """Ours, and CVXPY's at two of the path's values of ν, scaled to all of them."""
    settings = {"C": 10.0, "C_prime": C_prime, "norm": norm}
    model = (NuSPSVR if isinstance(design.task, Regression) else NuSPSVC)(groups=design.groups, **settings)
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


def regression_design(path: Path) -> DesignMatrix:
    """A table of numbers whose last column is the label, all standardised."""
    values = scale(pd.read_csv(path).dropna(axis=1).select_dtypes("number").to_numpy(float))
    return DesignMatrix(
        values[:, :-1], values[:, -1], {f"{i:03}": [i] for i in range(values.shape[1] - 1)}, task=Regression()
    )


def rows(data_dir: Path | None) -> Iterator[list[str]]:
    for title, name, *targets in SETS:
        if (design := load(name, data_dir)) is None:
            continue
        for norm, target in zip((2, 1), targets, strict=True):
            yield race_row(f"{title}, {norm}-norm path", *path_times(design, norm, 1.0), target)
            yield race_row(f"{title}, {norm}-norm path, C′ = C", *path_times(design, norm, 10.0), target / 2)
    for work, name, n_rows in (
        ("3016 rows of Adult, grouped path", "adult", 3016),
        ("Waveform, multiclass path", "waveform40", None),
    ):
        if (design := load(name, data_dir, n_rows)) is not None:
            yield race_row(work, *path_times(design, 2, 1.0), 30)
    for path in sorted(data_dir.glob("regression/*.csv.gz")) if data_dir else ():
        design, title = regression_design(path), path.name.split(".")[0]
        for norm in (2, 1):
            yield race_row(f"Regression on {title}, {norm}-norm path", *path_times(design, norm, 1.0), 20)


def run(data_dir: Path | None) -> str:
    return race_table("CVXPY", rows(data_dir))
