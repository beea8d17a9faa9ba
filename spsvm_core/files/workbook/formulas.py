"""A saved model's scores as formulas over one row of raw values.

No formula grows with the size of the model, since Excel refuses one of over 8,192 characters.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from spsvm_core.analysis.raw_model import OTHER_LEVELS
from spsvm_core.files.model_record import Column
from spsvm_core.files.saved_model import SavedModel
from spsvm_core.files.workbook.sheets import Sheets
from spsvm_core.selection.fitted_model import Effect, Factor, Pair
from spsvm_core.tables.cells import ALWAYS_MISSING, MISSING_NUMBER
from spsvm_core.tables.column_format import PERCENT, PLAIN, ColumnFormat
from spsvm_core.tables.convert import YES_NO, number_text
from spsvm_core.tables.levels import spelling
from spsvm_core.tables.missing_codes import is_code

_BELOW_LIMIT = ("<lod", "<loq", "<lloq", "bdl", "bql")


class _Side(NamedTuple):
    """A factor of a pair, as the lines of the pair's table."""

    labels: list[Any]
    terms: np.ndarray  # (lines, the factor's terms)
    line: str  # the cell that says at which line a row lies, from 1. A number may lie between two.


class ScoreFormulas:
    """`inputs` gives each column's cell. `in_use` is a formula that is true of a row that holds anything.

    Attributes
    ----------
    scores : list of str
        The cell of each score.
    unusable, doubtful : dict
        For each column, a formula that is true where its cell cannot be used, or is blank or unusual.
    """

    def __init__(self, model: SavedModel, inputs: dict[str, str], in_use: str, sheets: Sheets) -> None:
        self._raw, self._sheets, record = model.raw, sheets, model.record
        self._titles = [f"Score of {name}" if name else "Score" for name in model.rule.score_names]
        self._levels = {column.name: column.levels for column in record.columns if column.levels is not None}
        self._formats = record.formats
        self.in_use = sheets.working("Row in use", in_use)
        self._write_words(set(record.reading.missing), set(record.reading.not_missing))
        self.unusable: dict[str, str] = {}
        self.doubtful: dict[str, str] = {}

        numbers = {c.name: self._number(c, inputs[c.name]) for c in record.columns if c.type == "number"}
        failures = f'SUMPRODUCT(--EXACT({_span([self.in_use, *numbers.values()])},"?"))'
        self.is_scored = sheets.working("Row can be scored", f"AND({self.in_use},{failures}=0)")
        self._lines: dict[str, str] = {}  # for each category, the cell with its line in its table
        self._values = self._term_values(numbers)

        parts = {record.terms[term]: self._term(term, record.terms[term]) for term in self._values}
        parts |= {c.name: self._category(c, inputs[c.name]) for c in record.columns if c.type != "number"}
        pairs = [(self._raw.pair_name(pair), self._pair(pair)) for pair in self._raw.model.pairs]
        self.scores = self._sums([*parts.items(), *pairs], record.intercepts)

    def _step(self, title: str, formula: str) -> str:
        return self._sheets.working(title, f'IF({self.is_scored},{formula},"")')

    def _sums(self, parts: list[tuple[str, list[str]]], intercepts: list[float]) -> list[str]:
        start, scores = self._sheets.table(["Intercept", *self._titles], [["", *intercepts]]), []
        for k, title in enumerate(self._titles):
            to = "" if len(self._titles) == 1 else f" to the s{title[1:]}"
            cells = [self._step(f"{name} adds{to}", formulas[k]) for name, formulas in parts]
            total = f"+SUM({_span(cells)})" if cells else ""
            scores.append(self._step(title, start.cell(0, k + 1) + total))
        return scores

    # Reading the cells

    def _write_words(self, missing: set[str], spared: set[str]) -> None:
        markers = ALWAYS_MISSING | {word.lower() for word in missing} - spared
        self._markers = self._sheets.table(["Counts as a blank, in any case"], [[w] for w in sorted(markers)])
        words = {**dict.fromkeys(sorted(MISSING_NUMBER), "blank"), **YES_NO}
        self._words = self._sheets.table(["Among numbers", "counts as"], words.items())
        self._lows = self._sheets.table(["Below the limit of detection"], [[word] for word in _BELOW_LIMIT])

    def _is_blank(self, cell: str) -> str:
        marked = self._markers.holds(f"LOWER(TRIM({cell}))")
        return f'IF(ISERROR({cell}),TRUE,OR(TRIM({cell})="",SUMPRODUCT({marked})>0))'

    def _looked_up(self, title: str, meanings: Mapping[str, Any], key: str, otherwise: str) -> str:
        """A formula for what the text `key` means."""
        if not meanings:
            return otherwise
        return self._sheets.table([title, "counts as"], meanings.items()).meaning(key, otherwise)

    def _number(self, column: Column, cell: str) -> str:
        """A working cell with the number, "blank", or "?" for text that means nothing here."""
        form, word = self._formats.get(column.name, PLAIN), f"LOWER(TRIM({cell}))"
        number, other = cell, '"?"'
        if form.unit == PERCENT:
            # A typed 80% stays text, as the cell's format asks. A pasted one is 0.8 in a format of its own.
            number = f'{cell}*IF(IFERROR(LEFT(CELL("format",{cell}))="P",FALSE),100,1)'
            other = f'IFERROR(VALUE(SUBSTITUTE(TRIM({cell}),"%","")),"?")'
        low = '"blank"' if column.below_limit is None else repr(column.below_limit)
        text = self._words.meaning(word, f"IF(SUMPRODUCT({self._lows.holds(word)})>0,{low},{other})")
        answers = {spelling(answer): float(code) for code, answer in form.labels.items() if is_code(code)}
        text = self._looked_up(f"An answer in {column.name}", answers, _spelling(cell), text)
        given = f"IF(ISLOGICAL({cell}),IF({cell},1,0),IF(ISNUMBER({cell}),{number},{text}))"
        read = f'IF({self.in_use},IF({self._is_blank(cell)},"blank",{given}),"")'
        found = self._sheets.working(f"{column.name} as read", read)
        if form.missing:
            is_missing = ",".join(f"{found}={code!r}" for code in form.missing)
            found = self._sheets.working(
                f"{column.name} without codes", f'IF(OR({is_missing}),"blank",{found})'
            )
        self.unusable[column.name] = f'{found}="?"'
        outside = "OR({0}<{1!r},{0}>{2!r})".format(found, *column.range) if column.range else "FALSE"
        self.doubtful[column.name] = f"IF(ISNUMBER({found}),{outside},TRUE)"
        return found

    def _level_line(self, column: Column, cell: str, table: Any) -> str:
        """A working cell with the line of the category's table."""
        n_levels, text = len(column.levels or []), f'{cell}&""'
        if column.type == "code":  # so that 02 and 2.0 are the code 2
            text = f'IF(TRIM({cell})="","",IFERROR(VALUE({cell})&"",""))'
        known = "0"
        if n_levels:
            levels = table.block(0, 0, bottom=len(OTHER_LEVELS))
            # TRIM also joins inner spaces, so the level itself must stand in the cell too.
            matches = f"EXACT(TRIM({levels}),TRIM({text}))*ISNUMBER(FIND({levels},{text}))"
            known = f"SUMPRODUCT(MAX({matches}*(ROW({levels})-ROW({table.cell(0, 0)})+1)))"
        other = f"{n_levels}+IF({self._is_blank(cell)},1,2)"
        lines = _other_names(column.levels or [], self._formats.get(column.name, PLAIN))
        other = self._looked_up(f"The line for {column.name}", lines, _spelling(cell), other)
        found = f"IFERROR(IF({known}>0,{known},{other}),{n_levels + 1})"
        line = self._sheets.working(f"{column.name}: line of its table", f'IF({self.in_use},{found},"")')
        self.doubtful[column.name] = f"{line}>{n_levels}"
        return line

    # From the cells to the terms

    def _term_values(self, numbers: dict[str, str]) -> dict[int, str]:
        """For each term but a category's, a formula for its value before it is scaled."""
        encoding = self._raw.encoding
        names, code, products = encoding.numeric_names, encoding.numeric, encoding.products
        filled = [
            self._filled(name, numbers[name], float(floor), float(fill))
            for name, floor, fill in zip(names, code.floor, code.fill, strict=True)
        ]
        scaled = [
            f"({value}-({offset!r}))/{scale!r}"
            for value, offset, scale in zip(filled, code.offset.tolist(), code.scale.tolist(), strict=True)
        ]
        values = {
            "number": filled,
            "product": [
                f"({scaled[i]}*{scaled[j]})" for i, j in zip(products.left, products.right, strict=True)
            ],
            "blank": [f'IF({numbers[names[i]]}="blank",1,0)' for i in encoding.blanks],
        }
        origins = enumerate(encoding.origins)
        return {term: values[kind][place] for term, (kind, place) in origins if kind != "category"}

    def _filled(self, name: str, cell: str, floor: float, fill: float) -> str:
        """A working cell with the number after any logarithm, and with a blank filled in."""
        title, is_sparse = f"log₂ {name}" if floor else name, self._raw.encoding.inputs.sparse
        rows = [["A blank counts as", fill]]
        if floor and not is_sparse:
            rows.append(["The least value seen by the logarithm", floor])
        known, value = self._sheets.table([title, "Value"], rows), cell
        if floor:
            value = f"LOG(1+MAX({cell},0),2)" if is_sparse else f"LOG(MAX({cell},{known.cell(1, 1)}),2)"
        return self._step(f"{title}, filled in", f'IF({cell}="blank",{known.cell(0, 1)},{value})')

    # What each adds: a formula for each score

    def _term(self, term: int, name: str) -> list[str]:
        model, scaling = self._raw.model, self._raw.scaling
        for curve in model.curves:
            if curve.column == term:
                return self._curve(curve, name)
        line = self._sheets.table(
            [f"{name}: a straight line", "Centre", *(f"{title} per unit" for title in self._titles)],
            [["", scaling["offset"][term], *model.coef[:, term] / scaling["scale"][term]]],
        )
        centred = f"({self._values[term]}-{line.cell(0, 1)})"
        return [f"{centred}*{line.cell(0, k + 2)}" for k in range(len(self._titles))]

    def _curve(self, curve: Effect, name: str) -> list[str]:
        value, knots = self._values[curve.column], self._raw.in_units(curve.column, curve.knots)
        table = self._sheets.table(
            [f"{name}: straight between these points", "Value", *self._titles],
            [["", knot, *heights] for knot, heights in zip(knots, curve.values.T, strict=True)],
        )
        tails = np.zeros((len(self._titles), 2)) if curve.tails is None else curve.tails
        below, above = tails.T / self._raw.scaling["scale"][curve.column]
        slopes = self._sheets.table(
            [f"{name}: beyond them", "From", *(f"{title} per unit" for title in self._titles)],
            [["Below", knots[0], *below], ["Above", knots[-1], *above]],
        )
        return [
            f"{table.interpolated(value, 1, column)}"
            f"+MIN({value}-{slopes.cell(0, 1)},0)*{slopes.cell(0, column)}"
            f"+MAX({value}-{slopes.cell(1, 1)},0)*{slopes.cell(1, column)}"
            for column in range(2, len(self._titles) + 2)
        ]

    def _category(self, column: Column, cell: str) -> list[str]:
        name, levels = column.name, self._levels[column.name]
        adds = self._raw.part(name, self._raw.level_rows(name, levels))
        rows = [[level, *own] for level, own in zip([*levels, *OTHER_LEVELS], adds, strict=True)]
        table = self._sheets.table([name, *self._titles], rows)
        line = self._lines[name] = self._level_line(column, cell, table)
        return [f"INDEX({table.column(k + 1)},{line})" for k in range(len(self._titles))]

    def _side(self, factor: Factor, pair_name: str) -> _Side:
        name = self._raw.feature_of(factor)
        labels, terms = self._raw.lines_of(factor, self._levels.get(name))
        if factor.knots is None:
            return _Side(labels, terms, self._lines[name])
        title = f"{name}: line in {pair_name}"
        table = self._sheets.table([title, "Value", "Line"], [["", k, n] for n, k in enumerate(labels, 1)])
        line = self._step(title, table.interpolated(self._values[factor.columns[0]], 1, 2))
        return _Side(labels, terms, line)

    def _pair(self, pair: Pair) -> list[str]:
        name, formulas = self._raw.pair_name(pair), []
        down, across = self._side(pair.first, name), self._side(pair.second, name)
        for title, values in zip(self._titles, down.terms @ pair.values @ across.terms.T, strict=True):
            rows = [[label, *own] for label, own in zip(down.labels, values, strict=True)]
            table = self._sheets.table([f"{name} adds to the s{title[1:]}", *across.labels], rows)
            top_row = table.block(1, len(across.labels), bottom=len(rows) - 1)
            column_numbers = f"(COLUMN({top_row})-1)"
            weights = f"{_nearness(table.row_numbers, down.line)}*{_nearness(column_numbers, across.line)}"
            formulas.append(f"SUMPRODUCT({table.block(1, len(across.labels))}*{weights})")
        return formulas


def _spelling(cell: str) -> str:
    """As `spelling` does it: in lower case, without spaces or a final full stop."""
    bare = f'LOWER(SUBSTITUTE({cell}&""," ",""))'
    return f'IF(RIGHT({bare})=".",LEFT({bare},LEN({bare})-1),{bare})'


def _other_names(levels: list[str], form: ColumnFormat) -> dict[str, int]:
    """From each spelling or code that the model knows to its line in the category's table."""
    line_of = {level: line for line, level in enumerate(levels, 1)}
    meanings = form.labels | form.spellings
    lines = {name: line_of[level] for name, level in meanings.items() if level in line_of}
    for code in map(number_text, form.missing):
        lines |= dict.fromkeys((code, spelling(form.labels.get(code, code))), len(levels) + 1)
    return lines


def _span(cells: list[str]) -> str:
    """Of cells that stand side by side."""
    return f"{cells[0]}:{cells[-1]}"


def _nearness(lines: str, line: str) -> str:
    """An array of weights: 1 at this line, or else shared between the two lines on either side of it."""
    return f"(ABS({lines}-{line})<1)*(1-ABS({lines}-{line}))"
