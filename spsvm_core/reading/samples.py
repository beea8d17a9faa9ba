"""New samples for a fitted model: named columns, with the types that they had in training."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.frames import as_pandas
from spsvm_core.reading.as_trained import conformed, expecting
from spsvm_core.reading.one_file import Source, read_one
from spsvm_core.reading.reader import checked_options
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.dataset import feature_frame, row_ids
from spsvm_core.tables.date_parts import with_needed_parts
from spsvm_core.tables.names import LABELS, names_an_id, words
from spsvm_core.tables.roles import Roles, complete_roles, naming_column
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, unknown

_FIRST_COLUMNS = 20


class AbsentColumns(InputError):
    """The table lacks columns that the model needs."""


@dataclass(frozen=True, eq=False)
class Samples:
    X: pd.DataFrame  # one row for each row of the file, in its order
    ids: np.ndarray
    id_column: str | None
    notes: tuple[str, ...]
    table: Table  # everything in the file


def read_samples(
    source: Source,
    types: Mapping[str, str],
    lows: Mapping[str, float] | None = None,
    formats: Mapping[str, ColumnFormat] | None = None,
    **options: Any,
) -> Samples:
    """Read the columns named in `types` (from `feature_types`). No label is needed.

    `lows` gives what '<LOD' stands for in each column, and `formats` (from `formats_of`) how each was written
    in training. The options are those of `read_table`.
    """
    expected = expecting(types, lows or {}, formats or {})
    table = read_one(as_pandas(source), None, checked_options(options), expected)
    table = conformed(with_needed_parts(table, types, dict(expected.formats)), expected)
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
    X = feature_frame(table, {name: types[name] for name in types if name in table.kinds}, notes)
    X = X.reindex(columns=list(types), fill_value=0.0) if zeros else X
    numbers = X.select_dtypes("float")
    if infinite := numbers.columns[np.isinf(numbers.to_numpy(dtype=float)).any(axis=0)].tolist():
        raise InputError(
            f"There are infinite values in {listed(infinite)}. Replace them, or leave the cells empty."
        )
    roles = complete_roles(table, Roles(features=tuple(name for name in types if name in table.kinds)))
    key = naming_column(table, roles) or _names_of_rows(table, expected.names)
    if table.blank_rows and table is not source:  # only now, so that they sway no guess
        table, was = _with_blank_rows(table)
        X = X.reindex(was).reset_index(drop=True)
    return Samples(X, row_ids(table, key), key, tuple(notes), table)


def _names_of_rows(table: Table, used: Collection[str]) -> str | None:
    """Too few rows give no ID away, so take a column that the model does not use and that never repeats."""
    facts = table.profile
    spare = [
        name for name in facts.index[facts.distinct == table.n_rows][:_FIRST_COLUMNS] if name not in used
    ]
    named = [name for name in spare if names_an_id(name) or "name" in words(name).split()]
    texts = [name for name in spare if table.kinds[name] == "category" and words(name) not in LABELS]
    return next(iter(named + texts), None)


def _with_blank_rows(table: Table) -> tuple[Table, np.ndarray]:
    """The table with them back in their places, and for each row where it was before: -1 if it is blank."""
    was = np.insert(np.arange(table.n_rows), list(table.blank_rows), -1)
    return replace(table, frame=table.frame.reindex(was).reset_index(drop=True), blank_rows=()), was
