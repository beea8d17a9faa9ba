"""MaxQuant's tables: several families of columns for the samples, and rows of decoys and contaminants."""

from collections.abc import Collection
from dataclasses import replace

from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted, quoted

_KEYS = ("Protein IDs", "Majority protein IDs", "Sequence")
# In order of preference.
_FAMILIES = ("LFQ intensity ", "Reporter intensity corrected ", "Intensity ", "iBAQ ")
_ARTEFACTS = {"decoy": "^REV__", "contaminant": "^CON__"}
_FLAGS = ("Reverse", "Potential contaminant", "Contaminant", "Decoy", "Only identified by site")
_SILAC_CHANNELS = ("L", "M", "H")


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    names = block.names
    key = next((key for key in _KEYS if key in names), None)
    if key is None or (key == "Sequence" and "Proteins" not in names):
        return None
    families = {family: _samples(names, family, expected.ids) for family in _FAMILIES}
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


def _samples(names: list[str], family: str, ids: Collection[str]) -> list[int]:
    """The places of a family's columns, without those that only add up others.

    Beside '1 A' or 'L A' (a channel, then an experiment) stand the channel's total '1' or 'L', and for SILAC
    the experiment's total 'A'. That one is the sample if the labels file names it.
    """
    places = {name.removeprefix(family): i for i, name in enumerate(names) if name.startswith(family)}
    places.pop("peptides", None)  # 'iBAQ peptides' is a count
    parts = {}
    for name in places:
        channel, _, experiment = name.partition(" ")
        is_channel = channel.isdecimal() if family.startswith("Reporter") else channel in _SILAC_CHANNELS
        if is_channel and experiment and (channel in places or experiment in places):
            parts[name] = channel, experiment
    totals = {channel for channel, _ in parts.values()}
    experiments = {experiment for _, experiment in parts.values() if experiment in places}
    by_experiment = any(name in ids or family + name in ids for name in experiments)
    totals |= set(parts) if by_experiment else experiments - totals - set(parts)
    return [place for name, place in places.items() if name not in totals]
