"""cBioPortal's clinical files: rows of titles, descriptions, types and priorities above the header."""

from dataclasses import replace

from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted

_TYPES = {"STRING", "NUMBER", "BOOLEAN", ""}
_MOST_COLUMNS = 500


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    head = {row: grid.row(row, _MOST_COLUMNS) for row in grid.head()}
    types = next((row for row, cells in head.items() if set(cells) - _TYPES == {"#STRING"}), None)
    if types is None:
        return None
    key = head[types].index("#STRING")  # the first column, unless it was moved
    marked = [row for row, cells in head.items() if "".join(cells[key : key + 1]).startswith("#")]
    header = next((row for row in head if row > types and row not in marked), len(grid.lengths))
    above = [row for row in marked if row < header]
    notes.append(f"Skipped the {counted(len(above), 'row')} in which cBioPortal describes its columns.")
    block = find_table(grid.without(above), replace(options, header=True), (), notes)
    if (absent := block.cells.matching(block.index, r"^\[(Not \w+|Unknown|Discrepancy|Pending)\]$")).any():
        notes.append("Read '[Not Available]' and the like as missing.")
        block.index[absent] = -1
    return block
