"""Typed columns → a block of cells, which is then arranged, turned and typed like any other table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.cells import parse_cells
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed


@contextmanager
def damage_reported(what: str) -> Iterator[None]:
    """A library that meets a damaged file may raise anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"The {what} is damaged or cut short. Save or download it again.") from error


def block_of_columns(
    columns: Sequence[tuple[str, pa.ChunkedArray]], options: ReadOptions, notes: list[str]
) -> Block:
    kinds, texts, skipped = list[tuple[str, pa.DataType]](), [], list[str]()
    # Neighbours of one type are converted together: wide tables have thousands.
    for kind, group in groupby(columns, lambda column: column[1].type):
        run = list(group)
        text = _as_text(pa.chunked_array([chunk for _, column in run for chunk in column.chunks], kind))
        if text is None:
            skipped += [name for name, _ in run]
        else:
            kinds += [(name, kind) for name, _ in run]
            texts.append(text)
    if skipped:
        notes.append(f"Skipped {listed(skipped)}: lists, records and binary data cannot be used.")
    if not kinds or not (n_rows := len(columns[0][1])):
        raise InputError("The file holds no rows of numbers or text. Choose another file.")
    cells, width = parse_cells([pa.array([name for name, _ in kinds]), *texts], options.missing), len(kinds)
    body = width + np.arange(width * n_rows, dtype=np.int32).reshape(width, -1).T
    types = {name: "number" for name, kind in kinds if pa.types.is_floating(kind)}
    types |= {name: "category" for name, kind in kinds if pa.types.is_dictionary(kind)}
    return Block(cells, np.vstack([np.arange(width, dtype=np.int32), body]), True, True, types=types)


def block_of_frame(frame: pd.DataFrame, options: ReadOptions, notes: list[str]) -> Block:
    """An index of text becomes a first column with no name."""
    limits.check_shape(*frame.shape)
    named = [] if frame.index.dtype.kind in "iu" else [("", frame.index.to_series())]
    columns = [
        (str(name), pa.chunked_array([_as_arrow(column)])) for name, column in (*named, *frame.items())
    ]
    return block_of_columns(columns, options, notes)


def _as_arrow(column: pd.Series) -> pa.Array:
    try:
        array = pa.array(column, from_pandas=True)
    except (pa.ArrowException, TypeError):
        array = pa.array(column.astype("str"), from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _as_text(column: pa.ChunkedArray) -> pa.Array | None:
    """Floats come back from their text exactly."""
    try:
        if pa.types.is_floating(column.type):
            column = column.cast(pa.float64())
        return column.cast(pa.large_string()).combine_chunks()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return None
