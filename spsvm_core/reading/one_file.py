"""One file → a table: tell its format, find and arrange its cells, turn them if need be, and type them."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.reading import sources
from spsvm_core.reading.formats.arff import is_arff, read_arff
from spsvm_core.reading.formats.columnar import block_of_frame
from spsvm_core.reading.formats.delimited import read_delimited
from spsvm_core.reading.formats.h5ad import is_h5ad, read_h5ad
from spsvm_core.reading.formats.parquet import is_parquet, read_parquet
from spsvm_core.reading.formats.r_data import is_r_data, read_r_data
from spsvm_core.reading.formats.statistical import is_statistical, read_statistical
from spsvm_core.reading.formats.svmlight import is_svmlight, read_svmlight
from spsvm_core.reading.formats.workbooks import read_workbook
from spsvm_core.reading.headers import without_unit_rows
from spsvm_core.reading.layouts import arranged, table_in
from spsvm_core.reading.layouts.cls import is_cls, read_cls
from spsvm_core.reading.orientation import find_samples, turned
from spsvm_core.reading.totals import without_totals
from spsvm_core.tables import limits
from spsvm_core.tables.cells import EMPTY
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.guesses import MOST_CLASSES
from spsvm_core.tables.inference import type_columns
from spsvm_core.tables.missing_codes import code_text, codes_among, drop_codes, in_column, is_code
from spsvm_core.tables.names import ROW_NAME, distinct_names, spelt_as_expected
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.quantities import pair_numbers, part_names
from spsvm_core.tables.roles import Roles, complete_roles
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted

Source: TypeAlias = sources.Source | pd.DataFrame | Table

_COLUMNAR = {is_parquet: read_parquet, is_statistical: read_statistical, is_r_data: read_r_data}


def read_one(
    source: Source, name: str | None, options: ReadOptions, expected: Expected, default_name: str = "table"
) -> Table:
    """One file or data frame as a table. `default_name` is its name if it has none of its own."""
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        table = _read_frame(source, name or default_name, options, expected)
    else:
        table = _read_packed(source, name, options, expected, default_name)
    return _with_pairs_split(table, expected)


def _read_frame(frame: pd.DataFrame, name: str, options: ReadOptions, expected: Expected) -> Table:
    if options.long:
        notes: list[str] = []
        return _table_of(block_of_frame(frame, options, notes), name, options, expected, notes)
    frame = frame.T if options.samples_in == "columns" else frame
    return _sparing_classes(partial(_table_of_frame, frame, name, expected), options, expected)


def _table_of_frame(frame: pd.DataFrame, name: str, expected: Expected, options: ReadOptions) -> Table:
    if expected.is_new:  # its codes are those of training
        notes: list[str] = []
        titles = spelt_as_expected(list(map(str, frame.columns)), expected.names, notes)
        table = Table.from_frame(frame.set_axis(titles, axis=1), name, expected=expected, options=options)
        return replace(table, notes=(*notes, *table.notes))
    table = Table.from_frame(frame, name, options=options)
    values, names = np.array(table.numbers()), table.frame.columns[table.is_number]
    dropped = drop_codes(values, names.tolist(), options, guess=True)
    if not dropped.notes:
        return table
    parts = [pd.DataFrame(values, columns=names), table.frame.drop(columns=names)]
    return replace(
        table,
        frame=pd.concat(parts, axis=1)[table.frame.columns],
        notes=(*table.notes, *dropped.notes),
        formats=dropped.added_to(table.formats),
        undo=table.undo | dropped.undo,
    )


def _with_pairs_split(table: Table, expected: Expected) -> Table:
    """Each column such as '128/82' gets its two numbers beside it."""
    for name in table.frame.columns[~table.is_number].tolist():
        parts = part_names(name)
        is_pair = (
            any(part in expected.names for part in parts) if expected.is_new else table.kinds[name] == "pair"
        )
        if is_pair and not any(part in table.kinds for part in parts):
            place = table.frame.columns.get_loc(name) + 1
            numbers = pd.DataFrame(pair_numbers(table.frame[name]), columns=list(parts))
            frame = pd.concat([table.frame.iloc[:, :place], numbers, table.frame.iloc[:, place:]], axis=1)
            note = f"Split {quoted(name)} into its two numbers, which are kept or dropped together."
            if n_odd := int(table.frame[name].count() - numbers.count().min()):
                note += f" They are missing in {counted(n_odd, 'cell')} of other text."
            table = replace(table, frame=frame, notes=(*table.notes, note))
    return table


def _read_packed(
    source: sources.Source, name: str | None, options: ReadOptions, expected: Expected, default_name: str
) -> Table:
    notes: list[str] = []
    name, data = sources.fetch(source, name)
    _, data, members, member = sources.unpack(name, data, options.sheet)
    name = default_name if name == "table" else name
    if not members:
        return _read(data, name, options, expected, notes)
    notes.append(f"Read {quoted(member)} from the zip file, which holds {listed(members)}.")
    table = _read(data, name, replace(options, sheet=None), expected, notes)
    return replace(table, sheets=members, options=replace(table.options, sheet=member))


def _read(data: bytes, name: str, options: ReadOptions, expected: Expected, notes: list[str]) -> Table:
    if is_h5ad(data):
        return read_h5ad(data, name, options, notes)
    if read := next((read for knows, read in _COLUMNAR.items() if knows(data)), None):
        return _table_of(read(data, options, notes), name, options, expected, notes)
    if sources.is_workbook(data):
        # A model that recorded no formats learnt from the fractions that a workbook stores.
        grid, sheets, sheet = read_workbook(
            data, options, percents=bool(expected.formats) or not expected.is_new, notes=notes
        )
        if len(sheets) > 1:
            notes.append(f"Read the sheet {quoted(sheet)}, of {listed(sheets)}.")
        block, options = table_in(grid, options, expected, notes), replace(options, sheet=sheet)
        return replace(_table_of(block, name, options, expected, notes), sheets=sheets)
    data, encoding = _as_utf8(data, options.encoding, notes)
    options = replace(options, encoding=encoding, sheet=None)
    if is_svmlight(data):
        return replace(read_svmlight(data, name), notes=tuple(notes))
    if expected.facts and is_cls(data):
        return read_cls(data, name, options.cls_names)
    if is_arff(data):
        arff = read_arff(data, options)
        table = _typed_table(arff.block, name, options, expected, notes)
        is_class = table.kinds.get(arff.last) != "number" or arff.matrix is not None
        hints = {"label": arff.last} if is_class else {}
        return replace(table, matrix=arff.matrix, matrix_columns=arff.matrix_columns, hints=hints)
    grid, delimiter = read_delimited(data, options, notes)
    del data
    options = replace(options, delimiter=delimiter)
    return _table_of(table_in(grid, options, expected, notes), name, options, expected, notes)


def _as_utf8(data: bytes, encoding: str | None, notes: list[str]) -> tuple[bytes, str]:
    text, encoding = sources.decode(data, encoding)
    if encoding.startswith(("utf-16", "utf-32")):
        notes.append(f"Read the text as {encoding}.")
    elif encoding != "utf-8":
        notes.append(f"Read the text as {encoding}. If names look wrong, choose another encoding.")
    if len(text) == len(data) and text.isascii():
        return data, encoding
    return unicodedata.normalize("NFC", text).encode(errors="replace"), encoding


def _table_of(block: Block, name: str, options: ReadOptions, expected: Expected, notes: list[str]) -> Table:
    block = arranged(block, options, expected, notes)
    samples_in = "rows" if block.long else options.samples_in or block.samples_in
    samples_in = samples_in or (
        "rows" if expected.facts else find_samples(block, expected.names, expected.ids)
    )
    options = replace(options, header=block.header, samples_in=samples_in, long=block.long)
    block = turned(block, expected, notes) if samples_in == "columns" else without_unit_rows(block, notes)
    if not options.keep_totals:
        block = without_totals(block, notes)
    table = _typed_table(block, name, options, expected, notes)
    if not block.blank_rows or block.long or samples_in == "columns":
        return table
    return replace(table, blank_rows=tuple(block.body.max(axis=1).searchsorted(block.blank_rows).tolist()))


def _typed_table(
    block: Block, name: str, options: ReadOptions, expected: Expected, notes: list[str]
) -> Table:
    n_rows, width = block.body.shape
    if not n_rows:
        raise InputError("The file has no samples once its annotations are set aside. Choose another file.")
    limits.check_shape(n_rows, width)
    raw = list(block.names)
    if block.header:
        first = block.corner or re.sub(r"^#\s+", "", raw[0])
        names_rows = (block.cells.forms[block.body[:, 0]] != EMPTY).all() and any(raw)
        raw[0] = first or (ROW_NAME if names_rows else "")
    names = distinct_names(raw, range(width) if block.positions is None else block.positions.tolist(), notes)
    if not block.header:
        notes.append(f"Found no header, so the columns are named {listed(names, 2)}.")
    if expected.is_new:
        names = spelt_as_expected(names, expected.names, notes)
    if block.corner:
        expected = replace(expected, types={names[0]: "category", **expected.types})
    known = set(names)

    def read(options: ReadOptions) -> Table:
        typed = type_columns(block, names, options, expected)
        return Table(
            name,
            typed.frame,
            notes=(*notes, *typed.notes),
            hints={role: column for role, column in block.hints.items() if column in known},
            lows=typed.lows,
            options=replace(options, decimal=options.decimal or typed.decimal),  # type: ignore[arg-type]
            unused={column: why for column, why in block.unused.items() if column in known},
            formats={column: form for column, form in typed.formats.items() if column in known},
            undo=typed.undo,
        )

    return _sparing_classes(read, options, expected)


def _sparing_classes(read: Callable[[ReadOptions], Table], options: ReadOptions, expected: Expected) -> Table:
    """A code that is missing in every column stays a class in the label, if it is 0 or one of only two."""
    codes = codes_among(options.missing)
    if not codes:
        return read(options)
    words = tuple(marker for marker in options.missing if not is_code(marker))
    table = read(replace(options, missing=words, not_missing=(*options.not_missing, *map(code_text, codes))))
    features = () if expected.roles else tuple(name for name in expected.types if name in table.kinds)
    labels = [name for name in expected.roles if name in table.kinds]
    spared = []
    for name in filter(None, (*labels, complete_roles(table, Roles(features=features)).label)):
        if table.kinds[name] == "number" and table.profile.distinct[name] <= MOST_CLASSES:
            classes = codes if table.profile.distinct[name] == 2 else [0.0]
            spared += [in_column(name, code_text(code)) for code in classes]
    table = read(replace(options, not_missing=(*options.not_missing, *spared)))
    return replace(table, options=replace(table.options, not_missing=options.not_missing))
