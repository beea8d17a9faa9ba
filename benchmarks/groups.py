"""Preprocessing, importing gene sets and suggesting groups on wide data, each beside a peer."""

import time
import tracemalloc
from collections.abc import Callable
from difflib import get_close_matches
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import squareform
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from spsvm_core.examples.generators import expression_study
from spsvm_core.groups import import_groups
from spsvm_core.groups.correlation import correlation_tree
from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.reading import read_table


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _megabytes(work: Callable[[], object]) -> float:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def run(data_dir: Path | None) -> str:
    wide = expression_study(200, 20_000).X
    half = wide.iloc[:100, :10_000]

    def suggest() -> object:
        return correlation_tree(half, tuple(half))

    def link_all() -> object:
        return linkage(squareform(1 - np.abs(np.corrcoef(half.to_numpy().T)), checks=False), "average")

    rows = [
        (
            "Preprocess 200 × 20,000 (simulated), CPU s",
            _seconds(lambda: Preprocessor().fit_transform(wide)),
            "`SimpleImputer` and `StandardScaler`",
            _seconds(
                lambda: make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit_transform(wide)
            ),
        ),
        (
            "Cluster 100 × 10,000 (simulated), CPU s",
            _seconds(suggest),
            "SciPy on the full matrix",
            _seconds(link_all),
        ),
        ("The same, peak MB", _megabytes(suggest), "SciPy on the full matrix", _megabytes(link_all)),
    ]
    if data_dir is not None:
        columns, sets = read_table(data_dir / "p53.csv.gz").columns, data_dir / "hallmark_v7.0.gmt"
        unknown = import_groups(sets, columns).matches.unknown
        rows.append(
            (
                "Import the Hallmark sets for p53, CPU s",
                _seconds(lambda: import_groups(sets, columns)),
                "`difflib`, near matches alone",
                _seconds(lambda: [get_close_matches(name, columns, cutoff=0.75) for name in unknown]),
            )
        )
    lines = [
        f"| {task} | {ours:,.2f} | {name} | {peer:,.2f} | {ours / peer:.2f} |"
        for task, ours, name, peer in rows
    ]
    return "\n".join(["| Task | Ours | Peer | Peer's | Ratio |", "|---|---|---|---|---|", *lines])
