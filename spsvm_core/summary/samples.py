"""What a reviewer asks about the samples: who they are, and whether there are enough."""

import numpy as np
import pandas as pd

from spsvm_core.summary.features import raw_columns
from spsvm_core.summary.task import summary_of
from spsvm_core.tables import Dataset
from spsvm_core.wording import counted, figure_of

MOST_LEVELS = 6
MOST_CLASSES = 12


def row_sets(dataset: Dataset) -> dict[str, np.ndarray]:
    """The columns of a table of characteristics, each as a mask of the rows."""
    sets = {"All": np.ones(len(dataset.y), bool)}
    codes, names = dataset.task.strata(dataset.y)
    if len(names) <= MOST_CLASSES:
        sets |= {
            name if dataset.label in name else f"{dataset.label}: {name}": codes == k
            for k, name in enumerate(names)
        }
    return sets | ({"Test rows": dataset.is_test} if dataset.is_test.any() else {})


def characteristics(dataset: Dataset, names: list[str]) -> list[list[str]]:
    """A header, and then a row for each number and each common level."""
    sets, frame = row_sets(dataset), raw_columns(dataset, slice(None), names)
    table = [["", *sets, "Missing"], ["Rows", *(f"{rows.sum():,}" for rows in sets.values()), ""]]
    if (subjects := dataset.subjects) is not None:
        table.append(["Subjects", *(f"{len(set(subjects[rows])):,}" for rows in sets.values()), ""])
    if (heights := summary_of(dataset.task).heights(dataset.y)) is not None:
        table.append([dataset.title, *(_quartiles(pd.Series(heights[rows])) for rows in sets.values()), ""])
    for name, column in frame.items():
        missing = _share(int(column.isna().sum()), len(column)) if column.hasnans else "0"
        parts = [column[rows].dropna() for rows in sets.values()]
        if column.dtype.kind == "f" and not parts[0].isin((0, 1)).all():
            table.append([str(name), *map(_quartiles, parts), missing])
            continue
        levels = [1] if column.dtype.kind == "f" else parts[0].value_counts().index[:MOST_LEVELS]
        for place, level in enumerate(levels):
            shares = (_share(int((part == level).sum()), len(part)) for part in parts)
            table.append([f"{name}: {level}", *shares, "" if place else missing])
        if column.dtype.kind != "f" and (rest := parts[0].nunique() - len(levels)) > 0:
            shares = (_share(int((~part.isin(levels)).sum()), len(part)) for part in parts)
            table.append([f"{name}: {counted(rest, 'other level')}", *shares, ""])
    return table


def _share(count: int, total: int) -> str:
    return f"{count:,} ({count / total:.0%})" if total else ""


def _quartiles(values: pd.Series) -> str:
    low, median, high = (figure_of(value).replace("-", "−") for value in values.quantile([0.25, 0.5, 0.75]))
    return f"{median} ({low} to {high})" if len(values) else ""


def missing_sentence(dataset: Dataset) -> str:
    if isinstance(dataset.X, pd.DataFrame):
        blank = dataset.X.isna().to_numpy()
        rows, columns = np.nonzero(blank)
    else:
        cells = dataset.X.tocoo()
        rows, columns = (places[np.isnan(cells.data)] for places in (cells.row, cells.col))
    if not len(rows):
        return f"No value is missing in any of the {counted(len(dataset.columns), 'feature')}."
    return (
        f"{counted(len(rows), 'value is', 'values are')} missing in all: in {len(np.unique(columns)):,} of "
        f"{counted(len(dataset.columns), 'feature')} and {len(np.unique(rows)):,} of {len(dataset.y):,} rows."
    )
