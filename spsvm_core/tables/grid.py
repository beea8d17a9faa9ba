"""Cells in rows, as a file holds them, and the rectangle of them that is the table."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pyarrow as pa

from spsvm_core.tables import limits
from spsvm_core.tables.cells import Cells, parse_cells
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.options import Undo

_CHUNK = 2**19
# Room for titles, comments and blank lines in a file that is at the limit of rows.
_SPARE_ROWS = 1000


@dataclass(frozen=True)
class Grid:
    """Rows of any length, titles and comments included."""

    cells: Cells
    starts: np.ndarray  # of each row among the cells
    lengths: np.ndarray
    lines: np.ndarray  # where each row starts in the file, from 1
    typed: bool = False  # the format stores numbers as numbers, so 1.234 is in no doubt
    tabbed: bool = False  # the delimiter is a tab, which editors trim from the end of a line
    merged_lines: Collection[int] = ()  # on which a cell was merged across columns, and now fills them

    def row(self, row: int, most: int = limits.COLUMNS) -> list[str]:
        """The first cells of a row; none, if there is no such row."""
        if row >= len(self.lengths):
            return []
        return self.cells.strings(self.starts[row] + np.arange(min(self.lengths[row], most)))

    def head(self, most: int = 12) -> list[int]:
        """The first rows that are more than a line of spaces."""
        return [row for row in range(min(most, len(self.lengths))) if self.row(row, 2) != [""]]

    def without(self, rows: Sequence[int] | np.ndarray) -> "Grid":
        starts, lengths, lines = (np.delete(part, rows) for part in (self.starts, self.lengths, self.lines))
        return replace(self, starts=starts, lengths=lengths, lines=lines)


@dataclass(frozen=True)
class Block:
    """A rectangle of cells: `index` points into `cells`. With `header`, its first row holds the names."""

    cells: Cells
    index: np.ndarray
    header: bool
    typed: bool = False
    positions: np.ndarray | None = None  # of the columns in the file, to name those that have no name
    corner: str | None = None  # replaces the first name
    # What the format or the layout declares. Columns are named as they will be with the samples in rows.
    types: Mapping[str, str] = field(default_factory=dict)
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    undo: Undo = field(default_factory=dict)
    hints: Mapping[str, str] = field(default_factory=dict)  # role → column
    unused: Mapping[str, str] = field(default_factory=dict)  # column → why it is no feature
    samples_in: Literal["rows", "columns"] | None = None
    long: tuple[str, ...] | None = None  # the columns of sample, feature and value
    blank_rows: Sequence[int] = ()  # that were left out, each by its place among the cells

    @property
    def body(self) -> np.ndarray:
        return self.index[int(self.header) :]

    @cached_property
    def names(self) -> list[str]:
        return self.cells.strings(self.index[0]) if self.header else [""] * self.index.shape[1]

    def column(self, name: str) -> np.ndarray:
        return self.body[:, self.names.index(name)]

    def with_columns(self, kept: Sequence[int] | np.ndarray) -> "Block":
        positions = None if self.positions is None else self.positions[kept]
        return replace(self, index=self.index[:, kept], positions=positions)

    def with_first(self, marked: Sequence[bool]) -> "Block":
        """The marked columns move to the front."""
        return self.with_columns(np.argsort(np.logical_not(marked), kind="stable"))

    def without_rows(self, marked: np.ndarray) -> "Block":
        """`marked` is a mask of the body."""
        return replace(self, index=np.delete(self.index, np.flatnonzero(marked) + self.header, axis=0))


@dataclass(frozen=True)
class Expected:
    """What the caller knows about a file before it is read."""

    names: Collection[str] = ()  # of columns
    ids: Collection[str] = ()  # of samples
    # Of the training table, if these are new rows for it.
    types: Mapping[str, str] = field(default_factory=dict)
    lows: Mapping[str, float] = field(default_factory=dict)
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)
    roles: Collection[str] = ()  # the columns among `names` that are no features, such as the label
    facts: bool = False  # it is a labels file
    is_new: bool = False  # the rows are for a table or a model that has been read, so no codes are guessed


def make_grid(
    rows: Iterable[tuple[int, list[str]]], missing: Iterable[str] = (), typed: bool = False
) -> Grid:
    """From (line, cells) pairs. Only one chunk at a time exists as Python strings."""
    chunks: list[pa.Array] = []
    pending: list[str] = []
    lengths, lines, widest = [], [], 0
    for line, row in rows:
        pending += row
        lengths.append(len(row))
        lines.append(line)
        if len(pending) > _CHUNK:
            chunks.append(pa.array(pending, pa.large_string()))
            pending = []
            widest = max(widest, len(row))
            limits.check_shape(len(lines) - _SPARE_ROWS, widest - 1)
    chunks.append(pa.array(pending, pa.large_string()))
    sizes = np.array(lengths, int)
    cells = parse_cells(_drained(chunks), missing)
    return Grid(cells, sizes.cumsum() - sizes, sizes, np.array(lines, int), typed)


def _drained(chunks: list[pa.Array]) -> Iterable[pa.Array]:
    while chunks:
        yield chunks.pop(0)
