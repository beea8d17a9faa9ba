"""Delimited text → a grid."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.tables.cells import parse_cells
from spsvm_core.tables.grid import Grid, make_grid
from spsvm_core.tables.options import DELIMITERS, ReadOptions
from spsvm_core.wording import counted, quoted

_SAMPLE_LINES = 200
_SAMPLE_CHARACTERS = 2**20
_FIELDS_SEEN = 50
_ONE_NUMBER = re.compile(r"\W{0,3}(\d+,\d+(e[-+]?\d+)?|\d{1,3}([,. ]\d{3})+([.,]\d+)?)\W{0,3}", re.IGNORECASE)
_OTHER_DELIMITER = re.compile(r"[\t;|,]|\d +-?\d[\d.]*( |$)")
# Stands for "no delimiter", in a file of one column.
_NONE = "\x1f"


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
    name = next((name for name, mark in DELIMITERS.items() if mark == delimiter), delimiter)
    if _is_plain(data, delimiter):
        grid = _split(data, delimiter, skip, options)
    else:
        grid = make_grid(_rows(data, delimiter, skip, notes), options.missing)
    return replace(grid, tabbed=delimiter == "\t"), name


def _is_plain(data: bytes, delimiter: str) -> bool:
    """Whether every delimiter and line end is one, so that any quotation marks only wrap whole cells."""
    if delimiter == " " or not delimiter.isascii():
        return False
    mark = rf"\x{ord(delimiter):02x}\r\n"
    cell = rf'(?:"[^"{mark}]*"|[^"{mark}]*)'
    whole = pa.scalar(data, pa.large_binary())
    return b'"' not in data or pc.match_substring_regex(whole, rf"^(?:{cell}[{mark}])*{cell}$").as_py()


def _split(data: bytes, delimiter: str, skip: int, options: ReadOptions) -> Grid:
    """Arrow splits plain text three times as fast as the csv module."""
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    _check_size(data, delimiter)
    lines = pc.split_pattern(pa.array([data.replace(b'"', b" ")], pa.large_binary()), "\n").flatten()
    kept = np.flatnonzero(pc.binary_length(lines).to_numpy())
    kept = kept[kept >= skip]
    if len(kept) > 1.01 * limits.ROWS:
        limits.check_shape(len(kept) - 1, 1)
    rows = pc.split_pattern(lines, delimiter)
    offsets = rows.offsets.to_numpy()
    cells = parse_cells([rows.flatten()], options.missing)
    return Grid(cells, offsets[kept].astype(int), np.diff(offsets)[kept].astype(int), kept + 1)


def _check_size(data: bytes, delimiter: str) -> None:
    """Counting bytes refuses a huge table before any memory is taken for it."""
    n_lines = data.count(b"\n") + 1
    # There is room for a blank line after each row.
    if n_lines > 2 * limits.ROWS or (len(data) > limits.CELLS and data.count(ord(delimiter)) > limits.CELLS):
        limits.check_shape(n_lines - 2, data.count(ord(delimiter)) // n_lines + 1)


def _lines(data: bytes, skip: int) -> Iterator[str]:
    return islice(io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline=""), skip, None)


def _rows(data: bytes, delimiter: str, skip: int, notes: list[str]) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line number. A stray quotation mark is let pass, unless it swallows a line end."""
    lines = [*_lines(data, skip), "\n"]
    if delimiter == " ":
        lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
    # R writes a quotation mark inside a cell as \".
    is_escaped = re.search(rb'\\"[^"\r\n%s]' % re.escape(delimiter.encode()), data)
    parse = partial(
        csv.reader, delimiter=delimiter, skipinitialspace=True, escapechar="\\" if is_escaped else None
    )
    reader, start, broken = parse(lines), 0, []
    try:
        for row in reader:
            if reader.line_num > start + 1:
                next(parse(lines[start : reader.line_num], strict=True))
                broken.append(skip + start + 1)
            if row:
                yield skip + start + 1, row
            start = reader.line_num
    except csv.Error:
        raise InputError(
            f"Line {skip + start + 1:,} opens a quotation mark that is not closed, or holds a cell of over "
            f"{csv.field_size_limit():,} characters. "
            "Mend that line, or save the file again if it was cut short."
        ) from None
    if broken:
        notes.append(
            f"A quoted cell runs over several lines in {counted(len(broken), 'row')}, "
            f"first at line {broken[0]:,}."
        )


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
    sample = re.sub(r'"(?<![^\t;|, \n]")[^"]{0,2000}"', "q", "\n".join(sample)).split("\n")
    scores = {delimiter: _score(sample, delimiter) for delimiter in DELIMITERS.values()}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else _NONE


def _score(sample: list[str], delimiter: str) -> float:
    """High if the lines split into equally many fields, and these hold no other delimiter."""
    separator = None if delimiter == " " else delimiter  # a run of spaces is one
    lengths = [line.count(separator) + 1 if separator else len(line.split()) for line in sample]
    widths = Counter(length for length in lengths if length > 1)
    if widths.total() < len(sample) / 4 or not widths:
        return 0.0
    width, agreeing = max(widths.items(), key=lambda item: (item[1], item[0]))
    full = (line for line, length in zip(sample, lengths, strict=True) if length == width)
    fields = [field.strip() for line in full for field in line.split(separator, _FIELDS_SEEN)[:_FIELDS_SEEN]]
    mixed = sum(bool(_OTHER_DELIMITER.search(field)) and not _ONE_NUMBER.fullmatch(field) for field in fields)
    if delimiter == " " and (agreeing < 0.6 * len(sample) or mixed > len(fields) / 3):
        return 0.0
    prior = {"\t": 1.2, " ": 0.8}.get(delimiter, 1.0)
    return prior * (agreeing + widths.total()) / len(sample) * (1.01 - mixed / len(fields))
