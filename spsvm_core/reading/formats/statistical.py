"""SPSS, Stata and SAS files → a block of cells, with their value labels and missing codes applied."""

import io
import re
from typing import Any

import pandas as pd

from spsvm_core.reading.formats.columnar import block_of_frame, damage_reported
from spsvm_core.tables import limits
from spsvm_core.tables.convert import number_text
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed

# How a file starts → its program, and pyreadstat's function for it.
_KINDS = {
    rb"\$FL[23]@\(#\)": ("SPSS", "read_sav"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": ("Stata", "read_dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
}


def is_statistical(data: bytes) -> bool:
    return any(re.match(magic, data) for magic in _KINDS)


def read_statistical(data: bytes, options: ReadOptions, notes: list[str]) -> Block:
    import pyreadstat

    program, function = next(kind for magic, kind in _KINDS.items() if re.match(magic, data))

    def read(**settings: Any) -> Any:
        return getattr(pyreadstat, function)(io.BytesIO(data), encoding=options.encoding, **settings)

    with damage_reported(f"{program} file", pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        about = read(metadataonly=True, **({"user_missing": True} if program == "SPSS" else {}))[1]
        limits.check_shape(about.number_rows or 0, about.number_columns)
        # Not every file states its rows. One more than the limit shows that it is over.
        most = min(limits.ROWS, limits.CELLS // max(about.number_columns, 1)) + 1
        frame = read(row_limit=0 if (about.number_rows or 0) > 0 else most)[0]
        if about.missing_ranges:
            notes.append(
                f"Read the codes that the file declares missing as such in {listed(about.missing_ranges)}."
            )
        return block_of_frame(_labelled(frame, about.variable_value_labels, notes), options, notes)


def _labelled(frame: pd.DataFrame, labels: dict[str, dict[Any, str]], notes: list[str]) -> pd.DataFrame:
    """A column is a category if all its values have labels. A scale with labelled ends stays a number."""
    categories, partly = {}, []
    for name, meanings in labels.items():
        values = set(frame[name].dropna()) - {""}
        if values and values <= meanings.keys():
            categories[name] = frame[name].map(meanings).astype("category")
        elif frame[name].dtype.kind in "iuf":
            partly += [f"{name}: {number_text(v)} = {meanings[v]}" for v in sorted(values & meanings.keys())]
    if categories:
        notes.append(f"Used the file's value labels in {listed(categories)}.")
    if partly:
        notes.append(f"Kept the numbers where only some have labels: {listed(partly)}.")
    for name, column in categories.items():
        frame[name] = column
    return frame
