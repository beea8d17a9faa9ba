"""How often a clear place holds a true column: real correlated columns, with labels simulated from three."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import zscore

from benchmarks.markdown import markdown_table
from spsvm_core import Analysis
from spsvm_core import run as analyse
from spsvm_core.locations import DATASETS_DIR

SETS = ("wdbc", "ionosphere", "hand", "colon")
RUNS = 15
MOST_ROWS = 500
KEEP = 6


def _places(frame: pd.DataFrame, **roles: str) -> list[set[str]]:
    result = analyse(frame, Analysis(label="label", keep=KEEP, folds=2, **roles))
    return [{name, *others} for name, others in result.clear.items()]


def _counts(X: pd.DataFrame, seed: int) -> list[float]:
    random = np.random.default_rng(seed)
    X = X.sample(min(len(X), MOST_ROWS), random_state=seed).reset_index(drop=True)
    true = list(random.choice(X.columns[X.nunique() > 10], 3, replace=False))
    scores = zscore(X[true].to_numpy()) @ random.choice([-1.5, 1.5], 3)
    found = _places(X.assign(label=(random.random(len(X)) < expit(scores)).astype(int)))

    subjects = np.arange(len(X)) // 3
    noise = random.permutation(len(X)) % 2
    replicates = X.iloc[subjects].reset_index(drop=True) + 0.1 * X.std().to_numpy() * random.normal(
        size=X.shape
    )
    replicates = replicates.copy()  # in one block, or pandas warns
    return [
        len(found),
        sum(not names.isdisjoint(true) for names in found),
        sum(map(len, found)),
        len(set(true).intersection(set().union(*found))),
        bool(_places(X.assign(label=noise))),
        bool(_places(replicates.assign(label=noise[subjects], subject=subjects), subject="subject")),
    ]


def run(data_dir: Path | None) -> str:
    rows = []
    for name in SETS:
        if (path := (data_dir or DATASETS_DIR) / f"{name}.csv.gz").exists():
            X = pd.read_csv(path).drop(columns=["label", "split"], errors="ignore").copy()
            clear, right, names, found, *noise = np.sum([_counts(X, seed) for seed in range(RUNS)], axis=0)
            shares = (
                f"{right / max(clear, 1):.0%}",
                f"{names / max(clear, 1):.1f}",
                f"{found / (3 * RUNS):.0%}",
            )
            rows.append([name, f"{clear:.0f}", *shares, *(f"{count:.0f} of {RUNS}" for count in noise)])
    header = ["Columns", "Clear places", "Hold a true column", "Names in each", "True columns found"]
    return markdown_table([*header, "Noise with a clear place", "… in triplicate"], rows)
