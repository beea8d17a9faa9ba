"""Delimited text → a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.cells import parse_cells, text_array
from spsvm_core.tables.grid import Grid, make_grid
from spsvm_core.tables.options import DELIMITERS, ReadOptions
from spsvm_core.wording import counted, quoted

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2**20
_PIECE = 2**18  # bytes that are split at a time, which the cache holds
_LONGEST_CELL = 2**24
_ONE_NUMBER = re.compile(r"\W{0,3}(\d+,\d+(e[-+]?\d+)?|\d{1,3}([,. ]\d{3})+([.,]\d+)?)\W{0,3}", re.IGNORECASE)
_OTHER_DELIMITER = re.compile(r"[\t;|,]|\d +-?\d[\d.]*( |$)")
# Stands for "no delimiter", in a file of one column.
_NONE = "\x1f"


class _BadQuote(Exception):
    def __init__(self, line: int, unclosed: bool) -> None:
        self.line, self.unclosed = line, unclosed


def read_delimited(data: bytes, options: ReadOptions, notes: list[str]) -> tuple[Grid, str]:
    """The grid of UTF-8 text, and the name of its delimiter."""
    skip = options.skip_rows or 0
    stated = re.match(rb'"?sep=([^\r\n\x80-\xff])"?[\r\n]', data)
    if stated:
        skip = max(skip, 1)
    if options.delimiter:
        delimiter = DELIMITERS.get(options.delimiter, options.delimiter.replace("\\t", "\t"))
    else:
        delimiter = stated[1].decode() if stated else _sniff(data, skip)
    if len(delimiter) != 1 or delimiter in '"\r\n\\':
        raise InputError(f"{quoted(delimiter)} cannot separate columns. Use one of {', '.join(DELIMITERS)}.")
    _check_size(data, delimiter)
    name = next((name for name, mark in DELIMITERS.items() if mark == delimiter), delimiter)
    grid = _split(data, delimiter, skip, options) or _parse(data, delimiter, skip, options, notes)
    return replace(grid, tabbed=delimiter == "\t"), name


def _split(data: bytes, delimiter: str, skip: int, options: ReadOptions) -> Grid | None:
    """The quick way, for a file in which every delimiter and line end is one."""
    if delimiter == " " or not delimiter.isascii():
        return None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    parts, start, n_cells = [], 0, 0
    while start < len(data):
        end = data.find(b"\n", start + _PIECE) + 1 or len(data)
        part = _split_lines(data[start:end] + b"\n" * (data[end - 1] != ord("\n")), delimiter)
        if part is None or (n_cells := n_cells + len(part[0])) > limits.CELLS:
            return None
        parts.append(part)
        start = end
    if not parts:
        return None
    texts, lengths, blank = zip(*parts, strict=True)
    sizes, kept = np.concatenate(lengths), np.flatnonzero(~np.concatenate(blank))
    kept = kept[kept >= skip]
    if len(kept) > 1.01 * limits.ROWS:
        return None
    return Grid(parse_cells(texts, options.missing), (sizes.cumsum() - sizes)[kept], sizes[kept], kept + 1)


def _split_lines(data: bytes, delimiter: str) -> tuple[pa.Array, np.ndarray, np.ndarray] | None:
    """The cells, how many each line has, and which lines are blank. None if a quotation needs parsing."""
    raw = np.frombuffer(data, np.uint8)
    is_end = (raw == ord(delimiter)) | (raw == ord("\n"))
    ends = np.flatnonzero(is_end)
    last_cells = np.flatnonzero(raw.take(ends) == ord("\n"))
    offsets = np.arange(1, -len(ends), -1, dtype=np.int64)
    offsets[0] = 0
    offsets[1:] += ends
    if b'"' in data:
        quotes = np.flatnonzero(raw == ord('"'))
        opening, closing = quotes[::2], quotes[1::2]
        owners = np.searchsorted(ends, opening)
        if len(quotes) % 2 or not is_end[opening - 1].all() or (ends[owners] != closing + 1).any():
            return None
        offsets[1:] -= 2 * np.bincount(owners, minlength=len(ends)).cumsum()
    if len(data) > _LONGEST_CELL and np.diff(offsets).max() > _LONGEST_CELL:
        return None
    text = text_array(data.translate(None, f'{delimiter}\n"'.encode()), offsets)
    return text, np.diff(last_cells, prepend=-1), np.diff(ends[last_cells], prepend=-1) == 1


def _parse(data: bytes, delimiter: str, skip: int, options: ReadOptions, notes: list[str]) -> Grid:
    # Standard quoting; then R's backslashes; then stray quotes, as long as none swallows a line.
    dialects: list[dict[str, Any]] = [{"strict": True}, {"strict": False}]
    if b'\\"' in data:
        dialects.insert(1, {"strict": True, "escapechar": "\\"})
    faults: list[_BadQuote] = []
    for dialect in dialects:
        if not dialect["strict"] and faults[-1].unclosed:
            break
        broken: list[int] = []
        try:
            grid = make_grid(_rows(data, delimiter, skip, dialect, broken), options.missing)
        except _BadQuote as fault:
            faults.append(fault)
            continue
        if broken:
            notes.append(
                f"A quoted cell runs over several lines in {counted(len(broken), 'row')}, "
                f"first at line {broken[0]:,}."
            )
        return grid
    raise InputError(
        f"Line {faults[-1].line:,} opens a quotation mark that is not closed, or holds a cell of over "
        f"{csv.field_size_limit():,} characters. Mend that line, or save the file again if it was cut short."
    )


def _lines(data: bytes, skip: int) -> Iterator[str]:
    return islice(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""), skip, None)


def _rows(
    data: bytes, delimiter: str, skip: int, dialect: dict[str, Any], broken: list[int]
) -> Iterator[tuple[int, list[str]]]:
    lines = _lines(data, skip)
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, **dialect)
    line = skip + 1
    try:
        for row in reader:
            if skip + reader.line_num > line:
                if not dialect["strict"]:
                    raise _BadQuote(line, unclosed=True)
                broken.append(line)
            if row:
                yield line, row
            line = skip + reader.line_num + 1
    except csv.Error as error:
        raise _BadQuote(line, unclosed="expected after" not in str(error)) from error


def _check_size(data: bytes, delimiter: str) -> None:
    """Counting bytes refuses a huge table at once. Where it could overcount, parsing decides."""
    if b'"' in data or delimiter == " ":
        return
    pieces = np.array_split(np.frombuffer(data, np.uint8), 1 + len(data) // _PIECE)
    lines, marks = (sum(int(np.count_nonzero(p == m.encode()[0])) for p in pieces) for m in ("\n", delimiter))
    if lines <= limits.ROWS and marks <= min(limits.CELLS, limits.COLUMNS * max(lines - 1, 1) / 2):
        return
    rows = max(lines - 2 * (data.count(b"\n\n") + data.count(b"\n\r")), 1)
    columns = marks // (rows + 1)
    too_wide = columns > limits.COLUMNS and (rows > 1 or b"\r" not in data)
    if rows > 1.01 * limits.ROWS or rows * columns > limits.CELLS or too_wide:
        limits.check_shape(rows - 1, marks // rows + 1)


def _sniff(data: bytes, skip: int) -> str:
    sample: list[str] = []
    size = 0
    for line in _lines(data, skip):
        if line.strip() and not (line.startswith(("# ", "!")) and len(data) > size + len(line)):
            sample.append(line[:_SAMPLE_CHARACTERS].strip(" \r\n"))
            size += len(line)
        if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) > 8):
            break
    # Quoted text says nothing about the delimiter.
    sample = re.sub(r'(?<![^\t;|, \n])"[^"]{0,2000}"', "q", "\n".join(sample)).split("\n")
    scores = {delimiter: _score(sample, delimiter) for delimiter in DELIMITERS.values()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else _NONE


def _score(sample: list[str], delimiter: str) -> float:
    """High if the lines split into equally many fields, and these hold no other delimiter."""
    rows = [line.split() if delimiter == " " else line.split(delimiter) for line in sample]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if widths.total() < len(rows) / 4 or not widths:
        return 0.0
    width, agreeing = max(widths.items(), key=lambda item: (item[1], item[0]))
    fields = [field.strip() for row in rows if len(row) == width for field in row[:50]]
    mixed = sum(bool(_OTHER_DELIMITER.search(field)) and not _ONE_NUMBER.fullmatch(field) for field in fields)
    if delimiter == " " and (agreeing < 0.6 * len(rows) or mixed > len(fields) / 3):
        return 0.0
    prior = {"\t": 1.2, " ": 0.8}.get(delimiter, 1.0)
    return prior * (agreeing + widths.total()) / len(rows) * (1.01 - mixed / len(fields))
