"""What casts doubt on the predictions for new rows: values, or a whole cohort, unlike those of training."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from spsvm_core.files.model_record import Column, ModelRecord
from spsvm_core.frames import dense, is_sparse
from spsvm_core.preprocessing.ticks import boxes_of, has_known_boxes
from spsvm_core.reading import Samples
from spsvm_core.wording import counted, listed, quoted

MOST_NOTES = 10  # of each kind
_FAR = 0.5  # of the training range's width, beyond either end
_BEYOND = "value beyond the training range"
_FEWEST_ROWS = 5
_LARGE = 0.5  # standard deviations
_CLEAR = 3.0  # standard errors
_SPREAD_RATIO = 3.0
_MOST_NAMED = 5


class Doubts(NamedTuple):
    warnings: list[str]
    notes: list[str]  # on what any new cohort shows
    flags: np.ndarray  # (N,): each row's own, in brief


def doubts_about(
    record: ModelRecord, samples: Samples, ids: np.ndarray, encoded: Any, sources: Sequence[str]
) -> Doubts:
    """`encoded` holds the samples' rows, and `sources` names the feature behind each of its columns."""
    doubts, table = _unusual_values(record, samples.X, ids), samples.table
    if (known := record.moments) is not None and len(known.means):
        categorical = {column.name for column in record.columns if column.type != "number"}
        if shift := _shift_warning(encoded, sources, known.means, known.deviations, known.rows, categorical):
            doubts.warnings.insert(0, shift)
    if table.options.header is False and record.unnamed_columns not in (None, len(table.columns)):
        doubts.warnings.append(
            f"With no header, columns are matched by position, and this file has {len(table.columns):,} "
            f"where the training file had {record.unnamed_columns:,}. Check that none has moved."
        )
    return doubts


def _unusual_values(record: ModelRecord, X: pd.DataFrame, ids: np.ndarray) -> Doubts:
    notes: dict[str, list[str]] = defaultdict(list)
    by_row: dict[int, list[str]] = defaultdict(list)
    for column in record.columns:
        for kind, where, text in _kinds_of_value(record, column, X[column.name]):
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
    beyond = notes.pop(_BEYOND, [])
    for kind in sorted(notes):
        shown += notes[kind][:MOST_NOTES]
        if (rest := len(notes[kind]) - MOST_NOTES) > 0:
            shown.append(f"There is also some {kind} in {counted(rest, 'more column')}.")
    return Doubts(shown, beyond[:MOST_NOTES], flags)


def _kinds_of_value(
    record: ModelRecord, column: Column, values: pd.Series
) -> Iterator[tuple[str, np.ndarray, str]]:
    """For each kind of unusual value: its name, the rows that have one, and what to say of them."""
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
        far = _outside(record, column, numbers, _FAR)
        span = f"the training range, {low:g} to {high:g}"
        if far.any():
            yield "far-out value", far, f"{numbers[far][0]:g} is far outside {span}. Check the units."
        if (beyond := ~far & _outside(record, column, numbers, record.tolerance)).any():
            yield _BEYOND, beyond, f"{numbers[beyond][0]:g} is outside {span}, so the model extrapolates."


def _outside(record: ModelRecord, column: Column, numbers: np.ndarray, share: float) -> np.ndarray:
    """Which pass the training range by over this share of it, on the scale on which the model sees them."""
    (low, high), numeric = column.range or (0, 0), record.preprocessing["numeric"]
    least, most = low - share * (high - low), high + share * (high - low)
    if numeric["floor"][numeric["names"].index(column.name)]:
        least, most = (low / (high / low) ** share, high * (high / low) ** share) if low > 0 else (0, most)
    return (numbers < least) | (numbers > most)


def moments(X: Any) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation."""
    if not is_sparse(X):
        return X.mean(axis=0), X.std(axis=0)
    mean, squares = (np.asarray(part.mean(axis=0)).ravel() for part in (X, X.multiply(X)))
    return mean, np.sqrt(np.maximum(squares - mean**2, 0))


def _shift_warning(
    X: Any,
    sources: Sequence[str],
    means: Sequence[float],
    deviations: Sequence[float],
    n_training: int,
    categorical: set[str],
) -> str | None:
    """`X` holds the new rows, encoded. `means` and `deviations` are the training rows' own."""
    if (n_rows := X.shape[0]) < _FEWEST_ROWS or not X.shape[1]:
        return None
    with np.errstate(all="ignore"):
        (mean, deviation), unit = moments(X), np.where(np.array(deviations) > 1e-9, deviations, np.nan)
        shifts, ratios = (mean - means) / unit, deviation / unit
        # One far cell moves the mean, but it also widens the error, and has a warning of its own.
        errors = np.sqrt(np.maximum(ratios, 1) ** 2 / n_rows + 1 / n_training)
    found: dict[str, str] = {}
    for column in np.argsort(-np.nan_to_num(np.abs(shifts)), kind="stable"):
        name, shift = sources[column], shifts[column]
        if abs(shift) > max(_LARGE, _CLEAR * errors[column]):
            side = "higher" if shift > 0 else "lower"
            found.setdefault(
                name,
                "has other shares of its levels"
                if name in categorical
                else f"is {abs(shift):.2g} standard deviations {side}",
            )
        elif (
            n_rows >= 30
            and name not in categorical
            and _is_widened(X[:, [column]], means[column], unit[column])
        ):
            found.setdefault(name, "is far more spread out")
    if not found:
        return None
    named = "; ".join(f"{quoted(name)} {how}" for name, how in list(found.items())[:_MOST_NAMED])
    return (
        f"These rows differ from the training rows in {len(found):,} of the model's "
        f"{counted(len(set(sources)), 'column')}: {named}. Unless they hold another mix of cases, the "
        "predictions may be far off. Check the units and the normalisation, "
        "or fit the model again with such rows."
    )


def _is_widened(column: Any, mean: float, deviation: float) -> bool:
    """Whether over a quarter of the values lie where, by Chebyshev's inequality, at most a ninth did."""
    return bool((np.abs(dense(column) - mean) > _SPREAD_RATIO * deviation).mean() > 0.25)
