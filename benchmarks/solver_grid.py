"""One fit at each point of the paper's grid, against the printed problem on the fastest stock back end."""

import time
import warnings
from pathlib import Path

import numpy as np
import qpsolvers

from benchmarks.markdown import markdown_table
from benchmarks.solver_data import certified, load, seconds
from spsvm_core import NuSPSVC
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.solvers.loss import HingeLoss
from spsvm_core.solvers.penalty import Grouping, Penalty
from spsvm_core.solvers.primal import primal_qp
from spsvm_core.solvers.problem import Problem

BUDGET = 6
COSTS = np.logspace(-2, 6, 5)  # C/N
# The title, the file, and the values of C′/C: fewer where the printed problem takes seconds.
SETS = [
    ("Wdbc", "wdbc", (0.01, 0.1, 1, 10, 100)),
    ("Colon", "colon", (0.01, 1, 100)),
    ("Spambase", "spambase", (0.01, 1, 100)),
]


def printed_seconds(design: DesignMatrix, model: NuSPSVC) -> float:
    """The time of the first of PIQP, Clarabel and HiGHS, at stock settings, that finds the optimum.

    That is their order of speed here, except that HiGHS is always tried on an LP. The other back ends are
    far slower on the printed problem.
    """
    (n_rows, n_columns), best = design.X.shape, np.inf
    loss = HingeLoss(design.X, design.y, np.full(n_rows, model.C / n_rows), 2)
    penalty = Penalty(
        model.norm, Grouping(np.arange(n_columns), np.ones(n_columns)), model.C_prime / n_columns, BUDGET
    )
    for backend in ("piqp", "clarabel", "highs")[: 4 - model.norm]:
        if backend == "clarabel" and best < np.inf:
            continue
        options = {"time_limit": min(3 * best, 30.0)} if backend == "highs" else {}
        start = time.process_time()
        qp = primal_qp(Problem(loss, penalty), loss.required > 0, np.zeros_like(loss.required))
        with warnings.catch_warnings(action="ignore"):
            found = qpsolvers.solve_problem(qp, backend, **options)
        taken = time.process_time() - start
        if found.found:
            coef, intercept = found.x[None, :n_columns], found.x[n_columns : n_columns + 1]
            if penalty.value(coef) + loss.value(loss.shortfalls(coef, intercept)) <= model.objective_ * (
                1 + 1e-6
            ):
                best = min(best, taken)
    return best


def time_ratios(
    design: DesignMatrix, norm: int, ratios: tuple[float, ...]
) -> dict[tuple[float, float], float]:
    result = {}
    for cost in COSTS:
        for ratio in ratios:
            C = cost * len(design.y)
            model = NuSPSVC(BUDGET / design.X.shape[1], C=C, C_prime=ratio * C, norm=norm)
            ours = seconds(model.fit, design.X, design.y)
            certified(model.duality_gap_)
            result[cost, ratio] = ours / printed_seconds(design, model)
    return result


def run(data_dir: Path | None) -> str:
    rows = []
    for title, name, ratios in SETS:
        if (design := load(name, data_dir)) is None:
            continue
        for norm in (2, 1):
            found = time_ratios(design, norm, ratios)
            solved = [value for value in found.values() if value > 0]
            (cost, ratio), worst = max(found.items(), key=lambda item: item[1])
            where = f"{worst:.2f} at C = {cost:g} N, C′/C = {ratio:g}"
            counts = f"{len(found)} / {len(solved)}"
            rows.append(
                [
                    f"{title}, {norm}-norm",
                    counts,
                    f"{np.median(solved):.2f}",
                    where,
                    "met" if worst <= 2 else "**missed**",
                ]
            )
    return markdown_table(
        ["Data", "Points solved: ours / stock", "Median time, ours ÷ stock", "Worst", "At most 2"], rows
    )
