"""Each qpsolvers back end on our problem, and liblinear and skglm on their nearest ones."""

import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import qpsolvers
from skglm import LinearSVC as SkglmSVC
from sklearn.svm import LinearSVC

from benchmarks.markdown import markdown_table
from benchmarks.solver_data import certified, duration, load, seconds
from spsvm_core import L1SVC, L2SVC, NuSPSVC, nu_path
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.solvers import box_qp
from spsvm_core.solvers.backends import installed

SETS = {"Wdbc": "wdbc", "Spambase": "spambase", "West": "west_breast"}
BUDGETS = np.arange(1, 11)


def column_for(design: DesignMatrix) -> dict[str, float]:
    X, y = design.X, design.y

    def path(solver: str) -> None:
        certified(nu_path(NuSPSVC(solver=solver), X, y, BUDGETS / X.shape[1]).duality_gaps)

    times = {
        f'Ten budgets, `solver="{name}"`': seconds(path, name)
        for name in ["auto", *sorted(qpsolvers.available_solvers)]
    }
    with mock.patch.object(box_qp, "solve_qp", wraps=box_qp.solve_qp) as spy:
        path("daqp")

    def replay(backend: str) -> None:
        for call in spy.call_args_list:
            box_qp.solve_qp(call.args[0], backend, **call.kwargs)

    times |= {
        f"Their warm-started QPs alone, {name}": seconds(replay, name) for name in installed("proxqp", "daqp")
    }
    fits = {
        "One 2-norm SVM: `L2SVC`": L2SVC(0.6 * len(y)),
        "… liblinear, hinge": LinearSVC(C=0.3, loss="hinge"),
        "… skglm, hinge": SkglmSVC(C=0.3),
        "One 1-norm SVM: `L1SVC`": L1SVC(0.1 * len(y)),
        "… liblinear, squared hinge": LinearSVC(C=0.1, penalty="l1"),
    }
    with warnings.catch_warnings(action="ignore"):  # the peers may stop short at their stock settings
        fits["… skglm, hinge"].fit(X, y)  # compiles
        return times | {title: seconds(model.fit, X, y) for title, model in fits.items()}


def run(data_dir: Path | None) -> str:
    columns = {title: column_for(design) for title, name in SETS.items() if (design := load(name, data_dir))}
    rows = [[work, *(duration(column[work]) for column in columns.values())] for work in columns["Wdbc"]]
    return markdown_table(["Work", *columns], rows)
