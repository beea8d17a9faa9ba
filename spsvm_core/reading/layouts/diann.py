"""DIA-NN's matrices, with a run in each column, and its long report."""

from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.options import ReadOptions

_ANNOTATIONS = {
    *("Protein.Group", "Protein.Ids", "Protein.Names", "Genes", "First.Protein.Description", "Proteotypic"),
    *("N.Sequences", "N.Proteotypic.Sequences", "Stripped.Sequence", "Modified.Sequence"),
    *("Precursor.Charge", "Precursor.Id"),
}
_REPORT = ("Run", "Protein.Group", "PG.MaxLFQ")


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    names = block.names
    if set(_REPORT) <= set(names) and options.long is None:
        return replace(block.with_columns([names.index(name) for name in _REPORT]), long=_REPORT)
    if names[0] not in ("Protein.Group", "Genes") or _ANNOTATIONS.isdisjoint(names[1:]) or "Run" in names:
        return None
    key = "Precursor.Id" if "Precursor.Id" in names else names[0]
    runs = [place for place, name in enumerate(names) if name not in _ANNOTATIONS]
    notes.append(f"Read a DIA-NN matrix, with the features named by '{key}'.")
    return replace(block.with_columns([names.index(key), *runs]), samples_in="columns")
