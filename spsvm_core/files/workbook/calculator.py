"""The first sheet: raw values in, and what `spsvm predict` would give out."""

from typing import Any

from spsvm_core.files.model_record import Column, ModelRecord
from spsvm_core.files.saved_model import SavedModel
from spsvm_core.files.workbook.formulas import ScoreFormulas
from spsvm_core.files.workbook.sheets import SETTINGS_ROW, Looks, Sheets, placed, row_cell
from spsvm_core.tables.column_format import PERCENT, PLAIN
from spsvm_core.tasks.predictions.rule import Output
from spsvm_core.wording import figure_of, listed

HEADER_ROW = 4
MOST_ROWS = 1000
MOST_FORMULAS = 120_000
_NAMES_A_STEP = 25  # of the check, since a formula's length is limited


def _check(formulas: ScoreFormulas, headers: dict[str, str], sheets: Sheets) -> str:
    def names(title: str, tests: dict[str, str]) -> str:
        named = [f'IF({test},", "&{headers[name]},"")' for name, test in tests.items()]
        steps = ["&".join(named[i : i + _NAMES_A_STEP]) for i in range(0, len(named), _NAMES_A_STEP)]
        cells = [sheets.working(title, f'IF({formulas.in_use},{step},"")') for step in steps]
        return "&".join(cells) or '""'

    unusable, doubtful = names("Not a number", formulas.unusable), names("Unusual", formulas.doubtful)
    return (
        f'IF({formulas.is_scored},IF({doubtful}="","","Blank or unusual: "&MID({doubtful},3,200)),'
        f'IF({formulas.in_use},"Not a number: "&MID({unusable},3,200),""))'
    )


def _unit(record: ModelRecord, column: Column) -> str:
    return record.formats.get(column.name, PLAIN).unit or ""


def _hint(record: ModelRecord, column: Column) -> str:
    if column.levels is not None:
        return listed(column.levels, 3)
    return f"{' to '.join(map(figure_of, column.range or ()))} {_unit(record, column)}".strip()


def write_calculator(sheet: Any, looks: Looks, sheets: Sheets, model: SavedModel, title: str) -> None:
    """From left to right: the results, the check, the ID, the inputs and the working."""
    record, names = model.record, [column.name for column in model.record.columns]
    inputs = {name: row_cell(place) for place, name in enumerate(names, 1)}
    sheets.first_step = len(names) + 2
    formulas = ScoreFormulas(model, inputs, f"COUNTA({row_cell(0)}:{row_cell(len(names))})>0", sheets)
    outputs = [
        output._replace(content=f'IF({formulas.is_scored},{output.content},"")')
        for output in model.rule.formulas(formulas.scores, sheets)
    ]
    headers = {name: cell.replace("§", f"${HEADER_ROW + 1}") for name, cell in inputs.items()}
    outputs.append(Output("check", "check", _check(formulas, headers, sheets)))

    id_column = len(outputs)
    first_step = id_column + sheets.first_step
    columns = {place: (looks[output.look], output.content) for place, output in enumerate(outputs)}
    columns |= {place: (looks["working"], step) for place, (_, step) in enumerate(sheets.steps, first_step)}
    columns = {place: (look, placed(formula, id_column)) for place, (look, formula) in columns.items()}
    n_rows = min(MOST_ROWS, MOST_FORMULAS // len(columns))
    stay_text = [column.type == "category" or _unit(record, column) == PERCENT for column in record.columns]
    kinds = ["text input" if is_text else "input" for is_text in [True, *stay_text]]
    for row in range(HEADER_ROW + 1, HEADER_ROW + 1 + n_rows):
        for place, kind in enumerate(kinds, id_column):
            sheet.write_blank(row, place, None, looks[kind])
        for place, (look, formula) in columns.items():
            sheet.write_formula(row, place, "=" + formula.replace("§", str(row + 1)), look, "")

    how = (
        "Type or paste one case a row into the yellow cells, as in your table. A cell may stay blank. "
        f"There are formulas for {n_rows:,} rows; for more, copy the last one down."
    )
    sheet.write_string(0, 0, title, looks["title"])
    sheet.write_column(1, 0, [how, model.rule.about()], looks["note"])
    for number, (name, value, low, high) in enumerate(sheets.settings):
        cell = SETTINGS_ROW, 2 * number + 1
        sheet.write_string(SETTINGS_ROW, 2 * number, f"{name}:", looks["right"])
        sheet.write_number(*cell, value, looks["input"])
        limits = {"validate": "decimal", "criteria": "between", "minimum": low, "maximum": high}
        sheet.data_validation(*cell, *cell, limits | {"error_message": f"Give {low:g} to {high:g}."})
    sheet.write_string(HEADER_ROW - 1, id_column, "In training:", looks["note"])
    sheet.write_row(
        HEADER_ROW - 1, id_column + 1, [_hint(record, column) for column in record.columns], looks["wrapped"]
    )
    sheet.write_row(HEADER_ROW, 0, [output.title for output in outputs], looks["head"])
    sheet.write_row(HEADER_ROW, id_column, [record.id or "ID", *names], looks["input head"])
    sheet.write_row(HEADER_ROW, first_step, [title for title, _ in sheets.steps], looks["working head"])
    sheet.set_row(HEADER_ROW - 1, 32)
    sheet.set_row(HEADER_ROW, 32)
    sheet.set_column(0, id_column - 2, 12)
    sheet.set_column(id_column - 1, id_column - 1, 30)
    sheet.set_column(id_column, first_step + len(sheets.steps), 16)
    sheet.freeze_panes(HEADER_ROW + 1, 1)
    sheet.set_selection(HEADER_ROW + 1, id_column + 1, HEADER_ROW + 1, id_column + 1)
