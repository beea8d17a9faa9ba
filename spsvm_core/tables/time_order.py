"""Which column puts the rows in time order, and whether the label follows its neighbours in time."""

import re
from collections.abc import Collection, Iterator
from itertools import chain, combinations, starmap

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables import guesses
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.convert import as_category, as_number, full_year, paired_codes
from spsvm_core.tables.names import words
from spsvm_core.tables.table import Table
from spsvm_core.wording import quoted

FEWEST_ROWS = 30
_FEWEST_TIMES = 6
_MANY_SUBJECTS = 20
_MOST_TEXTS = 100  # columns that are looked at for periods, whatever their names
_MOST_KEYS = 12  # columns that are tried as the name of a series
_WEAKEST = 0.1  # autocorrelation that could move a figure
# How many earlier rows are a row's neighbours, and how many standard errors chance seldom reaches.
_NEIGHBOURHOODS = ((1, 3.5), (10, 5.0))
_UNIT = (
    "time|date|datetime|timestamp|ts|unix|epoch|year|yr|quarter|month|week|day|hour|minute|second|period|step"
    "|cycle"
)
_TIME_NAME = re.compile(rf"t|(\w+ )*(year|time)?({_UNIT})( \w+)*|elapsed \w+")
_CLOCK_NAME = re.compile(r"t|(date ?)?time( ?stamp)?( (s|ms|h|min))?|elapsed \w+")  # its steps may be uneven
# These dates say how old someone is, or how a story ended. They do not say when a row arose.
_BIRTH = re.compile(r"\b(\w*birth\w*|dob|born|built)\b")
_ENDING = re.compile(r"\b(death|dod|died|expir\w+|end|last|due|discharge)\b")
_YEAR, _SHORT_YEAR = r"(?P<year>(?:19|20)\d\d)", r"(?P<year>(?:19|20)?\d\d)"
_PERIODS = tuple(
    re.compile(f"(?i)^(?:{pattern})$")
    for pattern in (
        rf"(?:FY ?)?{_YEAR}[-/ ]?[QWMHP]?(?P<part>\d\d?)",  # 2021-Q3, 2021W05, 2020/21
        rf"[QWH](?P<part>\d\d?)[-/ ](?:FY ?|')?{_SHORT_YEAR}",  # Q3 2021
        rf"(?P<part>[1-4])Q ?{_SHORT_YEAR}",
        rf"(?P<part>0?[1-9]|1[0-2])[-/]{_YEAR}",
    )
)


def times_of(table: Table, name: str) -> np.ndarray:
    """A column as numbers that rise with time. NaN where a row has none."""
    column = table.column(name)
    if (periods := _periods(column)) is not None:
        return periods
    if table.kinds[name] == "date":
        return _dates_in_order(table, name)
    if (days := _calendar_days(table, name)) is not None:
        return days
    if table.kinds[name] != "category":
        return table.as_number(name, [])
    raise InputError(
        f"The order column {quoted(name)} holds text such as {quoted(column.cat.categories[0])}. "
        "Choose a column of dates or numbers."
    )


def _periods(column: pd.Series) -> np.ndarray | None:
    """Such as 202103 for each row, if all name a year and a part of it in one way."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return None
    levels = column.cat.categories
    for pattern in _PERIODS:
        if len(levels) and all(map(pattern.match, levels)):
            parts, years = levels.str.extract(pattern)[["part", "year"]].to_numpy(float).T
            years = np.where(years < 100, full_year(years), years)
            return np.append(100 * years + parts, np.nan)[column.cat.codes.to_numpy()]
    return None


def _dates_in_order(table: Table, name: str) -> np.ndarray:
    """01/02/2024 may have the day or the month first. That matters only if it changes the rows' order."""
    try:
        return table.as_number(name, [])
    except InputError:
        readings = [
            as_number(table.column(name), table.options, [], form=ColumnFormat(date_order=first))
            for first in ("day", "month")
        ]
        is_same = np.array_equal(readings[0].argsort(kind="stable"), readings[1].argsort(kind="stable"))
        for times in readings:
            if is_same or _is_sorted(times[~np.isnan(times)]):
                return times
        raise


def _calendar_days(table: Table, name: str) -> np.ndarray | None:
    """For a column of years that has one of months beside it, and perhaps of days: such as 20240131."""
    if name.lower() != "year" or table.kinds[name] != "number":
        return None
    numbers = {other.lower(): other for other in table.frame.columns[table.is_number]}
    if "month" not in numbers:
        return None
    days = table.frame[numbers["day"]] if "day" in numbers else 1
    return np.asarray(10_000 * table.frame[name] + 100 * table.frame[numbers["month"]] + days)


def time_texts(table: Table, name: str) -> dict[float, str]:
    """How each of a column's times is written."""
    times = times_of(table, name)
    if _calendar_days(table, name) is None:
        return dict(zip(times, as_category(table.column(name)), strict=True))
    return {t: f"{t // 10_000:.0f}-{t // 100 % 100:02.0f}-{t % 100:02.0f}" for t in np.unique(times)}


