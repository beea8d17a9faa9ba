"""The one way in for files: the page, the command and the library all come through here."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.frames import as_pandas
from spsvm_core.reading import sources
from spsvm_core.reading.as_trained import conformed, expecting, formats_for_test
from spsvm_core.reading.combine import (
    append_test,
    join_labels,
    no_ids,
    possible_keys,
    stored_types,
    with_labels_and_test,
)
from spsvm_core.reading.formats.workbooks import sheet_names
from spsvm_core.reading.one_file import Source, read_one
from spsvm_core.tables.date_parts import with_date_parts
from spsvm_core.tables.grid import Expected
from spsvm_core.tables.names import ROW_NAME
from spsvm_core.tables.options import CHOICES, AmbiguousInput, ReadOptions
from spsvm_core.tables.roles import complete_roles
from spsvm_core.tables.table import Table
from spsvm_core.wording import listed, quoted

Assemble: TypeAlias = Callable[[Table | None, ReadOptions], Table]  # the table, given its labels

_MOST_LABELS_SHEETS = 8
_LABELS_SHEET = re.compile(r"(?i)label|sample|meta|pheno|clinical|annot|class|outcome")


def read_table(
    source: Source,
    *,
    labels: Source | None = None,
    test: Source | None = None,
    name: str | None = None,
    expect: Collection[str] = (),
    ignore: Collection[str] = (),
    **options: Any,
) -> Table:
    """Read a table of samples, whatever its format. Every guess and repair is listed in its `notes`.

    Parameters
    ----------
    source : path, bytes, binary file or data frame
        Delimited text, Excel, ODS, Parquet, SPSS, Stata, SAS, R, AnnData, ARFF or svmlight, plain or
        compressed.
    labels : the same, optional
        Labels and other facts about the samples, joined by ID.
    test : the same, optional
        Held-out samples with the same columns.
    name : str, optional
        What to call the table; by default the file's name.
    expect : names, optional
        Columns that the table should have, such as the label. They help to tell which way round it is.
    ignore : names, optional
        Columns that the analysis will ignore, which the test file may therefore lack.
    **options
        Override a guess: `sheet`, `labels_sheet`, `join_on`, `encoding`, `delimiter`, `decimal` ("point" or
        "comma"), `header`, `skip_rows`, `samples_in` ("rows" or "columns"), `missing`, `not_missing`,
        `below_limit` ("half", "limit" or "missing"), `long` (a long table's columns of sample, feature and
        value, or `()` for a table that is not long), `keep_totals` and `cls_names` ("number" or
        "appearance"). A marker in `missing` or `not_missing` such as "pain=99" counts in that column only.
        `date_parts` names dates whose weekday, month and hour are added as columns.

    Raises
    ------
    InputError
        If the file cannot be read, or can be read in two ways.
    """
    settings = checked_options(options)
    source, labels, test = map(as_pandas, (source, labels, test))
    files = {"source": source, "labels": labels, "test": test}
    origin = {key: _file_name(file) for key, file in files.items() if file is not None}
    if not isinstance(source, pd.DataFrame | Table):
        name, source = sources.fetch(source, name)
        origin["source"] = origin["source"] or name
    assemble = partial(_assemble, source, name, test, expect, ignore)
    if labels is None and settings.labels_sheet is None:
        table = _with_own_labels(source, name, assemble, expect, settings)
    elif labels is None and not settings.labels_sheet:
        table = assemble(None, settings)
    elif labels is not None and not settings.labels_sheet:
        table = _with_matching_sheet(labels, assemble, settings)
    else:
        facts = _read_labels(source if labels is None else labels, settings, name if labels is None else None)
        table = assemble(facts, settings)
    table = with_date_parts(table, settings.date_parts)
    if strays := _markers_of_no_column(table, settings):
        table = _replace_keeping_profile(
            table, notes=(*table.notes, f"{listed(strays)} names no column of this table.")
        )
    if not all(origin.values()):
        return _replace_keeping_profile(table, origin={})
    given = {key: value for key, value in asdict(settings).items() if value != getattr(ReadOptions(), key)}
    if ignore and test is not None:
        given["ignore"] = tuple(ignore)
    if expect and not table.options.long:
        given["samples_in"] = table.options.samples_in
    given = {
        key: list(value) if isinstance(value, tuple) else value
        for key, value in given.items()
        if value is not None
    }
    return _replace_keeping_profile(table, origin=origin | given)


def _markers_of_no_column(table: Table, settings: ReadOptions) -> list[str]:
    markers = (marker.rpartition("=") for marker in (*settings.missing, *settings.not_missing))
    return [
        "".join(parts) for parts in markers if parts[0][:1].isalpha() and parts[0].strip() not in table.kinds
    ]


def _file_name(source: Source) -> str:
    """Empty for what is no file."""
    if isinstance(source, pd.DataFrame | Table):
        return ""
    return Path(source if isinstance(source, str | Path) else str(getattr(source, "name", ""))).name


def checked_options(options: Mapping[str, Any]) -> ReadOptions:
    """The keywords of `read_table` as options. Raises InputError for a value that none can have."""
    options = dict(options)
    for key in ("missing", "not_missing", "date_parts"):
        markers = options.get(key) or ()
        options[key] = (markers,) if isinstance(markers, str) else tuple(map(str, markers))
    if (long := options.get("long")) is not None:
        options["long"] = long = (long,) if isinstance(long, str) else tuple(map(str, long))
        if long and (len(long) != 3 or len(set(long)) != 3):
            raise InputError(
                "A long table needs three different columns. Name the sample, feature and value."
            )
    settings = ReadOptions(**options)
    for key, allowed in CHOICES.items():
        if options.get(key) not in (None, *allowed):
            raise InputError(f"{key} cannot be {quoted(options[key])}. Use one of {listed(allowed)}.")
    if (settings.skip_rows or 0) < 0:
        raise InputError("The number of rows to skip cannot be negative. Use 0 or more.")
    return settings


def _assemble(
    source: Source,
    name: str | None,
    test: Source | None,
    expect: Collection[str],
    ignore: Collection[str],
    facts: Table | None,
    settings: ReadOptions,
) -> Table:
    keys = {} if facts is None else possible_keys(facts, settings.join_on)
    if facts is not None and not keys and "by position" not in facts.hints:
        raise no_ids("The labels file")
    # Row numbers say nothing about which way round the table is, if there are real IDs too.
    real = [ids for key, ids in keys.items() if key != ROW_NAME] or keys.values()
    ids = {one for column in real for one in column} - {""}
    table = read_one(source, name, settings, Expected(set(expect), ids, roles=expect))
    if test is None:
        return table if facts is None else join_labels(table, facts, settings.join_on)
    roles = {*expect, *filter(None, [complete_roles(table).label])}
    same = expecting(stored_types(table), table.lows, formats_for_test(table), ids=ids, roles=roles)
    rows = _read_other("test file", test, None, replace(settings, sheet=None), same)
    if facts is None:
        return append_test(table, rows, ignore)
    return with_labels_and_test(table, facts, rows, settings.join_on, ignore)


def _read_other(
    what: str, source: Source, name: str | None, settings: ReadOptions, expected: Expected
) -> Table:
    try:
        return conformed(read_one(source, name, settings, expected, default_name=what), expected)
    except AmbiguousInput as doubt:
        raise AmbiguousInput(f"In the {what}: {doubt.question}", doubt.option, doubt.choices) from doubt
    except InputError as error:
        raise InputError(f"In the {what}: {error}") from error


def _read_labels(source: Source, settings: ReadOptions, name: str | None) -> Table:
    """The labels file has a layout of its own, but spells its values as the table does."""
    own = ReadOptions(
        sheet=settings.labels_sheet or None,
        decimal=settings.decimal,
        missing=settings.missing,
        not_missing=settings.not_missing,
        below_limit=settings.below_limit,
        keep_totals=settings.keep_totals,
        cls_names=settings.cls_names,
    )
    facts = _read_other("labels file", source, name, own, Expected(facts=True))
    if not own.sheet:
        return facts
    return replace(
        facts,
        name=own.sheet,
        notes=tuple(note for note in facts.notes if not note.startswith("Read the sheet")),
    )


def _replace_keeping_profile(table: Table, **how_it_was_read: Any) -> Table:
    """For changes that leave the cells alone. The profile takes a sort of every column."""
    recorded = replace(table, **how_it_was_read)
    vars(recorded).update({name: value for name, value in vars(table).items() if name == "profile"})
    return recorded


def _with_own_labels(
    source: Source, name: str | None, assemble: Assemble, expect: Collection[str], settings: ReadOptions
) -> Table:
    """A table that has no label is joined with a sheet of labels in the same workbook, if one matches."""
    table: Table | AmbiguousInput
    try:
        table = assemble(None, settings)
    except AmbiguousInput as doubt:
        table = doubt
    for sheet in _label_sheets(source, settings) if _lacks_label(table, expect) else ():
        chosen = replace(settings, labels_sheet=sheet)
        try:
            joined = assemble(_read_labels(source, chosen, name), chosen)
        except InputError:
            continue
        if joined.options.sheet != sheet:
            return joined
    if isinstance(table, AmbiguousInput):
        raise table
    return table


def _lacks_label(table: Table | AmbiguousInput, expect: Collection[str]) -> bool:
    if isinstance(table, AmbiguousInput):
        return True
    return bool(table.sheets) and (complete_roles(table).label is None or bool({*expect} - {*table.columns}))


def _with_matching_sheet(labels: Source, assemble: Assemble, settings: ReadOptions) -> Table:
    """Of a workbook's sheets, the one that gives the most samples a label."""
    name, sheets = None, list[str]()
    if not isinstance(labels, pd.DataFrame | Table):
        with suppress(InputError):  # reading it says so again, and names the file
            name, labels = sources.fetch(labels)
            sheets = _likeliest_first(sheets_of(labels))[:_MOST_LABELS_SHEETS]
    best, most, errors = None, -1.0, []
    for sheet in [None, *sheets]:  # None is the fullest
        chosen = replace(settings, labels_sheet=sheet)
        try:
            facts = _read_labels(labels, chosen, name)
            table = assemble(facts, chosen)
        except InputError as error:
            errors.append(error)
            continue
        label = complete_roles(table).label
        share = 0.0 if label is None else table.column(label).notna().mean()
        if share > most:
            settled = replace(table.options, labels_sheet=facts.options.sheet)
            best, most = _replace_keeping_profile(table, options=settled), share
        if most > 0.9:
            break
    if best is None:
        # A question, or a fault of the test file, comes from a sheet that got further than the others.
        of_likeliest_sheet = errors[1] if sheets else errors[0]
        raise next((error for error in errors if type(error) is not InputError), of_likeliest_sheet)
    return best


def sheets_of(data: bytes, member: str | None = None) -> tuple[str, ...]:
    """A workbook's sheets or a zip's files, if it can be opened. `member` is the file chosen in a zip."""
    with suppress(InputError):
        found = sources.unpack("", data, member)
        return found.members or (sheet_names(found.data) if sources.is_workbook(found.data) else ())
    return ()


def _likeliest_first(sheets: Collection[str]) -> list[str]:
    return sorted(sheets, key=lambda sheet: not _LABELS_SHEET.search(sheet)) if len(sheets) > 1 else []


def _label_sheets(source: Source, settings: ReadOptions) -> list[str]:
    return _likeliest_first(sheets_of(source, settings.sheet))[:3] if isinstance(source, bytes) else []
