"""Which way round a table is."""

from collections.abc import Collection
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from spsvm_core.reading.headers import SAMPLE_ROWS, has_header
from spsvm_core.reading.ids import match_ids
from spsvm_core.tables import limits
from spsvm_core.tables.cells import TEXT, UNSTATED_LOW, WHOLE
from spsvm_core.tables.convert import kind_of
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.names import (
    LABELS,
    SURE_LABELS,
    names_a_feature,
    names_a_sample,
    names_an_annotation,
    words,
)
from spsvm_core.tables.options import AmbiguousInput
from spsvm_core.wording import counted, listed, quoted

_MOST_CLASSES = 20
_TOTALS = ("total", "totals", "sum", "grand total")
# Some expression portals write "sample" above the gene names, so that word settles only short tables.
_MOST_ROWS_ON_TRUST = 5000


def find_samples(block: Block, known: Collection[str], ids: Collection[str]) -> Literal["rows", "columns"]:
    """`known` holds names expected among the columns, and `ids` the IDs of the labels file."""
    if min(block.index.shape) < 2:
        return "rows"
    cells = block.cells
    across, first = block.names, block.index[: limits.COLUMNS + 1, 0]
    down = cells.strings(first) if ids or known else []
    if ids:
        header = match_ids(across[1:], list(ids))
        if block.header and not header.inside and 2 * header.size > len(ids) and set(down).isdisjoint(ids):
            return "columns"
        matches = header, match_ids(down[1:], list(ids))
        whole = any(match.size and not match.inside for match in matches)
        in_header, in_first = (0 if whole and match.inside else match.size for match in matches)
        if block.header and in_header > in_first:
            return "columns"
        if in_first:
            return "rows"
    folded = {name.casefold() for name in known}
    in_header, in_first = (
        len(folded.intersection(map(str.casefold, names))) for names in (across[1:], down[1:])
    )
    if in_first <= in_header and (
        in_header or any(words(name) in SURE_LABELS for name in reversed(across[1:]))
    ):
        return "rows"
    if len(cells.take(first).unique()) < len(first) / 2:
        return "rows"
    if in_first:
        return "columns"
    if _has_label_row(block):
        return "columns"
    if across[0].casefold() in folded or kind_of(pd.Index(cells.strings(first[1:SAMPLE_ROWS]))) == "date":
        return "rows"
    if names_a_feature(across[0]):
        block = block.with_columns(~_named_annotations(block, ids))
        across = block.names
    if (cells.forms[block.body[:, 0]] >= WHOLE).mean() > 0.5 and not names_a_feature(across[0]):
        return "rows"
    forms = cells.forms[block.body[:SAMPLE_ROWS, 1:]]
    if (
        not block.header
        or min(block.index.shape) < 3
        or (forms >= UNSTATED_LOW).sum() < 2 * (forms == TEXT).sum()
    ):
        return "rows"
    has_label = _has_label(block, across)
    if names_a_feature(across[0]):
        if not has_label:
            return "columns"
    elif has_label or ids or (names_a_sample(across[0]) and len(first) < _MOST_ROWS_ON_TRUST):
        return "rows"
    raise AmbiguousInput(
        "Which way round is this table? No row or column looks like a label.",
        "samples_in",
        {
            "rows": f"each row is a sample: {listed(cells.strings(first[1:]), 2)}",
            "columns": f"each column is a sample: {listed(across[1:], 2)}",
        },
    )


def _few_values(cells: list[str]) -> bool:
    return 1 < len(set(cells)) <= min(_MOST_CLASSES, max(2, len(cells) / 2))


def _has_label_row(block: Block) -> bool:
    named = block.cells.matching(block.index[: limits.COLUMNS + 1, 0], f"(?i)^({'|'.join(LABELS)})$")
    return any(_few_values(block.cells.strings(block.index[row, 1:])) for row in np.flatnonzero(named))


def _named_annotations(block: Block, ids: Collection[str]) -> np.ndarray:
    """For each column, whether its name says that it describes the features. The first names them."""
    return np.array([False, *(name not in ids and names_an_annotation(name) for name in block.names[1:])])


def _has_label(block: Block, names: list[str]) -> bool:
    """Whether a column stands out by its name, or by having few values."""
    if any(words(name) in LABELS for name in names[1:]):
        return True
    body = block.body[:: max(1, len(block.body) // SAMPLE_ROWS), 1:]
    values = np.sort(block.cells.values[body], axis=0)
    distinct = (np.diff(values, axis=0) > 0).sum(axis=0) + 1
    few = (distinct > 1) & (distinct <= min(_MOST_CLASSES, max(2, len(body) / 4)))
    if names_a_feature(names[0]):  # a failed sample has few values too, but they are no class numbers
        few &= np.fmax.reduce(np.abs(values), axis=0) <= _MOST_CLASSES
    texts = np.flatnonzero(np.isnan(values).mean(axis=0) > 0.5)[:50]
    return 0 < few.mean() < 1 or any(_few_values(block.cells.strings(body[:, column])) for column in texts)


def turned(block: Block, expected: Expected, notes: list[str]) -> Block:
    """The block with its columns as rows. Descriptions of the features are no samples, and are dropped."""
    cells, names = block.cells, block.names
    if names[0] in expected.ids and (key := next(filter(names_a_feature, names), None)):
        block = block.with_first([name == key for name in names])
    wordy = (cells.forms[block.body[:SAMPLE_ROWS]] == TEXT).mean(axis=0) > 0.8
    described = _named_annotations(block, expected.ids)
    wordy[0] = False
    if (wordy & ~described).sum() < (~described).sum() / 2:
        described |= wordy
    notes.append("Turned the table: the file has a sample in each column and a feature in each row.")
    if block.header and described.any() and not described[1:].all():
        names = cells.strings(block.index[0, described])
        notes.append(f"Skipped {counted(len(names), 'column')} describing the features: {listed(names)}.")
        block = block.with_columns(~described)
    if len(block.body) > 2 and words(last := cells.strings(block.body[-1, :1])[0]) in _TOTALS:
        notes.append(f"Left out the last row, {quoted(last)}, which is no feature.")
        block = replace(block, index=block.index[:-1])
    index = block.index
    limits.check_shape(index.shape[1] - 1, len(index) - 1)
    header = block.header or has_header(cells, index.T, ())
    first, *samples = block.names
    # Names that repeat are classes, unless the labels are elsewhere. Then they are replicates.
    are_ids = block.header and (
        len(set(samples)) > len(samples) / 2
        or bool(expected.ids)
        or (names_a_feature(first) and _has_label_row(block))
    )
    corner = None if not are_ids else first if first in expected.roles else "sample"
    return replace(
        block, index=index.T, header=header and index.shape[1] > 1, positions=None, corner=corner, types={}
    )
