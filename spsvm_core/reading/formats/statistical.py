"""SPSS, Stata and SAS files → a block of cells, with their value labels and missing codes applied."""

import io
import math
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from spsvm_core.reading.formats.columnar import block_of_frame, damage_reported
from spsvm_core.tables import limits
from spsvm_core.tables.column_format import PLAIN, ColumnFormat
from spsvm_core.tables.convert import number_text
from spsvm_core.tables.grid import Block
from spsvm_core.tables.missing_codes import by_column, codes_among, in_column, is_code
from spsvm_core.tables.names import words
from spsvm_core.tables.options import ReadOptions, Undo
from spsvm_core.wording import listed

# How a file starts → its program, and pyreadstat's function for it.
_KINDS = {
    rb"\$FL[23]@\(#\)": ("SPSS", "read_sav"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00": ("Stata", "read_dta"),
    rb"\x00{12}\xc2\xea\x81\x60": ("SAS", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("SAS", "read_xport"),
}
# Value labels, as `words` writes them. Several may be joined, as in "Don't know/Refused".
_NON_ANSWER = re.compile(
    r"((refused?|refusal|declined?|(prefer|rather) not)( to)?( answer| say)?( |$)|(or|and) "
    r"|(do ?n ?o?t know|can ?n?o? ?t (say|choose|remember)|unknown|missing( data| value)?|skipped"
    r"|no (answer|response|data)|not (applicable|asked|answered|ascertained|stated|known|recorded|available)"
    r"|inapplicable|does not apply|dk|n ?a|iap)( |$))+"
)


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
    formats = {name: _format(about, name) for name in (*about.variable_value_labels, *about.missing_ranges)}
    formats = {name: form for name, form in formats.items() if name in frame}
    undo = _drop_non_answers(frame, formats, options, notes)
    _apply_labels(frame, about.variable_value_labels, notes)
    return replace(block_of_frame(frame, options, notes), formats=formats, undo=undo)


def _format(about: Any, name: str) -> ColumnFormat:
    meanings = about.variable_value_labels.get(name, {})
    numbers = sorted(code for code in meanings if not isinstance(code, str) and math.isfinite(code))
    labels = {number_text(code): meanings[code] for code in numbers}
    labels = labels or {code: text for code, text in meanings.items() if isinstance(code, str)}
    ranges = [(r["lo"], r["hi"]) for r in about.missing_ranges.get(name, ()) if not isinstance(r["lo"], str)]
    missing = {low for low, high in ranges if low == high and math.isfinite(low)}
    missing |= {code for code in numbers for low, high in ranges if low <= code <= high}
    return PLAIN.changed(labels=labels, missing=sorted(map(float, missing)))


def _drop_non_answers(
    frame: pd.DataFrame, formats: dict[str, ColumnFormat], options: ReadOptions, notes: list[str]
) -> Undo:
    """Make the codes labelled 'Refused' and the like missing, in `frame` and in `formats`."""
    found, markers = [], []
    for name, form in formats.items():
        if frame[name].dtype.kind not in "iuf":
            continue
        kept = codes_among(options.not_missing, name)
        codes = [
            float(code)
            for code, text in form.labels.items()
            if is_code(code) and _NON_ANSWER.fullmatch(words(text)) and float(code) not in kept
        ]
        if frame[name].mask(frame[name].isin(codes)).nunique() < 2:
            codes = []  # they are all that the column tells
        for code in sorted(set(codes) & set(frame[name].unique())):
            found.append(f"{name}: {number_text(code)} = {form.labels[number_text(code)]}")
            markers.append(in_column(name, number_text(code)))
        own = codes_among(by_column(options.missing, [name]).get(name, ()))  # before labels hide them
        frame[name] = frame[name].mask(frame[name].isin([*codes, *own]))
        formats[name] = form.changed(missing=sorted({*form.missing, *codes}))
    if not found:
        return {}
    notes.append(f"Read the codes that are labelled as no answer as missing: {listed(found)}.")
    return {notes[-1]: {"not_missing": tuple(markers)}}


def _apply_labels(frame: pd.DataFrame, labels: dict[str, dict[Any, str]], notes: list[str]) -> None:
    """A column is a category if all its values have labels. A scale with labelled ends stays a number."""
    categories, partly = [], []
    for name, meanings in labels.items():
        values = set(frame[name].dropna()) - {""}
        if values and values <= meanings.keys():
            frame[name] = frame[name].map(meanings).astype("category")
            categories.append(name)
        elif frame[name].dtype.kind in "iuf":
            partly += [f"{name}: {number_text(v)} = {meanings[v]}" for v in sorted(values & meanings.keys())]
    if categories:
        notes.append(f"Used the file's value labels in {listed(categories)}.")
    if partly:
        notes.append(f"Kept the numbers where only some have labels: {listed(partly)}.")
