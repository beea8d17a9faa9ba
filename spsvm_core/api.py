"""The dashboard's whole job, from Python."""

import warnings
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning

from spsvm_core.analysis.comparison import Comparison, common_analysis, plan_comparison
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.planner import Planner
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import POSITIONS, Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.errors import InputError
from spsvm_core.files.model import record_of
from spsvm_core.files.report import result_views
from spsvm_core.files.saved_model import SavedModel
from spsvm_core.files.tables import path_table, selected_table
from spsvm_core.reading import read_table
from spsvm_core.render.report import notebook_html
from spsvm_core.runtime.plan import Plan, execute
from spsvm_core.summary import comparison as words
from spsvm_core.summary.blocks import data_of
from spsvm_core.summary.charts.path import at_step, error_chart
from spsvm_core.summary.sections import answer_section, result_notes, summarise
from spsvm_core.summary.selection import places_table
from spsvm_core.summary.verdict import against_guessing, headline, uncertified_note
from spsvm_core.tables import Table
from spsvm_core.validation.significance import TestName

T = TypeVar("T")


class RunResult(Result):
    """One model, and how it was reached.

    Its public part is `analysis`, `selected`, `nu`, `price`, `cv_error`, `nested_error`, `duality_gap`,
    `verdict`, `notes`, `equation`, `effects`, `weights`, `curve`, `predict()`, `predict_proba()`,
    `predict_table()`, `plot()` and `to_dict()`. After a search, `analysis` holds the winner.
    A notebook displays it as the dashboard's Answer view.
    """

    @cached_property
    def _whole(self) -> Result:
        return self.with_whole_path()

    @cached_property
    def _model(self) -> SavedModel:
        return SavedModel(record_of(self))

    def predict(self, data: Any) -> np.ndarray:
        """The class or number for each row of a frame or a file. It needs only the selected columns."""
        return self._model.predict(data)

    def predict_proba(self, data: Any) -> np.ndarray:
        """Each row's probabilities, with one column for each class in sorted order, as in scikit-learn."""
        if not hasattr(self._model, "predict_proba"):
            raise InputError(
                "Only classes have such probabilities. predict_table gives all that this model predicts."
            )
        return self._model.predict_proba(data)

    def predict_table(self, data: Any, horizon: float | None = None) -> pd.DataFrame:
        """What `spsvm predict` writes: with probabilities, prediction intervals or risks by a horizon."""
        return self._model.predict_table(data, horizon).frame

    @property
    def places(self) -> pd.DataFrame:
        """A row for each listed `feature`: whether it is `clear`, its `stand_ins` and its `direction`."""
        return places_table(self)

    @property
    def weights(self) -> pd.DataFrame:
        """The model's weights, in scaled and in original units, the heaviest first and the intercept last."""
        return selected_table(self)

    @property
    def curve(self) -> pd.DataFrame:
        """The error, the radius and the selection at every budget. It solves the rest of the path."""
        return path_table(self._whole)

    def plot(self) -> go.Figure:
        """The error against the budget, with this model marked, as a Plotly figure."""
        figure = at_step(
            error_chart(self._whole.exploration, self.assessment.measure), self.index, height=420
        )
        return go.Figure(figure).update_layout(template="plotly_white")

    def _repr_html_(self) -> str:
        return notebook_html(answer_section(self._whole), result_views(self._whole)[0], self.index)

    @property
    def verdict(self) -> str:
        """The error to report with its interval, and whether it fails to beat guessing."""
        return f"{headline(self.assessment)}. {against_guessing(self.assessment) or ''}".strip()

    @property
    def notes(self) -> list[str]:
        """What was repaired, left out or decided on the way."""
        return result_notes(self)

    def to_dict(self) -> dict[str, Any]:
        """What `spsvm fit --json` prints."""
        return data_of(summarise(self, detail="data"))

    def __repr__(self) -> str:
        return f"Result(selected={self.selected}, cv_error={self.cv_error:.4f})"


def as_table(data: Any) -> Table:
    return data if isinstance(data, Table) else read_table(data)


def _require_one_table(function: str, data: Any, analysis: Any) -> None:
    """scikit-learn's habit is to pass X and y."""
    is_array = isinstance(data, np.ndarray) or sparse.issparse(data)
    if is_array or np.ndim(analysis) > 0:
        frame = "pd.DataFrame(X)" if is_array else "X"
        raise InputError(
            f"{function} takes one table that includes the label, not X and y. "
            f'Call {function}({frame}.assign(label=y), Analysis(label="label")), '
            "or use BudgetClassifier().fit(X, y), or BudgetRegressor for a number."
        )
    if not isinstance(analysis, Analysis | None):
        raise InputError(
            f'The second argument must be an Analysis, as in {function}(data, Analysis(label="status")).'
        )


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
    _require_one_table("run", data, analysis)
    table, analysis = as_table(data), analysis or Analysis()
    dataset = analysis.dataset(table)
    planner = Planner(dataset, set_up(dataset, analysis), analysis)
    axis, done = planner.setup.axis, 0
    if any(getattr(analysis.choice, name) is not None for name in POSITIONS if name not in axis.settings):
        raise InputError(f"The method {analysis.model.method} {axis.mismatch}")

    def finish(_: str, plan: Plan[T]) -> T:
        nonlocal done
        report = None if progress is None else lambda fraction: progress((done + fraction) / len(planner))
        result = execute(plan, n_jobs=n_jobs, scheduler=scheduler, progress=report)
        done += 1
        return result

    result = RunResult(table, **planner.results(finish, whole=False) or {})
    if note := uncertified_note(result.exploration.gaps):
        warnings.warn(note, ConvergenceWarning, stacklevel=2)
    return result


class ComparisonResult(Leaderboard):
    """Its public part is `table`, `verdict`, `notes` and `to_dict()`."""

    @property
    def table(self) -> pd.DataFrame:
        """One row for each method, the best first."""
        return pd.DataFrame(self.to_dict()["methods"]).set_index("method")

    @property
    def verdict(self) -> str:
        return " ".join(words.verdict(self))

    @property
    def notes(self) -> list[str]:
        return [*words.remarks(self), *self.fits.notes]

    def to_dict(self) -> dict[str, Any]:
        """What `spsvm compare --json` prints."""
        return {**words.to_dict(self), "notes": self.notes}

    def __repr__(self) -> str:
        return "\n".join([*words.table_lines(self), "", self.verdict])


def compare(
    data: Any,
    analysis: Analysis | None = None,
    *,
    methods: Sequence[str] | None = None,
    significance: TestName = "corrected-t",
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
) -> ComparisonResult:
    """Run several methods on the same folds, exactly as the Compare page does.

    Parameters
    ----------
    data, n_jobs, scheduler, progress
        As for `run`.
    analysis : Analysis, optional
        With `keep`, every method is judged at that budget, and otherwise at its lowest error. With `nested`,
        that point is picked inside each fold.
    methods : sequence of str, optional
        As for `spsvm compare --method`. By default, all.
    significance : "corrected-t", "t" or "mcnemar"
    """
    _require_one_table("compare", data, analysis)
    analysis = analysis or Analysis()
    dataset = analysis.dataset(as_table(data))
    comparison = Comparison.of(analysis, dataset.task, methods, significance)
    plan = plan_comparison(dataset, set_up(dataset, common_analysis(analysis)), comparison, analysis.seed)
    fits = execute(plan, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    result = ComparisonResult(fits, analysis, comparison)
    words.require_rows(result)
    return result
