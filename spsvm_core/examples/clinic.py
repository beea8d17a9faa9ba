"""A simulated clinic whose tests have made-up prices."""

import numpy as np
import pandas as pd

from spsvm_core.examples.generators import Simulation
from spsvm_core.groups import Group, GroupSet

# Each test's price, and each of its columns' mean, deviation and shift in illness, in deviations.
_TESTS: dict[str, tuple[float, dict[str, tuple[float, float, float]]]] = {
    "questionnaire": (5, {"age": (58, 10, 0.5), "breathlessness": (5, 1.3, 0.5)}),
    "weighing": (5, {"body mass index": (26, 3, 0.2), "waist": (92, 10, 0)}),
    "blood pressure": (10, {"systolic": (128, 14, 0.6), "diastolic": (80, 9, 0.2)}),
    "urine test": (10, {"urine pH": (6, 0.5, 0), "urine protein": (8, 2, 0)}),
    "blood count": (15, {"haemoglobin": (14, 1.2, 0), "platelets": (250, 45, 0)}),
    "lipid panel": (25, {"LDL": (3.1, 0.7, 0.7), "HDL": (1.4, 0.3, -0.6)}),
    "ECG": (30, {"QRS duration": (95, 10, 0.9), "heart rate": (72, 9, 0.3)}),
    "marker assay": (50, {"marker level": (60, 14, 1.5)}),
    "ultrasound": (90, {"ejection fraction": (60, 6, -1.0), "wall thickness": (10, 1.3, 0.4)}),
    "MRI": (240, {"scar score": (20, 5, 2.0), "chamber volume": (150, 22, 0.6)}),
}


def clinic(n: int = 600, seed: int = 0) -> Simulation:
    """The dearest test is the best, but a few cheap ones together come close to it."""
    rng = np.random.default_rng(seed)
    is_ill, columns, true = rng.permutation(n) < 0.4 * n, {}, set()
    for _, measured in _TESTS.values():
        shared = rng.standard_normal(n)
        for name, (mean, deviation, shift) in measured.items():
            values = 0.5 * shared + 0.75**0.5 * rng.standard_normal(n) + shift * is_ill
            columns[name] = (mean + deviation * values).round(0 if deviation > 5 else 2)
            true |= {name} if shift else set()
    groups = (
        Group(name, tuple(measured), note="The price is made up.", price=price)
        for name, (price, measured) in _TESTS.items()
    )
    labels = np.where(is_ill, "disease", "healthy")
    return Simulation(pd.DataFrame(columns), labels, frozenset(true), GroupSet(tuple(groups)))
