"""Writing the model file: its content is taken from a result."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.result import Result
from spsvm_core.documents import MODEL, document_bytes
from spsvm_core.errors import InputError
from spsvm_core.files.doubts import moments
from spsvm_core.files.files import write_whole
from spsvm_core.files.model_record import (
    Column,
    CurveRecord,
    FactorRecord,
    Label,
    ModelRecord,
    Moments,
    Normalisation,
    PairRecord,
    Reading,
)
from spsvm_core.reading import formats_of
from spsvm_core.selection.fitted_model import Factor
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.tables import feature_types
from spsvm_core.tables.column_format import ColumnFormat
from spsvm_core.tables.inference import low_value


def save_model(result: Any, path: str | Path) -> None:
    """Write a JSON file of the model in what `run` returned, or in a fitted estimator with a budget."""
    if isinstance(result, Result):
        record = record_of(result)
    elif hasattr(result, "model_"):
        record = result.model_.record
    else:
        raise InputError(
            f"This {type(result).__name__} has no model to save. Give what run returned, or a fitted "
            "BudgetClassifier, BudgetRegressor or BudgetSurvival."
        )
    write_whole({path: document_bytes(MODEL, record)})


def model_bytes(result: Result) -> bytes:
    """The content of a result's model file."""
    return document_bytes(MODEL, record_of(result))


def _encoded_columns(result: Result) -> np.ndarray:
    """Those that prediction needs: for a kernel, all."""
    predictor = result.predictor
    return (
        predictor.columns
        if predictor.feature_map is None
        else np.arange(len(result.exploration.setup.column_names))
    )


def needed_columns(result: Result) -> list[str]:
    """The table's columns that a new file must have to be predicted."""
    used, normalised = result.exploration.setup.inputs_of(_encoded_columns(result)), result.dataset.normalised
    return used if set(used).isdisjoint(normalised) else list(dict.fromkeys((*normalised, *used)))


def normalisation_of(result: Result) -> Normalisation | None:
    how, columns = result.analysis.roles.normalise, result.dataset.normalised
    if how == "none" or set(columns).isdisjoint(needed_columns(result)):
        return None
    return Normalisation(how=how, columns=list(columns))


def record_of(result: Result) -> ModelRecord:
    """All that a saved model needs, in the one equation that `result` prints."""
    setup, model, table = result.exploration.setup, result.model, result.table
    roles = result.dataset.roles
    encoding = setup.preprocessor.encoding_.take(_encoded_columns(result))
    terms, weights, kernel = encoding.names().tolist(), model.coef, None
    if isinstance(model.feature_map, ProximityMap):
        rows = model.feature_map.rows[model.columns]  # only those that carry weight
        if not len(rows):
            rows, weights = np.zeros((1, len(terms))), np.zeros((len(weights), 1))
        terms = [f"kernel row {number + 1}" for number in range(len(rows))]
        kernel = replace(model.feature_map, rows=rows).to_dict()
    term_of = dict(zip(model.columns.tolist(), terms, strict=False))

    def factor(own: Factor) -> FactorRecord:
        return FactorRecord(terms=[term_of[column] for column in own.columns], knots=_listed(own.knots))

    label, gap = result.dataset.label, result.duality_gap
    means, deviations = moments(setup.training_rows(result.dataset)[:, _encoded_columns(result)])
    columns = _columns(result, list(encoding.inputs.positions))
    return ModelRecord(
        task=setup.task.name,
        method=setup.method.name,
        label=Label(
            name=label,
            numeric=table.kinds[label] == "number" and roles.threshold is None,
            cut_at=roles.threshold,
            merged=[list(pair) for pair in roles.merged],
            merge_spellings=roles.merge_spellings,
        ),
        id=roles.id,
        groups={name: setup.inputs_of(setup.layout.groups[name]) for name in result.selected},
        always_keep=setup.inputs_of(setup.layout.always_keep),
        terms=terms,
        weights=weights.tolist(),
        intercepts=model.intercept.tolist(),
        curves=[
            CurveRecord(
                term=term_of[column], knots=knots.tolist(), values=values.tolist(), tails=_listed(tails)
            )
            for column, knots, values, tails in model.curves
        ],
        pairs=[
            PairRecord(first=factor(first), second=factor(second), values=values.tolist())
            for first, second, values in model.pairs
        ],
        moments=Moments(rows=len(setup.train), means=means.tolist(), deviations=deviations.tolist()),
        columns=columns,
        unnamed_columns=len(table.columns) if table.options.header is False else None,
        reading=Reading(
            missing=list(table.options.missing),
            not_missing=list(table.options.not_missing),
            below_limit=table.options.below_limit,
        ),
        formats=_formats(result, columns),
        normalisation=normalisation_of(result),
        preprocessing=encoding.to_dict(),
        kernel=kernel,
        training={
            "table": table.name,
            "checksum": table.fingerprint,
            "rows": len(setup.train),
            setup.axis.key: result.position,
            **({} if result.price is None else {"price": result.price}),
            f"cv_{setup.task.plain.key}": result.cv_error,
            "duality_gap": gap if gap is not None and np.isfinite(gap) else None,
        },
        settings=json.loads(result.analysis.replace(model=setup.model).to_json()),
        **result.rule.model_dump(mode="json"),
    )


