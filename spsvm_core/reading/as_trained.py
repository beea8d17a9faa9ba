"""Record how the columns of a training table were written, and bring new rows into line with that."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.column_format import PERCENT, ColumnFormat
from spsvm_core.tables.convert import as_category, check_unit, date_order, number_text
from spsvm_core.tables.grid import Expected
from spsvm_core.tables.levels import has_spellings, level_numbers, merged_spellings, renamed, spelling
from spsvm_core.tables.missing_codes import code_text, codes_among, codes_beyond, is_code
from spsvm_core.tables.quantities import parse_amounts, whole_name
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted


def formats_of(
    table: Table,
    types: Mapping[str, str],
    rows: np.ndarray | slice = slice(None),
    merge_spellings: bool = False,
) -> dict[str, ColumnFormat]:
    """How these columns were written, in full.

    `types` gives each column's use, as `feature_types` does. `rows` picks the table's training rows.
    `merge_spellings` says whether the levels of a category were merged.
    """
    frame, known = table.frame, {code for form in table.formats.values() for code in form.missing}
    numeric = [name for name in types if table.kinds[name] == "number" and name in frame]
    values = frame[numeric].to_numpy(dtype=float)[rows]
    formats = {name: _number_format(table, name, values[:, i], known) for i, name in enumerate(numeric)}
    for name in (name for name in types if table.kinds[name] != "number"):
        levels, form = frame[name].cat.categories, table.format(name)
        if table.kinds[name] == "date":
            form = form.changed(date_order=date_order(levels))
        elif table.kinds[name] == "quantity" or types[name] == "number":
            form = _number_format(table, name, table.as_number(name, [])[rows], known)
            form = form.changed(unit=next(iter(parse_amounts(levels).units), form.unit))
        if types[name] == "category" and table.kinds[name] != "quantity":
            form = form.changed(spellings=_spellings(frame[name].array, rows, merge_spellings))
        if not form.labels and (steps := level_numbers(levels, {})):
            form = form.changed(
                labels={number_text(steps[level]): level for level in sorted(steps, key=steps.__getitem__)}
            )
        formats[name] = form
    return formats


def _number_format(table: Table, name: str, values: np.ndarray, known: set[float]) -> ColumnFormat:
    """`known` holds the missing-value codes of the whole table, which new rows may use in any column."""
    form, options = table.format(name), table.options
    finite = values[np.isfinite(values)]
    if not len(finite):
        return form
    low, high = float(finite.min()), float(finite.max())
    missing = {*form.missing, *(code for code in codes_among(options.missing, name) if code not in finite)}
    if known:
        missing.update(codes_beyond(np.array(list(known)), low, high, known))
    return form.changed(decimal=form.decimal or options.decimal, missing=sorted(missing), range=[low, high])


def _spellings(values: pd.Categorical, rows: np.ndarray | slice, merge: bool) -> dict[str, str]:
    """Without the levels that only their spelling tells apart."""
    if merge and has_spellings(values.categories):
        values = merged_spellings(values, "", [])
    levels = values[rows].remove_unused_categories().categories.tolist()
    keys = list(map(spelling, levels))
    counts = Counter(keys)
    return {key: level for key, level in zip(keys, levels, strict=True) if counts[key] == 1}


def expecting(
    types: Mapping[str, str], lows: Mapping[str, float], formats: Mapping[str, ColumnFormat], **more: Any
) -> Expected:
    """What the reader should know of new rows for these columns. `more` are other fields of `Expected`."""
    names = {*types, *formats, *map(whole_name, types)}
    # Codes and their labels may stand in one column, which must then stay text for now.
    types = {**types, **{name: "category" for name, form in formats.items() if form.labels}}
    return Expected(names, types=types, lows=lows, formats=formats, is_new=True, **more)


def conformed(table: Table, expected: Expected) -> Table:
    """New rows in the units, codes and spellings of training. Another unit is refused."""
    if not expected.is_new:
        return table
    notes, changed, formats = list(table.notes), {}, dict(table.formats)
    for name, trained in expected.formats.items():
        if name not in table.frame:
            continue
        found, column = table.format(name), table.frame[name]
        formats[name] = trained if trained.labels else trained.changed(labels=found.labels)
        check_unit(name, found.unit, trained.unit)
        if column.dtype.kind == "f":
            numbers = _numbers(name, column.to_numpy(), found, trained, table, notes)
            if numbers is not None:
                changed[name] = column = pd.Series(numbers)
        elif table.kinds[name] == "quantity" or trained.unit:
            for unit in parse_amounts(column.cat.categories, trained.unit).units:
                check_unit(name, unit, trained.unit)
        if trained.spellings and (levels := _levels(name, as_category(column), trained, notes)) is not None:
            changed[name] = pd.Series(levels)
    frame = table.frame
    if changed:
        frame = pd.concat([frame.drop(columns=list(changed)), pd.DataFrame(changed)], axis=1)[frame.columns]
    return replace(
        table, frame=frame, notes=tuple(notes), lows=table.lows | dict(expected.lows), formats=formats
    )


def _numbers(
    name: str, values: np.ndarray, found: ColumnFormat, trained: ColumnFormat, table: Table, notes: list[str]
) -> np.ndarray | None:
    """The values on the scale of training and without its codes; None if they are so already."""
    low, high = trained.range or (-np.inf, np.inf)
    is_usual = low <= np.fmin.reduce(values) and np.fmax.reduce(values) <= high
    if is_usual and not trained.missing and found.unit == trained.unit:
        return None
    codes = {*trained.missing, *codes_beyond(values, low, high)}
    codes = codes.difference(codes_among(table.options.not_missing, name))
    if (marked := np.isin(values, list(codes))).any():
        cells, spelt = counted(int(marked.sum()), "cell"), map(code_text, np.unique(values[marked]))
        notes.append(f"Read {listed(spelt)} as missing: {cells} in {quoted(name)}.")
        values = np.where(marked, np.nan, values)
    known = values[~np.isnan(values)]
    if found.unit == PERCENT and trained.unit is None and max(-low, high) <= 1:
        notes.append(f"Read the percentages in {quoted(name)} as fractions, which it held in training.")
        return values / 100
    are_fractions = len(known) > 1 and np.abs(known).max() <= 1 and (known % 1 != 0).any()
    if trained.unit == PERCENT and found.unit is None and are_fractions and high > 10:
        example = known[known % 1 != 0][0]
        raise InputError(
            f"The column {quoted(name)} held percentages in training, and {example:g} here may be "
            f"{example:g}% or {100 * example:g}%. Write the values with a percent sign."
        )
    return values


def _levels(
    name: str, values: pd.Categorical, trained: ColumnFormat, notes: list[str]
) -> pd.Categorical | None:
    """The levels under the names that they had in training; None if they have them already."""
    names: dict[str, str | None] = {}
    for level in values.categories:
        code = float(level) if is_code(level) else None
        label = trained.labels.get(level if code is None else number_text(code), level)
        known = trained.spellings.get(spelling(level)) or trained.spellings.get(spelling(label), label)
        is_missing = code in trained.missing or known in (
            trained.labels.get(number_text(c)) for c in trained.missing
        )
        if is_missing or known != level:
            names[level] = None if is_missing else known
    if not names:
        return None
    pairs = [f"{quoted(old)} as {'missing' if new is None else quoted(new)}" for old, new in names.items()]
    more = f" and {len(pairs) - 5:,} more" if pairs[5:] else ""
    notes.append(f"In {quoted(name)}, read {', '.join(pairs[:5])}{more}.")
    return renamed(values, names)
