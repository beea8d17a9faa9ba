"""What the workbook's sheets share: their looks, and the sheet of numbers that formulas refer to."""

from collections.abc import Iterable, Sequence
from typing import Any

from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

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
    "decision": {"bold": True},
    "prediction": {"bold": True},
    "amount": {},
    "share": {"num_format": "0.0%"},
    "score": {"num_format": "0.000"},
    "check": {"font_color": "#B34700", "indent": 1},
    "working": {"font_color": "#777777", "num_format": "0.000"},
    "first of feature": {"top": 1, "top_color": "#BBBBBB"},
    "right": {"align": "right"},
}
Looks = dict[str, Any]


class Parameters:
    """The sheet that holds the model's numbers and words, one titled table under another."""

    def __init__(self, sheet: Any, looks: Looks) -> None:
        self._sheet, self._looks, self._row = sheet, looks, 3
        sheet.write_string(0, 0, "The model's numbers", looks["title"])
        sheet.write_string(1, 0, "The calculator reads these. Changing one changes the model.", looks["note"])
        sheet.set_column(0, 0, 44)
        sheet.set_column(1, 40, 16)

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

    def column(self, column: int, start: int = 0) -> str:
        return f"{self._sheet}!{xl_range_abs(self._first + start, column, self._last, column)}"

    def holds(self, text: str, start: int = 0) -> str:
        """Ones and zeros down the first column. EXACT, since MATCH ignores case and reads * as a wildcard."""
        return f"--EXACT({self.column(0, start)},{text})"
