"""A long table has a row for each measurement: a sample, a feature and a value."""

import re
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.reading.headers import SAMPLE_ROWS
from spsvm_core.tables import limits
from spsvm_core.tables.cells import EMPTY, TEXT, WHOLE
from spsvm_core.tables.convert import paired_codes
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.levels import spelling
from spsvm_core.tables.names import (
    LABELS,
    SURE_LABELS,
    names_a_feature,
    names_a_sample,
    names_a_subject,
    words,
)
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted, listed, quoted, unknown

_FEATURE = re.compile(
    r"(assay|analyte|variable|(bio)?marker|target|compound|peptide|cytokine|lipid|param(eter)?|measure|test"
    r"|lab test|item|question|attribute|metric|key|name)( name| id)?"
)
_VALUE = re.compile(
    r"(\w+ )?(value|npx|expression|expr|counts?|intensity|abundance|concentration|conc|result|measurement"
    r"|level|signal|area|tpm|fpkm|cpm|ct|cq|rfu|mfi|aval)"
)
_OCCASION = re.compile(r"visit|time|day|week|month|year|date|session|rep|trial|period|wave")
_WIDEST = 60


def arrange(block: Block, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    chosen = block.long if options.long is None else options.long
    if chosen is None and not (expected.facts or block.samples_in or options.samples_in == "columns"):
        chosen = _guess(block, expected)
    if not chosen:
        return None
    for name in chosen:
        if name not in block.names:
            raise unknown("column", name, block.names)
    sample, feature, value = map(block.names.index, chosen)
    nameless = (block.cells.forms[block.body[:, [sample, feature]]] == EMPTY).any(axis=1)
    if nameless.all():
        raise InputError(
            f"No row names both a {quoted(chosen[0])} and a {quoted(chosen[1])}. Choose other columns."
        )
    if nameless.any():
        notes.append(f"Left out {counted(int(nameless.sum()), 'row')} with no sample or no feature.")
    return _widened(block.without_rows(nameless), sample, feature, value, notes)


def _codes(block: Block, column: int) -> np.ndarray:
    """The cells as numbers from 0, in order of appearance."""
    return block.cells.take(block.body[:, column]).dictionary_encode().indices.to_numpy().astype(int)


def _is_fixed_by(codes: np.ndarray, key: np.ndarray) -> bool:
    """Whether the rows that share a key also share a code."""
    return bool(paired_codes(key, codes).max() == key.max())


def _share_filled(rows: np.ndarray, columns: np.ndarray) -> float:
    """Of the cells of the wide table that these places would make."""
    return float((paired_codes(rows, columns).max() + 1) / (rows.max() + 1) / (columns.max() + 1))


def _guess(block: Block, expected: Expected) -> tuple[str, ...] | None:
    """Two of three must tell: the feature's name, the value's name, and that nothing else varies."""
    if len(names := block.names) > _WIDEST or len(set(names)) < len(names):
        return None
    forms = block.cells.forms[block.body[:SAMPLE_ROWS]]
    numeric = (forms >= WHOLE).sum(axis=0) > (forms == TEXT).sum(axis=0)
    said = [words(name) for name in names]
    free = [
        place for place, name in enumerate(names) if name not in expected.names and said[place] not in LABELS
    ]
    features = [place for place in free if names_a_feature(names[place]) or _FEATURE.fullmatch(said[place])]
    values = [place for place in free if numeric[place] and _VALUE.fullmatch(said[place])]
    samples = [
        place for place, name in enumerate(names) if names_a_sample(name) or said[place] in ("id", "usubjid")
    ]
    samples.sort(key=lambda place: names_a_subject(names[place]))
    others = [place for place in free if not numeric[place] and not _OCCASION.search(said[place])]
    codes = cache(lambda column: _codes(block, column))
    for sample, feature in product(samples, dict.fromkeys(features + others if values else features)):
        rows, columns = codes(sample), codes(feature)
        if (
            sample == feature
            or _is_fixed_by(columns, rows)
            or (rows.max() > 0 and _is_fixed_by(rows, columns))
        ):
            continue
        varying = [
            place
            for place in free
            if numeric[place]
            and not (
                _is_fixed_by(codes(place), rows) or (rows.max() > 0 and _is_fixed_by(codes(place), columns))
            )
        ]
        named = [place for place in values if place in varying]
        signs = (feature in features) + bool(named) + (len(varying) == 1)
        labels = (codes(place) for place, word in enumerate(said) if word in SURE_LABELS)
        once = paired_codes(rows, columns).max() + 1 == len(rows)
        # Where one name is all that tells, the rows must make a nearly full grid, and agree on the label.
        if (feature in features and named and _share_filled(rows, columns) > 0.05) or (
            signs > 1
            and once
            and _share_filled(rows, columns) > 0.8
            and all(_is_fixed_by(label, rows) for label in labels)
        ):
            return names[sample], names[feature], names[(named or varying)[0]]
    return None


def _keys(
    block: Block, sample: int, feature: int, value: int, notes: list[str]
) -> tuple[np.ndarray, np.ndarray]:
    """Each measurement's row and column. Where two share a place, another column may part them."""
    rows, columns = _codes(block, sample), _codes(block, feature)
    places = paired_codes(rows, columns)
    if _is_fixed_by(_codes(block, value), places):
        return rows, columns
    numeric = (block.cells.forms[block.body[:SAMPLE_ROWS]] > WHOLE).any(axis=0)
    ways = []
    for other in np.flatnonzero(~numeric).tolist():
        if other != value and paired_codes(places, codes := _codes(block, other)).max() + 1 == len(places):
            name = quoted(block.names[other])
            ways.append((paired_codes(rows, codes), columns, f"A sample has a row for each {name}."))
            ways.append((rows, paired_codes(columns, codes), f"A feature has a column for each {name}."))
    turn = pd.Series(places).groupby(places).cumcount().to_numpy()
    ways.append(
        (
            paired_codes(rows, turn),
            columns,
            "A sample that was measured several times has a row for each time.",
        )
    )
    rows, columns, note = max(ways, key=lambda way: _share_filled(*way[:2]))
    notes.append(note)
    return rows, columns


def _refuse_two_labels(block: Block, rows: np.ndarray, cells: np.ndarray, name: str) -> None:
    labels = pd.DataFrame({"row": rows, "label": block.cells.take(cells[:, 1]).to_pandas()}).drop_duplicates()
    labels = labels[~labels.assign(label=labels["label"].map(spelling)).duplicated()]
    if len(twice := labels[labels["row"].duplicated()]):
        (sample,) = block.cells.strings(cells[twice.index[:1], 0])
        found = labels["label"][labels["row"] == twice["row"].iloc[0]]
        raise InputError(
            f"The rows of sample {quoted(sample)} differ in {quoted(name)}: {listed(found)}. "
            "Mend them, or say that this is no long table (--wide)."
        )


def _widened(block: Block, sample: int, feature: int, value: int, notes: list[str]) -> Block:
    body, names, remarks = block.body, block.names, list[str]()
    rows, columns = _keys(block, sample, feature, value, remarks)
    limits.check_shape(rows.max() + 1, columns.max() + 1)
    values = np.full((rows.max() + 2, columns.max() + 1), -1)
    values[0, columns], values[rows + 1, columns] = body[:, feature], body[:, value]
    facts, skipped = {}, []
    for column in (place for place in range(len(names)) if place not in (feature, value)):
        filled = block.cells.forms[body[:, column]] != EMPTY
        is_label = words(names[column]) in SURE_LABELS
        if is_label:
            _refuse_two_labels(block, rows[filled], body[filled][:, [sample, column]], names[column])
        if filled.any() and (
            is_label or _is_fixed_by(_codes(block, column)[filled], pd.factorize(rows[filled])[0])
        ):
            facts[column] = np.full(len(values), -1)
            facts[column][0], facts[column][rows[filled] + 1] = block.index[0, column], body[filled, column]
        else:
            skipped.append(names[column])
    notes.append(
        f"Read a long table: {quoted(names[sample])} names the samples, {quoted(names[feature])} the "
        f"{counted(values.shape[1], 'feature')}, and {quoted(names[value])} holds the values."
    )
    notes += remarks
    if skipped:
        notes.append(f"Skipped {listed(skipped, 10)}, which can differ between the rows of one sample.")
    return replace(
        block,
        index=np.column_stack([facts.pop(sample), values, *facts.values()]),
        positions=None,
        types={**block.types, names[sample]: "category"},
        samples_in="rows",
        long=(names[sample], names[feature], names[value]),
    )
