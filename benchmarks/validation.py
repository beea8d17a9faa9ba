"""How much the curve flatters a model of simulated noise, and whether the nested estimate does not."""

from pathlib import Path

import numpy as np

from spsvm_core import Analysis
from spsvm_core import run as analyse
from tests.support.samples import near_copies, noise

SEEDS = 10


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
