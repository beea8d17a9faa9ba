"""A saved model's verdict on new rows: classes, scores, doubts, and what each feature contributed."""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.files.model_record import Column, ModelRecord
from spsvm_core.files.shift import shift_warning
from spsvm_core.groups.layout import unused_name
from spsvm_core.preprocessing.ticks import boxes_of, has_known_boxes
from spsvm_core.reading import Samples
from spsvm_core.tables import Roles, Table
from spsvm_core.tables.classes import found_classes, spelling
from spsvm_core.tables.dataset import row_ids
from spsvm_core.tasks import Task
from spsvm_core.tasks.classification import ClassEvaluation, Classification
from spsvm_core.tasks.evaluation import Estimate, Measure
from spsvm_core.wording import counted, listed, quoted, unknown

if TYPE_CHECKING:
    from spsvm_core.files.stored_model import StoredModel

NO_PROBABILITIES = (
    "This model file is from an earlier release and gives no probabilities. Save the model again for them."
)
MOST_NOTES = 10  # of each kind
BASELINE = "(baseline)"
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class PredictedTable:
    """Its public part is `frame`, `notes`, `error`, `confusion` and `contributions(row)`."""

    model: "StoredModel"
    samples: Samples
    ids: np.ndarray
    scores: np.ndarray
    predicted: np.ndarray  # positions among the model's classes
    truth: np.ndarray  # the same, and -1 for a row with no label that the model knows
    frame: pd.DataFrame  # one row for each row of the file, in its order
    warnings: list[str]  # the notes that cast doubt on some predictions
    notes: list[str]

    @cached_property
    def labelled(self) -> ClassEvaluation | None:
        """The rows whose class is known, if there are any."""
        if not (known := self.truth >= 0).any():
            return None
        return ClassEvaluation(
            self.truth[known],
            self.scores[None, known],
            None,
            self.model.record.threshold,
            calibration=self.model.calibration,
        )

    @cached_property
    def analysis(self) -> Analysis:
        """The one that made the model. Its settings are for the reader, who may have spoilt them."""
        with suppress(InputError):
            return Analysis.from_json(json.dumps(self.model.record.settings))
        return Analysis()

    @property
    def task(self) -> Task:
        return Classification(self.model.record.classes, goal=self.analysis.goal)

    @property
    def measure(self) -> Measure:
        return self.task.measure("error")

    @property
    def figures(self) -> dict[str, Estimate]:
        """On the labelled rows, as Validate gives them."""
        return self.labelled.figures(self.analysis.choice.prevalence, self.measure) if self.labelled else {}

    @property
    def confusion(self) -> pd.DataFrame | None:
        """Counts, with the true class down the side. None if the file has no labels."""
        classes = self.model.record.classes
        return None if self.labelled is None else pd.DataFrame(self.labelled.confusion, classes, classes)

    @property
    def error(self) -> float | None:
        """The fraction of the labelled rows that are predicted wrongly, or their RMSE."""
        return None if self.labelled is None else self.labelled.error().value

    @property
    def summary(self) -> str:
        classes = self.model.record.classes
        counts = zip(classes, np.bincount(self.predicted, minlength=len(classes)), strict=True)
        return (
            f"Predicted {counted(len(self.ids), 'row')}: {', '.join(f'{name} {n:,}' for name, n in counts)}"
        )

    def row_named(self, name: str) -> int:
        """The position of the first row with this ID, or else with this number."""
        if len(rows := np.flatnonzero(self.ids == name.strip())):
            return int(rows[0])
        if name.strip().isdecimal() and 1 <= int(name) <= len(self.ids):
            return int(name) - 1
        raise unknown("sample", name, self.ids.tolist())

    def rivals(self, row: int) -> tuple[int, int]:
        """The classes that a positive and a negative contribution count for."""
        if self.scores.shape[1] == 1:
            return 1, 0
        first, second = np.argsort(-self.scores[row], kind="stable")[:2]
        return int(first), int(second)

    def sides(self, row: int) -> tuple[str, str]:
        """The same, by name."""
        first, second = (self.model.record.classes[k] for k in self.rivals(row))
        return first, second

    def row_sentence(self, row: int) -> str:
        record, total = self.model.record, self.contributions(row).sum()
        what = "score" if len(record.classes) == 2 else f"lead over {quoted(self.sides(row)[1])}"
        threshold = f" (the threshold is {record.threshold:g})" if record.threshold else ""
        return (
            f"{quoted(self.ids[row])} is predicted {quoted(record.classes[self.predicted[row]])}, "
            f"with a {what} of {total:.3g}{threshold}."
        )

    def contributions(self, row: int) -> pd.Series:
        """What each feature adds to the score of the row at this position, largest first, then the baseline.

        They sum to the score; with over two classes, to the predicted class's lead over the next. For a
        kernel model, each is what the score loses when that feature alone is set to zero after scaling.
        """
        predictor, sources = self.model.predictor, self.model.preprocessor.sources
        encoded = self.model.encode(self.samples.X.iloc[[row]])
        x = encoded.toarray()[0] if sparse.issparse(encoded) else encoded[0]
        contrast = np.ones(1)
        if len(predictor.coef) > 1:
            contrast = np.subtract(*np.eye(len(predictor.coef))[list(self.rivals(row))])
        total = float(self.scores[row] @ contrast)
        codes, features = pd.factorize(sources)
        if predictor.feature_map is None:
            parts = np.bincount(codes, contrast @ predictor.contributions(x), len(features))
        else:
            batches = np.array_split(np.arange(len(features)), len(features) // _ROWS_AT_ONCE + 1)
            without = [predictor.scores(x * (codes != batch[:, None])) @ contrast for batch in batches]
            parts = total - np.concatenate(without)
        ranked = pd.Series(parts, features, dtype=float).sort_values(key=abs, ascending=False, kind="stable")
        ranked[unused_name(BASELINE, set(features))] = total - parts.sum()
        return ranked


def score_columns(scores: np.ndarray, classes: Sequence[str]) -> dict[str, np.ndarray]:
    if scores.shape[1] == 1:
        return {"score": scores[:, 0]}
    return {f"score {name}": column for name, column in zip(classes, scores.T, strict=True)}


def probability_columns(probabilities: np.ndarray, classes: Sequence[str]) -> dict[str, np.ndarray]:
    if len(classes) == 2:
        return {"probability": probabilities[:, 1]}
    return {f"probability {name}": column for name, column in zip(classes, probabilities.T, strict=True)}


def with_ids(columns: dict[str, np.ndarray], id_column: str | None, ids: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame({unused_name(id_column or "row", columns): ids, **columns})


def scored_rows(
    model: "StoredModel", table: Table, samples: Samples
) -> tuple[str | None, np.ndarray, np.ndarray, list[str], np.ndarray]:
    """Of prepared samples: the ID column, the IDs, the scores, the warnings, and each row's own in brief."""
    record = model.record
    id_column = record.id if record.id in table.kinds else samples.id_column
    id_column = None if id_column == record.label.name else id_column
    ids, encoded = row_ids(table, id_column), model.encode(samples.X)
    scores = model.predictor.scores(encoded)
    if not np.isfinite(scores).all():
        first = ids[np.argmin(np.isfinite(scores).all(axis=1))]
        raise InputError(f"The values of sample {quoted(first)} are too large to give a score. Correct them.")
    warnings, flags = _doubts(record, samples.X, ids)
    if (known := record.moments) is not None and len(known.means):
        categorical = {column.name for column in record.columns if column.type != "number"}
        sources = model.preprocessor.sources.tolist()
        warnings[:0] = filter(
            None, [shift_warning(encoded, sources, known.means, known.deviations, known.rows, categorical)]
        )
    if table.options.header is False and record.unnamed_columns not in (None, len(table.columns)):
        warnings.append(
            f"With no header, columns are matched by position, and this file has {len(table.columns):,} "
            f"where the training file had {record.unnamed_columns:,}. Check that none has moved."
        )
    return id_column, ids, scores, warnings, flags


def predictions_of(model: "StoredModel", samples: Samples) -> PredictedTable:
    record, table, samples = model.record, samples.table, model.prepared(samples)
    id_column, ids, scores, warnings, flags = scored_rows(model, table, samples)
    predicted, classes = model.decide(scores), np.array(record.classes, dtype=object)
    columns = {"prediction": classes[predicted], **score_columns(scores, record.classes)}
    truth, labels = _truth(record, table, warnings)
    if labels is not None:
        columns["actual"] = labels
    columns["warning"] = flags
    notes = [*samples.notes, *warnings]
    if model.calibration is None:
        notes.append(NO_PROBABILITIES)
    else:
        columns |= probability_columns(model.calibration.probabilities(scores), record.classes)
    frame = with_ids(columns, id_column, ids)
    return PredictedTable(model, samples, ids, scores, predicted, truth, frame, warnings, notes)


def _truth(record: ModelRecord, table: Table, warnings: list[str]) -> tuple[np.ndarray, np.ndarray | None]:
    """Each row's class as training would have read it: its position, and its name."""
    label, nothing = record.label, (np.full(table.n_rows, -1), None)
    if label.name not in table.kinds or table.column(label.name).isna().all():
        return nothing
    try:
        found = found_classes(
            table, Roles(label=label.name, threshold=label.cut_at, merge_spellings=False), []
        )
    except InputError:
        warnings.append(f"The column {quoted(label.name)} does not hold labels, so no error is measured.")
        return nothing
    key = spelling if label.merge_spellings else str
    meanings = {key(name): name for name in record.classes} | {key(old): new for old, new in label.merged}
    names = [meanings.get(key(name), name) for name in found.categories]
    places = [record.classes.index(name) if name in record.classes else -1 for name in names]
    truth = np.array([*places, -1])[found.codes]
    if strange := [name for name in names if name not in record.classes]:
        count = counted(int(((truth < 0) & (found.codes >= 0)).sum()), "row")
        warnings.append(f"The model has no class {listed(strange)}, so the error leaves out {count}.")
    return truth, np.array([*names, None], dtype=object)[found.codes]


def _doubts(record: ModelRecord, X: pd.DataFrame, ids: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Notes on values unlike any in training, and the same in brief for each row."""
    notes: dict[str, list[str]] = defaultdict(list)
    by_row: dict[int, list[str]] = defaultdict(list)
    for column in record.columns:
        for kind, where, text in _oddities(record, column, X[column.name]):
            if not len(rows := np.flatnonzero(where)):
                continue
            place = f"{counted(len(rows), 'row')} ({listed(ids[rows], 3)})"
            notes[kind].append(f"{quoted(column.name)} in {place}: {text}")
            for row in rows.tolist():
                by_row[row].append(f"{kind} in {column.name}")
    flags = np.full(len(X), "", dtype=object)
    for row, found in by_row.items():
        more = f" and {len(found) - 3:,} more" if len(found) > 3 else ""
        flags[row] = "; ".join(found[:3]) + more
    shown = []
    if record.columns and (blank := X.isna().all(axis=1).to_numpy()).any():
        flags[blank] = "every value is missing"
        shown.append(
            f"Every value that the model needs is missing in {counted(int(blank.sum()), 'row')} "
            f"({listed(ids[blank], 3)}). A prediction there says nothing about the sample."
        )
    for kind in sorted(notes):
        shown += notes[kind][:MOST_NOTES]
        if (rest := len(notes[kind]) - MOST_NOTES) > 0:
            shown.append(f"There is also some {kind} in {counted(rest, 'more column')}.")
    return shown, flags


def _oddities(
    record: ModelRecord, column: Column, values: pd.Series
) -> Iterator[tuple[str, np.ndarray, str]]:
    missing = values.isna().to_numpy()
    yield "missing value", missing, "no value, which is handled as it was in training."
    if column.levels is not None:
        boxes = boxes_of(column.levels)
        known = [*column.levels, *(one for one in values.dropna().unique() if has_known_boxes(one, boxes))]
        unseen = ~missing & ~values.isin(known).to_numpy()
        yield (
            "unseen level",
            unseen,
            f"{listed(values[unseen].unique())} did not occur in training, and counts as a rare level, "
            "or else as the average one.",
        )
    elif column.range is not None:
        (low, high), numbers = column.range, values.to_numpy(dtype=float)
        least, most = record.usual_range(column)
        far = (numbers < least) | (numbers > most)
        if far.any():
            yield (
                "far-out value",
                far,
                f"{numbers[far][0]:g} is far outside the training range, {low:g} to {high:g}. "
                "Check the units.",
            )
