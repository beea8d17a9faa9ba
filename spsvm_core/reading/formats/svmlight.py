"""svmlight (LIBSVM) text → a sparse table."""

import io
import re
from dataclasses import replace
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.table import Table


def is_svmlight(data: bytes) -> bool:
    lines = [line.split(b"#")[0].strip() for line in data[:65536].splitlines()[:50]]
    starts = [
        re.match(rb"[-+]?[\d.]+(?:,\d+)*(\s+(qid|\d+):[-+.\deE]+(\s|$)|$)", line) for line in lines if line
    ]
    return bool(starts and starts[0]) and any(start and start[1] for start in starts[:10])


def read_svmlight(data: bytes, name: str) -> Table:
    """Column x7 holds index 7, whether the file counts from 0 or from 1."""
    data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    limits.check_shape(data.count(b"\n"), 1)
    if re.search(rb"(?m)^\d+,\d+[\d,]*\s", data):
        raise InputError(
            "This is a multilabel svmlight file, and a model predicts only one label. "
            "Keep one label in each row."
        )
    if (loaded := _load(data)) is None:
        raise InputError(
            f"Line {_first_bad_line(data.splitlines(keepends=True)):,} is not in svmlight form: a label, "
            "then index:value pairs with rising indices. Mend it, or save the file again if it was cut short."
        )
    matrix, labels = loaded
    limits.check_shape(matrix.shape[0], matrix.shape[1] - 1, dense=False)
    first = 0 if (matrix.indices == 0).any() else 1
    table = Table.from_sparse(matrix[:, first:], labels, name)
    return replace(table, matrix_columns=tuple(f"x{index}" for index in range(first, matrix.shape[1])))


def _load(data: bytes) -> Any:
    from sklearn.datasets import load_svmlight_file  # slow to import, and seldom needed

    try:
        return load_svmlight_file(io.BytesIO(data), zero_based=True)
    except (ValueError, OverflowError, IndexError):
        return None


def _first_bad_line(lines: list[bytes]) -> int:
    low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if _load(b"".join(lines[low:middle])) is None else (middle, high)
    return low + 1
