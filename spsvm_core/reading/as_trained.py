"""Record how the columns of a training table were written, and bring new rows into line with that."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.column_format import PERCENT, ColumnFormat
from spsvm_core.tables.convert import as_category, check_unit, date_order, days_as_trained, number_text
from spsvm_core.tables.date_parts import dates_behind
from spsvm_core.tables.grid import Expected
from spsvm_core.tables.levels import level_numbers, renamed, spelling
from spsvm_core.tables.missing_codes import CODES, code_text, codes_among, codes_beyond, is_code
from spsvm_core.tables.quantities import parse_amounts, whole_name
from spsvm_core.tables.table import Table
from spsvm_core.wording import counted, listed, quoted


def formats_of(
    table: Table, ranges: Mapping[str, list[float] | None], levels: Mapping[str, Sequence[str]]
) -> dict[str, ColumnFormat]:
    """How some columns of a training table were written, in full.

    `ranges` names those that are used as numbers, each with its least and greatest training value if
    known. `levels` names those that are used as categories, each with its training levels.
    """
    known = sorted({code for form in table.formats.values() for code in form.missing})
    formats = {name: _number_format(table, name, span, known) for name, span in ranges.items()}
    for name, own in levels.items():
        keys = list(map(spelling, own))
        counts = Counter(keys)  # levels that only their spelling tells apart must be spelt exactly
        spellings = {key: level for key, level in zip(keys, own, strict=True) if counts[key] == 1}
        formats[name] = table.format(name).changed(spellings=spellings)
    return formats


def formats_for_test(table: Table) -> dict[str, ColumnFormat]:
    """Those of every column, for a test file that is to be stacked below the table."""
    values, frame = table.numbers(), table.frame
    spans = np.column_stack([np.fmin.reduce(values), np.fmax.reduce(values)]).tolist()
    ranges = {
        name: span if np.isfinite(span).all() else None
        for name, span in zip(frame.columns[table.is_number], spans, strict=True)
    }
    ranges |= {name: None for name, kind in table.kinds.items() if kind == "quantity"}
    repeating = table.profile.distinct <= table.profile.present / 2  # IDs are never respelt
    categories = [name for name in frame.columns[repeating] if name not in ranges]
    return formats_of(table, ranges, {name: frame[name].cat.categories.tolist() for name in categories})


def _number_format(table: Table, name: str, span: list[float] | None, known: list[float]) -> ColumnFormat:
    """`known` holds the missing-value codes of the whole table, which new rows may use in any column."""
    form, options, kind = table.format(name), table.options, table.kinds[name]
    missing = set(form.missing)
    if kind == "number":
        # Those that the label still holds are its classes.
        missing |= {
            code for code in codes_among(options.missing, name) if not table.column(name).eq(code).any()
        }
    elif kind == "date":
        form = form.changed(date_order=date_order(table.frame[name].cat.categories) or "year")
    else:
        levels = table.frame[name].cat.categories
        steps = {number_text(step): level for level, step in level_numbers(levels, {}).items()}
        unit = None if steps or form.labels else next(iter(parse_amounts(levels).units), form.unit)
        form = form.changed(unit=unit, labels=form.labels or dict(sorted(steps.items())))
    if span and known:
        missing.update(codes_beyond(np.array(known), span, known))
    return form.changed(decimal=form.decimal or options.decimal, missing=sorted(missing), range=span)


def expecting(
    types: Mapping[str, str], lows: Mapping[str, float], formats: Mapping[str, ColumnFormat], **more: Any
) -> Expected:
    """What the reader should know of new rows for these columns. `more` are other fields of `Expected`."""
    names = {*types, *formats, *map(whole_name, types), *dates_behind(types).values()}
    # Codes and their labels may stand in one column, which must then stay text for now.
    types = {**types, **{name: "category" for name, form in formats.items() if form.labels}}
    return Expected(names, types=types, lows=lows, formats=formats, is_new=True, **more)


def conformed(table: Table, expected: Expected) -> Table:
    """New rows in the units, codes and spellings of training. Another unit is refused."""
    if not expected.is_new:
        return table
    notes, changed, formats = list(table.notes), {}, dict(table.formats)
    values = table.numbers()
    extremes = zip(np.fmin.reduce(values).tolist(), np.fmax.reduce(values).tolist(), strict=True)
    spans = dict(zip(table.frame.columns[table.is_number].tolist(), extremes, strict=True))
    for name, trained in expected.formats.items():
        found = table.format(name)
        if not trained.completes_years:  # an upgraded model knows nothing else of its columns
            formats[name] = found.changed(completes_years=False)
            continue
        formats[name] = trained.changed(labels=trained.labels or found.labels) if found.labels else trained
        if name in table.frame and not (name in spans and _is_as_trained(spans[name], found, trained)):
            changed[name] = _conformed_column(table, name, trained, notes)
    frame = table.frame
    if changed:
        frame = pd.concat([frame.drop(columns=list(changed)), pd.DataFrame(changed)], axis=1)[frame.columns]
    return replace(
        table, frame=frame, notes=tuple(notes), lows=table.lows | dict(expected.lows), formats=formats
    )


def _is_as_trained(span: tuple[float, float], found: ColumnFormat, trained: ColumnFormat) -> bool:
    """Whether a column of numbers within `span` needs no closer look, which spares thousands of genes one."""
    has_rules = any((trained.missing, trained.labels, trained.spellings, trained.date_order))
    return not has_rules and found.unit == trained.unit and not any(end in CODES for end in span)


def _conformed_column(table: Table, name: str, trained: ColumnFormat, notes: list[str]) -> pd.Series:
    column = table.frame[name]
    check_unit(name, table.format(name).unit, trained.unit)
    if column.dtype.kind == "f":
        column = pd.Series(_numbers(table, name, trained, notes))
    elif trained.unit:
        for unit in parse_amounts(column.cat.categories, trained.unit).units:
            check_unit(name, unit, trained.unit)
    if trained.spellings:
        return pd.Series(_levels(name, as_category(column), trained, notes))
    # Codes stay text until they are looked up among the labels.
    return pd.Series(as_category(column)) if trained.labels else column


def _numbers(table: Table, name: str, trained: ColumnFormat, notes: list[str]) -> np.ndarray:
    """The values on the scale of training, and without its codes."""
    values, found = table.frame[name].to_numpy(), table.format(name)
    low, high = trained.range or (-np.inf, np.inf)
    if trained.date_order:
        return days_as_trained(values, trained)
    codes = {*trained.missing, *codes_beyond(values, (low, high))}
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


def _levels(name: str, values: pd.Categorical, trained: ColumnFormat, notes: list[str]) -> pd.Categorical:
    """The levels under the names that they had in training."""
    non_answers = {trained.labels.get(number_text(code)) for code in trained.missing}
    names: dict[str, str | None] = {}
    for level in values.categories:
        code = float(level) if is_code(level) else None
        label = trained.labels.get(level if code is None else number_text(code), level)
        known = trained.spellings.get(spelling(level)) or trained.spellings.get(spelling(label), label)
        if code in trained.missing or known in non_answers:
            names[level] = None
        elif known != level:
            names[level] = known
    if not names:
        return values
    pairs = [f"{quoted(old)} as {'missing' if new is None else quoted(new)}" for old, new in names.items()]
    more = f" and {len(pairs) - 5:,} more" if pairs[5:] else ""
    notes.append(f"In {quoted(name)}, read {', '.join(pairs[:5])}{more}.")
    return renamed(values, names)
