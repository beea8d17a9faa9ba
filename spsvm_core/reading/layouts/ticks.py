"""Answers to "tick all that apply", which surveys write as '1,3' or 'Email,Phone'."""

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from spsvm_core.reading.headers import SAMPLE_ROWS
from spsvm_core.tables.cells import COMMA, MARKER, TEXT
from spsvm_core.tables.convert import MOST_BOXES, TICK
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    """In a file of unknown origin, '1,2' is two ticks only in a column that also has the likes of '1,2,4'."""
    head = block.body[:SAMPLE_ROWS]
    forms = block.cells.forms[head]
    mixed = np.flatnonzero((forms == TEXT).any(axis=0) & (forms == COMMA).any(axis=0))
    sure = mixed[block.cells.matching(head[:, mixed], r"^\d\d?(,\d\d?){2,}$").any(axis=0)]
    return with_ticks(block, sure, notes) if len(sure) else None


def with_ticks(block: Block, columns: Iterable[int], notes: list[str]) -> Block:
    """Those of these columns that hold lists of choices become categories such as '☑1 ☑3'."""
    cells, index, names = block.cells, block.index.copy(), []
    texts, targets = [], []
    for column in columns:
        rows = 1 + np.flatnonzero(cells.forms[index[1:, column]] > MARKER)
        answers = [re.split(r",(?! )", answer) for answer in cells.strings(index[rows, column])]
        if _are_ticks(answers):
            names.append(block.names[column])
            texts += [" ".join(TICK + box for box in answer) for answer in answers]
            targets.append(rows * index.shape[1] + column)
    if not names:
        return block
    cells, places = cells.extended(texts)
    index.flat[np.concatenate(targets)] = places
    notes.append(f"Read {listed(names)} as tick boxes. The boxes of a question are kept or dropped together.")
    return replace(block, cells=cells, index=index)


def _are_ticks(answers: list[list[str]]) -> bool:
    boxes = {box for answer in answers for box in answer}
    if max(map(len, answers), default=0) < 2 or len(boxes) > min(MOST_BOXES, len(answers)) or "" in boxes:
        return False
    if not all(box.isdecimal() for box in boxes):
        return True
    numbers = ([int(box) for box in answer] for answer in answers)
    return not any(box[0] == "0" for box in boxes - {"0"}) and all(n == sorted(set(n)) for n in numbers)
