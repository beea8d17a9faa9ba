"""The workbook as a whole, and its sheet with the points card."""

import io
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from spsvm_core.analysis.result import Result
from spsvm_core.errors import InputError
from spsvm_core.files.model import needed_columns, normalisation_of, record_of
from spsvm_core.files.saved_model import SavedModel
from spsvm_core.files.workbook.calculator import write_calculator
from spsvm_core.files.workbook.points import Card, Item, no_card_reason, points_card
from spsvm_core.files.workbook.sheets import LOOKS, Looks, Sheets
from spsvm_core.preprocessing.ticks import boxes_of
from spsvm_core.wording import counted, percent, quoted

MOST_COLUMNS = 400
MOST_STEPS = 10_000  # terms times scores: each takes one of a sheet's 16,384 columns
MOST_CLASSES = 30
_MOST_TOTALS = 40
_PLAIN_TEXT = {"strings_to_formulas": False, "strings_to_urls": False}


def unwritable_reason(result: Result) -> str | None:
    """Why this model cannot be a workbook, if it cannot."""
    predictor, remedy = result.predictor, "Use the model file instead"
    if predictor.feature_map is not None:
        return f"A kernel model needs its training rows, which formulas cannot hold. {remedy}."
    if normalisation_of(result) is not None:
        return f"Each sample is first normalised over many columns, which a workbook does not do. {remedy}."
    encoding = result.exploration.setup.preprocessor.encoding_.take(predictor.columns)
    if any(boxes_of(code.levels) for code in encoding.categories):
        return f"A workbook cannot read tick-box answers. {remedy}, or leave those columns out."
    if len(predictor.coef) > MOST_CLASSES:
        return f"A workbook holds at most {MOST_CLASSES} classes. {remedy}."
    if (n_columns := len(needed_columns(result))) > MOST_COLUMNS:
        return (
            f"The model needs {n_columns:,} columns, and a workbook holds {MOST_COLUMNS}. Lower the budget."
        )
    n_terms = len({*encoding.sources}) + len(encoding.blanks) + len(predictor.pairs)
    if n_terms > (most := MOST_STEPS // len(predictor.coef)):
        return f"The model has {n_terms:,} terms, and its workbook holds {most:,}. Lower the budget."
    return None


def workbook_bytes(result: Result) -> bytes:
    """The model as an .xlsx file. Raises InputError if there is an `unwritable_reason`."""
    if reason := unwritable_reason(result):
        raise InputError(reason)
    model, packed = SavedModel(record_of(result)), io.BytesIO()
    with Workbook(packed, {"in_memory": True, **_PLAIN_TEXT}) as book:
        looks = {name: book.add_format(look) for name, look in LOOKS.items()}
        calculator, card, numbers = map(book.add_worksheet, ("Calculator", "Points card", "Model"))
        for sheet in (calculator, card, numbers):
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))  # even "{=…}" stays text
        title = f"Predicting {quoted(model.record.label.name)} from {counted(model.n_features_in_, 'column')}"
        write_calculator(calculator, looks, Sheets(numbers, looks), model, title)
        card.write_string(0, 0, f"{title}, by points", looks["title"])
        if reason := no_card_reason(model):
            card.write_string(1, 0, reason)
        else:
            _write_card(card, looks, model, result)
    return packed.getvalue()


def _training_rows(result: Result, names: list[str]) -> pd.DataFrame:
    dataset = result.dataset.take(result.exploration.setup.train)
    if isinstance(dataset.X, pd.DataFrame):
        return dataset.X[names]
    return pd.DataFrame(dataset.X[:, pd.Index(dataset.columns).get_indexer(names)].toarray(), columns=names)


