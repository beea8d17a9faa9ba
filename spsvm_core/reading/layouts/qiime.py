"""QIIME 2 metadata: directives under the header, and comments on any line."""

import re
from dataclasses import replace

import numpy as np

from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted

_MOST_COMMENTS = 50  # above the header
_OLD_HEADER = "#(Sample|OTU) ?ID"  # the only rows that start with # and are no comments
_OWN_HEADER = re.compile("(?i)(sample|feature)-id|#Sample ?ID")
_INSDC_MISSING = "^(not applicable|missing|not collected|not provided|restricted access)$"


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    firsts = grid.cells.strings(grid.starts[:_MOST_COMMENTS])
    directives = {first: row for row, first in enumerate(firsts) if first.startswith("#q2:")}
    named = (row for row, first in enumerate(firsts) if first[:1] != "#" or re.fullmatch(_OLD_HEADER, first))
    header = next((row for row in named if firsts[row]), None)
    if header is None or not (directives or (grid.tabbed and _OWN_HEADER.fullmatch(firsts[header]))):
        return None

    def declared(directive: str, value: str) -> list[str]:
        cells = grid.row(directives[directive]) if directive in directives else []
        return [name for name, cell in zip(grid.row(header), cells, strict=False) if cell.lower() == value]

    comments = np.setdiff1d(np.flatnonzero(grid.cells.matching(grid.starts, "^#")), header)
    if not len(comments):
        return None
    notes.append(f"Read QIIME 2 metadata, with {counted(len(comments), 'row')} of directives or comments.")
    block = find_table(grid.without(comments), replace(options, header=True), (), notes)
    if columns := [block.names.index(name) for name in declared("#q2:missing", "insdc:missing") if name]:
        cells = block.body[:, columns]
        block.body[:, columns] = np.where(block.cells.matching(cells, _INSDC_MISSING), -1, cells)
        notes.append("Read 'not collected' and the like as missing where '#q2:missing' says so.")
    categories = [firsts[header], *declared("#q2:types", "categorical")]
    return replace(block, types=dict.fromkeys(categories, "category"))
