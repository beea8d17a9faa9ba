"""The default call, `run(table)`, against scikit-learn's RFECV over as many sizes, and against one EBM."""

import math
import time
import warnings
from collections.abc import Iterator
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.feature_selection import RFECV
from sklearn.preprocessing import scale
from sklearn.svm import LinearSVC

from benchmarks.markdown import markdown_table
from benchmarks.solver_data import certified, duration, seconds
from spsvm_core import run as analyse
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.selection.axis import budget_grid
from spsvm_core.tables import Table

PATIENCE = 50  # EBM is stopped after this many times our own time
# The title, the file, how many of its rows, and whether EBM is timed.
SETS = [
    ("Wdbc", "wdbc", None, True),
    ("Spambase", "spambase", None, True),
    ("West", "west_breast", None, False),
    ("Waveform", "waveform40", None, False),
    ("1,500 digits", "optdigits", 1500, False),
]


def _answer(frame: pd.DataFrame) -> str:
    result = analyse(Table.from_frame(frame))
    certified(result.exploration.gaps)
    return result.verdict


def _against_ebm(X: np.ndarray, y: pd.Series, ours: float) -> str:
    """In a process of its own, which can be stopped: on Wdbc it takes over 25 minutes."""
    from interpret.glassbox import ExplainableBoostingClassifier

    process = get_context("fork").Process(target=ExplainableBoostingClassifier(n_jobs=1).fit, args=(X, y))
    began = time.monotonic()
    process.start()
    process.join(PATIENCE * ours)
    if process.exitcode not in (None, 0):
        raise RuntimeError("EBM failed.")
    process.kill()
    return f"{'over ' if process.exitcode != 0 else ''}{(time.monotonic() - began) / ours:.0f}×"


def rows(folder: Path) -> Iterator[list[str]]:
    for title, name, n_rows, with_ebm in SETS:
        if (path := folder / f"{name}.csv.gz").exists():
            frame = pd.read_csv(path, nrows=n_rows).drop(columns="split", errors="ignore")
            X, y = scale(frame.drop(columns="label")), frame["label"]
            step = math.ceil((X.shape[1] - 1) / (len(budget_grid(X.shape[1])) - 1))
            with warnings.catch_warnings(action="ignore"):  # liblinear may stop short at its stock settings
                ours, theirs = seconds(_answer, frame), seconds(RFECV(LinearSVC(), step=step, cv=5).fit, X, y)
            ebm = _against_ebm(X, y, ours) if with_ebm else ""
            yield [title, duration(ours), duration(theirs), f"{theirs / ours:.1f}×", ebm]


def run(data_dir: Path | None) -> str:
    header = ["Data", "`run`", "`RFECV`", "Faster by", "Faster than one EBM by"]
    return markdown_table(header, rows(data_dir or DATASETS_DIR))