def _listed(values: np.ndarray | None) -> Any:
    return None if values is None else values.tolist()


def _columns(result: Result, names: list[str]) -> list[Column]:
    dataset, train = result.dataset, result.exploration.setup.train
    types = feature_types(result.table, result.analysis.roles, names)
    numeric = [name for name in names if types[name] == "number"]
    lows: dict[str, float] = {}
    if isinstance(dataset.X, pd.DataFrame):
        learnt = result.exploration.setup.preprocessor.encoding_.below_limit
        values = learnt.applied(dataset.X[numeric].to_numpy(dtype=float)[train], numeric)
        least, most = np.fmin.reduce(values), np.fmax.reduce(values)
        # A new file may have "<LOD" in a column where training had none.
        lows = dict(zip(numeric, low_value(least, dataset.below_limit).tolist(), strict=True)) | dict(
            learnt.values
        )
        lows = {name: low for name, low in lows.items() if np.isfinite(low)}
    elif numeric:
        values = dataset.X[train][:, pd.Index(dataset.columns).get_indexer(numeric)]
        least, most = values.nanmin(axis=0).toarray().ravel(), values.nanmax(axis=0).toarray().ravel()
    else:
        least = most = np.empty(0)
    ranges = {
        name: [float(low), float(high)]
        for name, low, high in zip(numeric, least, most, strict=True)
        if np.isfinite(low)
    }
    return [
        Column(name=name, type="number", range=ranges.get(name), below_limit=lows.get(name))
        if types[name] == "number"
        else Column.model_validate(
            {
                "name": name,
                "type": types[name],
                "levels": sorted(dataset.X[name].iloc[train].dropna().unique()),
            }
        )
        for name in names
    ]


def _formats(result: Result, columns: list[Column]) -> dict[str, ColumnFormat]:
    """Of the model's columns, and of those that say what a new row's outcome was."""
    table, dataset = result.table, result.dataset
    levels = {column.name: column.levels or [] for column in columns if column.type == "category"}
    ranges = {column.name: column.range for column in columns if column.type != "category"}
    # The range of a normalised column is not that of its cells.
    ranges |= {name: None for name in dataset.normalised if name in ranges or name in table.formats}
    has_numbers = dataset.task.parts(dataset.y).numbers is not None
    for name in [dataset.label, dataset.roles.event] if dataset.roles.event else [dataset.label]:
        is_amount = name == dataset.label and (has_numbers or dataset.roles.threshold is not None)
        if is_amount or table.kinds[name] == "number":
            ranges[name] = None
        else:
            levels[name] = list(dataset.classes) or table.frame[name].cat.categories.tolist()
    return formats_of(table, ranges, levels)
