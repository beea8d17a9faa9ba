"""HTSeq and STAR count the reads that belong to no gene as if they were genes."""

from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.names import names_a_sample
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed

_TOTALS = (
    "^(X?__(no_feature|ambiguous|not_aligned)|(X?__)?(too_low_aQual|alignment_not_unique)"
    "|N_(unmapped|multimapping|noFeature|ambiguous))$"
)
_OLDER = "^(no_feature|ambiguous|not_aligned)$"  # words that count only beside the others


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    down = block.body[: 0 if names_a_sample(block.names[0]) else None, 0]
    for line, in_rows in ((down, True), (block.index[0], False)):
        if (marked := block.cells.matching(line, _TOTALS)).any():
            marked |= block.cells.matching(line, _OLDER)
            notes.append(
                f"Left out {listed(block.cells.strings(line[marked]))}, which count reads of no gene."
            )
            if in_rows:
                return replace(block.without_rows(marked), samples_in="columns")
            return block.with_columns(~marked)
    return None
