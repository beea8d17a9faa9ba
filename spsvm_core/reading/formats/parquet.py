"""Parquet → a block of cells."""

import pyarrow as pa

from spsvm_core.reading.formats.columnar import block_of_columns, damage_reported
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions

_UNNAMED_INDEX = "__index_level_0__"


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def read_parquet(data: bytes, options: ReadOptions, notes: list[str]) -> Block:
    import pyarrow.parquet as pq

    with damage_reported("Parquet file"):
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.check_shape(about.num_rows, about.num_columns)
        limits.check_unpacked(sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups)))
        table = file.read(use_threads=False)
        table.validate(full=True)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        columns = sorted(zip(table.column_names, table.columns, strict=True), key=lambda c: c[0] not in index)
        return block_of_columns([("" if n == _UNNAMED_INDEX else n, c) for n, c in columns], options, notes)
