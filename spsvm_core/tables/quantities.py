"""Measurements written as text: '4.5 mg/L', '$1.76M', '6:09', '1h 30m', 5'11" and '128/82'."""

import re
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from spsvm_core.tables.cells import SIGNS, sign_unit
from spsvm_core.tables.names import names_a_clock_time
from spsvm_core.wording import listed, quoted

FEWEST_QUANTITIES = 8  # "5 mg" and "10 mg" alone are as likely arms of a trial
_MOST_UNITS = 4  # more are rather the streets of addresses
_MOST_LEVELS = 20  # of a category such as '6 months', '1 year', ...
_MOST_STRAY = 0.2

_MULTIPLIERS = {
    **dict.fromkeys(("k", "thousand"), 1e3),
    **dict.fromkeys(("m", "mn", "mio", "million"), 1e6),
    **dict.fromkeys(("b", "bn", "billion"), 1e9),
    **dict.fromkeys(("t", "tn", "trillion"), 1e12),
}
# Only these count as units straight after the number, where '12A' is a well and '3rd' a rank.
_JOINED_UNIT = (
    r"[gmshdyxlL]|(?i:[kmcdµμunp](?:g|m|l|s|mol)|mol|iu|k?pa|k?wh?|[kmg]?hz|k?cal|kj|lbs?|oz|ft|in|mi|mph|mins?"
    r"|secs?|hrs?|days?|wks?|weeks?|mos?|months?|yrs?|years?|yo|°[cf]?|mmhg|bpm|[kmgt]b|cc|sqft|m[2²])"
)
_SUFFIX = rf"[kKMB]|bn|mn|(?:{_JOINED_UNIT}|U)/\S{{1,8}}|{_JOINED_UNIT}"
_UNIT = r"(?:(?:mm|sq\.?|square|fl|per|deg|degrees|[x×]) )?(?:[^\d\s(±*+-]|10[\^*eE³⁶⁹])\S{0,17}"
_AMOUNT = re.compile(
    rf"^(?P<bound>[<>]=?|[≤≥])? ?(?P<minus>[-−+])?(?P<sign>(?i:{SIGNS}))? ?(?P<number>[-−]?[\d.,]*\d)"
    rf"(?:(?P<joined>{_SUFFIX}|(?(sign)[btT]|(?i:{SIGNS})))|\s+(?P<word>{_UNIT}))?"
    rf"(?: ?(?P<last>(?i:{SIGNS})))?$"
)
_SUFFIXED = re.compile(rf"(?i:{SIGNS})? ?[-−]?[\d.,]*\d ?(?:{_SUFFIX}|[mb]illion)")
_CLOCK = r"^(?:(\d+):)??(\d+):([0-5]\d(?:[.,]\d+)?)$"
# Such as '1h 30m': the unit that it is read in, and each part with its size in that unit.
_COMPOUNDS: dict[str, dict[str, float]] = {
    "minutes": {"h|hrs?|hours?": 60, "m|mins?|minutes?": 1, "s|secs?|seconds?": 1 / 60},
    "years": {"y|yrs?|years?": 1, "m|mos?|months?": 1 / 12},
    "weeks": {"w|wks?|weeks?": 1, "d|days?": 1 / 7},
    "inches": {"'|′|’|ft|feet": 12, "\"|″|”|''|in|inches|$": 1},
    "pounds": {"st|stone": 14, "lbs?|pounds?": 1, "oz|ounces?": 1 / 16},
}
_COMPOUND = r"\d[\d.]* ?[^\d\s]{1,7}(?:[ -]?\d[\d.]* ?[^\d\s]{0,7}){0,2}"
_PAIR = r"^(\d{1,3}(?:\.\d+)?) ?/ ?(\d{1,3}(?:\.\d+)?)(?: ?mm ?Hg)?$"
_NUMBER_AND_MORE = r"[~≈<>]? ?[$€£]?-?\d+(?:[.,]\d+)?(?: ?(?:±|\+/-|\(|\*|[x×] ?\d).*)?|\d+\.\d+ ?[-–] ?\d.*"
_PARTS = (" (before /)", " (after /)")

