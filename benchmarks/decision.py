"""The held-out cost at 5 to 1, beside logistic regression on the same columns cut at 1/6."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedShuffleSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from benchmarks.markdown import markdown_table
from spsvm_core import Analysis, read_table
from spsvm_core import run as analyse
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.tables import make_dataset

COST = 5
BUDGET = 5
SPLITS = {"adult": 1, "pima": 10}  # Adult has test rows of its own


def _costs(frame: pd.DataFrame) -> tuple[float, float]:
    analysis = Analysis(
        label="label", split="split", keep=BUDGET, refine=True, miss_costs={"1": COST}, folds=2
    )
    result = analyse(frame, analysis)
    train, test = (frame[frame.split == part] for part in ("train", "test"))
    encoder = make_column_transformer(
        (StandardScaler(), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore"),
    )
    peer = make_pipeline(encoder, LogisticRegression(max_iter=1000)).fit(train[result.selected], train.label)
    called = peer.predict_proba(test[result.selected])[:, 1] > 1 / (1 + COST)
    return result.assessment.figures["cost"].value, np.mean(
        (called != test.label) * np.where(test.label, COST, 1)
    )


def run(data_dir: Path | None) -> str:
    rows = []
    for name, n_splits in SPLITS.items():
        if not (
            paths := [p for folder in (DATASETS_DIR, data_dir) if folder for p in folder.glob(f"{name}.csv*")]
        ):
            continue
        dataset = make_dataset(read_table(paths[0]))
        y = (dataset.y == np.bincount(dataset.y).argmin()).astype(int)
        tests = [np.flatnonzero(dataset.is_test)]
        if not dataset.is_test.any():
            tests = [
                test
                for _, test in StratifiedShuffleSplit(n_splits, test_size=0.3, random_state=0).split(y, y)
            ]
        parts = (np.where(np.isin(np.arange(len(y)), test), "test", "train") for test in tests)
        ours, theirs = np.mean([_costs(dataset.X.assign(label=y, split=part)) for part in parts], axis=0)
        rows.append([name.capitalize(), str(len(tests)), f"{ours:.3f}", f"{theirs:.3f}"])
    return markdown_table(("Data", "Splits", "Refined, with the goal", "Logistic regression at 1/6"), rows)
