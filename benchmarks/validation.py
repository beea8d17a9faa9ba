"""The figure that is stated for simulated studies, against the same model's error on fresh rows."""

import warnings
from pathlib import Path

import numpy as np

from benchmarks.markdown import markdown_table
from spsvm_core import Analysis
from spsvm_core import run as analyse
from tests.support.samples import FAMILIES, study

SEEDS = range(40)  # the intervals' constants were set on other tables, from seed 100 on
FRESH_CELLS = 200_000


def measure(family: str, seed: int, rule: str = "auto") -> list[float]:
    """The length, the stated figure, the true one, whether the interval holds it, and "nothing was found"."""
    fresh_rows = max(1000, FRESH_CELLS // study(family, seed).shape[1])
    result = analyse(
        study(family, seed, fresh_rows), Analysis(label="label", split="split", seed=seed, rule=rule)
    )
    stated, truth = result.without_test_rows().assessment, result.assessment.estimate.value
    value, low, high = stated.estimate
    return [len(result.selected), value, truth, low <= truth <= high, stated.nothing_found]


def run(data_dir: Path | None) -> str:
    rows = []
    for family, rule in [*((family, "auto") for family in FAMILIES), ("noise", "min")]:
        with warnings.catch_warnings(action="ignore"):
            length, stated, truth, held, nothing = np.mean([measure(family, s, rule) for s in SEEDS], axis=0)
        title = family.capitalize() + (", at the lowest point" if rule == "min" else "")
        rows.append(
            [title, f"{length:.1f}", f"{stated:.3f}", f"{truth:.3f}", f"{held:.0%}", f"{nothing:.0%}"]
        )
    header = ["Simulated", "Length", "Stated", "On fresh rows", "Interval holds it", "Nothing found"]
    return markdown_table(header, rows)
