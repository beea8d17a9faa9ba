"""A time to an event: the test C-index against Coxnet's, pure noise, and how true the risks are."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis  # GPL: never in the product
from sksurv.metrics import concordance_index_censored

from benchmarks.markdown import markdown_table
from spsvm_core import Analysis, read_table
from spsvm_core import run as run_analysis
from spsvm_core.analysis.fitting import FitSettings, encode, fit_path, settle
from spsvm_core.examples.cohort import relapse_cohort
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.tables import Dataset, make_dataset

BUDGETS = (2, 3, 5)
SEEDS = range(10)


def _coxnet_lists(design: DesignMatrix) -> list[np.ndarray]:
    """For each budget, the columns of the features that enter the lasso's path first."""
    path = CoxnetSurvivalAnalysis(l1_ratio=1.0, alpha_min_ratio=0.01).fit(design.X, design.y).coef_
    members = Membership(design)
    sizes = np.array([members.lengths(coef[None]) for coef in path.T])
    counts = np.count_nonzero(sizes, axis=1)
    firsts = [sizes[np.argmax(counts >= min(budget, counts.max()))] for budget in BUDGETS]
    return [members.columns(np.argsort(-own)[:budget]) for own, budget in zip(firsts, BUDGETS, strict=True)]


def _c_indices(dataset: Dataset, seed: int) -> np.ndarray:
    """(2, budgets): ours, and that of a Cox model refitted on Coxnet's list."""
    rows = np.random.default_rng(seed).permutation(len(dataset.y))
    train, test = np.split(rows, [7 * len(rows) // 10])

    def encoded(analysis: Analysis) -> tuple[DesignMatrix, np.ndarray]:
        found = encode(dataset, train, FitSettings(analysis.preprocessing, analysis.groups, analysis.model))
        return found.design, found.transform(test)

    design, X = encoded(Analysis())
    steps = fit_path(settle(Analysis().model, design), design, BUDGETS)
    ours = [step.predictor.scores(X)[:, 0] for step in steps]
    design, X = encoded(Analysis(refine=False))
    # A category's indicators add up to a constant, so the refit needs a trace of a ridge.
    cox = CoxPHSurvivalAnalysis(alpha=1e-4)
    theirs = [cox.fit(design.X[:, own], design.y).predict(X[:, own]) for own in _coxnet_lists(design)]
    event, time = dataset.y["event"][test], dataset.y["time"][test]
    return np.array([[concordance_index_censored(event, time, s)[0] for s in own] for own in (ours, theirs)])


def _simulated(n_rows: int, signal: float, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Twenty columns, two of which set the hazard, and each row's true hazard."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n_rows, 20))
    hazards = 0.2 * np.exp(signal * (0.8 * X[:, 0] - 0.5 * X[:, 1]))
    waits, followed = rng.exponential(1 / hazards), rng.uniform(0, 15, n_rows)
    return pd.DataFrame(X).add_prefix("x").assign(
        time=np.minimum(waits, followed), event=waits <= followed
    ), hazards


def _risk_miss(seed: int) -> float:
    result = run_analysis(_simulated(1000, 1.0, seed)[0], Analysis(horizon=3))
    fresh, hazards = _simulated(2000, 1.0, 100 + seed)
    return float(np.abs(result.predict_table(fresh).probability - (1 - np.exp(-3 * hazards))).mean())


def run(data_dir: Path | None) -> str:
    tables = {"relapse (simulated)": relapse_cohort().table("relapse")}
    if data_dir:
        tables = {
            path.name.split(".")[0]: read_table(path) for path in sorted(data_dir.glob("survival/*.gz"))
        }
    with quiet_solvers(), warnings.catch_warnings(action="ignore"):
        found = {
            name: np.mean([_c_indices(make_dataset(table), seed) for seed in SEEDS], axis=(0, 2))
            for name, table in tables.items()
        }
        noise = [run_analysis(_simulated(200, 0.0, seed)[0]).assessment.figures["c_index"] for seed in SEEDS]
        misses = [_risk_miss(seed) for seed in SEEDS[:5]]
    found["Mean"] = np.mean(list(found.values()), axis=0)
    rows = [[name, *(f"{value:.3f}" for value in values)] for name, values in found.items()]
    return (
        f"{markdown_table(['Cohort', 'Refined', 'Coxnet, refitted'], rows)}\n\n"
        f"On 200 rows of noise the C-index to report averages {np.mean([c.value for c in noise]):.3f}. "
        f"Trained on 1,000 simulated rows, the risks miss the true ones by {np.mean(misses):.1%} on average."
    )
