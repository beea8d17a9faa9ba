"""Typed columns → a block of cells, which is then arranged, turned and typed like any other table."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.cells import Cells, number_cells, parse_cells
from spsvm_core.tables.column_format import ordered_format
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed

_LARGEST_AMOUNT = 10**15  # a longer whole number is a code, which a float would spoil


@contextmanager
def damage_reported(what: str, *faults: type[Exception]) -> Iterator[None]:
    """`faults` are what the format's library raises on bytes that make no sense. Nothing else is damage."""
    try:
        yield
    except InputError:
        raise
    except faults as error:
        raise InputError(f"The {what} is damaged or cut short. Save or download it again.") from error


def is_usable(kind: pa.DataType) -> bool:
    """Whether a column of this type can hold numbers or text."""
    return not (
        pa.types.is_nested(kind) or (isinstance(kind, pa.BaseExtensionType) and kind.storage_type.num_fields)
    )


def block_of_columns(
    columns: Sequence[tuple[str, pa.Array | pa.ChunkedArray]], options: ReadOptions, notes: list[str]
) -> Block:
    """Numbers keep their values, and the rest is parsed as text is."""
    kinds, parts, skipped = list[tuple[str, pa.DataType]](), [], list[str]()
    limits.check_unpacked(sum(expanded_size(column) for _, column in columns))
    # Neighbours of one type are converted together: wide tables have thousands.
    for kind, group in groupby(columns, lambda column: column[1].type):
        run = list(group)
        chunks = [chunk for _, column in run for chunk in _chunks(column)]
        cells = _cells(pa.chunked_array(chunks, kind), options) if is_usable(kind) else None
        if cells is None:
            skipped += [name for name, _ in run]
        else:
            kinds += [(name, kind) for name, _ in run]
            parts.append(cells)
    if skipped:
        notes.append(f"Skipped {listed(skipped)}: lists, records and binary data cannot be used.")
    lengths = {len(column) for _, column in columns if is_usable(column.type)}
    if not kinds or lengths == {0}:
        raise InputError("The file holds no rows of numbers or text. Choose another file.")
    if len(lengths) > 1:
        raise InputError("The file's columns differ in length. Save it again as a plain table.")
    width, n_rows = len(kinds), lengths.pop()
    limits.check_shape(n_rows, width - 1)
    header = parse_cells([pa.array([name for name, _ in kinds])])
    body = width + np.arange(width * n_rows, dtype=np.int32).reshape(width, -1).T
    types = {name: "number" for name, kind in kinds if pa.types.is_floating(kind)}
    types |= {name: "category" for name, kind in kinds if pa.types.is_dictionary(kind)}
    index = np.vstack([np.arange(width, dtype=np.int32), body])
    ordered = (column for column in columns if getattr(column[1].type, "ordered", False))
    formats = {name: ordered_format(_chunks(c)[0].dictionary.to_pylist()) for name, c in ordered}
    return Block(Cells.joined([header, *parts]), index, True, True, types=types, formats=formats)


def block_of_frame(frame: pd.DataFrame, options: ReadOptions, notes: list[str]) -> Block:
    """An index of text becomes a first column with no name."""
    limits.check_shape(*frame.shape)
    named = [] if frame.index.dtype.kind in "iu" else [("", frame.index.to_series())]
    columns = [(str(name), _as_arrow(column)) for name, column in (*named, *frame.items())]
    return block_of_columns(columns, options, notes)


def expanded_size(column: pa.Array | pa.ChunkedArray) -> int:
    """The bytes of text that a dictionary's codes stand for, which may be a million times its own size."""
    if not pa.types.is_dictionary(column.type) or pa.types.is_primitive(column.type.value_type):
        return 0
    chunks = _chunks(column)
    sizes = (pc.binary_length(chunk.dictionary).take(chunk.indices) for chunk in chunks)
    return sum(pc.sum(size).as_py() or 0 for size in sizes)


def _chunks(column: pa.Array | pa.ChunkedArray) -> list[pa.Array]:
    return column.chunks if isinstance(column, pa.ChunkedArray) else [column]


def _as_arrow(column: pd.Series) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(column, from_pandas=True)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError, TypeError):
        return pa.array(column.astype("str"), from_pandas=True)


def _cells(column: pa.ChunkedArray, options: ReadOptions) -> Cells | None:
    """None for what has no text."""
    is_whole = pa.types.is_integer(column.type)
    if is_whole or pa.types.is_floating(column.type):
        values = column.cast(pa.float64(), safe=False).to_numpy()
        if not (is_whole and (np.abs(values) >= _LARGEST_AMOUNT).any()):
            return number_cells(values)
    try:
        return parse_cells([column.cast(pa.large_string()).combine_chunks()], options.missing)
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return None
