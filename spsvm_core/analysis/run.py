"""The dashboard's whole job, from Python."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from spsvm_core.analysis.analysis import Analysis
from spsvm_core.analysis.exploration import Exploration, plan_exploration
from spsvm_core.analysis.plan import execute
from spsvm_core.analysis.setup import set_up
from spsvm_core.errors import InputError
from spsvm_core.tables import Dataset, Table, make_dataset, read_table


@dataclass(frozen=True, eq=False)
class Result:
    """One model, and how it was reached.

    Its public part is `analysis`, `selected`, `nu`, `cv_error`, `duality_gap`, `notes` and `to_dict()`.
    """

    table: Table
    analysis: Analysis
    dataset: Dataset
    exploration: Exploration

    @property
    def index(self) -> int:
        return self.exploration.index_of(self.analysis.choice)

    @property
    def selected(self) -> list[str]:
        """The names of the selected features or groups, sorted."""
        return self.exploration.selected_names(self.index)

    @property
    def nu(self) -> float | None:
        """None for a method that has no budget."""
        setup = self.exploration.setup
        return float(setup.grid[self.index] / setup.n_units) if setup.method.knob == "budget" else None

    @property
    def cv_error(self) -> float:
        """The fraction of rows misclassified in cross-validation, whichever measure chose the model."""
        return float(self.exploration.curve.error()[self.index])

    @property
    def duality_gap(self) -> float | None:
        gap = self.exploration.points[self.index].step.gap
        return None if gap is None else round(float(gap), 12)  # the rest is rounding, which varies

    @property
    def notes(self) -> list[str]:
        """What was repaired, left out or decided on the way."""
        setup, keep = self.exploration.setup, self.analysis.choice.keep
        notes = [*self.dataset.notes, *setup.notes, self.exploration.uncertified_note()]
        if keep is not None and keep > setup.n_units:
            notes.append(f"The budget is {setup.n_units:,}, all that there are, not {keep:,}.")
        return [note for note in notes if note]

    def to_dict(self) -> dict[str, Any]:
        """What `spsvm fit --json` prints."""
        setup = self.exploration.setup
        counts = np.bincount(setup.y, minlength=len(setup.classes)).tolist()
        knob = {} if setup.method.knob == "budget" else {setup.method.knob: float(setup.grid[self.index])}
        return {
            "n_rows": len(setup.y),
            "n_features": setup.n_features,
            "classes": dict(zip(setup.classes, counts, strict=True)),
            "nu": self.nu,
            **knob,
            "selected": self.selected,
            "cv_error": self.cv_error,
            "duality_gap": self.duality_gap,
            "notes": self.notes,
        }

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
) -> Result:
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
    setup = set_up(dataset, analysis).including(analysis.choice)
    _require_matching_position(analysis, setup.method.knob == "budget")
    if (position := setup.position_of(analysis.choice)) is not None:
        # The path up to the position, and not one cold fit: where optima tie, the route decides among them.
        setup = replace(setup, grid=setup.grid[: np.argmin(np.abs(setup.grid - position)) + 1])
    report = None if progress is None else lambda fraction, _: progress(fraction)
    plan = plan_exploration(dataset, setup, radii=False)
    exploration = execute(plan, n_jobs=n_jobs, scheduler=scheduler, progress=report)
    if note := exploration.uncertified_note():
        warnings.warn(note, ConvergenceWarning, stacklevel=2)
    return Result(table, analysis, dataset, exploration)


def _require_matching_position(analysis: Analysis, has_budget: bool) -> None:
    choice, method = analysis.choice, analysis.model.method
    if has_budget and choice.at is not None:
        raise InputError(f"The method {method} is steered by a budget. Give keep or nu.")
    if not has_budget and (choice.keep is not None or choice.nu is not None):
        raise InputError(
            f"The method {method} has no budget. Leave out keep and nu, or choose another method."
        )