def time_columns(
    table: Table, taken: Collection[object], has_subjects: bool
) -> Iterator[tuple[str, np.ndarray]]:
    """The columns that may say when each row arose, dates first, each with its times."""
    facts = table.profile
    names = facts.index[facts.present >= 0.8 * table.n_rows]
    dates = [name for name in guesses.date_like(table) if name in names]
    named = names[names.str.contains(f"(?i)^t$|elapsed|{_UNIT}")]
    others = [name for name in named if _TIME_NAME.fullmatch(words(name))]
    texts = names.intersection(facts.index[~facts.number & (facts.distinct >= _FEWEST_TIMES)], sort=False)
    periods = [name for name in texts[:_MOST_TEXTS] if _periods(table.column(name)) is not None]
    for name in dict.fromkeys((*dates, *periods, *others)):
        if name in taken or _BIRTH.search(words(name)):
            continue
        try:
            times = times_of(table, name)
        except InputError:
            continue
        known = times[~np.isnan(times)]
        if len(np.unique(known)) < _FEWEST_TIMES:
            continue
        if (name in dates and _ENDING.search(words(name))) or _calendar_days(table, name) is not None:
            is_time = _is_sorted(known)
        elif name in dates:
            is_time = np.ptp(known) > 1 or _is_sorted(known)  # not a mere time of day
        else:
            # Within subjects a number of days is the time since each one's start, which is a feature.
            is_time = table.kinds[name] == "category" or (not has_subjects and _counts_time(name, known))
        if is_time:
            yield name, times


def _is_sorted(times: np.ndarray) -> bool:
    steps = np.diff(times)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _counts_time(name: str, times: np.ndarray) -> bool:
    """Whether numbers run as a clock does, unlike a duration, an hour of the day or a car's year."""
    values, counts = np.unique(times, return_counts=True)
    steps = np.diff(values)
    is_regular = np.isclose(steps, np.median(steps)).mean() > 0.9
    is_clock = is_regular or _CLOCK_NAME.fullmatch(words(name))
    if values[0] > 1e9 or (is_clock and _is_sorted(times) and 2 * len(values) >= len(times)):
        return True
    is_balanced = np.quantile(counts, 0.25) >= 0.9 * counts.max()
    # A few days with equally many rows each are the arms of an experiment.
    return bool(is_regular and is_balanced and (len(values) > 31 or values[0] > 1900))


def series_of(table: Table, rows: np.ndarray, times: np.ndarray, label: str | None) -> np.ndarray | None:
    """Each row's series, where several share the times: shops by week, or shops and products by day.

    `times` are those of the table's `rows`. None unless one column or two tell the rows of each time apart.
    """
    moments, distinct = pd.factorize(times, use_na_sentinel=False)
    if 1.5 * len(distinct) > len(rows):
        return None
    counts = table.profile.distinct
    names = counts.index[counts.between(2, len(rows) / _FEWEST_TIMES) & (counts.index != label)]
    names = sorted(names, key=lambda name: table.kinds[name] != "category")[:_MOST_KEYS]
    keys = [pd.factorize(as_category(table.column(name)).codes[rows])[0] for name in names]
    for series in chain(keys, starmap(paired_codes, combinations(keys, 2))):
        count = series.max() + 1
        # In a sparser grid, rows would seldom collide even by chance.
        is_filled = count * max(len(distinct), 3 * _FEWEST_TIMES) <= 3 * len(rows)
        if is_filled and paired_codes(series, moments).max() + 1 >= 0.95 * len(rows):
            return series
    return None


def follows_its_own_past(label: np.ndarray, times: np.ndarray, series: np.ndarray) -> bool:
    """Whether a numeric or 0/1 label is clearly like that of the rows just before it in its own series."""
    ranks = pd.Series(label).rank()
    ranks -= ranks.groupby(series).transform("mean")
    return _is_autocorrelated(ranks.to_numpy()[np.lexsort((times, series))])


def follows_its_neighbours(label: np.ndarray, times: np.ndarray, subjects: np.ndarray | None) -> bool:
    """Whether a numeric or 0/1 label is clearly like that of the rows just before it, of other subjects."""
    random = np.random.default_rng(0)
    # Rows of one time come in random order, so that a file sorted by its label shows nothing.
    rows = random.permutation(np.flatnonzero(~np.isnan(times)))
    ranks = pd.Series(label).rank()
    if subjects is not None and len(set(subjects)) >= _MANY_SUBJECTS:
        rows = rows[~pd.Series(subjects[rows]).duplicated().to_numpy()]
    elif subjects is not None:
        ranks -= ranks.groupby(subjects).transform("mean")
    return _is_autocorrelated(ranks.to_numpy()[rows[np.argsort(times[rows], kind="stable")]])


def _is_autocorrelated(ordered: np.ndarray) -> bool:
    if len(ordered) < _MANY_SUBJECTS or not np.ptp(ordered):
        return False
    ordered = ordered - ordered.mean()
    for lags, by_chance in _NEIGHBOURHOODS:
        products = [ordered[lag:] @ ordered[:-lag] for lag in range(1, lags + 1)]
        if np.mean(products) / (ordered @ ordered) > max(_WEAKEST, by_chance / np.sqrt(lags * len(ordered))):
            return True
    return False
