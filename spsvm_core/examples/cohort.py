"""A simulated cohort that is followed until relapse, or until it is lost or the study ends."""

import numpy as np
import pandas as pd

from spsvm_core.examples.generators import Simulation

_LOG_HAZARD_RATIOS = {"gene 07": 0.8, "gene 19": -0.6, "gene 32": 0.5}  # for one deviation
_MEDIAN_MONTHS = 55
_STUDY_MONTHS = 96


def relapse_cohort(n: int = 400, n_genes: int = 40, seed: int = 0) -> Simulation:
    """Weibull times with proportional hazards. Neighbouring genes are correlated in pairs."""
    rng = np.random.default_rng(seed)
    shared = np.repeat(rng.standard_normal((n, (n_genes + 1) // 2)), 2, axis=1)[:, :n_genes]
    names = [f"gene {number:02}" for number in range(1, n_genes + 1)]
    genes = pd.DataFrame(0.6 * shared + 0.8 * rng.standard_normal((n, n_genes)), columns=names)
    age, grade = rng.normal(60, 10, n).round(), rng.choice(3, n, p=(0.25, 0.45, 0.3))
    score = 0.02 * (age - 60) + 0.45 * (grade - 1)
    score += sum(effect * genes[name].to_numpy() for name, effect in _LOG_HAZARD_RATIOS.items())
    relapse = _MEDIAN_MONTHS * (rng.exponential(size=n) / np.log(2) / np.exp(score)) ** (1 / 1.3)
    followed = np.minimum(rng.uniform(24, 150, n), _STUDY_MONTHS)
    clinical = pd.DataFrame({"age": age, "grade": np.array(["I", "II", "III"])[grade]})
    outcome = {
        "months": np.minimum(relapse, followed).round(1),
        "relapse": np.where(relapse <= followed, "yes", "no"),
    }
    X = pd.concat([clinical, (8 + genes).round(2)], axis=1)
    return Simulation(X, pd.DataFrame(outcome), frozenset({"age", "grade", *_LOG_HAZARD_RATIOS}))
