"""The first sheet: raw values in, and the decision, the probability and the score out."""

from typing import Any

from xlsxwriter.utility import xl_col_to_name

from spsvm_core.files.model import SavedModel
from spsvm_core.files.model_record import Column
from spsvm_core.files.predicted_numbers import margins_of
from spsvm_core.files.workbook.formulas import ScoreFormulas, Working
from spsvm_core.files.workbook.sheets import Looks, Parameters
from spsvm_core.summary.regression import INTERVAL
from spsvm_core.wording import figure_of, listed, quoted

HEADER_ROW = 4
MOST_ROWS = 1000
MOST_FORMULAS = 120_000
_MOST_CHECKED = 25  # columns that the check names, since a formula's length is limited


def _cell(column: int) -> str:
    return f"{xl_col_to_name(column)}§"


def _output_titles(model: SavedModel) -> list[str]:
    classes = model.record.classes
    if not classes:
        return ["prediction", "lower", "upper"]
    if len(classes) == 2:
        return ["prediction", "probability", "score"]
    return ["prediction", *(f"{what} {name}" for what in ("probability", "score") for name in classes)]


def _outputs(model: SavedModel, scores: list[str], parameters: Parameters) -> list[tuple[str, str]]:
    """From the scores to what the user reads: a look and a formula under each of the titles."""
    record, calibration, n = model.record, model.calibration, len(scores)
    assert calibration is not None
    classes = parameters.table(
        ["Class", "Intercept of its probability"], zip(record.classes, calibration.intercepts, strict=True)
    )
    rule = parameters.table(
        ["Decision and probability", "Value"],
        [["Threshold", record.threshold], ["Slope of the probability", calibration.slope]],
    )
    own = [_cell(1 + n + k) for k in range(n)]
    logits = [
        f"({rule.cell(1, 1)}*{score}+{classes.cell(k, 1)})"
        for k, score in enumerate(own if n > 1 else ["0", *own])
    ]
    shares = [
        f"1/(1{''.join(f'+EXP(MIN({other}-{logit},700))' for other in logits if other is not logit)})"
        for logit in logits[-n:]
    ]
    span = f"{own[0]}:{own[-1]}"
    place = f"MATCH(MAX({span}),{span},0)" if n > 1 else f"IF({own[0]}>{rule.cell(0, 1)},2,1)"
    return [
        ("decision", f"INDEX({classes.column(0)},{place})"),
        *(("share", share) for share in shares),
        *(("score", score) for score in scores),
    ]


def _numeric_outputs(model: SavedModel, scores: list[str], parameters: Parameters) -> list[tuple[str, str]]:
    ends = parameters.table(
        [f"The {INTERVAL}", "Added to the score"],
        zip(("Lower", "Upper"), margins_of(model.record), strict=True),
    )
    if model.record.label.logged:
        return [
            ("prediction", f"2^({scores[0]})"),
            *(("amount", f"{_cell(0)}*2^{ends.cell(k, 1)}") for k in (0, 1)),
        ]
    return [("prediction", scores[0]), *(("amount", f"{_cell(0)}+{ends.cell(k, 1)}") for k in (0, 1))]


def _check(formulas: ScoreFormulas, headers: dict[str, str]) -> str:
    def names(tests: dict[str, str]) -> str:
        return (
            "&".join(
                f'IF({test},", "&{headers[name]},"")' for name, test in list(tests.items())[:_MOST_CHECKED]
            )
            or '""'
        )

    unusable, doubtful = names(formulas.unusable), names(formulas.doubtful)
    return (
        f'IF({formulas.is_scored},IF({doubtful}="","","Blank or unusual: "&MID({doubtful},3,200)),'
        f'IF({formulas.in_use},"Not a number: "&MID({unusable},3,200),""))'
    )


def _hint(column: Column) -> str:
    if column.levels is not None:
        return listed(column.levels, 3)
    return " to ".join(map(figure_of, column.range or ()))


def write_calculator(sheet: Any, looks: Looks, parameters: Parameters, model: SavedModel, title: str) -> None:
    record, titles = model.record, [*_output_titles(model), "check"]
    first_input, names = len(titles) + 1, [column.name for column in record.columns]
    inputs = {name: _cell(first_input + place) for place, name in enumerate(names)}
    working = Working(first_input + len(names) + 1)
    in_use = f"COUNTA({_cell(first_input - 1)}:{_cell(first_input + len(names) - 1)})>0"
    formulas = ScoreFormulas(model, inputs, in_use, working, parameters)
    outputs = [
        (look, f'IF({formulas.is_scored},{formula},"")')
        for look, formula in (_outputs if record.classes else _numeric_outputs)(
            model, formulas.scores, parameters
        )
    ]
    headers = {name: cell.replace("§", f"${HEADER_ROW + 1}") for name, cell in inputs.items()}
    columns = dict(enumerate([*outputs, ("check", _check(formulas, headers))]))
    columns |= {place: ("working", formula) for place, formula in enumerate(working.formulas, working.first)}

    n_rows = min(MOST_ROWS, MOST_FORMULAS // len(columns))
    of = f" The probability is that of {quoted(record.classes[1])}." if len(record.classes) == 2 else ""
    of += f" Lower and upper are the ends of its {INTERVAL}." * (not record.classes)
    sheet.write_string(0, 0, title, looks["title"])
    sheet.write_string(
        1,
        0,
        f"Type or paste one case a row into the yellow cells, as in your table. A cell may stay blank.{of}",
        looks["note"],
    )
    sheet.write_string(
        2,
        0,
        f"There are formulas for {n_rows:,} rows; for more, "
        "copy the last one down. The working is to the right.",
        looks["note"],
    )
    sheet.write_row(HEADER_ROW, 0, titles, looks["head"])
    sheet.write_string(HEADER_ROW - 1, first_input - 1, "In training:", looks["note"])
    sheet.write_row(HEADER_ROW, first_input - 1, [record.id or "ID", *names], looks["input head"])
    sheet.write_row(HEADER_ROW, working.first, working.titles, looks["working head"])
    for place, column in enumerate(record.columns, first_input):
        sheet.write_string(HEADER_ROW - 1, place, _hint(column), looks["wrapped"])
    kinds = [
        "text input",
        *("text input" if column.type == "category" else "input" for column in record.columns),
    ]
    for row in range(HEADER_ROW + 1, HEADER_ROW + 1 + n_rows):
        for place, kind in enumerate(kinds, first_input - 1):
            sheet.write_blank(row, place, None, looks[kind])
        for place, (look, formula) in columns.items():
            sheet.write_formula(row, place, "=" + formula.replace("§", str(row + 1)), looks[look], "")
    sheet.set_row(HEADER_ROW - 1, 32)
    sheet.set_row(HEADER_ROW, 32)
    sheet.set_column(0, len(titles) - 2, 12)
    sheet.set_column(len(titles) - 1, len(titles) - 1, 30)
    sheet.set_column(first_input - 1, working.first + len(working.titles), 16)
    sheet.freeze_panes(HEADER_ROW + 1, 2 if len(record.classes) == 2 else 1)
    sheet.set_selection(HEADER_ROW + 1, first_input, HEADER_ROW + 1, first_input)
