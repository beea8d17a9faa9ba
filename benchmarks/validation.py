"""How much the curve flatters a model of simulated noise, and whether the nested estimate does not."""

from pathlib import Path

import numpy as np
import pandas as pd

from spsvm_core import Analysis
from spsvm_core import run as analyse

SEEDS = 10


def noise(seed: int, n_rows: int = 60, n_columns: int = 2000) -> pd.DataFrame:
    """Standard normal columns, and balanced labels that have nothing to do with them."""
    values = np.random.default_rng(seed).normal(size=(n_rows, n_columns))
    labels = pd.Series(np.resize(["a", "b"], n_rows), name="label")
    return pd.concat([pd.DataFrame(values).add_prefix("x"), labels], axis=1)


def near_copies(seed: int, n_subjects: int = 30, n_columns: int = 200, copies: int = 4) -> pd.DataFrame:
    """Noise in which each subject has several rows that are nearly the same."""
    frame = noise(seed, n_subjects, n_columns).rename_axis("subject")
    frame = frame.loc[frame.index.repeat(copies)].reset_index()
    jitter = np.random.default_rng([seed, 1]).normal(scale=0.05, size=(len(frame), n_columns))
    frame.iloc[:, 1:-1] += jitter
    return frame


def run(data_dir: Path | None) -> str:
    cases = {
        "60 × 2,000": (noise, {}),
        "30 subjects × 4 near-copies × 200, subject folds": (near_copies, {"subject": "subject"}),
        "The same, plain folds": (lambda seed: near_copies(seed).drop(columns="subject"), {}),
    }
    lines = [
        f"| Noise, mean of {SEEDS} seeds | Lowest on the curve | Nested error | Intervals that hold 50% |",
        "|---|---|---|---|",
    ]
    for name, (make, roles) in cases.items():
        results = [
            analyse(make(s), Analysis(label="label", nested=True, seed=s, **roles)) for s in range(SEEDS)
        ]
        lowest = np.mean([result.exploration.curve.error().min() for result in results])
        value, low, high = np.array([result.assessment.reported.error() for result in results]).T
        nested = f"{value.mean():.1%} ± {value.std(ddof=1) / SEEDS**0.5:.1%}"
        lines.append(
            f"| {name} | {lowest:.1%} | {nested} | {np.sum((low <= 0.5) & (high >= 0.5))} of {SEEDS} |"
        )
    return "\n".join(lines)
