"""The dashboard's whole job, from Python."""

import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from spsvm_core.analysis.assessment import needs_nesting
from spsvm_core.analysis.baselines import plan_kept_alone, plan_permutations
from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.nested_error import plan_nested
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.analysis.stability import plan_stability
from spsvm_core.analysis.tuning import awaits_search, is_searched, plan_tuning
from spsvm_core.errors import InputError
from spsvm_core.execution.plan import Plan, execute
from spsvm_core.tables import Table, make_dataset, read_table
from spsvm_core.text.notes import result_notes

T = TypeVar("T")


class RunResult(Result):
    """One model, and how it was reached.

    Its public part is `analysis`, `selected`, `nu`, `cv_error`, `nested_error`, `duality_gap`, `notes`
    and `to_dict()`. After a search, `analysis` holds the winner.
    """

    @property
    def notes(self) -> list[str]:
        """What was repaired, left out or decided on the way."""
        return result_notes(self)

    def to_dict(self) -> dict[str, Any]:
        """What `spsvm fit --json` prints."""
        setup = self.exploration.setup
        counts = np.bincount(setup.y, minlength=len(setup.classes)).tolist()
        knob: dict[str, float]
        knob = {} if setup.method.knob == "budget" else {setup.method.knob: float(setup.grid[self.index])}
        return {
            "n_rows": len(setup.y),
            "n_features": setup.n_features,
            "classes": dict(zip(setup.classes, counts, strict=True)),
            "nu": self.nu,
            **knob,
            "selected": self.selected,
            "cv_error": self.cv_error,
            **self._checks(),
            "duality_gap": self.duality_gap,
            "notes": self.notes,
        }

    def _checks(self) -> dict[str, Any]:
        """Only those that were asked for, or that the data gives."""
        model, assessment, test = self.analysis.model, self.assessment, self.permutation_test
        estimates = assessment.reported.figures() if self.analysis.checks.nested else {}
        figures = {name: estimate._asdict() for name, estimate in estimates.items()}
        tuned = {"norm": model.norm, "C": model.C, "C_prime": model.C_prime}
        checks = {
            "nested_error": self.nested_error,
            "held_out_error": assessment.held_out and assessment.held_out.error().value,
            "always_kept_error": assessment.kept_alone and assessment.kept_alone.error().value,
            "report": {"basis": assessment.basis, **figures} if figures else None,
            "tuned": tuned if is_searched(self.analysis) else None,
            "p_value": test and test.p_value,
            "selection_frequencies": self.selection_frequencies,
        }
        return {name: value for name, value in checks.items() if value is not None}

    def __repr__(self) -> str:
        return f"Result(selected={self.selected}, cv_error={self.cv_error:.4f})"


def as_table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    return Table.from_frame(data) if isinstance(data, pd.DataFrame) else read_table(data)


def run(
    data: Any,
    analysis: Analysis | None = None,
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> RunResult:
    """Select features and cross-validate, exactly as the dashboard does.

    Parameters
    ----------
    data : what `read_table` returns, a data frame or a path
        It includes the label column.
    analysis : Analysis, optional
    n_jobs : int, optional
        Processes for the folds, as in joblib. The result does not depend on it.
    scheduler : str, optional
        The address of a Dask scheduler to send the folds to.
    progress : callable, optional
        Called with the fraction of the work that is done.
    """
    table, analysis = as_table(data), analysis or Analysis()
    dataset = make_dataset(table, analysis.roles)
    setup = set_up(dataset, analysis)
    _require_matching_position(analysis, setup.method.knob == "budget")
    checks, tunes = analysis.checks, awaits_search(analysis)
    nests, has_kept = (
        checks.nested and needs_nesting(analysis),
        checks.nested and bool(setup.layout.always_keep),
    )
    n_stages, done = 1 + sum(map(bool, (tunes, nests, has_kept, checks.permutations, checks.resamples))), 0

    def stage(plan: Plan[T]) -> T:
        nonlocal done
        report = None if progress is None else lambda fraction, _: progress((done + fraction) / n_stages)
        result = execute(plan, n_jobs=n_jobs, scheduler=scheduler, progress=report)
        done += 1
        return result

    if tunes:
        analysis = stage(plan_tuning(dataset, setup, analysis)).applied_to(analysis)
        setup = set_up(dataset, analysis)
    path = whole_path = setup.including(analysis.choice)
    if (position := setup.position_of(analysis.choice)) is not None:
        # The path up to the position, and not one cold fit: where optima tie, the route decides among them.
        path = replace(path, grid=path.grid[: np.argmin(np.abs(path.grid - position)) + 1])
    exploration = stage(plan_exploration(dataset, path, radii=False))
    if note := exploration.uncertified_note():
        warnings.warn(note, ConvergenceWarning, stacklevel=2)
    return RunResult(
        table,
        analysis,
        dataset,
        exploration,
        stage(plan_nested(dataset, setup, analysis)) if nests else None,
        stage(plan_kept_alone(dataset, setup)) if has_kept else None,
        stage(plan_permutations(dataset, setup, analysis)) if checks.permutations else None,
        stage(plan_stability(dataset, whole_path, analysis)) if checks.resamples else None,
    )


def _require_matching_position(analysis: Analysis, has_budget: bool) -> None:
    choice, method = analysis.choice, analysis.model.method
    if has_budget and choice.at is not None:
        raise InputError(f"The method {method} is steered by a budget. Give keep or nu.")
    if not has_budget and (choice.keep is not None or choice.nu is not None):
        raise InputError(
            f"The method {method} has no budget. Leave out keep and nu, or choose another method."
        )
