"""One file → a table: tell its format, find and arrange its cells, turn them if need be, and type them."""

import re
import unicodedata
from dataclasses import replace
from typing import TypeAlias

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
from spsvm_core.reading.layouts import arranged, table_in
from spsvm_core.reading.layouts.cls import is_cls, read_cls
from spsvm_core.reading.orientation import find_samples, turned
from spsvm_core.reading.rectangle import without_unit_rows
from spsvm_core.tables import limits
from spsvm_core.tables.cells import EMPTY, numbers_among
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.guesses import MOST_CLASSES
from spsvm_core.tables.inference import type_columns
from spsvm_core.tables.names import ROW_NAME, distinct_names
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.roles import Roles, complete_roles
from spsvm_core.tables.table import Table
from spsvm_core.wording import listed, quoted

Source: TypeAlias = sources.Source | pd.DataFrame | Table

_COLUMNAR = {is_parquet: read_parquet, is_statistical: read_statistical, is_r_data: read_r_data}


def read_one(
    source: Source, name: str | None, options: ReadOptions, expected: Expected, default_name: str = "table"
) -> Table:
    """One file or data frame as a table."""
    notes: list[str] = []
    if isinstance(source, Table):
        return source
    if isinstance(source, pd.DataFrame):
        name = name or default_name
        if options.long:
            return _table_of(block_of_frame(source, options, notes), name, options, expected, notes)
        frame = source.T if options.samples_in == "columns" else source
        return Table.from_frame(frame, name, types=expected.types, lows=expected.lows, options=options)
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
        grid, sheets, sheet = read_workbook(data, options)
        if len(sheets) > 1:
            notes.append(f"Read the sheet {quoted(sheet)}, of {listed(sheets)}.")
        block, options = table_in(grid, options, expected, notes), replace(options, sheet=sheet)
        return replace(_table_of(block, name, options, expected, notes), sheets=sheets)
    data, encoding = _as_utf8(data, options.encoding, notes)
    options = replace(options, encoding=encoding, sheet=None)
    if is_svmlight(data):
        return replace(read_svmlight(data, name), notes=tuple(notes))
    if expected.facts and is_cls(data):
        return read_cls(data, name)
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
    if encoding != "utf-8":
        sure = encoding.startswith(("utf-16", "utf-32"))
        notes.append(
            f"Read the text as {encoding}." + " If names look wrong, choose another encoding." * (not sure)
        )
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
    types = {names[0]: "category", **expected.types} if block.corner else expected.types
    known = set(names)

    def table_with(options: ReadOptions, spared: dict[str, list[float]]) -> Table:
        typed = type_columns(block, names, options, types, expected.lows, spared=spared)
        return Table(
            name,
            typed.frame,
            notes=(*notes, *typed.notes),
            hints={role: column for role, column in block.hints.items() if column in known},
            lows=typed.lows,
            options=replace(options, decimal=options.decimal or typed.decimal),  # type: ignore[arg-type]
            unused={column: why for column, why in block.unused.items() if column in known},
        )

    if not (codes := numbers_among(options.missing)):
        return table_with(options, {})
    words = tuple(marker for marker in options.missing if not numbers_among([marker]))
    return table_with(
        options, _classes_among(codes, table_with(replace(options, missing=words), {}), expected)
    )


def _classes_among(codes: list[float], table: Table, expected: Expected) -> dict[str, list[float]]:
    """The missing-value codes that are classes in the label: 0, and any without which one class is left."""
    features = () if expected.roles else tuple(name for name in expected.types if name in table.kinds)
    named = [name for name in expected.roles if name in table.kinds]
    spared = {}
    for name in filter(None, (*named, complete_roles(table, Roles(features=features)).label)):
        if table.kinds[name] == "number" and table.profile.distinct[name] <= MOST_CLASSES:
            spared[name] = codes if table.profile.distinct[name] == 2 else [0.0]
    return spared
