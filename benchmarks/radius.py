"""The radius-margin SVMs: against CVXPY with every constraint, over the paper's grid, and their memory."""

import resource
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from joblib.externals.loky import ProcessPoolExecutor
from sklearn.base import clone

from benchmarks.markdown import markdown_table
from spsvm_core import RSVC, Preprocessor, RSVCPlus, RSVCPlusMu, read_table
from spsvm_core.estimators.radius_cv import PAPER_GRID
from spsvm_core.examples import EXAMPLES
from spsvm_core.tables import Roles, Table, make_dataset

MODELS = {"plus-mu": ("R-SVM⁺μ", RSVCPlusMu), "plus": ("R-SVM⁺", RSVCPlus)}
PATIENCE_SECONDS = 120
Row = tuple[str, str, str]


def _standardised(table: Table, rows: int | None = None) -> tuple[np.ndarray, np.ndarray]:
    dataset = make_dataset(table, Roles(label="label") if "label" in table.columns else Roles())
    return Preprocessor().fit_transform(dataset.X[:rows]), 2.0 * dataset.y[:rows] - 1


def _seconds(work: Callable[..., Any], *arguments: Any) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def against_cvxpy(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Row]:
    from tests.support.radius_referee import as_printed  # not in the process whose memory is measured

    for kind, (title, estimator) in MODELS.items():
        model, printed = estimator(), as_printed(kind, X, y, 1.0, 1.0)
        ours = _seconds(model.fit, X, y)
        theirs = _seconds(partial(printed.solve, "CLARABEL", time_limit=PATIENCE_SECONDS, max_threads=1))
        verdict = f"over {theirs / ours:.0f}× faster than CVXPY, stopped unfinished after {theirs:.0f} s"
        if printed.status.startswith("optimal"):
            verdict = (
                f"{theirs / ours:.0f}× faster than CVXPY ({theirs:.0f} s); "
                f"objectives differ by {abs(model.objective_ / printed.value - 1):.0e}"
            )
        yield f"{title}, {name}, C = λ = 1", f"{ours:.2f} s", verdict


def over_the_grid(name: str, X: np.ndarray, y: np.ndarray) -> Iterator[Row]:
    def summary(title: str, models: list[Any]) -> Row:
        times = [_seconds(model.fit, X, y) for model in models]
        gap = max(model.duality_gap_ for model in models)
        return title, f"median {np.median(times):.2f} s, most {max(times):.2f} s", f"largest gap {gap:.0e}"

    yield summary(f"R-SVM, {name}, every C", [RSVC(C) for C in PAPER_GRID])
    for title, estimator in MODELS.values():
        for part, lams in (("λ ≤ 1", PAPER_GRID[:2]), ("λ ≥ 10", PAPER_GRID[2:])):
            yield summary(f"{title}, {name}, {part}", [estimator(C, lam) for C in PAPER_GRID for lam in lams])
        exact = [estimator(C, lam, radius="exact") for C in PAPER_GRID for lam in PAPER_GRID]
        yield summary(f"{title}, exact radius, {name}", exact)


def _fit_spambase(model: Any) -> tuple[float, float]:
    seconds = _seconds(clone(model).fit, *_standardised(EXAMPLES["spambase"].load()))
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )


def memory() -> Iterator[Row]:
    for title, estimator in MODELS.values():
        with ProcessPoolExecutor(1) as fresh:
            seconds, peak = fresh.submit(_fit_spambase, estimator()).result()
        yield f"{title}, Spambase, C = λ = 1", f"{seconds:.2f} s", f"the process peaks at {peak / 1e6:.0f} MB"


def run(data_dir: Path | None) -> str:

    # Memory first: a child's peak starts from its parent's.
    rows = [*memory(), *against_cvxpy("500 rows of Wdbc", *_standardised(EXAMPLES["wdbc"].load(), 500))]
    for file, name, measure in (("colon", "colon", against_cvxpy), ("west_breast", "West", over_the_grid)):
        if data_dir is not None and (path := data_dir / f"{file}.csv.gz").exists():
            rows += measure(name, *_standardised(read_table(path)))
        else:
            rows.append((name, "skipped", f"needs {file}.csv.gz in --data"))
    return markdown_table(("Fit", "CPU time", "Beside it"), rows)
