"""QIIME 2 metadata: a row of types under the header."""

from dataclasses import replace

from spsvm_core.reading.rectangle import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions

_MOST_COMMENTS = 20


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    row = next((row for row in range(1, _MOST_COMMENTS) if grid.row(row, 1) == ["#q2:types"]), None)
    if row is None:
        return None
    declared = zip(grid.row(row - 1), ["categorical", *grid.row(row)[1:]], strict=False)
    types = {name: "category" for name, kind in declared if kind.lower() == "categorical"}
    notes.append("Took the columns' types from the '#q2:types' row of QIIME 2.")
    return replace(find_table(grid.without([row]), replace(options, header=True), (), notes), types=types)
