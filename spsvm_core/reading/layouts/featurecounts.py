"""featureCounts: five columns that place each gene, before the samples."""

from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.options import ReadOptions

_HEADER = ["Geneid", "Chr", "Start", "End", "Strand", "Length"]


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    if block.names[: len(_HEADER)] != _HEADER:
        return None
    notes.append("Read a featureCounts table, without the genes' positions and lengths.")
    return replace(block.with_columns([0, *range(len(_HEADER), len(block.names))]), samples_in="columns")
