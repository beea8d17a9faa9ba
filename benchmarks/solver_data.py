"""Encoded data sets and CPU timing, for the benchmarks of the solvers."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import markdown_table
from spsvm_core.analysis.fitting import FitSettings, encode
from spsvm_core.groups import GroupSet
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.preprocessing.settings import Preprocessing
from spsvm_core.reading import read_table
from spsvm_core.selection.model import DesignMatrix, ModelSettings
from spsvm_core.tables import make_dataset

PLAIN = FitSettings(Preprocessing(), GroupSet(), ModelSettings(refine=False))


def load(name: str, data_dir: Path | None, n_rows: int | None = None) -> DesignMatrix | None:
    """The first rows of a bundled set, or of one in ``data_dir``, as the dashboard encodes them."""
    for folder in filter(None, (DATASETS_DIR, data_dir)):
        for path in sorted(folder.glob(f"{name}.*.gz")):
            dataset = make_dataset(read_table(path))
            return encode(dataset, np.arange(len(dataset.y))[:n_rows], PLAIN).design
    return None


def seconds(work: Callable[..., Any], *arguments: Any, **keywords: Any) -> float:
    """CPU time: the best of three runs, or the first if it takes over a second."""
    times: list[float] = []
    while len(times) < 3 and sum(times[:1]) < 1:
        start = time.process_time()
        work(*arguments, **keywords)
        times.append(time.process_time() - start)
    return min(times)


def certified(gaps: Any) -> None:
    if not np.max(gaps) <= 1e-6:
        raise RuntimeError(f"A timed answer was not certified: its gap is {np.max(gaps):.1e}.")


def duration(value: float) -> str:
    return (
        f"{1000 * value:.3g} ms" if value < 0.9995 else f"{value:.3g} s" if value < 100 else f"{value:.0f} s"
    )


def race_row(work: str, ours: float, theirs: float, target: float) -> list[str]:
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


def race_table(peer: str, rows: Iterable[list[str]]) -> str:
    return markdown_table(["Work", "Ours", peer, "Faster by", "Target", ""], rows)