def _rounding_sentence(model: SavedModel, result: Result, card: Card, training: pd.DataFrame) -> str:
    setup, measure, rule = result.exploration.setup, result.assessment.measure, model.rule
    y, both = (
        setup.y[setup.train],
        (card.scores(card.totals()).clip(*rule.limits), model.raw.scores(training)),
    )
    by_card, by_model = (
        measure.text(rule.judged(setup.task, y, scores).error(measure).value) for scores in both
    )
    decisions, differing = [rule.decide(scores) for scores in both], ""
    if decisions[0] is not None:
        differing = (
            f", and the two decide {percent(np.mean(decisions[0] != decisions[1]))} of the rows differently"
        )
    return (
        f"What the rounding costs: on the {counted(len(y), 'training row')}, the {measure.name} is {by_card} "
        f"by points and {by_model} by the calculator{differing}. "
        "Both figures are hopeful, as the model was fitted to these rows: quote the report's."
    )


def _write_card(sheet: Any, looks: Looks, model: SavedModel, result: Result) -> None:
    training = _training_rows(result, model.feature_names_in_.tolist())
    card, titles = points_card(model, training), [name or "Points" for name in model.rule.score_names]
    scored = list(zip(card.items, card.points, strict=True))
    blocks = [(item.name, item.lines, points) for item, points in scored if not item.across]
    pairs = [(item, points) for item, points in scored if item.across]
    how = "Add up the points of one line for each column"
    how += ", and of one cell in each pair's table below. " if pairs else ". "
    if len(titles) == 1:
        how += "Then look up the total on the right."
        end_of_totals = _write_totals(sheet, looks, model, card, column=4)
    else:
        how, end_of_totals = f"{how}The class with the highest total is the prediction.", 0
        start = card.base - model.rule.threshold
        blocks.insert(0, ("Everyone starts with", [""], np.rint((start - start.min()) / card.unit)[None]))
    width = 5 + len(titles)
    sheet.merge_range(1, 0, 1, width, how, looks["wrapped"])
    sheet.merge_range(2, 0, 2, width, _rounding_sentence(model, result, card, training), looks["wrapped"])
    sheet.write_row(4, 0, ["Column", "Value"], looks["head"])
    sheet.write_row(4, 2, titles, looks["number head"])
    row = 5
    for name, lines, points in blocks:
        for number, (line, own) in enumerate(zip(lines, points.tolist(), strict=True)):
            look = None if number else looks["first of feature"]
            sheet.write_row(row, 0, ["" if number else name, line, *own], look)
            row += 1
    for item, points in pairs:
        row = _write_pair(sheet, looks, item, points, max(row, end_of_totals) + 1)
    for row, height in ((1, 32), (2, 48), (4, 32)):
        sheet.set_row(row, height)
    sheet.set_column(0, 1, 26)
    sheet.set_column(2, max([width, *(len(item.across) + 1 for item, _ in pairs)]), 14)
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)


def _write_pair(sheet: Any, looks: Looks, item: Item, points: np.ndarray, row: int) -> int:
    """Gives the next free row."""
    sheet.write_row(row, 0, [item.name, "First ↓, second →"], looks["head"])
    sheet.write_row(row, 2, item.across, looks["number head"])
    sheet.set_row(row, 32)
    for line, own in zip(item.lines, points.reshape(len(item.lines), -1).tolist(), strict=True):
        row += 1
        sheet.write_row(row, 1, [line, *own])
    return row + 1


def _write_totals(sheet: Any, looks: Looks, model: SavedModel, card: Card, column: int) -> int:
    """The table from a total to the prediction. Gives the next free row."""
    totals = np.arange(sum(points.max() for points in card.points) + 1)
    outputs = model.rule.card_table(card.scores(totals[:, None]).clip(*model.rule.limits))
    # Totals of much the same probability share a line, but never across the threshold.
    coarse = [
        (own.content * _MOST_TOTALS).astype(int) if own.look == "share" else own.content for own in outputs
    ]
    changes = np.flatnonzero(np.any([values[1:] != values[:-1] for values in coarse], axis=0)) + 1
    sheet.write_string(4, column, "Total", looks["head"])
    sheet.write_row(4, column + 1, [output.title for output in outputs], looks["number head"])
    for row, band in enumerate(np.split(totals, changes), 5):
        sheet.write_string(row, column, " to ".join(map(str, dict.fromkeys((band[0], band[-1])))))
        for place, output in enumerate(outputs, column + 1):
            sheet.write(row, place, output.content[band[len(band) // 2]], looks[output.look])
    return 6 + len(changes)
