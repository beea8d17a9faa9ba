"""A saved model's predictions for new rows: their table, their errors, and what each feature contributed."""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.raw_model import RawModel
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.files.doubts import doubts_about
from spsvm_core.files.model_record import Label, ModelRecord
from spsvm_core.frames import dense
from spsvm_core.groups.layout import unused_name
from spsvm_core.reading import Samples
from spsvm_core.tables import Roles, Table
from spsvm_core.tables.classes import found_classes
from spsvm_core.tables.dataset import row_ids
from spsvm_core.tables.levels import spelling
from spsvm_core.tasks import TASKS, Task
from spsvm_core.tasks.evaluation import Estimate, Measure
from spsvm_core.tasks.predictions.rule import Columns, Truth
from spsvm_core.wording import counted, listed, quoted, unknown

BASELINE = "(baseline)"
HELD = "(held within the label's range)"
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class PredictedTable:
    """Its public part is `frame`, `notes`, `error`, `confusion` and `contributions(row)`."""

    record: ModelRecord
    raw: RawModel
    samples: Samples
    ids: np.ndarray
    scores: np.ndarray  # (N, scores)
    truth: Truth | None
    frame: pd.DataFrame  # one row for each row of the file, in its order
    warnings: list[str]  # the notes that cast doubt on some predictions
    notes: list[str]

    @cached_property
    def analysis(self) -> Analysis:
        """The one that made the model. Its settings are for the reader, who may have spoilt them."""
        with suppress(InputError):
            return Analysis.from_json(json.dumps(self.record.settings))
        return Analysis()

    @cached_property
    def task(self) -> Task:
        record = self.record
        return record.rule.task(TASKS[record.task], label=record.label.name, goal=self.analysis.goal)

    @cached_property
    def labelled(self) -> Any:
        """The task's `Evaluation` of the rows whose label is known, if there are any."""
        if self.truth is None or not (known := self.truth.known).any():
            return None
        return self.record.rule.judged(self.task, self.truth.y[known], self.scores[known])

    @property
    def measure(self) -> Measure:
        return self.task.measure("error")

    @property
    def figures(self) -> dict[str, Estimate]:
        """On the labelled rows, as Validate gives them."""
        return self.labelled.figures(self.analysis.choice.prevalence, self.measure) if self.labelled else {}

    @property
    def confusion(self) -> pd.DataFrame | None:
        """Counts, with the true class down the side. None if the file has no labelled classes."""
        classes = list(self.task.classes)
        return pd.DataFrame(self.labelled.confusion, classes, classes) if self.labelled and classes else None

    @property
    def error(self) -> float | None:
        """By the task's plain measure: the fraction of the labelled rows that are wrong, or their RMSE."""
        return None if self.labelled is None else self.labelled.error().value

    @property
    def summary(self) -> str:
        return f"Predicted {counted(len(self.ids), 'row')}: {self.record.rule.overview(self.scores)}"

    @property
    def about(self) -> str:
        """How to read the predictions."""
        return self.record.rule.about(self.labelled)

    def row_named(self, name: str) -> int:
        """The position of the first row with this ID, or else with this number."""
        if len(rows := np.flatnonzero(self.ids == name.strip())):
            return int(rows[0])
        if name.strip().isdecimal() and 1 <= int(name) <= len(self.ids):
            return int(name) - 1
        raise unknown("sample", name, self.ids.tolist())

    def sides(self, row: int) -> tuple[str, str]:
        """What a positive and a negative contribution count for."""
        return self.record.rule.contrast(self.scores[row])[1:]

    def row_sentence(self, row: int) -> str:
        return f"{quoted(self.ids[row])} {self.record.rule.verdict(self.scores[[row]])}"

    def contributions(self, row: int) -> pd.Series:
        """What each feature and pair adds to the score of this row, largest first, and then the baseline.

        They sum to the score; with over two classes, to the predicted class's lead over the next. For a
        kernel model, each is what the score loses when that feature alone is set to zero after scaling.
        """
        model, encoded = self.raw.model, self.raw.encode(self.samples.X.iloc[[row]])
        x = dense(encoded)[0]
        contrast = self.record.rule.contrast(self.scores[row])[0]
        total = float(self.scores[row] @ contrast)
        codes, features = pd.factorize(self.raw.encoding.sources)
        if model.feature_map is None:
            parts = pd.Series(
                np.bincount(codes, contrast @ model.contributions(x), len(features)), features, float
            )
            for pair in model.pairs:
                parts[unused_name(self.raw.pair_name(pair), set(parts.index))] = (
                    pair.at(encoded)[0] @ contrast
                )
            if total in model.limits:
                parts[unused_name(HELD, set(features))] = total - parts.sum() - model.intercept @ contrast
        else:
            batches = np.array_split(np.arange(len(features)), len(features) // _ROWS_AT_ONCE + 1)
            without = [model.scores(x * (codes != batch[:, None])) @ contrast for batch in batches]
            parts = pd.Series(total - np.concatenate(without), features)
        ranked = parts.sort_values(key=abs, ascending=False, kind="stable")
        ranked[unused_name(BASELINE, set(features))] = total - parts.sum()
        return ranked


def with_ids(columns: Columns, id_column: str | None, ids: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({unused_name(id_column or "row", columns): ids, **columns})


def predicted_table(record: ModelRecord, raw: RawModel, samples: Samples) -> PredictedTable:
    """`samples` have been read, and normalised, as the training rows were."""
    table = samples.table
    id_column = record.id if record.id in table.kinds else samples.id_column
    id_column = None if id_column == record.label.name else id_column
    ids, encoded = row_ids(table, id_column), raw.encode(samples.X)
    scores = raw.model.scores(encoded)
    if not np.isfinite(scores).all():
        first = ids[np.argmin(np.isfinite(scores).all(axis=1))]
        raise InputError(f"The values of sample {quoted(first)} are too large to give a score. Correct them.")
    doubts = doubts_about(record, samples, ids, encoded, raw.encoding.sources.tolist())
    truth = record.rule.truth(_Labels(table, record.label, doubts.warnings))
    columns = record.rule.table(scores, {**(truth.shown if truth else {}), "warning": doubts.flags})
    frame, notes = with_ids(columns, id_column, ids), [*samples.notes, *doubts.warnings, *doubts.notes]
    return PredictedTable(
        record, raw, samples, ids, scores, truth, frame, doubts.warnings, notes + record.rule.notes
    )


@dataclass(frozen=True, eq=False)
class _Labels:
    """A new file's labels, read as in training. `NewLabels` says what each method gives."""

    table: Table
    label: Label
    warnings: list[str]

    def warn(self, text: str) -> None:
        self.warnings.append(text)

    def _has(self, column: str) -> bool:
        return column in self.table.kinds and bool(self.table.column(column).notna().any())

    def as_text(self, column: str | None = None) -> np.ndarray | None:
        name = column or self.label.name
        if not self._has(name):
            return None
        found = found_classes(self.table, Roles(label=name, merge_spellings=False), [])
        return np.array([*found.categories, None], dtype=object)[found.codes]

    def as_numbers(self, column: str | None = None) -> np.ndarray | None:
        name = column or self.label.name
        if not self._has(name):
            return None
        cells = self.table.column(name)
        try:
            values = self.table.as_number(name, [])
        except InputError:
            values = np.full(len(cells), np.nan)
        is_number = np.isfinite(values)
        if count := int((cells.notna().to_numpy() & ~is_number).sum()):
            self.warn(f"The error leaves out {counted(count, 'row')} where {quoted(name)} is not a number.")
        return np.where(is_number, values, np.nan) if is_number.any() else None

    def as_classes(self, classes: Sequence[str]) -> tuple[np.ndarray, np.ndarray] | None:
        label = self.label
        if not self._has(label.name):
            return None
        try:
            roles = Roles(label=label.name, threshold=label.cut_at, merge_spellings=False)
            found = found_classes(self.table, roles, [])
        except InputError:
            self.warn(f"The column {quoted(label.name)} does not hold labels, so no error is measured.")
            return None
        key = spelling if label.merge_spellings else str
        meanings = {key(name): name for name in classes} | {key(old): new for old, new in label.merged}
        names = [meanings.get(key(name), name) for name in found.categories]
        places = [classes.index(name) if name in classes else -1 for name in names]
        positions = np.array([*places, -1])[found.codes]
        if strange := [name for name in names if name not in classes]:
            count = counted(int(((positions < 0) & (found.codes >= 0)).sum()), "row")
            self.warn(f"The model has no class {listed(strange)}, so the error leaves out {count}.")
        return positions, np.array([*names, None], dtype=object)[found.codes]
