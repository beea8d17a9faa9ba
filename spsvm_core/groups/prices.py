"""Price lists: reading one from a file or from pasted text, and writing one."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from spsvm_core.errors import InputError
from spsvm_core.groups.group_set import GroupSet
from spsvm_core.groups.layout import price_of, standing
from spsvm_core.groups.matching import folded, match_names
from spsvm_core.groups.money import amount, checked_price
from spsvm_core.groups.parsing import row_cells
from spsvm_core.groups.reading import sheet_text
from spsvm_core.groups.writing import spreadsheet_text
from spsvm_core.reading.sources import Source, decode, is_workbook, load
from spsvm_core.tables.cells import ABOVE, BELOW, COMMA, COMMA_OR_THOUSANDS, POINT_OR_THOUSANDS, parse_cells
from spsvm_core.wording import counted, listed, quoted

FORM = "Give one name and its price a line, under the headings 'name' and 'price'."
_PRICE_HEADING = re.compile(r"(unit )?(price|cost)s?\b.*")
_NAME_HEADING = re.compile(r"name|group|column|feature|variable")


@dataclass(frozen=True)
class PriceList:
    """A price list, matched to a table and its groups."""

    prices: dict[str, float]  # by the table's and the groups' own spellings
    notes: tuple[str, ...]  # the first is a summary


def read_prices(source: Source, group_set: GroupSet, columns: Sequence[str]) -> PriceList:
    """From a text file or workbook of names and prices. A name is a group's, or one of `columns`."""
    content = load(source)[1]
    return pasted_prices(
        sheet_text(content) if is_workbook(content) else decode(content)[0], group_set, columns
    )


def pasted_prices(text: str, group_set: GroupSet, columns: Sequence[str]) -> PriceList:
    """A line with no price leaves its name unpriced."""
    known = list(dict.fromkeys((*group_set.names, *columns)))
    pairs = [(name, price) for name, price in _pairs(text) if name and price]
    if not pairs:
        raise InputError(f"The price list holds no prices. {FORM}")
    matches, prices = match_names((name for name, _ in pairs), known), dict[str, float]()
    if not matches.columns:
        raise InputError(
            f"No name in the price list is a group or a feature. It has {listed(matches.unknown)}; "
            f"the table has {listed(known)}. {FORM}"
        )
    pairs = [(matches.columns[name], price) for name, price in pairs if name in matches.columns]
    for (name, _), price in zip(pairs, typed_prices(pairs), strict=True):
        if prices.setdefault(name, price) != price:
            raise InputError(
                f"{quoted(name)} has two prices, {amount(prices[name])} and {amount(price)}. Keep one."
            )
    return PriceList(prices, (f"Read {counted(len(prices), 'price')}.", *matches.notes()))


def typed_prices(pairs: Sequence[tuple[str, str]]) -> list[float]:
    """The prices in (name, text) pairs, read as a table's cells are: '$1,234.50' and '7,5' are numbers."""
    cells = parse_cells([pa.array([text for _, text in pairs], pa.large_string())])
    doubtful = (COMMA_OR_THOUSANDS, POINT_OR_THOUSANDS) if COMMA in cells.forms else (COMMA_OR_THOUSANDS,)
    prices = []
    for (name, text), value, form, flags in zip(pairs, cells.values, cells.forms, cells.flags, strict=False):
        if form in doubtful:
            raise InputError(
                f"The price of {quoted(name)}, {quoted(text)}, may have a decimal or a thousands mark. "
                f"Write {re.sub(r'[^0-9]', '', text)} or {amount(value)}."
            )
        prices.append(checked_price(name, value if value >= 0 and not flags & (BELOW | ABOVE) else text))
    return prices


def _pairs(text: str) -> list[tuple[str, str]]:
    lines = [line for line in re.split(r"\r\n|\r|\n", text) if line.strip()]
    delimiter = next((mark for mark in "\t;," if 2 * sum(mark in line for line in lines) > len(lines)), None)
    try:
        rows = [row_cells(row) for row in csv.reader(lines, delimiter=delimiter or "\t")]
    except csv.Error:
        raise InputError(f"The price list has a quotation mark that is never closed. {FORM}") from None
    if delimiter is None:
        rows = [re.split(r"\s*[\s:=,;]\s*(?=[^\s:=]+$)", line.strip(), maxsplit=1) for line in lines]
    headings = [folded(cell) for cell in rows[0]] if rows else []
    priced = [place for place, heading in enumerate(headings) if _PRICE_HEADING.fullmatch(heading)]
    name, price, width = 0, 1, 2
    if priced and not any(re.search(r"^\W*\d", heading) for heading in headings):
        others = [place for place in range(max(len(headings), 2)) if place != priced[0]]
        named = [place for place, heading in enumerate(headings) if _NAME_HEADING.fullmatch(heading)]
        name, price, width, rows = (named or others)[0], priced[0], len(others) + 1, rows[1:]
    if long := next((row for row in rows if len(row) > width), None):
        raise InputError(f"The price list's line for {quoted(long[0])} has too many fields. {FORM}")
    return [(row[name], row[price]) for row in rows if len(row) > max(name, price)]


def unpriced(group_set: GroupSet, columns: Sequence[str]) -> tuple[list[str], list[str]]:
    """The groups, and the columns outside them, that could be selected and have no price."""
    state, price = standing(group_set, columns), price_of(group_set)
    groups = [name for name, members in state.free.items() if price(name, members) is None]
    return groups, [name for name in columns if name in state.ungrouped and price(None, [name]) is None]


def price_table(group_set: GroupSet, columns: Sequence[str]) -> str:
    """To fill in or to keep: a line for all that can be selected or has a price."""
    state, prices = standing(group_set, columns), group_set.price_list()
    names = dict.fromkeys((*state.free, *(name for name in columns if name in state.ungrouped), *prices))
    rows = ((name, f"{prices[name]:.12g}" if name in prices else "") for name in names)
    return spreadsheet_text([("name", "price"), *rows])
