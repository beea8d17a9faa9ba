"""One column as numbers or as categories, whichever it was read as."""

import re
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from spsvm_core.errors import InputError
from spsvm_core.tables.cells import MISSING_NUMBER, parse_cells
from spsvm_core.tables.column_format import PLAIN, ColumnFormat
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.inference import Typed, type_columns
from spsvm_core.tables.levels import level_numbers
from spsvm_core.tables.names import names_an_id
from spsvm_core.tables.options import ReadOptions
from spsvm_core.tables.quantities import are_clock_times, measurement_kind, parse_amounts, same_unit
from spsvm_core.wording import listed, quoted

# A "pair" is like '128/82'. "mixed" holds measurements in several units, or with remarks.
Kind = Literal["number", "category", "yes/no", "date", "quantity", "pair", "mixed"]

TICK, MOST_BOXES = "☑", 40  # an answer to "tick all that apply" is a category such as '☑1 ☑3'
YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "t": 1.0, "no": 0.0, "n": 0.0, "false": 0.0, "f": 0.0}
_SAMPLED = 60
_SERIAL_OF_1970 = 25569
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?"
_DAY_OR_MONTH_FIRST = r"(\d\d?)[-/.](\d\d?)[-/.](?:\d\d|\d{4})\b"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_DAY_OR_MONTH_FIRST}|\d\d?(st|nd|rd|th|\.)?[- ]?{_MONTH}[- ,]*\d{{2,4}}"
    rf"|{_MONTH}[- ](\d\d?(st|nd|rd|th)?,? )?\d{{2,4}}|(19|20)\d\d-(0\d|1[0-2]))(,?[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)
# 14/03/65, 14-Mar-65, Mar 14, 65, and a spreadsheet's Mar-21, which is no day of March.
_SHORT_YEAR = re.compile(
    rf"^(?P<before>\d\d?[-/.]\d\d?[-/.]|\d\d?(st|nd|rd|th|\.)?[- ]?{_MONTH}[- ,]*"
    rf"|{_MONTH}(-| \d\d?[a-z]*,? ))(?P<year>\d\d)(?P<after>(,?[ t]{_TIME})?)$",
    re.IGNORECASE,
)


def number_text(value: float) -> str:
    """With every digit, and a whole number without its ".0"."""
    return repr(float(value) + 0.0).removesuffix(".0")


