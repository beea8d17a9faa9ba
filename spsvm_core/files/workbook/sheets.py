"""What the sheets share: their looks, and what formulas refer to. In a formula, § is the row's number."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name, xl_range_abs, xl_rowcol_to_cell

_HEAD = {"bold": True, "text_wrap": True, "valign": "vcenter", "bottom": 1}
_INPUT = {"bg_color": "#FFFBE6", "border": 1, "border_color": "#E3DDBF"}
LOOKS: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 15},
    "note": {"font_color": "#555555"},
    "wrapped": {"font_color": "#555555", "text_wrap": True, "valign": "top"},
    "head": {**_HEAD, "bg_color": "#DCEBF7"},
    "number head": {**_HEAD, "bg_color": "#DCEBF7", "align": "right"},
    "input head": {**_HEAD, "bg_color": "#FBEFB8"},
    "working head": {**_HEAD, "font_color": "#777777"},
    "input": _INPUT,
    "text input": {**_INPUT, "num_format": "@"},  # so that a level such as 007 or 1-2 stays as it is typed
    "prediction": {"bold": True},
    "amount": {"num_format": "General"},
    "share": {"num_format": "0.0%"},
    "score": {"num_format": "0.000"},
    "check": {"font_color": "#B34700", "indent": 1},
    "working": {"font_color": "#777777", "num_format": "0.000"},
    "first of feature": {"top": 1, "top_color": "#BBBBBB"},
    "right": {"align": "right"},
}
Looks = dict[str, Any]
SETTINGS_ROW = 3  # of the calculator


def row_cell(column: int) -> str:
    """Of the calculator. Columns count from the ID's, whose place is known only once the results are."""
    return f"«{column}»§"


def placed(formula: str, id_column: int) -> str:
    """With the letters of its columns."""
    return re.sub(r"«(\d+)»", lambda found: xl_col_to_name(id_column + int(found[1])), formula)


class Sheets:
    """Where formulas find their parts: the sheet of the model's numbers, and each row's working."""

    def __init__(self, sheet: Any, looks: Looks) -> None:
        self._sheet, self._looks, self._row = sheet, looks, 3
        self.first_step = 0  # the column at which the working starts
        self.steps: list[tuple[str, str]] = []  # each one's title and formula
        self.settings: list[tuple[str, float, float, float]] = []  # each one's title, value and limits
        sheet.write_string(0, 0, "The model's numbers", looks["title"])
        sheet.write_string(1, 0, "The calculator reads these. Changing one changes the model.", looks["note"])
        sheet.set_column(0, 0, 44)
        sheet.set_column(1, 40, 16)

    def working(self, title: str, formula: str) -> str:
        """Adds a step to each row's working, and gives its cell."""
        self.steps.append((title, formula))
        return row_cell(self.first_step + len(self.steps) - 1)

    def setting(self, title: str, value: float, low: float, high: float) -> str:
        """Adds a number that the user may change, above the calculator's results, and gives its cell."""
        self.settings.append((title, value, low, high))
        return xl_rowcol_to_cell(SETTINGS_ROW, 2 * len(self.settings) - 1, True, True)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> "ParameterTable":
        self._sheet.write_row(self._row, 0, header, self._looks["head"])
        first = self._row = self._row + 1
        for cells in rows:
            for column, value in enumerate(cells):
                # By its type, so that no name can be taken for a formula.
                write = self._sheet.write_string if isinstance(value, str) else self._sheet.write_number
                write(self._row, column, value)
            self._row += 1
        self._row += 1
        return ParameterTable(self._sheet.get_name(), first, self._row - 2)


class ParameterTable:
    """Where a table of parameters lies."""

    def __init__(self, sheet: str, first: int, last: int) -> None:
        self._sheet, self._first, self._last = sheet, first, last

    def cell(self, row: int, column: int) -> str:
        return f"{self._sheet}!{xl_rowcol_to_cell(self._first + row, column, True, True)}"

    def column(self, column: int) -> str:
        return self.block(column, column)

    def block(self, left: int, right: int, top: int = 0, bottom: int = 0) -> str:
        """Some columns, without so many rows at the top and at the bottom."""
        return f"{self._sheet}!{xl_range_abs(self._first + top, left, self._last - bottom, right)}"

    def holds(self, text: str) -> str:
        """Ones and zeros down the first column. EXACT, since MATCH ignores case and reads * as a wildcard."""
        return f"--EXACT({self.column(0)},{text})"

    def meaning(self, text: str, otherwise: str) -> str:
        """What the second column has beside this text in the first."""
        row = f"SUMPRODUCT({self.holds(text)}*{self.row_numbers})"
        return f"IF({row}>0,INDEX({self.column(1)},{row}),{otherwise})"

    @property
    def row_numbers(self) -> str:
        """An array that counts its rows from 1."""
        return f"(ROW({self.column(0)})-ROW({self.cell(0, 0)})+1)"

    def interpolated(self, value: str, along: int, of: int) -> str:
        """Column `of` where column `along` has this value: straight between the rows, and flat outside."""
        if self._first == self._last:
            return self.cell(0, of)
        x0, y0 = (self.block(column, column, bottom=1) for column in (along, of))
        x1, y1 = (self.block(column, column, top=1) for column in (along, of))
        share = f"(({value}>={x1})+({value}>{x0})*({value}<{x1})*({value}-{x0})/({x1}-{x0}))"
        return f"({self.cell(0, of)}+SUMPRODUCT({share}*({y1}-{y0})))"
