"""Tell a header from data, join a header of several rows, and set aside the rows of units under it."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from spsvm_core.tables.cells import EMPTY, MARKER, TEXT, UNSTATED_LOW, WHOLE, Cells
from spsvm_core.tables.column_format import PLAIN
from spsvm_core.tables.grid import Block
from spsvm_core.tables.names import LABELS, names_a_feature, names_an_id, words
from spsvm_core.tables.quantities import has_suffix
from spsvm_core.wording import counted, listed

SAMPLE_ROWS = 500  # guesses about the layout look at this many
MOST_HEADER_ROWS = 6
_MOST_TEXT_COLUMNS = 50
_MOST_NUMBERED = 52  # columns under one heading, such as weeks
_FILLERS = ("response", "open-ended response")  # what surveys write under a question that has no parts


def numeric_columns(forms: np.ndarray) -> np.ndarray:
    """For each column of these forms of cells, whether it has more numbers than words."""
    return (forms >= UNSTATED_LOW).sum(axis=0) > (forms == TEXT).sum(axis=0)


def _recurrence(cells: Cells, row: np.ndarray, body: np.ndarray, columns: np.ndarray) -> tuple[int, int]:
    """In how many of the marked `columns` the row's word is one of a few that recur below, and is not."""
    recurring = new = 0
    for column in np.flatnonzero(columns)[:_MOST_TEXT_COLUMNS]:
        word, *below = (cell.casefold() for cell in cells.strings(np.r_[row[column], body[:, column]]))
        if len(set(below)) <= len(below) / 2:
            # A column named 'disease' may have a class of that name, but not in so few rows.
            recurs = below.count(word) > (len(below) / 10 if words(word) in LABELS else 0)
            recurring, new = recurring + recurs, new + (not recurs)
    return recurring, new


def has_header(cells: Cells, index: np.ndarray, known: Collection[str]) -> bool:
    """Whether the first row is unlike the rows below it. `known` holds names that the caller expects."""
    forms = cells.forms[index[:SAMPLE_ROWS]]
    first, numeric = forms[0], numeric_columns(forms[1:])
    if len(index) == 1:
        return bool((first == TEXT).sum() > (first >= WHOLE).sum())
    words_over_numbers, numbers_over_numbers = (first[numeric] == TEXT).sum(), (first[numeric] >= WHOLE).sum()
    if words_over_numbers > numbers_over_numbers:
        return True
    recurring, new = _recurrence(cells, index[0], index[1:SAMPLE_ROWS], ~numeric & (first == TEXT))
    if recurring > new:
        return False
    names = cells.strings(index[0])
    if not numbers_over_numbers or any(name in known for name in names):
        return True
    # Wavelengths, years or sample numbers can be names too.
    values = cells.values[index[0]][first >= WHOLE]
    steps = np.diff(values)
    even = len(steps) > 1 and steps[0] != 0 and np.allclose(steps, steps[0])
    counting = even and (len(steps) > 3 or (new > 0 and values[0] in (0, 1)))
    unnamed_first = first[0] == EMPTY and (forms[1:, 0] != EMPTY).all() and len(set(names)) == len(names)
    telling = names_an_id(names[0]) or names_a_feature(names[0]) or (new > 0 and words(names[-1]) in LABELS)
    has_row_names = unnamed_first and (even or not numeric[0])
    return bool(not recurring and (words_over_numbers or counting or telling or has_row_names))


def _is_no_sample(cells: Cells, row: np.ndarray, body: np.ndarray) -> bool:
    """Whether a row has words where the body has numbers, or words that its categories never have."""
    forms, numeric = cells.forms[row], numeric_columns(cells.forms[body])
    if (forms[numeric] >= UNSTATED_LOW).any():
        return False
    if numeric.sum() > 1 and (forms[numeric] == TEXT).mean() >= 0.5:
        return True
    recurring, new = _recurrence(cells, row, body, ~numeric & (forms == TEXT))
    is_nameless = forms[0] == EMPTY and (cells.forms[body[:, 0]] != EMPTY).all()
    return not recurring and new + (forms[numeric] == TEXT).sum() >= (2 if is_nameless else 5)