def as_category(values: pd.Series) -> pd.Categorical:
    """Any column as categories of text: 3.0 becomes '3', and numbers keep their order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.array
    codes, levels = pd.factorize(values, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index([number_text(level) for level in levels], dtype="str"))


def _sampled(count: int) -> np.ndarray:
    """At random, since every second one of '1L', '1R', '2L', '2R' would be litres."""
    return np.random.default_rng(0).choice(count, _SAMPLED, replace=False)


def kind_of(levels: pd.Index) -> Kind:
    """The kind of a column of text, from its different values."""
    sample = levels.tolist() if len(levels) <= _SAMPLED else levels[_sampled(len(levels))].tolist()
    # T and N alone are tumour and normal, so the letters must come from one pair.
    letters = {level.lower()[:1] for level in sample}
    if sample and all(level.lower() in YES_NO for level in sample) and letters in ({"y", "n"}, {"t", "f"}):
        return "yes/no"
    if kind := measurement_kind(levels, sample):
        return kind
    is_date = sample and sum(bool(_DATE.fullmatch(level)) for level in sample) >= 0.8 * len(sample)
    return "date" if is_date else "category"


def kind_by_name(name: str, levels: pd.Index, kind: Kind) -> Kind:
    """What looks like measurements may be IDs or times of day. `kind` is from `kind_of`."""
    if kind not in ("quantity", "pair", "mixed"):
        return kind
    return "category" if names_an_id(name) else "date" if are_clock_times(name, levels) else kind


def _arrow(texts: pd.Series) -> pa.Array:
    array = pa.array(texts, pa.large_string(), from_pandas=True)
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def type_texts(columns: Mapping[str, pd.Series], options: ReadOptions, **settings: Any) -> Typed:
    """Equally long columns of text, typed as if they came from a file. `settings` go to `type_columns`."""
    cells = parse_cells((_arrow(texts) for texts in columns.values()), options.missing)
    index = np.arange(len(cells.text) - 1).reshape(len(columns), -1).T
    return type_columns(Block(cells, index, header=False), list(columns), options, **settings)


def as_number(
    values: pd.Series,
    options: ReadOptions,
    notes: list[str],
    lows: Mapping[str, float] | None = None,
    form: ColumnFormat = PLAIN,
) -> np.ndarray:
    """Any column as floats: yes/no as 1/0, dates as days since 1970, and other text as missing.

    `lows` and `form` say how the column was read in training, or what its file declares. `Table.as_number`
    supplies both.
    """
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return values.to_numpy(dtype=float)
    name, levels, codes = str(values.name), values.cat.categories, values.cat.codes.to_numpy()
    if (answers := _yes_or_no(levels, form)) is not None:
        return np.append(answers, np.nan)[codes]
    if form.date_order or (not form.unit and kind_by_name(name, levels, kind_of(levels)) == "date"):
        numbers = np.append(days_as_trained(_days(name, levels, form), form), np.nan)[codes]
    else:
        numbers = _amounts(name, levels, codes, options, notes, lows or {}, form)
    if np.isnan(numbers).all() and not _are_missing(levels, form):
        raise InputError(
            f"The column {quoted(name)} should hold numbers, but has only text such as "
            f"{quoted(levels[0])}. Mend it, or make it a category."
        )
    return numbers


def _yes_or_no(levels: pd.Index, form: ColumnFormat) -> list[float] | None:
    """1 or 0 for each level, if they are such answers or their codes: a file may well code no as 2."""
    if form.labels and form.range is not None and form.range[1] > 1:
        return None  # training used the codes themselves
    absent = {form.labels.get(code, code) for code in map(number_text, form.missing)}
    answers = [form.labels.get(level.removesuffix(".0"), level) for level in levels]
    if not all(answer.lower() in YES_NO or answer in absent for answer in answers):
        return None
    return [YES_NO.get(answer.lower(), np.nan) for answer in answers]


def _are_missing(levels: pd.Index, form: ColumnFormat) -> bool:
    """Whether each is a marker, a missing-value code, or the label of one."""
    codes = [number_text(code) for code in form.missing]
    known = {*MISSING_NUMBER, *codes, *(form.labels.get(code, code).lower() for code in codes)}
    return bool(levels.str.lower().isin(known).all())


def _amounts(
    name: str,
    levels: pd.Index,
    codes: np.ndarray,
    options: ReadOptions,
    notes: list[str],
    lows: Mapping[str, float],
    form: ColumnFormat,
) -> np.ndarray:
    steps = level_numbers(levels, form.labels)
    if steps:
        meanings = (
            f"{level} = {number_text(steps[level])}" for level in sorted(steps, key=steps.__getitem__)
        )
        notes.append(f"Counted the answers in {quoted(name)} as {listed(meanings, 7)}.")
    amounts = parse_amounts(
        levels.map(lambda level: number_text(steps[level]) if level in steps else level), form.unit
    )
    if len(amounts.units) > 1:
        raise InputError(
            f"The column {quoted(name)} mixes the units {listed(amounts.units)}. Convert it to one."
        )
    check_unit(name, next(iter(amounts.units), None), form.unit)
    factors = np.append(amounts.factors, 1.0)[codes]
    texts = amounts.numbers.reindex(codes)
    expected = Expected(lows=lows, formats={name: form}, is_new=form.range is not None)
    typed = type_texts({name: texts}, options, expected=expected, force=True, scaled=factors[:, None] != 1)
    numbers = typed.frame[name].to_numpy() * factors
    if amounts.how:
        notes.append(f"Read {quoted(name)} {amounts.how}.")
    notes += typed.notes
    return np.where(np.isin(numbers, form.missing), np.nan, numbers)


def check_unit(name: str, found: str | None, trained: str | None) -> None:
    """Refuse a column whose unit is not that of training. Bare numbers are taken to be in that unit."""
    if found and trained and not same_unit(found, trained):
        raise InputError(
            f"The column {quoted(name)} is in {quoted(found)}, but it was in {quoted(trained)} in training. "
            f"Convert it to {quoted(trained)}."
        )


def date_order(levels: pd.Index) -> Literal["day", "month"] | None:
    """Which comes first in such as 13/01/2024, if the dates show it."""
    parts = levels.str.extract("^" + _DAY_OR_MONTH_FIRST).astype(float)
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    return None if day_first == month_first else "day" if day_first else "month"


def full_year(two_digits: Any) -> Any:
    """From 1950 to 2049, for one year or an array of them."""
    return 1950 + (two_digits - 50) % 100


def _with_centuries(dates: pd.Index, form: ColumnFormat) -> pd.Index:
    """Years of two digits in full: near to those of training, or else close together and before 2050."""
    parts = dates.str.extract(_SHORT_YEAR)
    years = parts["year"].astype(float)
    if not len(seen := np.unique(years.dropna())):
        return dates
    if form.date_order and form.range:
        last = round(1970 + np.mean(form.range) / 365.25 + 50)
    else:
        last = full_year(seen[np.diff(seen, append=seen[0] + 100).argmax()])
    full = (last - (last - years) % 100).map("{:.0f}".format)
    return dates.where(years.isna().to_numpy(), (parts["before"] + full + parts["after"]).to_numpy())


def _days(name: str, levels: pd.Index, form: ColumnFormat) -> np.ndarray:
    parts, trained = levels.str.extract("^" + _DAY_OR_MONTH_FIRST).astype(float), form.date_order
    order = date_order(levels) or (None if (parts > 12).any(axis=None) or trained == "year" else trained)
    if order is None and (doubtful := parts[0].notna() & (parts[0] != parts[1])).any():
        raise InputError(
            f"In the column {quoted(name)}, the date {quoted(levels[doubtful.idxmax()])} may have the day or "
            "the month first. Write the dates as year-month-day, or leave the column out."
        )
    if form.completes_years:
        levels = _with_centuries(levels, form)
    if order == "day":  # the parser's own setting for this would also swap those that start with the year
        levels = levels.str.replace(r"^(\d\d?)[-/.](\d\d?)[-/.](\d\d|\d{4})\b", r"\2/\1/\3", regex=True)
    if all(re.fullmatch(_TIME, level, re.IGNORECASE) for level in levels):
        levels = "1970-01-01 " + levels
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        dates = pd.to_datetime(levels, format="mixed", errors="coerce", utc=True)
    days = ((dates - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)).to_numpy(dtype=float)
    serials = levels.str.extract(r"^(\d{5}(?:\.\d+)?)$")[0].to_numpy(dtype=float)
    return np.where(np.isnan(serials), days, serials - _SERIAL_OF_1970)


def days_as_trained(days: np.ndarray, form: ColumnFormat) -> np.ndarray:
    """Spreadsheets count days from 1900, and we from 1970. Take the count that is nearer to training's."""
    if form.range is None or np.isnan(days).all():
        return days
    shift = -_SERIAL_OF_1970 if form.date_order else _SERIAL_OF_1970
    distance = np.nanmedian(days) - np.mean(form.range)
    is_outside = not form.range[0] <= np.nanmedian(days) <= form.range[1]
    return days + shift if is_outside and abs(distance + shift) < abs(distance) / 2 else days


def category_codes(frame: pd.DataFrame, is_category: np.ndarray) -> np.ndarray:
    """The marked columns as one array of positions among their categories; -1 is missing."""
    # One by one: pandas would copy every categorical column to make a frame of them.
    codes = [frame[name].array.codes for name in frame.columns[is_category].tolist()]
    return np.array(codes, dtype=np.int32).reshape(len(codes), len(frame)).T


def paired_codes(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Each row's pair of codes as one code. All count from 0."""
    return pd.factorize(first * (second.max() + 1) + second)[0]
