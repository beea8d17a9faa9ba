"""Cells in rows, as a file holds them, and the rectangle of them that is the table."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa

from spsvm_core.tables import limits
from spsvm_core.tables.cells import Cells, parse_cells

_CHUNK = 2**19
# Room for titles, comments and blank lines in a file that is at the limit of rows.
_SPARE_ROWS = 1000


@dataclass(frozen=True)
class Grid:
    """Rows of any length, titles and comments included."""

    cells: Cells
    lengths: np.ndarray
    lines: np.ndarray  # where each row starts in the file, from 1
    typed: bool = False  # the format stores numbers as numbers, so 1.234 is in no doubt


@dataclass(frozen=True)
class Block:
    """A rectangle of cells: `index` points into `cells`. With `header`, its first row holds the names."""

    cells: Cells
    index: np.ndarray
    header: bool
    typed: bool = False
    positions: np.ndarray | None = None  # of the columns in the file, to name those that have no name
    corner: str | None = None  # replaces the first name
    types: dict[str, str] = field(default_factory=dict)  # that the format declares

    @property
    def body(self) -> np.ndarray:
        return self.index[int(self.header) :]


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
    return Grid(parse_cells(_drained(chunks), missing), np.array(lengths, int), np.array(lines, int), typed)


def _drained(chunks: list[pa.Array]) -> Iterable[pa.Array]:
    while chunks:
        yield chunks.pop(0)