_MINUTES_SECONDS, _HOURS_MINUTES_SECONDS = "m:ss", "h:mm:ss"


class Amounts(NamedTuple):
    """Of each of a column's different texts."""

    numbers: pd.Series  # still as text, since a decimal mark is settled for the column as a whole
    factors: np.ndarray
    units: list[str]  # the different ones in the column
    how: str  # what was done, for a note; empty if they are plain numbers


def same_unit(first: str, second: str) -> bool:
    return _unit_key(first) == _unit_key(second)


def _unit_key(unit: str) -> str:
    """The same for 'mg/L' and 'mg/l', 'µg' and 'ug', or 'year' and 'years'."""
    key = unit.casefold().replace("μ", "u").replace("mcg", "ug").strip("()[]. ")
    return key.removesuffix("s") if key.isalpha() and len(key) > 2 else key


def has_suffix(text: str) -> bool:
    """Whether it is a number with a usual unit or multiplier."""
    return bool(_SUFFIXED.fullmatch(text))


def parse_amounts(levels: pd.Index, unit: str | None = None) -> Amounts:
    """`unit` is that of training, if these are new rows. Text that is no amount stays as it is."""
    texts = pd.Series(levels, dtype=object)
    return _clock_amounts(texts, unit) or _compound_amounts(texts, unit) or _plain_amounts(texts)


