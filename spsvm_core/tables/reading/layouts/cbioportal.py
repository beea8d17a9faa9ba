"""cBioPortal's clinical files: rows of titles, descriptions, types and priorities above the header."""

from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.reading.rectangle import find_table

_TYPES = {"STRING", "NUMBER", "BOOLEAN", ""}
_MOST_ROWS = 6


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    above = next((row for row in range(_MOST_ROWS) if not "".join(grid.row(row, 1)).startswith("#")), 0)
    heads = (grid.row(row) for row in range(above))
    if not any(head[0] == "#STRING" and set(head[1:]) <= _TYPES for head in heads):
        return None
    notes.append(f"Skipped the {above} rows in which cBioPortal describes its columns.")
    block = find_table(grid.without(range(above)), replace(options, header=True), (), notes)
    if (absent := block.cells.matching(block.index, r"^\[(Not \w+|Unknown|Discrepancy|Pending)\]$")).any():
        notes.append("Read '[Not Available]' and the like as missing.")
        block.index[absent] = -1
    return block
