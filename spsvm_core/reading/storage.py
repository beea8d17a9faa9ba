"""A table ↔ bytes, exactly.

The bytes are a Parquet file of one row: a JSON description and a few flat arrays. One Parquet column for each
column of the table would take seconds on wide data.
"""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import scipy

from spsvm_core.documents import TABLE
from spsvm_core.errors import InputError
from spsvm_core.reading.reader import checked_options
from spsvm_core.tables import limits
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.table import Table


def table_to_bytes(table: Table) -> bytes:
    """The table with its notes, options and formats, as a project file holds it."""
    about = {
        "version": TABLE.version,
        "name": table.name,
        "n_rows": table.n_rows,
        # A column's categories, or null for numbers.
        "columns": [
            [name, None if t.kind == "f" else t.categories.tolist()] for name, t in table.frame.dtypes.items()
        ],
        "matrix_columns": None if table.matrix is None else table.matrix_columns,
        "notes": table.notes,
        "hints": table.hints,
        "lows": table.lows,
        "options": asdict(table.options),
        "sheets": table.sheets,
        "origin": table.origin,
        "unused": table.unused,
        "joined": table.joined,
        "formats": {name: form.model_dump(exclude_defaults=True) for name, form in table.formats.items()},
    }
    arrays = {"numbers": table.numbers().T.ravel(), "codes": table.codes.T.ravel()}
    if table.matrix is not None:
        arrays |= {part: getattr(table.matrix, part) for part in ("data", "indices", "indptr")}
    row = {
        name: pa.LargeListArray.from_arrays([0, len(array)], pa.array(array))
        for name, array in arrays.items()
    }
    sink = pa.BufferOutputStream()
    stored = pa.table({"about": pa.array([json.dumps(about)], pa.large_string()), **row})
    pq.write_table(stored, sink, compression="zstd", write_statistics=False, write_page_checksum=True)
    return sink.getvalue().to_pybytes()


def table_from_bytes(data: bytes) -> Table:
    """From `table_to_bytes` of any release. Raises InputError if the bytes are damaged."""
    try:
        return _restore(pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True))
    except (InputError, MemoryError):
        raise
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError("The stored table is damaged. Use another copy of the file.") from error


def _restore(file: pq.ParquetFile) -> Table:
    groups = [file.metadata.row_group(i) for i in range(file.metadata.num_row_groups)]
    limits.check_unpacked(
        max(sum(g.column(i).num_values for g in groups) for i in range(file.metadata.num_columns)) * 8
    )
    limits.check_unpacked(sum(group.total_byte_size for group in groups))
    stored = file.read(use_threads=False)
    about = TABLE.upgraded(json.loads(stored["about"][0].as_py()))

    def array(name: str) -> np.ndarray:
        return stored[name][0].values.to_numpy(zero_copy_only=False, writable=True)

    n_rows, levels = about["n_rows"], dict(about["columns"])
    limits.check_shape(n_rows, len(levels))
    numeric = [name for name in levels if levels[name] is None]
    texts = [name for name in levels if levels[name] is not None]
    numbers = array("numbers").astype(float, copy=False).reshape(len(numeric), n_rows).T
    codes = array("codes").reshape(len(texts), n_rows)
    categories = {
        name: pd.Categorical.from_codes(column, pd.Index(levels[name], dtype="str"))
        for name, column in zip(texts, codes, strict=True)
    }
    parts = [
        pd.DataFrame(numbers, columns=pd.Index(numeric, dtype="str"), copy=False),
        pd.DataFrame(categories),
    ]
    frame = pd.concat(parts if texts else parts[:1], axis=1)[list(levels)]
    matrix, matrix_columns = None, tuple(about["matrix_columns"] or ())
    if about["matrix_columns"] is not None:
        matrix = scipy.sparse.csr_matrix(
            (array("data"), array("indices"), array("indptr")), (n_rows, len(matrix_columns))
        )
        matrix.check_format()
    return Table(
        str(about["name"]),
        frame,
        matrix,
        matrix_columns,
        tuple(map(str, about["notes"])),
        {role: name for role, name in about["hints"].items() if name in levels},
        dict(about["lows"]),
        checked_options(about["options"]),
        tuple(about["sheets"]),
        origin=dict(about["origin"]),
        unused={name: str(why) for name, why in about["unused"].items() if name in levels},
        joined=tuple(about["joined"]),
        formats={name: ColumnFormat.model_validate(form) for name, form in about["formats"].items()},
    )
