"""The workbook as a whole, and its sheet with the points card."""

import io
from typing import Any

import numpy as np
import pandas as pd
from xlsxwriter import Workbook

from spsvm_core.analysis.result import Result
from spsvm_core.errors import InputError
from spsvm_core.files.model import SavedModel, model_of
from spsvm_core.files.predicted_numbers import as_measured
from spsvm_core.files.recording import needed_columns, normalisation_of, record_of
from spsvm_core.files.workbook.calculator import write_calculator
from spsvm_core.files.workbook.points import Card, no_card_reason, points_card
from spsvm_core.files.workbook.sheets import LOOKS, Looks, Parameters
from spsvm_core.preprocessing.ticks import boxes_of
from spsvm_core.wording import counted, percent, quoted

MOST_TERMS = 400  # times the scores; formulas have a limited length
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
    codes = result.exploration.setup.preprocessor.restricted(predictor.columns).encoding_.to_dict()[
        "categorical"
    ]
    if any(boxes_of(code["levels"]) for code in codes):
        return f"A workbook cannot read tick-box answers. {remedy}, or leave those columns out."
    if len(predictor.coef) > MOST_CLASSES:
        return f"A workbook holds at most {MOST_CLASSES} classes. {remedy}."
    if (n_columns := len(needed_columns(result))) > (most := MOST_TERMS // len(predictor.coef)):
        return f"The model needs {n_columns:,} columns, and its workbook holds {most:,}. Lower the budget."
    return None


def workbook_bytes(result: Result) -> bytes:
    if reason := unwritable_reason(result):
        raise InputError(reason)
    model, packed = model_of(record_of(result)), io.BytesIO()
    with Workbook(packed, {"in_memory": True, **_PLAIN_TEXT}) as book:
        looks = {name: book.add_format(look) for name, look in LOOKS.items()}
        calculator, card, numbers = map(book.add_worksheet, ("Calculator", "Points card", "Model"))
        for sheet in (calculator, card, numbers):
            sheet.add_write_handler(str, lambda own, *cell: own.write_string(*cell))  # even "{=…}" stays text
        title = f"Predicting {quoted(model.record.label.name)} from {counted(model.n_features_in_, 'column')}"
        write_calculator(calculator, looks, Parameters(numbers, looks), model, title)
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
    setup, measure = result.exploration.setup, result.assessment.measure
    y, both = setup.y[setup.train], (card.scores(card.totals()), model.scores(training))
    by_card, by_model = (
        measure.text(float(measure.of(getattr(setup.task, measure.part)(y, scores - model.record.threshold))))
        for scores in both
    )
    differing = percent(float(np.mean(model.decide(both[0]) != model.decide(both[1]))))
    decisions = f", and the two decide {differing} of the rows differently" * bool(setup.classes)
    return (
        f"What the rounding costs: on the {counted(len(y), 'training row')}, the {measure.name} is {by_card} "
        f"by points and {by_model} by the calculator{decisions}. "
        "Both figures are hopeful, as the model was fitted to these rows: quote the report's."
    )


def _write_card(sheet: Any, looks: Looks, model: SavedModel, result: Result) -> None:
    classes, training = model.record.classes, _training_rows(result, model.feature_names_in_.tolist())
    card, has_one_total = points_card(model, training), len(classes) <= 2
    titles = ["Points"] if has_one_total else classes
    how = (
        "Then look up the total on the right."
        if has_one_total
        else "The class with the highest total is the prediction."
    )
    width = 5 + len(titles)
    sheet.merge_range(
        1, 0, 1, width, f"Add up the points of one line for each column. {how}", looks["wrapped"]
    )
    sheet.merge_range(2, 0, 2, width, _rounding_sentence(model, result, card, training), looks["wrapped"])
    sheet.set_row(2, 48)
    sheet.write_row(4, 0, ["Column", "Value"], looks["head"])
    sheet.write_row(4, 2, titles, looks["number head"])
    blocks = [(item.name, item.lines, points) for item, points in zip(card.items, card.points, strict=True)]
    if not has_one_total:
        blocks.insert(
            0, ("Everyone starts with", [""], np.rint((card.base - card.base.min()) / card.unit)[None])
        )
    row = 5
    for name, lines, points in blocks:
        for number, (line, own) in enumerate(zip(lines, points.tolist(), strict=True)):
            sheet.write_row(
                row, 0, ["" if number else name, line, *own], None if number else looks["first of feature"]
            )
            row += 1
    sheet.set_column(0, 1, 26)
    sheet.set_column(2, width, 14)
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    if has_one_total:
        (_write_risks if classes else _write_amounts)(sheet, looks, model, card, column=4)


def _write_amounts(sheet: Any, looks: Looks, model: SavedModel, card: Card, column: int) -> None:
    totals = np.arange(sum(points.max() for points in card.points) + 1)
    sheet.write_row(4, column, ["Total", "Prediction"], looks["number head"])
    sheet.write_column(5, column, totals.tolist())
    amounts = as_measured(model.record, card.scores(totals[:, None])[:, 0])
    sheet.write_column(5, column + 1, amounts.tolist(), looks["amount"])


def _write_risks(sheet: Any, looks: Looks, model: SavedModel, card: Card, column: int) -> None:
    assert model.calibration is not None
    classes, totals = model.record.classes, np.arange(sum(points.max() for points in card.points) + 1)
    scores = card.scores(totals[:, None])
    risks, decisions = model.calibration.probabilities(scores)[:, 1], model.decide(scores)
    # Totals of much the same risk share a line, but never across the threshold.
    changes = np.flatnonzero(np.diff((risks * _MOST_TOTALS).astype(int)) | np.diff(decisions)) + 1
    sheet.write_string(4, column, "Total", looks["head"])
    sheet.write_string(4, column + 1, f"Probability of {classes[1]}", looks["number head"])
    sheet.write_string(4, column + 2, "Prediction", looks["number head"])
    sheet.set_row(4, 32)
    for row, band in enumerate(np.split(totals, changes), 5):
        sheet.write_string(row, column, " to ".join(map(str, dict.fromkeys((band[0], band[-1])))))
        sheet.write_number(row, column + 1, float(np.median(risks[band])), looks["share"])
        sheet.write_string(row, column + 2, classes[decisions[band[0]]], looks["right"])
