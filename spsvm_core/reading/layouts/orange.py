"""Orange's .tab: a row of types and a row of flags under the header."""

import re
from dataclasses import replace
from itertools import zip_longest

from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions

_TYPE = re.compile(r"c|continuous|n|numeric|d|discrete|categorical|s|string|text|t|time")
_ROLE = re.compile(r"class|meta|ignore|weight|[cmiw]")


def _describe(grid: Grid, types: int, flags: int) -> bool:
    """Whether these rows hold types and flags. A discrete column may list its values in place of a type."""
    kinds = [kind for kind in grid.row(types, 50) if kind and " " not in kind]
    if sum(bool(_TYPE.fullmatch(kind)) for kind in kinds) <= 0.7 * len(kinds):
        return False
    marks = grid.row(flags)
    known = [mark for mark in marks if not mark or _ROLE.fullmatch(mark.split()[0]) or "=" in mark]
    # Rows of single letters may be bases.
    return len(known) > 0.7 * len(marks) and any(len(mark) != 1 for mark in known)


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    head = grid.head()
    rows = next(
        (rows for rows in zip(head, head[1:], head[2:], strict=False) if _describe(grid, *rows[1:])), None
    )
    if rows is None:
        return None
    types, hints, unused = {}, {}, {}
    for name, kind, marks in zip_longest(*map(grid.row, rows), fillvalue=""):
        if kind in ("d", "discrete", "categorical") or " " in kind:
            types[name] = "category"
        if {"class", "c"} & set(marks.split()) and "label" not in hints:
            hints["label"] = name
        elif roles := [mark for mark in marks.split() if _ROLE.fullmatch(mark)]:
            unused[name] = f"marked {roles[0]} in the file"
    notes.append("Took the columns' types and roles from the two rows under Orange's header.")
    block = find_table(grid.without(rows[1:]), replace(options, header=True), (), notes)
    return replace(block, types=types, hints=hints, unused=unused, samples_in="rows")