def joined_names(
    cells: Cells, head: np.ndarray, body: np.ndarray, is_merged: bool, known: Collection[str]
) -> list[str]:
    """The names of a header whose upper rows group the columns of its last; none if `head` is no such thing.

    `is_merged` says that a workbook has stated how far each heading reaches.
    """
    numbers = cells.values[head[-1]][cells.forms[head[-1]] >= WHOLE]
    has_numbers = len(numbers) > 0
    if has_numbers and (len(np.unique(numbers)) > _MOST_NUMBERED or (cells.forms[head[0]] >= WHOLE).any()):
        return []
    *uppers, lower = (cells.strings(row) for row in head)
    if words(lower[0]) in LABELS or names_a_feature(uppers[0][0]) or names_a_feature(lower[0]):
        return []  # rows of facts about samples that stand in columns
    lower = ["" if name.lower() in _FILLERS else name for name in lower]
    repeated = {name for name, count in Counter(lower).items() if name and count > 1}
    if not is_merged:
        uppers = [_spread(upper, lower, repeated) for upper in uppers]
    headings = [name for name in uppers[0] if name]
    is_title = len(set(headings)) == 1 and uppers[0][0] != ""
    if is_title or len(set(headings)) == len(headings):
        return []
    names = [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*uppers, lower, strict=True)]
    named = [name for name in names if name]
    is_grouped = is_merged and len(set(headings)) > 1  # one heading alone may be a title
    is_wanted = any(name in known for name, own in zip(names, lower, strict=True) if name != own)
    has_gaps = any(name and not own for name, own in zip(names[1:], lower[1:], strict=True))
    if len(set(named)) < len(named) or not (is_grouped or repeated or has_gaps or is_wanted):
        return []
    if not (_are_repeated_names(uppers[-1], lower) if has_numbers else _is_no_sample(cells, head[-1], body)):
        return []
    return [
        own if own in known and own not in repeated else name for name, own in zip(names, lower, strict=True)
    ]


def _spread(upper: list[str], lower: list[str], repeated: Collection[str]) -> list[str]:
    """A heading reaches over the empty cells to its right, but not from 'ALT, AST, ALT, AST' on to 'dose'."""
    spread, end = list(upper), len(upper)
    if repeated and not upper[0]:  # so a column that stands alone has its name in the lower row
        end = max(column for column, name in enumerate(lower) if name in repeated or upper[column]) + 1
    for column in range(1, end):
        if not upper[column] and lower[column]:
            spread[column] = spread[column - 1]
    return spread


def _are_repeated_names(upper: list[str], lower: list[str]) -> bool:
    """Whether several headings stand over the same numbers, such as the years 2023 and 2024."""
    blocks: dict[str, list[str]] = {}
    for heading, name in zip(upper, lower, strict=True):
        if re.fullmatch(r"[\d.]+", name):
            blocks.setdefault(heading, []).append(name)
        elif heading and name and heading != name:
            return False  # a sample's ID or label, under the column's name
    first, *others = blocks.values() or [[]]
    return len(first) > 1 and bool(others) and all(block == first for block in others)


def without_unit_rows(block: Block, notes: list[str]) -> Block:
    """Drop the rows just under the header that are no samples. The units among them are kept as formats."""
    cells, head = block.cells, block.body[:SAMPLE_ROWS]
    count, most = 0, min(MOST_HEADER_ROWS, len(head) - 2) if block.header else 0
    while count < most and _is_no_sample(cells, head[count], head[count + 1 :]):
        count += 1
    if not count:
        return block
    example = dict.fromkeys(cells.strings(head[0, cells.forms[head[0]] > MARKER][:20]))
    notes.append(
        f"Skipped {counted(count, 'row')} of units or remarks under the header ({listed(example, 3)})."
    )
    units = zip(block.names, (text.strip("()[]") for text in cells.strings(head[0])), strict=True)
    formats = {
        name: PLAIN.changed(unit=unit) for name, unit in units if unit == "%" or has_suffix(f"1 {unit}")
    }
    index = np.delete(block.index, range(1, count + 1), axis=0)
    return replace(block, index=index, formats=formats | dict(block.formats))
