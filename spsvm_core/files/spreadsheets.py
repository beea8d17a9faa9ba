"""CSV that a spreadsheet shows and does not run."""

import re

import pandas as pd

from spsvm_core.groups.writing import FORMULA
from spsvm_core.tables.convert import number_text

# Labels such as -1 and + start as a formula does, but no spreadsheet runs them.
_HARMLESS = re.compile(r"[-+]((\d+\.?\d*|\.\d+)(e[-+]?\d+)?)?", re.IGNORECASE | re.ASCII)


def _as_text(cell: object) -> object:
    runs = isinstance(cell, str) and FORMULA.match(cell.lstrip(" \n")) and not _HARMLESS.fullmatch(cell)
    return f"'{cell}" if runs else cell


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """Numbers keep every digit. Text that would run as a formula gets an apostrophe before it."""
    safe = frame.copy(deep=False)
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            safe.isetitem(place, frame.iloc[:, place].astype(object).map(_as_text))
    header = [_as_text(str(name)) for name in frame.columns]
    text = safe.to_csv(index=False, header=header, float_format=number_text, lineterminator="\r\n")
    # Excel needs the mark to read UTF-8, and some other readers stumble on it.
    return text.encode("utf-8" if text.isascii() else "utf-8-sig")
