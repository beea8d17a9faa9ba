"""Excel and OpenDocument workbooks → a grid."""

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Grid, make_grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import unknown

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
        if is_panic or isinstance(
            error, CalamineError | zipfile.BadZipFile | zlib.error | EOFError | OSError
        ):
            raise InputError("The workbook is damaged. Open it, and save it again or as CSV.") from error
        raise


def _open(data: bytes) -> Any:
    from python_calamine import CalamineWorkbook

    if data.startswith(b"PK"):
        _check_size(data)
    return CalamineWorkbook.from_filelike(io.BytesIO(data))


def sheet_names(data: bytes) -> tuple[str, ...]:
    with _as_input_error():
        return tuple(_open(data).sheet_names)


def read_workbook(data: bytes, options: ReadOptions) -> tuple[Grid, tuple[str, ...], str]:
    """The grid of the chosen sheet (by default the fullest visible one), all sheets' names, and its name."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    with _as_input_error():
        book = _open(data)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = tuple(sheet.name for sheet in sheets)
        load = partial(book.get_sheet_by_name, load_merged_cells=False)
        if options.sheet is None:
            visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible] or names
            sheet = max(map(load, visible), key=lambda s: s.height * max(s.width - 1, 0.1))
        elif options.sheet in names:
            sheet = load(options.sheet)
        else:
            raise unknown("sheet", options.sheet, names)
        limits.check_shape(sheet.height - 1, sheet.width)
        first = sheet.start[0] + 1 if sheet.start else 1
        rows = enumerate(sheet.to_python(), first)
    texts = ((line, [_text(cell) for cell in row]) for line, row in rows if line > (options.skip_rows or 0))
    return make_grid(texts, options.missing, typed=True), names, sheet.name


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ")
    return str(cell)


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
    """Its rows and cells have no addresses, but say how often they repeat."""
    row = height = column = rows = columns = filled = 0
    for part in _ODS_PART.finditer(content):
        repeat = b"-repeated" in part[2] and re.search(rb"""-repeated=["'](\d+)""", part[2])
        times = int(repeat[1]) if repeat else 1
        if part[1] == b"table":
            _check_extent(rows, columns, filled)
            row = rows = columns = filled = 0
        elif part[1] == b"table-row":
            row, height, column = row + times, times, 0
        else:
            column += times
            if b"office:value" in part[2] or b"office:string-value" in part[2]:
                rows, columns, filled = row, max(columns, column), filled + times * height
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
