"""New samples for a fitted model: named columns, with the types that they had in training."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.reading.blank_rows import with_blank_rows
from spsvm_core.reading.one_file import Source, read_one
from spsvm_core.reading.reader import checked_options
from spsvm_core.tables.dataset import feature_frame, row_ids
from spsvm_core.tables.grid import Expected
from spsvm_core.tables.inference import low_value
from spsvm_core.tables.roles import Roles, complete_roles, naming_column
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, unknown


class AbsentColumns(InputError):
    """The table lacks columns that the model needs."""


@dataclass(frozen=True, eq=False)
class Samples:
    X: pd.DataFrame  # one row for each row of the file, in its order
    ids: np.ndarray
    id_column: str | None
    notes: tuple[str, ...]
    table: Table  # everything in the file


def low_values(table: Table, columns: Iterable[str]) -> dict[str, float]:
    """What stands for '<LOD' in these columns. New samples must not get it from their own lowest value."""
    names = [name for name in columns if table.kinds[name] == "number" and name in table.frame.columns]
    lows = low_value(table.frame[names].min().to_numpy(dtype=float), table.options.below_limit)
    found = {name: table.lows.get(name, float(low)) for name, low in zip(names, lows, strict=True)}
    return {name: low for name, low in found.items() if np.isfinite(low)}


def read_samples(
    source: Source, types: Mapping[str, str], lows: Mapping[str, float] | None = None, **options: Any
) -> Samples:
    """Read the columns named in `types` (from `feature_types`). No label is needed."""
    table = read_one(source, None, checked_options(options), Expected(types, (), types, lows or {}))
    absent = [name for name in types if name not in table.kinds]
    # An svmlight file does not mention its last columns if they are all zero.
    zeros = {name for name in absent if table.matrix is not None and name[:1] == "x" and name[1:].isdigit()}
    if absent := [name for name in absent if name not in zeros]:
        hint = unknown("column", absent[0], table.columns)
        raise AbsentColumns(
            f"The model needs {counted(len(absent), 'column')} that this table lacks: "
            f"{listed(absent)}. {hint}"
        )
    notes = list(table.notes)
    X = feature_frame(table, {name: types[name] for name in types if name in table.kinds}, notes, lows)
    X = X.reindex(columns=list(types), fill_value=0.0) if zeros else X
    numbers = X.select_dtypes("float")
    if infinite := numbers.columns[np.isinf(numbers.to_numpy(dtype=float)).any(axis=0)].tolist():
        raise InputError(
            f"There are infinite values in {listed(infinite)}. Replace them, or leave the cells empty."
        )
    roles = complete_roles(table, Roles(features=tuple(name for name in types if name in table.kinds)))
    key = naming_column(table, roles)
    if table.blank_rows and table is not source:  # only now, so that they sway no guess
        table, was = with_blank_rows(table)
        X = X.reindex(was).reset_index(drop=True)
    return Samples(X, row_ids(table, key), key, tuple(notes), table)
