"""How a model file's content is taken from a result."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd

from spsvm_core.analysis.result import Result
from spsvm_core.files.model_record import (
    CalibrationRecord,
    Column,
    CurveRecord,
    IntervalRecord,
    Label,
    ModelRecord,
    Moments,
    Normalisation,
    Reading,
)
from spsvm_core.files.shift import moments
from spsvm_core.reading import low_values
from spsvm_core.selection.radius.kernels import ProximityMap
from spsvm_core.tables import feature_types
from spsvm_core.tables.roles import complete_roles
from spsvm_core.tasks.regression import COVERAGE, NumericEvaluation


def _encoded_columns(result: Result) -> np.ndarray:
    """Those that prediction needs: for a kernel, all."""
    predictor = result.predictor
    return (
        predictor.columns
        if predictor.feature_map is None
        else np.arange(len(result.exploration.setup.column_names))
    )


def needed_columns(result: Result) -> list[str]:
    used, normalised = result.exploration.setup.inputs_of(_encoded_columns(result)), result.dataset.normalised
    return used if set(used).isdisjoint(normalised) else list(dict.fromkeys((*normalised, *used)))


def normalisation_of(result: Result) -> Normalisation | None:
    how, columns = result.analysis.roles.normalise, result.dataset.normalised
    if how == "none" or set(columns).isdisjoint(needed_columns(result)):
        return None
    return Normalisation(how=how, columns=list(columns))


def record_of(result: Result) -> ModelRecord:
    setup, predictor, table = result.exploration.setup, result.predictor, result.table
    roles = complete_roles(table, result.analysis.roles)
    preprocessor = setup.preprocessor.restricted(_encoded_columns(result))
    terms, weights, kernel = preprocessor.get_feature_names_out().tolist(), predictor.coef, None
    if isinstance(predictor.feature_map, ProximityMap):
        rows = predictor.feature_map.rows[predictor.columns]  # only those that carry weight
        if not len(rows):
            rows, weights = np.zeros((1, len(terms))), np.zeros((len(weights), 1))
        terms = [f"kernel row {number + 1}" for number in range(len(rows))]
        kernel = replace(predictor.feature_map, rows=rows).to_dict()
    label, gap = result.dataset.label, result.duality_gap
    # The file has one threshold, so those of more than two classes go into the intercepts.
    threshold, moved = (result.threshold[0], 0.0) if len(setup.classes) == 2 else (0.0, result.threshold)
    calibration, unseen = result.assessment.calibration, result.assessment.cross_validated
    margins = unseen.margins() if isinstance(unseen, NumericEvaluation) else None
    means, deviations = moments(setup.training_rows(result.dataset)[:, _encoded_columns(result)])
    return ModelRecord(
        method=setup.method.name,
        label=Label(
            name=label,
            numeric=table.kinds[label] == "number" and roles.threshold is None,
            cut_at=roles.threshold,
            merged=[list(pair) for pair in roles.merged],
            merge_spellings=roles.merge_spellings,
            logged=result.dataset.is_logged,
        ),
        id=roles.id,
        classes=list(setup.classes),
        groups={name: setup.inputs_of(setup.layout.groups[name]) for name in result.selected},
        always_keep=setup.inputs_of(setup.layout.always_keep),
        terms=terms,
        weights=weights.tolist(),
        intercepts=(predictor.intercept - moved).tolist(),
        curves=[
            CurveRecord(term=setup.column_names[column], knots=knots.tolist(), values=values.tolist())
            for column, knots, values, _ in predictor.curves
        ],
        threshold=float(threshold),
        interval=margins and IntervalRecord(coverage=COVERAGE, **margins._asdict()),
        calibration=None
        if calibration is None
        else CalibrationRecord(
            slope=calibration.slope, intercepts=(calibration.intercepts + calibration.slope * moved).tolist()
        ),
        moments=Moments(rows=len(setup.train), means=means.tolist(), deviations=deviations.tolist()),
        columns=_columns(result, list(preprocessor.inputs_)),
        unnamed_columns=len(table.columns) if table.options.header is False else None,
        reading=Reading(
            missing=list(table.options.missing),
            not_missing=list(table.options.not_missing),
            below_limit=table.options.below_limit,
        ),
        normalisation=normalisation_of(result),
        preprocessing=preprocessor.encoding_.to_dict(),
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
    )


def _columns(result: Result, names: list[str]) -> list[Column]:
    dataset, train = result.dataset, result.exploration.setup.train
    types = feature_types(result.table, result.analysis.roles, names)
    lows = low_values(result.table, names)
    numeric = [name for name in names if types[name] == "number"]
    if isinstance(dataset.X, pd.DataFrame):
        values = dataset.X[numeric].to_numpy(dtype=float)[train]
        least, most = np.fmin.reduce(values), np.fmax.reduce(values)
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
