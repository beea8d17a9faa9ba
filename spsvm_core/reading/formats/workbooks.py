"""Excel and OpenDocument workbooks → a grid."""

import datetime
import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import groupby, product
from typing import Any
from xml.etree import ElementTree

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Grid, make_grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import unknown

Place = tuple[int, int]  # row and column, from 0

_SMALL_SHEET = 2_000_000  # cells, which take seconds even if they are empty
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[ />])([^>]*)>")


@contextmanager
def _as_input_error() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except PasswordError as error:
        raise InputError("The workbook is locked with a password. Save a copy without one.") from error
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # of the Rust library; it cannot be imported
        faults = (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, ElementTree.ParseError)
        if is_panic or isinstance(error, faults):
            raise InputError("The workbook is damaged. Open it, and save it again or as CSV.") from error
        raise


def _open(data: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    if data.startswith(b"PK"):
        _check_size(data)
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def sheet_names(data: bytes) -> tuple[str, ...]:
    """Of the workbook that `data` holds, in their order."""
    with _as_input_error():
        return tuple(_open(data).sheet_names)


def read_workbook(
    data: bytes, options: ReadOptions, percents: bool, notes: list[str]
) -> tuple[Grid, tuple[str, ...], str]:
    """The grid of the chosen sheet (by default the fullest visible one), all sheets' names, and its name.

    With `percents`, a cell that is shown as 43% is read so, and not as the 0.43 that the workbook stores.
    """
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _as_input_error():
        book, is_ods = _open(data), _is_ods(data)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        load = partial(book.get_sheet_by_name, load_merged_cells=not is_ods)
        if options.sheet is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
            sheet = max(map(load, visible), key=lambda s: s.height * max(s.width - 1, 0.1))
        elif options.sheet in names:
            sheet = load(options.sheet)
        else:
            raise unknown("sheet", options.sheet, names)
        limits.check_shape(sheet.height - 1, sheet.width)
        rows, (top, left) = sheet.to_python(), sheet.start or (0, 0)
        if is_ods:
            merges, percentages = _ods_marks(data, book.sheet_names.index(sheet.name))
        else:
            merges, percentages = sheet.merged_cell_ranges, _xlsx_percentages(data, sheet.name)
    for row, column in percentages if percents else ():
        _show_as_percent(rows, row - top, column - left)
    spans = [
        (range(r0 - top, r1 - top + 1), range(c0 - left, c1 - left + 1)) for (r0, c0), (r1, c1) in merges
    ]
    merged_lines = {top + 1 + row for row in _fill_merged(rows, spans)}
    if any(len(down) > 1 for down, _ in spans):
        notes.append("Filled each range of merged cells with its value.")
    texts = (
        (line, list(map(_text, row)))
        for line, row in enumerate(rows, top + 1)
        if line > (options.skip_rows or 0)
    )
    return (
        replace(make_grid(texts, options.missing, typed=True), merged_lines=merged_lines),
        names,
        sheet.name,
    )


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    if isinstance(cell, datetime.timedelta):
        minutes, seconds = divmod(round(cell.total_seconds(), 3), 60)
        return f"{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return str(cell)


def _holds(rows: list[list[Any]], row: int, column: int) -> bool:
    return 0 <= row < len(rows) and 0 <= column < len(rows[row]) and rows[row][column] != ""


def _show_as_percent(rows: list[list[Any]], row: int, column: int) -> None:
    if _holds(rows, row, column) and type(rows[row][column]) in (int, float):
        rows[row][column] = f"{rows[row][column] * 100:.15g}%"


def _fill_merged(rows: list[list[Any]], spans: list[tuple[range, range]]) -> Iterator[int]:
    """Copy each merged cell over its rows and columns, and yield the rows where one spans several columns."""
    # Downwards first, so that a heading beside such a cell is not taken for a title.
    for down, across in sorted(spans, key=lambda span: len(span[1]) > 1):
        if not _holds(rows, down[0], across[0]):
            continue
        first = rows[down[0]]
        if len(across) > 1:
            if across[0] == 0 and first.count("") == len(first) - 1:
                continue  # a title or a remark, alone in its row
            yield down[0]
        for row in rows[down.start : down.stop]:
            row[across.start : across.stop] = [first[across[0]]] * len(row[across.start : across.stop])


def _is_ods(data: bytes) -> bool:
    return data.startswith(b"PK") and "content.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def _xlsx_percentages(data: bytes, sheet: str) -> list[Place]:
    """The cells that are shown as percentages. The library does not give number formats."""
    if not data.startswith(b"PK"):
        return []
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if not {"xl/styles.xml", "xl/workbook.xml"} <= set(archive.namelist()):
            return []
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
        formats = {"9", "10"} | {  # built in
            one.get("numFmtId")
            for one in styles.iterfind("{*}numFmts/{*}numFmt")
            if "%" in re.sub(r'"[^"]*"|[\\_].', "", one.get("formatCode", ""))
        }
        cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        marked = b"|".join(
            b"%d" % number for number, style in cell_styles if style.get("numFmtId") in formats
        )
        if not marked:
            return []
        content = archive.read(_sheet_path(archive, sheet))
    pattern = rb'<(?:\w+:)?c(?=[^>]* s="(?:%s)")[^>]* r="([A-Z]+)(\d+)"' % marked
    return [(int(row) - 1, _column_number(letters) - 1) for letters, row in re.findall(pattern, content)]


def _sheet_path(archive: zipfile.ZipFile, name: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    key = next(
        v for sheet in sheets if sheet.get("name") == name for k, v in sheet.items() if k.endswith("}id")
    )
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(link.get("Target", "") for link in links if link.get("Id") == key)
    return posixpath.normpath(posixpath.join("/xl", target))[1:]


def _ods_cells(content: bytes) -> Iterator[tuple[int, range, range, bytes]]:
    """Each cell with a value: its sheet's number, the rows and columns that it fills, and its attributes."""
    sheet, down, across = -1, range(0), range(0)
    for part in _ODS_PART.finditer(content):
        repeat = b"-repeated" in part[2] and re.search(rb"""-repeated=["'](\d+)""", part[2])
        times = int(repeat[1]) if repeat else 1
        if part[1] == b"table":
            sheet, down = sheet + 1, range(0)
        elif part[1] == b"table-row":
            down, across = range(down.stop, down.stop + times), range(0)
        else:
            across = range(across.stop, across.stop + times)
            if b"office:value" in part[2] or b"office:string-value" in part[2]:
                yield sheet, down, across, part[2]


def _ods_marks(data: bytes, wanted: int) -> tuple[list[tuple[Place, Place]], list[Place]]:
    """The corners of a sheet's merged cells, and its percentages. The library gives neither for ODS."""
    content = zipfile.ZipFile(io.BytesIO(data)).read("content.xml")
    merges, percentages = [], list[Place]()
    has_marks = b"-spanned" in content or b'value-type="percentage"' in content
    for sheet, down, across, attributes in _ods_cells(content) if has_marks else ():
        if sheet == wanted and b'value-type="percentage"' in attributes:
            percentages += product(down, across)
        if sheet == wanted and (spans := dict(re.findall(rb'(rows|columns)-spanned="(\d+)', attributes))):
            height, width = (int(spans.get(side, 1)) for side in (b"rows", b"columns"))
            merges.append(((down[0], across[0]), (down[0] + height - 1, across[0] + width - 1)))
    return merges, percentages


def _check_size(data: bytes) -> None:
    """The library lays a sheet out densely, so one stray far-off cell could take all the memory."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_unpacked(sum(entry.file_size for entry in archive.infolist()))
        for name in archive.namelist():
            if name == "content.xml":
                _check_ods(archive.read(name))
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", name):
                continue
            with archive.open(name) as stream:
                stated = re.search(rb'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096))
            if stated and _column_number(stated[1]) * int(stated[2]) <= min(
                limits.CELLS, max(_SMALL_SHEET, archive.getinfo(name).file_size)
            ):
                continue
            # Formatting alone can stretch the stated size: look at the cells that have content.
            rows = columns = filled = 0
            for cell in re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', archive.read(name)):
                rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
                filled += 1
            _check_extent(rows, columns, filled)


def _check_ods(content: bytes) -> None:
    for _, cells in groupby(_ods_cells(content), lambda cell: cell[0]):
        rows = columns = filled = 0
        for _, down, across, _ in cells:
            rows, columns, filled = down.stop, max(columns, across.stop), filled + len(down) * len(across)
        _check_extent(rows, columns, filled)


def _check_extent(rows: int, columns: int, filled: int) -> None:
    limits.check_shape(rows - 1, columns)
    if rows * columns > max(_SMALL_SHEET, 200 * filled):
        raise InputError(
            f"A sheet reaches row {rows:,} and column {columns:,}, but is nearly empty. "
            "Delete the stray cell far from the table."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
