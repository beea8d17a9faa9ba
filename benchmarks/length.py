"""The default rule for a list's length, against one standard error: the lengths and their test errors."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks.budget import MANY_CLASSES, MOST_TEST_ROWS, MOST_TRAINING_ROWS, NUMBERS, TALL, WIDE, load
from benchmarks.markdown import markdown_table
from spsvm_core import Analysis
from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.setup import set_up
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.runtime.plan import execute
from spsvm_core.tables import Dataset

SEEDS = range(3)  # the rule's constants were set on other splits, from seed 100 on
RULES = ("auto", "one-se")
KINDS = {"Tall, two classes": TALL, "Wide": WIDE, "Many classes": MANY_CLASSES, "Numeric labels": NUMBERS}


def measure(dataset: Dataset, seed: int) -> list[tuple[int, float]]:
    """Each rule's length and test error on one split. An RMSE is given over the test labels' deviation."""
    n_rows = len(dataset.y)
    n_train = min(2 * n_rows // 3, MOST_TRAINING_ROWS)
    parts = train_test_split(
        np.arange(n_rows),
        train_size=n_train,
        test_size=min(n_rows - n_train, MOST_TEST_ROWS),
        stratify=dataset.y if dataset.classes else None,
        random_state=seed,
    )
    rows, analysis = np.concatenate(parts), Analysis(seed=seed)
    dataset = replace(dataset.take(rows), is_test=np.arange(len(rows)) >= n_train)
    setup = set_up(dataset, analysis)
    exploration, y = execute(plan_exploration(dataset, setup, radii=False)), dataset.y[setup.held_out]
    unit = 1.0 if dataset.classes else y.std()
    points = [exploration.points[exploration.pick(rule, analysis.choice)] for rule in RULES]
    errors = [setup.task.plain.of(setup.task.tally(y, point.held_out_scores)) / unit for point in points]
    return [(len(point.step.selected), error) for point, error in zip(points, errors, strict=True)]


def run(data_dir: Path | None) -> str:
    found: dict[str, list[np.ndarray]] = {}
    with warnings.catch_warnings(action="ignore"):
        for kind, names in KINDS.items():
            for dataset in filter(None, (load(name, data_dir or DATASETS_DIR) for name in names.split())):
                found.setdefault(kind, []).append(np.mean([measure(dataset, seed) for seed in SEEDS], axis=0))
    found["All"] = [figures for own in found.values() for figures in own]
    rows = [
        [f"{kind} ({len(own)})", *(f"{length:.1f}, {error:.1%}" for length, error in np.mean(own, axis=0))]
        for kind, own in found.items()
    ]
    return markdown_table(["Sets", *(f"`{rule}`: length, test error" for rule in RULES)], rows)
