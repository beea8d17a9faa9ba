"""What refining costs, against the unrefined view in the same run, and how that grows with the table."""

import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.budget import load
from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.tables import Dataset, Table, make_dataset

SETS = ("wdbc", "spambase", "golub_leukemia")
SHAPES = (((1000, 30), (10_000, 30)), ((500, 40), (500, 400)), ((80, 2000), (80, 20_000)))
REPEATS = 3


def view_seconds(dataset: Dataset, refine: bool, tasks: int | None = None) -> tuple[float, float]:
    """Processor time to the curve's first point, and to the whole view with its five folds and radii."""
    began = time.process_time()
    with quiet_solvers():
        plan = plan_exploration(dataset, set_up(dataset, Analysis(refine=refine)))
        paths = [task() for task in plan.tasks[:tasks]]
        for path in paths:
            next(path)
        first = time.process_time() - began
        while paths:
            list(paths.pop())
    return first, time.process_time() - began


def _simulated(rows: int, columns: int) -> Dataset:
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, columns))
    y = X[:, :5].sum(axis=1) + X[:, 5] ** 2 + random.logistic(size=rows) > 1
    return make_dataset(Table.from_frame(pd.DataFrame(X).add_prefix("x").assign(label=y.astype(int))))


def _path_cost(shape: tuple[int, int]) -> np.ndarray:
    """Time and peak memory of one refined path."""
    dataset = _simulated(*shape)
    seconds = view_seconds(dataset, True, tasks=1)[1]
    tracemalloc.start()
    view_seconds(dataset, True, tasks=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


def run(data_dir: Path | None) -> str:
    lines = ["| Refined over unrefined | First point of the curve | Whole 5-fold view |", "|---|---:|---:|"]
    for name in SETS:
        if (dataset := load(name, data_dir or DATASETS_DIR)) is not None:
            runs = [[view_seconds(dataset, refine) for refine in (True, False)] for _ in range(REPEATS)]
            cells = (f"{a / b:.2f} ({a:.2f} s)" for a, b in np.min(runs, axis=0).T)
            lines.append(f"| {name} | {' | '.join(cells)} |")
    lines += ["", "| One refined path, simulated rows × columns | Time | Memory |", "|---|---:|---:|"]
    for small, large in SHAPES:
        cells = (f"{ratio:.1f} times" for ratio in _path_cost(large) / _path_cost(small))
        lines.append(
            f"| {large[0]:,} × {large[1]:,} over {small[0]:,} × {small[1]:,} | {' | '.join(cells)} |"
        )
    return "\n".join(lines)
