"""A table's blank rows. They are left out as it is read, but predictions must line up with the file."""

from dataclasses import replace

import numpy as np

from spsvm_core.tables.grid import Grid
from spsvm_core.tables.table import Table


def find_blank_rows(grid: Grid, is_filled: np.ndarray, index: np.ndarray, header: bool) -> np.ndarray:
    """Where each stands among the cells, in the table that `index` points to."""
    rows = np.searchsorted(grid.starts, index[:, -1].clip(index[:, 0]), side="right") - 1
    # Beside a title or a closing remark, a blank row only sets that apart.
    first = rows[0] if header or is_filled[: rows[0]].any() else 0
    last = rows[-1] if is_filled[rows[-1] + 1 :].any() else len(is_filled) - 1
    starts, lines = grid.starts[first : last + 1], grid.lines[first : last + 1]
    lengths = grid.lengths[rows[int(header) :]]
    blank = starts[~is_filled[first : last + 1] & (grid.lengths[first : last + 1] >= lengths.min())]
    gaps = np.diff(lines) - 1
    if lengths.max() == 1 and not (len(gaps) > 2 and gaps.all()):  # unless the file is double-spaced
        blank = np.sort(np.r_[blank, starts[1:].repeat(gaps)])  # with one column, an empty line is a row
    return blank


def with_blank_rows(table: Table) -> tuple[Table, np.ndarray]:
    """The table with them back in their places, and for each row where it was before: -1 if it is blank."""
    was = np.insert(np.arange(table.n_rows), list(table.blank_rows), -1)
    return replace(table, frame=table.frame.reindex(was).reset_index(drop=True), blank_rows=()), was
