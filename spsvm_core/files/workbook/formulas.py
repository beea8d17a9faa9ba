"""A saved model as formulas over one row of raw values. In a formula, § stands for the row's number."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from spsvm_core.files.model import SavedModel
from spsvm_core.files.model_record import Column
from spsvm_core.files.workbook.sheets import Parameters
from spsvm_core.groups.layout import unused_name
from spsvm_core.tables.cells import ALWAYS_MISSING, MISSING_NUMBER
from spsvm_core.tables.convert import YES_NO

_BELOW_LIMIT = ("<lod", "<loq", "<lloq", "bdl", "bql")


def feature_scores(model: SavedModel, values: pd.DataFrame) -> dict[str, np.ndarray]:
    """What each feature adds to each score of some rows. Columns that `values` lacks count as blank."""
    encoded = model.encode(values.reindex(columns=model.feature_names_in_))
    predictor, sources = model.predictor, model.preprocessor.sources
    encoded = encoded.toarray() if hasattr(encoded, "toarray") else encoded
    curves, found = {curve.column: curve for curve in predictor.curves}, {}
    for source in dict.fromkeys(sources):
        parts = (
            curves[i].at(encoded[:, i]) if i in curves else np.outer(encoded[:, i], predictor.coef[:, i])
            for i in np.flatnonzero(sources == source).tolist()
        )
        found[source] = sum(parts, np.zeros((len(values), len(predictor.coef))))
    return found


def level_scores(model: SavedModel, column: Column) -> np.ndarray:
    """For a blank, a level that training did not see, and each level that it did."""
    levels = column.levels or []
    probes = pd.DataFrame({column.name: [None, unused_name("other", set(levels)), *levels]}, dtype=object)
    return feature_scores(model, probes)[column.name]


@dataclass
class Working:
    """The columns that lead from the inputs to the scores."""

    first: int
    titles: list[str] = field(default_factory=list)
    formulas: list[str] = field(default_factory=list)

    def add(self, title: str, formula: str) -> str:
        self.titles.append(title)
        self.formulas.append(formula)
        return f"{xl_col_to_name(self.first + len(self.titles) - 1)}§"


class ScoreFormulas:
    """`inputs` gives each column's cell. `in_use` is a formula that is true of a row that holds anything."""

    def __init__(
        self, model: SavedModel, inputs: dict[str, str], in_use: str, working: Working, parameters: Parameters
    ) -> None:
        self._model, self._working, self._parameters = model, working, parameters
        record = model.record
        self._scores = (
            ["Score"] if len(record.weights) == 1 else [f"Score of {name}" for name in record.classes]
        )
        self.in_use = working.add("Row in use", in_use)
        missing, spared = set(record.reading.missing), set(record.reading.not_missing)
        self._markers = parameters.table(
            ["Counts as a blank, in any case"],
            [[word] for word in sorted(ALWAYS_MISSING | {m.lower() for m in missing} - spared)],
        )
        words = {**dict.fromkeys(sorted(MISSING_NUMBER), ""), **YES_NO}
        self._words = parameters.table(
            ["Among numbers", "counts as"], [[w, v if v != "" else "blank"] for w, v in words.items()]
        )
        self._lows = parameters.table(["Below the limit of detection"], [[word] for word in _BELOW_LIMIT])
        # For each column: a formula that is true where its cell cannot be used, and one where it is doubtful.
        self.unusable: dict[str, str] = {}
        self.doubtful: dict[str, str] = {}
        self._read = {c.name: self._number(c, inputs[c.name]) for c in record.columns if c.type == "number"}
        failures = "+".join(f"({test})" for test in self.unusable.values()) or "0"
        self.is_scored = working.add("Row can be scored", f"AND({self.in_use},{failures}=0)")
        self._parts: list[list[str]] = [[] for _ in self._scores]
        self._add_numbers()
        for column in record.columns:
            if column.type != "number":
                self._add_category(column, inputs[column.name])
        start = parameters.table(["Intercept", *self._scores], [["", *record.intercepts]])
        self.scores = [
            f"{start.cell(0, k + 1)}{''.join('+' + part for part in parts)}"
            for k, parts in enumerate(self._parts)
        ]

    def _add_part(self, title: str, formulas: list[str]) -> None:
        for score, parts, formula in zip(self._scores, self._parts, formulas, strict=True):
            to = "" if len(self._scores) == 1 else f" to the {score[0].lower()}{score[1:]}"
            parts.append(self._working.add(f"{title} adds{to}", f'IF({self.is_scored},{formula},"")'))

    def _is_blank(self, cell: str) -> str:
        marked = self._markers.holds(f"LOWER(TRIM({cell}))")
        return f'IF(ISERROR({cell}),TRUE,OR(TRIM({cell})="",SUMPRODUCT({marked})>0))'

    def _number(self, column: Column, cell: str) -> str:
        """A working cell with the number, "blank", or "?" for text that means nothing here."""
        word, words = f"LOWER(TRIM({cell}))", self._words
        place = f"SUMPRODUCT({words.holds(word)}*(ROW({words.column(0)})-ROW({words.cell(0, 0)})+1))"
        low = '"blank"' if column.below_limit is None else repr(column.below_limit)
        other = f'IF(SUMPRODUCT({self._lows.holds(word)})>0,{low},"?")'
        text = f"IF({place}>0,INDEX({words.column(1)},{place}),{other})"
        given = f"IF(ISLOGICAL({cell}),IF({cell},1,0),IF(ISNUMBER({cell}),{cell},{text}))"
        read = f'IF({self._is_blank(cell)},"blank",{given})'
        found = self._working.add(f"{column.name} as read", f'IF({self.in_use},{read},"")')
        self.unusable[column.name] = f'{found}="?"'
        least, most = self._model.record.usual_range(column)
        self.doubtful[column.name] = f"IF(ISNUMBER({found}),OR({found}<{least!r},{found}>{most!r}),TRUE)"
        return found

    def _add_numbers(self) -> None:
        stored = self._model.record.preprocessing
        numeric, products = stored["numeric"], stored["products"]
        values = [
            self._value(name, *parts)
            for name, *parts in zip(*map(numeric.get, ("names", "floor", "fill")), strict=True)
        ]

        def scaled(i: int) -> str:
            return f"({values[i]}-({numeric['offset'][i]!r}))/{numeric['scale'][i]!r}"

        # In the order in which the preprocessing makes its terms. A category's go by a table of its levels.
        terms: list[Any] = [
            *zip(values, numeric["offset"], numeric["scale"], strict=True),
            *[None] * sum(len(code["names"]) for code in stored["categorical"]),
            *(
                (f"{scaled(i)}*{scaled(j)}", *rest)
                for i, j, *rest in zip(*map(products.get, ("left", "right", "offset", "scale")), strict=True)
            ),
            *((f'IF({self._read[numeric["names"][i]]}="blank",1,0)', 0.0, 1.0) for i in stored["blanks"]),
        ]
        for place, index in enumerate(stored["order"]):
            if terms[index] is not None:
                self._add_term(place, *terms[index])

    def _value(self, name: str, floor: float, fill: float) -> str:
        """A working cell with the number after any logarithm, and with a blank filled in."""
        cell, title = self._read[name], f"log₂ {name}" if floor else name
        known = self._parameters.table(
            [title, "Value"],
            [
                ["A blank counts as", fill],
                *(
                    [["The least value seen by the logarithm", floor]]
                    if floor and not self._is_sparse
                    else []
                ),
            ],
        )
        value = cell
        if floor:
            value = f"LOG(1+MAX({cell},0),2)" if self._is_sparse else f"LOG(MAX({cell},{known.cell(1, 1)}),2)"
        return self._working.add(
            f"{title}, filled in", f'IF({self.is_scored},IF({cell}="blank",{known.cell(0, 1)},{value}),"")'
        )

    @property
    def _is_sparse(self) -> bool:
        return bool(self._model.record.preprocessing["input"]["sparse"])

    def _add_term(self, place: int, value: str, offset: float, scale: float) -> None:
        predictor, name, each = (
            self._model.predictor,
            self._model.record.terms[place],
            range(len(self._scores)),
        )
        curve = next((curve for curve in predictor.curves if curve.column == place), None)
        if curve is None:
            line = self._parameters.table(
                [f"{name}: a straight line", "Centre", *(f"{score} per unit" for score in self._scores)],
                [["", offset, *predictor.coef[:, place] / scale]],
            )
            self._add_part(name, [f"({value}-{line.cell(0, 1)})*{line.cell(0, k + 2)}" for k in each])
            return
        knots = curve.knots * scale + offset
        table = self._parameters.table(
            [f"{name}: straight between these points, flat outside", "Value", *self._scores],
            [["", knot, *heights] for knot, heights in zip(knots, curve.values.T, strict=True)],
        )

        def piece(i: int, k: int) -> str:
            (x0, y0), (x1, y1) = ((table.cell(j, 1), table.cell(j, k + 2)) for j in (i, i + 1))
            return f"+({y1}-{y0})*(MEDIAN({value},{x0},{x1})-{x0})/({x1}-{x0})"

        self._add_part(
            name, [table.cell(0, k + 2) + "".join(piece(i, k) for i in range(len(knots) - 1)) for k in each]
        )

    def _add_category(self, column: Column, cell: str) -> None:
        names = ["(blank)", "(any other level)", *(column.levels or [])]
        table = self._parameters.table(
            [column.name, *self._scores],
            [[name, *scores] for name, scores in zip(names, level_scores(self._model, column), strict=True)],
        )
        text = (
            f'TRIM({cell}&"")'
            if column.type == "category"
            else f'IF(ISNUMBER(VALUE({cell})),VALUE({cell})&"","")'
        )
        levels = f"--EXACT(TRIM({table.column(0, 2)}),{text})"
        known = (
            f"SUMPRODUCT(MAX({levels}*(ROW({table.column(0, 2)})-ROW({table.cell(0, 0)})+1)))"
            if column.levels
            else "0"
        )
        found = f"IF(IFERROR({known},0)>0,{known},IF({self._is_blank(cell)},1,2))"
        row = self._working.add(f"{column.name}: row of its table", f'IF({self.in_use},{found},"")')
        self.doubtful[column.name] = f"{row}<3"
        self._add_part(column.name, [f"INDEX({table.column(k + 1)},{row})" for k in range(len(self._scores))])
