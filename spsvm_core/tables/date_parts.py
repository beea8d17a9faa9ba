"""A date's weekday, month and hour as columns of their own, such as 'sold (weekday)'."""

from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.convert import date_order
from spsvm_core.tables.table import Table
from spsvm_core.wording import listed, quoted, unknown

PARTS = ("weekday", "month", "hour")


def dates_behind(names: Iterable[str]) -> dict[str, str]:
    """For each name that may be a part of a date, the date's column."""
    endings = tuple(f" ({part})" for part in PARTS)
    return {name: name[: name.rindex(" (")] for name in names if name.endswith(endings)}


def with_date_parts(table: Table, dates: Collection[str]) -> Table:
    """The table with those parts of each date that vary, before its last column."""
    parts, formats = {}, dict(table.formats)
    for date in dates:
        if date not in table.kinds:
            raise unknown("column", date, table.columns)
        for name, values in _parts_of(table, date, table.format(date)).items():
            if name not in table.kinds and values.nunique() > 1:
                parts[name] = values
                # So that a new file's 03/04/2025 is read as training's dates were.
                formats[name] = ColumnFormat(date_order=date_order(table.frame[date].cat.categories))
    if not parts:
        return table
    frame = pd.concat([table.frame.iloc[:, :-1], pd.DataFrame(parts), table.frame.iloc[:, -1:]], axis=1)
    return replace(table, frame=frame, formats=formats, notes=(*table.notes, f"Added {listed(parts)}."))


def with_needed_parts(table: Table, needed: Iterable[str], formats: dict[str, ColumnFormat]) -> Table:
    """New rows with the parts that a model needs, where they have the date but not the part."""
    parts = {
        name: _parts_of(table, date, formats.get(name, ColumnFormat()))[name]
        for name, date in dates_behind(needed).items()
        if name not in table.kinds and date in table.kinds
    }
    return replace(table, frame=table.frame.assign(**parts)) if parts else table


def _parts_of(table: Table, date: str, form: ColumnFormat) -> dict[str, pd.Series]:
    if table.kinds[date] != "date" and table.column(date).notna().any():
        raise InputError(
            f"The column {quoted(date)} does not hold dates, so it has no weekday, month or hour. "
            "Write its dates as year-month-day."
        )
    days = replace(table, formats={date: form}).as_number(date, [])
    moments = pd.to_datetime(pd.Series(np.round(days * 86400)), unit="s").dt
    values = (
        moments.day_name().astype("category"),
        moments.month_name().astype("category"),
        1.0 * moments.hour,
    )
    return {f"{date} ({part})": own for part, own in zip(PARTS, values, strict=True)}