def _weighted(texts: pd.Series, parts: pd.DataFrame, weights: list[float], unit: str, what: str) -> Amounts:
    """The sum of the `parts` of each text, such as its hours, minutes and seconds."""
    matched = parts.notna().any(axis=1)
    values = parts.replace(",", ".", regex=True).astype(float).fillna(0).to_numpy() @ weights
    example = np.flatnonzero(matched)[matched.sum() // 2]
    how = f"as {what} ({quoted(texts[example])} is {values[example]:.4g})"
    return Amounts(texts.mask(matched, "1"), np.where(matched, values, 1.0), [unit], how)


def _clock_amounts(texts: pd.Series, unit: str | None) -> Amounts | None:
    parts = texts.str.extract(_CLOCK)
    if parts[1].notna().mean() < 0.5:
        return None
    is_long = parts[0].notna()
    # A spreadsheet takes a typed 6:09 for 06:09:00. Beside short ones, a single 1:05:00 is a true time.
    may_be_padded = unit != _HOURS_MINUTES_SECONDS and (is_long.sum() > 1 or is_long.equals(parts[1].notna()))
    if may_be_padded and (parts[2][is_long] == "00").all() and parts[0].astype(float).max() > 0:
        parts.loc[is_long, [1, 2]] = parts.loc[is_long, [0, 1]].to_numpy()
    elif is_long.any():
        return _weighted(texts, parts, [60, 1, 1 / 60], unit or _HOURS_MINUTES_SECONDS, "minutes")
    what = "minutes, or hours if it is written h:mm"
    return _weighted(texts, parts[[1, 2]], [1, 1 / 60], unit or _MINUTES_SECONDS, what)


def _compound_amounts(texts: pd.Series, unit: str | None) -> Amounts | None:
    if unit not in _COMPOUNDS and not texts.str.contains(r"\d[^\d.,]+\d").any():
        return None
    for name, sizes in _COMPOUNDS.items():
        pattern = "[ -]?".join(rf"(?:(\d+(?:\.\d+)?) ?(?:{part}))?" for part in sizes)
        parts = texts.str.extract(f"(?i)^{pattern}$")
        filled = parts.notna().sum(axis=1)
        if (filled > 0).mean() >= 0.5 and (filled.max() > 1 or unit == name):
            return _weighted(texts, parts, list(sizes.values()), name, name)
    return None


def _plain_amounts(texts: pd.Series) -> Amounts:
    parts = texts.str.extract(_AMOUNT).fillna("")
    signs, words = parts["sign"] + parts["last"], parts["joined"] + parts["word"]
    # Without a currency, '3m' is a length and '0.5 M' a concentration.
    multiplies = (signs != "") | parts["joined"].isin(["k", "K", "M", "B"]) | (words.str.len() > 1)
    factors = words.str.lower().map(_MULTIPLIERS).where(multiplies)
    units = (signs + words.where(factors.isna(), "")).map(sign_unit)
    numbers = (parts["bound"] + parts["minus"] + parts["number"]).where(parts["number"] != "", texts)
    distinct: dict[str, str] = {}
    for unit in filter(None, units.unique()):
        distinct.setdefault(_unit_key(unit), unit)
    how = f" in {next(iter(distinct.values()))}" if distinct else ""
    if (first := factors.first_valid_index()) is not None:
        how += f" with {quoted(words[first])} for {factors[first]:,.0f}"
    how = f"as numbers{how}" if how else ""
    return Amounts(numbers, factors.fillna(1.0).to_numpy(float), list(distinct.values()), how)


def _mostly(sample: list[str], pattern: str | re.Pattern[str]) -> bool:
    return sum(bool(re.fullmatch(pattern, text)) for text in sample) >= (1 - _MOST_STRAY) * len(sample)


def measurement_kind(levels: pd.Index, sample: list[str]) -> Literal["quantity", "pair", "mixed"] | None:
    """What a column of text holds, if it is measurements. "mixed" cannot be read as numbers as it stands."""
    if len(levels) < FEWEST_QUANTITIES or not _mostly(sample, r".{0,5}\d.*"):
        return None
    if _mostly(sample, _CLOCK):
        return "quantity"
    if _mostly(sample, _PAIR):
        days_and_months = all(max(map(int, re.findall(r"\d+", text)), default=0) <= 31 for text in sample)
        is_mark = len({re.split(" ?/ ?", text)[-1] for text in sample}) == 1  # such as 13/20
        return None if days_and_months and not is_mark else "pair"
    if not levels.str.contains(r"[^\d.,-]").any():
        return None
    is_varied = len(levels) > _MOST_LEVELS or any("." in text for text in sample)
    if _mostly(sample, _COMPOUND) and _compound_amounts(pd.Series(sample, dtype=object), None):
        return "quantity"
    if _mostly(sample, _AMOUNT):
        amounts = parse_amounts(levels)
        if amounts.how and len(amounts.units) < 2:
            return "quantity"
        return "mixed" if is_varied and 1 < len(amounts.units) <= _MOST_UNITS else None
    return "mixed" if is_varied and _mostly(sample, _NUMBER_AND_MORE) else None


def are_clock_times(name: str, levels: pd.Index) -> bool:
    """Whether such as '8:30' are times of day, and not durations."""
    is_plain = name.lower() == "time"
    if not is_plain and not names_a_clock_time(name):
        return False
    hours = levels.str.extract(r"^(\d+):")[0].astype(float).max()
    return bool(hours < 24 and (hours > 12 or not is_plain))


def why_mixed(levels: pd.Index) -> str:
    """Why a column of the kind "mixed" is no number."""
    amounts = parse_amounts(levels)
    if len(amounts.units) > 1:
        return f"mixes the units {listed(amounts.units)}"
    example = levels[levels.str.contains(r"[^\d.,-]")][0]
    return f"has other text with its numbers, as in {quoted(example)}"


def part_names(name: str) -> tuple[str, ...]:
    """Of the two columns that a column such as '128/82' becomes."""
    return tuple(name + part for part in _PARTS)


def whole_name(name: str) -> str:
    """The column that this one is a part of, or else itself."""
    return name[: name.rindex(" (")] if name.endswith(_PARTS) else name


def pair_numbers(column: pd.Series) -> np.ndarray:
    """Of shape (rows, 2), with NaN where a cell is no pair."""
    return column.astype("str").str.extract(_PAIR).to_numpy(dtype=float)
