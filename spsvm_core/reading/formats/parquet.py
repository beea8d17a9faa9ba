"""Parquet → a block of cells."""

from json import JSONDecodeError
from typing import Any

import pyarrow as pa

from spsvm_core.reading.formats.columnar import block_of_columns, damage_reported, expanded_size, is_usable
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions

_UNNAMED_INDEX = "__index_level_0__"


def is_parquet(data: bytes) -> bool:
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def read_parquet(data: bytes, options: ReadOptions, notes: list[str]) -> Block:
    import pyarrow.parquet as pq

    faults = (pa.ArrowInvalid, pa.ArrowNotImplementedError, OSError, UnicodeError, JSONDecodeError)
    with damage_reported("Parquet file", *faults):
        file = pq.ParquetFile(pa.BufferReader(data))
        about, schema = file.metadata, file.schema_arrow
        limits.check_shape(about.num_rows, about.num_columns)
        groups = [about.row_group(i) for i in range(about.num_row_groups)]
        limits.check_unpacked(sum(group.total_byte_size for group in groups))
        # The stated sizes count a repeated text once, so such columns are first read as their codes.
        if coded := _dictionary_columns(file.schema, groups):
            codes = pq.ParquetFile(pa.BufferReader(data), metadata=about, read_dictionary=coded)
            limits.check_unpacked(sum(map(expanded_size, codes.read(coded, use_threads=False).columns)))
        nested = [(field.name, pa.array([], field.type)) for field in schema if not is_usable(field.type)]
        wanted = [field.name for field in schema if is_usable(field.type)] if nested else None
        table = file.read(wanted, use_threads=False)
        table.validate(full=True)
        index = (schema.pandas_metadata or {}).get("index_columns", [])
    columns = sorted(zip(table.column_names, table.columns, strict=True), key=lambda c: c[0] not in index)
    columns = [("" if name == _UNNAMED_INDEX else name, column) for name, column in columns]
    return block_of_columns([*columns, *nested], options, notes)


def _dictionary_columns(schema: Any, groups: list[Any]) -> list[str]:
    """The plain columns of text that Arrow can read as codes."""

    def is_coded(place: int) -> bool:
        encodings = " ".join(name for group in groups for name in group.column(place).encodings)
        return "DICTIONARY" in encodings and "DELTA" not in encodings

    return [
        column.path
        for place, column in enumerate(schema)
        if column.physical_type == "BYTE_ARRAY" and not column.max_repetition_level and is_coded(place)
    ]
