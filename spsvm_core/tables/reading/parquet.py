"""Parquet → a block of cells, which is then turned and typed like any other table."""

from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.cells import parse_cells
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed

_UNNAMED_INDEX = "__index_level_0__"


def read_parquet(data: bytes, options: ReadOptions, notes: list[str]) -> Block:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        table = file.read(use_threads=False)
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        columns = sorted(zip(table.column_names, table.columns, strict=True), key=lambda c: c[0] not in index)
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
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError("The Parquet file is damaged or cut short. Save or download it again.") from error
    if skipped:
        notes.append(f"Skipped {listed(skipped)}: lists, records and binary data cannot be used.")
    if not kinds or not table.num_rows:
        raise InputError("The Parquet file holds no rows of numbers or text. Choose another file.")
    names = pa.array(["" if name == _UNNAMED_INDEX else name for name, _ in kinds])
    cells, width = parse_cells([names, *texts], options.missing), len(kinds)
    body = width + np.arange(width * table.num_rows, dtype=np.int32).reshape(width, -1).T
    types = {name: "number" for name, kind in kinds if pa.types.is_floating(kind)}
    types |= {name: "category" for name, kind in kinds if pa.types.is_dictionary(kind)}
    return Block(cells, np.vstack([np.arange(width, dtype=np.int32), body]), True, True, types=types)


def _as_text(column: pa.ChunkedArray) -> pa.Array | None:
    """Floats come back from their text exactly."""
    try:
        if pa.types.is_floating(column.type):
            column = column.cast(pa.float64())
        return column.cast(pa.large_string()).combine_chunks()
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
        return None
