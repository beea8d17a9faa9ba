"""Simulated tables of awkward shapes at the default settings, each beside one fit of a scikit-learn SVM."""

import resource
import time
import warnings
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from benchmarks.markdown import markdown_table
from benchmarks.solver_data import certified, duration, seconds
from spsvm_core import Analysis
from spsvm_core import run as analyse
from spsvm_core.analysis.fitting import encode, fit_path
from spsvm_core.analysis.setup import set_up
from spsvm_core.tables import Table, make_dataset
from tests.support.samples import sample, simulated_table


def path_seconds(frame: pd.DataFrame, n_budgets: int | None = None) -> list[float]:
    """CPU time from the table in memory to each retrained model on all its rows."""
    began, times = time.process_time(), []
    dataset = make_dataset(Table.from_frame(frame))
    setup = set_up(dataset, Analysis())
    design = encode(dataset, setup.train, setup.fit_settings).design
    for step in islice(fit_path(setup.model, design, setup.grid), n_budgets):
        certified(step.gap)
        times.append(time.process_time() - began)
    return times


def peer_seconds(frame: pd.DataFrame, model: object) -> float:
    with warnings.catch_warnings(action="ignore"):  # it may stop short at its stock settings
        return seconds(model.fit, frame.drop(columns="label"), frame["label"])  # type: ignore[attr-defined]


def many_levels() -> tuple[float, float, float]:
    """Our time for a whole 5-fold analysis, the peer's for one fit, and the process's peak in GB."""
    rng, n_rows = np.random.default_rng(0), 20_000
    shop, frame = rng.permutation(n_rows) % 5000, pd.DataFrame(rng.normal(size=(n_rows, 5))).add_prefix("x")
    score = frame["x0"] + rng.normal(size=5000)[shop] + rng.normal(size=n_rows)
    frame = frame.assign(shop=[f"s{level}" for level in shop], label=np.where(score > 0, "yes", "no"))
    began = time.process_time()
    certified(analyse(frame, Analysis(label="label")).exploration.gaps)
    ours, peak = time.process_time() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    encoder = make_column_transformer((OneHotEncoder(), ["shop"]), remainder="passthrough")
    return ours, peer_seconds(frame, make_pipeline(encoder, LinearSVC())), peak


def overlapping(n_classes: int) -> pd.DataFrame:
    """Classes that are cut from one noisy score."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(1000, 20))).add_prefix("x")
    score = frame.iloc[:, :3].sum(axis=1) + rng.normal(size=1000)
    return frame.assign(label=[f"c{label}" for label in pd.qcut(score, n_classes, labels=False)])


def row(work: str, ours: float, theirs: float, figure: float, most: float, unit: str) -> list[str]:
    verdict = "met" if figure <= most else "**missed**"
    return [work, duration(ours), f"{ours / theirs:.2g}", f"{figure:.3g}{unit}", f"{most:g}{unit}", verdict]


def rows() -> Iterator[list[str]]:
    # A process of its own, and the first, since a child starts with its parent's peak.
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        yield row(
            "20,000 rows with a 5,000-level category, 5 folds", *pool.submit(many_levels).result(), 1.5, " GB"
        )
    X, y = sample(3000, 100, n_classes=30)
    frame = pd.DataFrame(X).add_prefix("x").assign(label=[f"c{label}" for label in y])
    times, theirs = path_seconds(frame, 20), peer_seconds(frame, LinearSVC())
    yield row("3,000 × 100 with 30 classes, first model", times[0], theirs, times[0], 5, " s")
    yield row("… budgets to 20", times[-1], theirs, times[-1], 60, " s")
    three, ten = (seconds(analyse, frame := overlapping(count), Analysis(keep=5)) for count in (3, 10))
    theirs = peer_seconds(frame, LinearSVC())
    yield row("1,000 × 20, ten overlapping classes over three", ten, theirs, ten / three, 20, "×")
    sparse_svm = LinearSVC(penalty="l1", C=0.01)
    short, long = (path_seconds(frame := simulated_table(n_rows, 2000))[-1] for n_rows in (500, 5000))
    yield row(
        "5,000 × 2,000, whole path, over 500 × 2,000",
        long,
        peer_seconds(frame, sparse_svm),
        long / short,
        15,
        "×",
    )
    (first,) = path_seconds(frame := simulated_table(500, 60_000), 1)
    yield row("500 × 60,000, first model", first, peer_seconds(frame, sparse_svm), first, 20, " s")


def run(data_dir: Path | None) -> str:
    return markdown_table(["Work", "CPU time", "In fits of `LinearSVC`", "Figure", "At most", ""], rows())
