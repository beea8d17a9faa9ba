"""The one way in for files."""

import gzip
import io
from pathlib import Path
from typing import IO

import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.table import Table


def read_table(source: str | Path | bytes | IO[bytes], *, name: str | None = None) -> Table:
    if isinstance(source, str | Path):
        name, data = name or Path(source).name, Path(source).read_bytes()
    else:
        data = source if isinstance(source, bytes) else source.read()
    if data.startswith(b"\x1f\x8b"):
        data = gzip.decompress(data)
    try:
        frame = pd.read_csv(io.BytesIO(data))
    except ValueError as error:
        raise InputError(f"The file cannot be read as a table: {error}") from error
    return Table.from_frame(frame, name or "table")
