"""MaxQuant's tables: several families of columns for the samples, and rows of decoys and contaminants."""

from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted, quoted

_KEYS = ("Protein IDs", "Majority protein IDs", "Sequence")
# In order of preference.
_FAMILIES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
_ARTEFACTS = {"decoy": "^REV__", "contaminant": "^CON__"}
_FLAGS = ("Reverse", "Potential contaminant", "Contaminant")


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    names = block.names
    key = next((key for key in _KEYS if key in names), None)
    if key is None or (key == "Sequence" and "Proteins" not in names):
        return None
    families = {
        family: [
            place for place, name in enumerate(names) if name.startswith(family) and name != "iBAQ peptides"
        ]
        for family in _FAMILIES
    }
    # A labels file that names the columns in full chooses the family.
    family = max(
        families, key=lambda f: (sum(names[p] in expected.ids for p in families[f]), bool(families[f]))
    )
    if not families[family]:
        return None
    marked = {what: block.cells.matching(block.column(key), mark) for what, mark in _ARTEFACTS.items()}
    counts = [counted(int(rows.sum()), what) for what, rows in marked.items()]
    block = block.without_rows(marked["decoy"] | marked["contaminant"])
    # A group that only includes a contaminant may be the study's own protein, so it can be taken back.
    unused = {
        name: f"flagged as {flag.lower()}"
        for flag in _FLAGS
        if flag in names
        for name in block.cells.strings(block.column(key)[block.cells.matching(block.column(flag), r"^\+$")])
    }
    notes.append(
        f"Read a MaxQuant table: the samples are its {counted(len(families[family]), 'column')} of "
        f"{quoted(family.strip())}. Left out {' and '.join(counts)}."
    )
    block = block.with_columns([names.index(key), *families[family]])
    if "0" not in options.missing and (block.cells.values[block.body[:, 1:]] == 0).any():
        notes.append(
            "MaxQuant writes 0 for what it did not measure. To impute those, make 0 a missing value."
        )
    return replace(block, unused=unused, samples_in="columns")
