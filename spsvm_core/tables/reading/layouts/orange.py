"""Orange's .tab: a row of types and a row of flags under the header."""

import re
from dataclasses import replace
from itertools import zip_longest

from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.reading.rectangle import find_table

_TYPE = re.compile(r"c|continuous|n|numeric|d|discrete|categorical|s|string|text|t|time")
_FLAGS = re.compile(r"((class|meta|ignore|weight|[cmiw]|\S+=\S+)( +|$))*")


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    head = grid.row(1, 50)
    # A discrete column may list its values in place of a type.
    if not any(map(_TYPE.fullmatch, head)) or not all(_TYPE.fullmatch(t) or " " in t or not t for t in head):
        return None
    flags = grid.row(2)
    if not flags or not all(map(_FLAGS.fullmatch, flags)) or grid.row(3, 50) == flags[:50]:
        return None
    if all(len(flag) == 1 for flag in flags):  # rows of letters, such as bases
        return None
    types, hints, unused = {}, {}, {}
    for name, kind, marks in zip_longest(grid.row(0), grid.row(1), flags, fillvalue=""):
        if kind in ("d", "discrete", "categorical") or " " in kind:
            types[name] = "category"
        if {"class", "c"} & set(marks.split()) and "label" not in hints:
            hints["label"] = name
        elif roles := [mark for mark in marks.split() if "=" not in mark]:
            unused[name] = f"marked {roles[0]} in the file"
    notes.append("Took the columns' types and roles from the two rows under Orange's header.")
    block = find_table(grid.without([1, 2]), replace(options, header=True), (), notes)
    return replace(block, types=types, hints=hints, unused=unused, samples_in="rows")
