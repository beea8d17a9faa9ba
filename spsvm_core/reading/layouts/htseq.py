"""HTSeq and STAR count the reads that belong to no gene as if they were genes."""

from dataclasses import replace

import numpy as np

from spsvm_core.tables.cells import TEXT, Cells
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.names import names_a_feature, names_a_sample
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed

_TOTALS = (
    "^(X?__(no_feature|ambiguous|not_aligned)|(X?__)?(too_low_aQual|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous))$"
)
_OLDER = "^(no_feature|ambiguous|not_aligned)$"  # words that count only beside the others


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    names = block.names
    wordy = np.flatnonzero(block.cells.forms[block.index[-1]] == TEXT).tolist()
    first = [] if names_a_sample(names[0]) else [0]
    for key in [*first, *(place for place in wordy if place and names_a_feature(names[place]))]:
        if (marked := _totals(block.cells, block.body[:, key], notes)).any():
            block = block.with_first([place == key for place in range(len(names))])
            return replace(block.without_rows(marked), samples_in="columns")
    if (marked := _totals(block.cells, block.index[0], notes)).any():
        return block.with_columns(~marked)
    return None


def _totals(cells: Cells, line: np.ndarray, notes: list[str]) -> np.ndarray:
    if (marked := cells.matching(line, _TOTALS)).any():
        marked |= cells.matching(line, _OLDER)
        notes.append(f"Left out {listed(cells.strings(line[marked]))}, which count reads of no gene.")
    return marked
