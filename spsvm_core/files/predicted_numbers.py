"""A saved regression's verdict on new rows: a number and its interval."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.files.model_record import ModelRecord
from spsvm_core.files.predictions import PredictedTable, scored_rows, with_ids
from spsvm_core.reading import Samples
from spsvm_core.summary.regression import INTERVAL, interval_sentence, value_text
from spsvm_core.tables import Table
from spsvm_core.tables.convert import as_number
from spsvm_core.tables.numeric_label import label_title
from spsvm_core.tasks.regression import Margins, NumericEvaluation, Regression
from spsvm_core.wording import counted, quoted

if TYPE_CHECKING:
    from spsvm_core.files.stored_model import StoredModel


@dataclass(frozen=True, eq=False)
class PredictedNumbers(PredictedTable):
    """`scores` and `truth` are on the model's scale, which may be logarithmic. `truth` is NaN if unknown."""

    @cached_property
    def labelled(self) -> NumericEvaluation | None:
        known = ~np.isnan(self.truth)
        return NumericEvaluation(self.truth[known], self.scores[None, known]) if known.any() else None

    @property
    def task(self) -> Regression:
        return Regression(label=self.label)

    @property
    def confusion(self) -> None:
        return None

    @property
    def label(self) -> str:
        return label_title(self.model.record.label.name, self.model.record.label.logged)

    @property
    def summary(self) -> str:
        low, high = map(value_text, (self.predicted.min(), self.predicted.max()))
        return f"Predicted {counted(len(self.ids), 'row')}: {low if low == high else f'from {low} to {high}'}"

    @property
    def about_intervals(self) -> str:
        """What they are, and how they did on any labelled rows."""
        record = self.model.record
        text = interval_sentence(margins := margins_of(record), record.label.logged)
        if self.labelled is None:
            return text
        residuals = self.labelled.residuals[0]
        inside = int(((margins.low <= residuals) & (residuals <= margins.high)).sum())
        text += f" Here it holds {inside:,} of {counted(len(residuals), 'label')}."
        return text + f" RMSE, MAE and R² are of {self.label}." * record.label.logged

    def sides(self, row: int) -> tuple[str, str]:
        return "higher", "lower"

    def row_sentence(self, row: int) -> str:
        value, low, high = map(value_text, self.frame[["prediction", "lower", "upper"]].iloc[row])
        scale = f" The parts add up to {self.label}." * self.model.record.label.logged
        return f"{quoted(self.ids[row])} is predicted {value} ({INTERVAL} {low} to {high}).{scale}"


def margins_of(record: ModelRecord) -> Margins:
    assert record.interval is not None
    return Margins(record.interval.low, record.interval.high)


def as_measured(record: ModelRecord, scores: np.ndarray) -> np.ndarray:
    """In the label's own units."""
    return np.exp2(np.minimum(scores, 1000)) if record.label.logged else scores


def numbers_of(model: "StoredModel", samples: Samples) -> PredictedNumbers:
    record, table, samples = model.record, samples.table, model.prepared(samples)
    id_column, ids, scores, warnings, flags = scored_rows(model, table, samples)
    shifts = zip(("prediction", "lower", "upper"), (0.0, *margins_of(record)), strict=True)
    columns = {name: as_measured(record, scores[:, 0] + shift) for name, shift in shifts}
    truth = _labels(record, table, warnings)
    if not np.isnan(truth).all():
        columns["actual"] = truth
    if record.label.logged:
        if count := int((truth <= 0).sum()):
            warnings.append(f"The error leaves out {counted(count, 'row')} whose label has no logarithm.")
        truth = np.log2(np.where(truth > 0, truth, np.nan))
    frame, notes = with_ids(columns | {"warning": flags}, id_column, ids), [*samples.notes, *warnings]
    return PredictedNumbers(model, samples, ids, scores, columns["prediction"], truth, frame, warnings, notes)


def _labels(record: ModelRecord, table: Table, warnings: list[str]) -> np.ndarray:
    name, nothing = record.label.name, np.full(table.n_rows, np.nan)
    if name not in table.kinds or (column := table.column(name)).isna().all():
        return nothing
    try:
        values = as_number(column, table.options, [])
    except InputError:
        values = nothing
    if count := int((column.notna().to_numpy() & ~np.isfinite(values)).sum()):
        warnings.append(f"The error leaves out {counted(count, 'row')} where {quoted(name)} is not a number.")
    return np.where(np.isfinite(values), values, np.nan)
