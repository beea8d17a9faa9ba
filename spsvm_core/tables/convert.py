"""One column as numbers or as categories, whichever it was read as."""

import re
import warnings
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from spsvm_core.errors import InputError
from spsvm_core.tables.cells import parse_cells
from spsvm_core.tables.grid import Block
from spsvm_core.tables.inference import Typed, type_columns
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import quoted

Kind = Literal["number", "category", "yes/no", "date", "quantity"]

TICK, MOST_BOXES = "☑", 40  # an answer to "tick all that apply" is a category such as '☑1 ☑3'
YES_NO = {"yes": 1.0, "y": 1.0, "true": 1.0, "t": 1.0, "no": 0.0, "n": 0.0, "false": 0.0, "f": 0.0}
_QUANTITY = r"^([-+<>]?[\d.,]*\d) +([^\d\s]\S{0,11})$"
_FEWEST_QUANTITIES = 8  # "5 mg" and "10 mg" alone are as likely arms of a trial
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([ap]m)? ?(z|utc|[-+]\d\d:?\d\d)?"
_DAY_OR_MONTH_FIRST = r"(\d\d?)[-/.](\d\d?)[-/.](?:\d\d|\d{4})\b"
_DATE = re.compile(
    rf"(\d{{4}}[-/.]\d\d?[-/.]\d\d?|{_DAY_OR_MONTH_FIRST}|\d\d?(st|nd|rd|th|\.)?[- ]?{_MONTH}[- ,]*\d{{2,4}}"
    rf"|{_MONTH}[- ](\d\d?(st|nd|rd|th)?,? )?\d{{2,4}}|(19|20)\d\d-(0\d|1[0-2]))(,?[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def number_text(value: float) -> str:
    return repr(float(value) + 0.0).removesuffix(".0")


def as_category(values: pd.Series) -> pd.Categorical:
    """Any column as categories of text: 3.0 becomes '3', and numbers keep their order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.array
    codes, levels = pd.factorize(values, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index([number_text(level) for level in levels], dtype="str"))


def kind_of(levels: pd.Index) -> Kind:
    """The kind of a column of text, from its different values."""
    sample = levels[:: max(1, len(levels) // 50)].tolist()
    # T and N alone are tumour and normal, so the letters must come from one pair.
    letters = {level.lower()[:1] for level in sample}
    if sample and all(level.lower() in YES_NO for level in sample) and letters in ({"y", "n"}, {"t", "f"}):
        return "yes/no"
    if sample and sum(bool(_DATE.fullmatch(level)) for level in sample) >= 0.8 * len(sample):
        return "date"
    return "quantity" if len(levels) >= _FEWEST_QUANTITIES and _share_a_unit(levels) else "category"


def _share_a_unit(levels: pd.Index) -> bool:
    """Whether all are like '4.5 mg/L', in one unit."""
    if not len(levels) or not re.match(_QUANTITY, levels[0]):
        return False
    return levels.str.extract(_QUANTITY)[1].nunique(dropna=False) == 1


def _arrow(texts: pd.Series) -> pa.Array:
    array = pa.array(texts, pa.large_string())
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def type_texts(columns: Mapping[str, pd.Series], options: ReadOptions, **settings: Any) -> Typed:
    """Equally long columns of text, typed as if they came from a file."""
    cells = parse_cells((_arrow(texts) for texts in columns.values()), options.missing)
    index = np.arange(len(cells.text) - 1).reshape(len(columns), -1).T
    return type_columns(Block(cells, index, header=False), list(columns), options, **settings)


def as_number(
    values: pd.Series, options: ReadOptions, notes: list[str], lows: Mapping[str, float] | None = None
) -> np.ndarray:
    """Any column as floats: yes/no as 1/0, dates as days since 1970, and other text as missing."""
    if not isinstance(values.dtype, pd.CategoricalDtype):
        return values.to_numpy(dtype=float)
    name, levels = str(values.name), values.cat.categories
    if levels.str.lower().isin(YES_NO).all():
        numbers = np.array([YES_NO[level.lower()] for level in levels])
    elif kind_of(levels) == "date":
        numbers = _days(name, levels)
    else:
        texts = values.astype("str")
        if _share_a_unit(levels):
            texts = texts.str.extract(_QUANTITY)[0]
            notes.append(f"Dropped the unit {quoted(levels[0].split()[-1])} from {quoted(name)}.")
        typed = type_texts({name: texts}, options, lows=lows, force=True)
        if typed.frame[name].isna().all():
            raise InputError(
                f"The column {quoted(name)} should hold numbers, but has only text such as "
                f"{quoted(levels[0])}. Mend it, or make it a category."
            )
        notes += typed.notes
        return typed.frame[name].to_numpy()
    return np.append(numbers, np.nan)[values.cat.codes.to_numpy()]


def _days(name: str, levels: pd.Index) -> np.ndarray:
    parts = levels.str.extract("^" + _DAY_OR_MONTH_FIRST).astype(float).dropna()
    day_first, month_first = (parts[0] > 12).any(), (parts[1] > 12).any()
    if day_first == month_first and (parts[0] != parts[1]).any():
        example = levels[(parts[0] != parts[1]).idxmax()]
        raise InputError(
            f"In the column {quoted(name)}, the date {quoted(example)} may have the day or the month first. "
            "Write the dates as year-month-day, or leave the column out."
        )
    if all(re.fullmatch(_TIME, level, re.IGNORECASE) for level in levels):
        levels = "1970-01-01 " + levels
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        dates = pd.to_datetime(levels, format="mixed", dayfirst=bool(day_first), errors="coerce", utc=True)
    return ((dates - pd.Timestamp(0, tz="UTC").as_unit("s")) / pd.Timedelta(days=1)).to_numpy(dtype=float)


def category_codes(frame: pd.DataFrame, is_category: np.ndarray) -> np.ndarray:
    """The marked columns as one array of positions among their categories; -1 is missing."""
    # One by one: pandas would copy every categorical column to make a frame of them.
    codes = [frame[name].array.codes for name in frame.columns[is_category].tolist()]
    return np.array(codes, dtype=np.int32).reshape(len(codes), len(frame)).T
