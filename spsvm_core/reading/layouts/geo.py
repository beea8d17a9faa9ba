"""A GEO series matrix: lines of facts about the samples, then a probe in each row."""

import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.guesses import FACT
from spsvm_core.tables.options import ReadOptions

_FIELDS = {"!Sample_title": "title", "!Sample_source_name_ch1": "source name"}
_LABEL = re.compile(r"(?i)disease|diagnos|status|condition|phenotype|group|outcome|response")


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    if not "".join(grid.row(0, 1)).startswith(("!Series_", "!Sample_")):
        return None
    marked = np.flatnonzero(grid.cells.matching(grid.starts, "^!"))
    lines = [grid.row(row) for row in marked.tolist()]
    fields = {line[0]: line[1:] for line in lines}
    if not (samples := [name for name in fields.get("!Sample_geo_accession", ()) if name]):
        return None
    if "!series_matrix_table_begin" in fields and "!series_matrix_table_end" not in fields:
        raise InputError("The GEO series matrix is cut short. Download it again.")
    facts = _facts(lines, len(samples))
    if set(samples) & set(expected.ids) and facts.keys().isdisjoint(expected.names):
        facts = {}  # the labels file describes the samples
    cells, places = grid.cells.extended(
        ["ID_REF", *samples, *(cell for name, values in facts.items() for cell in (name, *values))]
    )
    index = places.reshape(-1, len(samples) + 1)
    if not expected.facts:
        matrix = _matrix(grid.without(marked), samples, options, notes)
        index = np.vstack([index[:1], matrix.body, index[1:]])
    with_facts = ", with the characteristics of its samples as columns" if facts else ""
    notes.append(f"Read a GEO series matrix{with_facts}.")
    labels = [
        name for name, values in facts.items() if _LABEL.search(name) and 1 < len({*values} - {""}) < 10
    ]
    hints = {"label": labels[0]} if labels else {}
    return Block(
        cells, index, True, True, hints=hints, unused=dict.fromkeys(facts, FACT), samples_in="columns"
    )


def _facts(lines: list[list[str]], n_samples: int) -> dict[str, list[str]]:
    """A sample that lacks one characteristic has the next in its place, so each cell names its own."""
    facts = defaultdict[str, list[str]](lambda: [""] * n_samples)
    for field, *values in lines:
        for sample, cell in enumerate(values[:n_samples]):
            if field in _FIELDS:
                facts[_FIELDS[field]][sample] = cell
            elif cell and field.startswith("!Sample_characteristics"):
                key, value = cell.split(": ", 1) if ": " in cell else ("characteristics", cell)
                column = facts[key.strip() + ("" if field.endswith("1") else " (channel 2)")]
                column[sample] = f"{column[sample]}; {value}" if column[sample] else value
    return facts


def _matrix(grid: Grid, samples: list[str], options: ReadOptions, notes: list[str]) -> Block:
    if np.count_nonzero(grid.cells.matching(grid.starts, ".")) < 2:
        raise InputError(
            "This GEO series matrix describes the samples but has no matrix of measurements, as is usual for "
            "sequencing. Open the series' supplementary table of counts, and add this as its labels file."
        )
    matrix = find_table(grid, replace(options, header=True), (), notes)
    if matrix.names[1:] != samples:
        raise InputError("The GEO series matrix has other samples than it describes. Download it again.")
    return matrix
