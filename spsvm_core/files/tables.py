"""A result as tables, for a spreadsheet or a paper's supplement."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import product
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.assessment import hand_threshold
from spsvm_core.analysis.result import Result
from spsvm_core.files.files import make_folder, write_whole
from spsvm_core.files.predictions import with_ids
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.frames import dense
from spsvm_core.selection.fitted_model import Effect
from spsvm_core.tables import feature_types
from spsvm_core.tables.dataset import feature_frame

INTERCEPT = "(intercept)"
ALWAYS_KEPT = "(always kept)"
_SCALES = {"unit": "as measured", "doubling": "log2", "doubling of 1 + the value": "log2 of 1 + the value"}
_PRODUCT = "product of scaled columns"
_CURVE_TITLES = {"balanced": "balanced cv error"}
_LONGEST_CELL = 32_000  # Excel spills longer text into other rows


def _by_score(result: Result, title: str, values: np.ndarray) -> dict[str, np.ndarray]:
    """A column for each score, from values of shape (scores, rows)."""
    return result.rule.titled(title, values.T, ": ")


def selected_columns(result: Result) -> list[int]:
    """The encoded columns of the selected groups, and those that are always kept."""
    setup, layout = result.exploration.setup, result.exploration.setup.layout
    if result.predictor.feature_map is not None:
        return list(range(len(setup.column_names)))
    members = {*(i for name in result.selected for i in layout.groups[name]), *layout.always_keep}
    return sorted(setup.columns_of(list(members), result.predictor))


def selected_table(result: Result) -> pd.DataFrame:
    """One row for each encoded column, the heaviest first, and one for the intercept."""
    setup, predictor, columns = result.exploration.setup, result.model, selected_columns(result)
    preprocessor = setup.preprocessor
    holders: dict[int, list[int]] = {column: [] for column in columns}
    step = result.exploration.points[result.index].step
    for group in step.selected if predictor.feature_map is None else ():
        for member in setup.columns_of(setup.layout.groups[setup.group_names[group]], predictor):
            holders[member].append(group)
    content: dict[str, Any] = {"feature": preprocessor.sources_[columns], "term": setup.column_names[columns]}
    if predictor.feature_map is not None:  # its weights are on training rows
        return pd.DataFrame(content)

    content["group"] = [
        "; ".join(setup.group_names[group] for group in groups) or ALWAYS_KEPT for groups in holders.values()
    ]
    weights = np.zeros((len(predictor.coef), len(setup.column_names)))
    weights[:, predictor.columns] = predictor.coef
    weights = weights[:, columns]
    kinds = {curve.column: curve.kind for curve in predictor.curves}
    original = np.where(np.isin(columns, list(kinds)), np.nan, weights / preprocessor.scale_[columns])
    content |= _by_score(result, "weight", weights)
    content |= _by_score(result, "original weight", original)
    content["per"] = _units(result, columns)
    stability = {"share of folds": result.exploration.fold_frequencies(result.index)}
    if result.stability is not None:
        stability["share of resamples"] = result.stability.frequencies(result.index)
    for title, shares in stability.items():
        content[title] = [max(shares[groups], default=1.0) for groups in holders.values()]
    if setup.model.panel:  # every fold is given all of it
        content["share of folds"] = np.nan
    if step.proposed is not None:
        proposed = set(step.proposed.tolist())
        content["effect"] = [kinds.get(column, "straight") for column in columns]
        content["swapped in"] = [
            "yes" if own and proposed.isdisjoint(own) else "" for own in holders.values()
        ]
    content["blank counts as"] = _fills(result, columns)
    content["paired with"] = _partners(result, columns)
    sizes = result.predictor.sizes(len(setup.column_names))[columns]
    table = pd.DataFrame(content).iloc[np.argsort(-sizes, kind="stable")]
    shifted = predictor.intercept - np.nan_to_num(original) @ preprocessor.offset_[columns]
    last: dict[str, Any] = {"feature": [INTERCEPT], "term": [INTERCEPT]}
    last |= _by_score(result, "weight", predictor.intercept[:, None])
    last |= _by_score(result, "original weight", shifted[:, None])
    return pd.concat([table, pd.DataFrame(last)], ignore_index=True)


def _fills(result: Result, columns: list[int]) -> np.ndarray:
    """Each column's value where its cell is empty, on the scale of its original weight."""
    if not columns:
        return np.empty(0)
    encoding = result.exploration.setup.preprocessor.encoding_.take(np.array(columns))
    encoded = encoding.transform(pd.DataFrame(np.nan, [0], list(encoding.inputs.positions)))
    fills = dense(encoded)[0] * encoding.per_column("scale") + encoding.per_column("offset")
    return np.where(np.abs(fills) < 1e-12 * encoding.per_column("scale"), 0.0, fills)


def _partners(result: Result, columns: list[int]) -> list[str]:
    sources, partners = result.exploration.setup.preprocessor.sources_, defaultdict(list)
    for pair in result.model.pairs:
        first, second = sources[[pair.first.columns[0], pair.second.columns[0]]]
        partners[first].append(second)
        partners[second].append(first)
    return ["; ".join(partners[source]) for source in sources[columns]]


def _units(result: Result, columns: list[int]) -> list[str]:
    """What adds an original weight to the score."""
    preprocessor, settings = result.exploration.setup.preprocessor, result.analysis.preprocessing
    sources = preprocessor.sources_[columns]
    plain = [source for source in sources if preprocessor.inputs_of(source) == (source,)]
    types = feature_types(result.table, result.analysis.roles, plain)
    logged = set(plain if settings.log == "all" else settings.log)
    doubling = "doubling" if isinstance(result.dataset.X, pd.DataFrame) else "doubling of 1 + the value"

    marks = set(preprocessor.blanks_.values())

    def unit(column: int, source: str) -> str:
        if column in marks:
            return "empty cell"
        if source not in types:
            return "unit of the product of scaled columns"
        if types[source] != "number":
            return "bit set" if settings.encoding == "binary" else "level present"
        return doubling if source in logged else "unit"

    return list(map(unit, columns, sources))


def curves_table(result: Result) -> pd.DataFrame:
    """One row for each knot of each curve. A logged column's value is its base-2 logarithm."""
    setup, curves = result.exploration.setup, result.model.curves
    columns = np.array([curve.column for curve in curves for _ in curve.knots], int)
    knots = np.concatenate([[], *(curve.knots for curve in curves)])
    values = np.hstack([result.predictor.coef[:, :0], *(curve.values for curve in curves)])
    units = _units(result, columns.tolist())
    content = {
        "feature": setup.column_names[columns],
        "scale": [_SCALES.get(unit, _PRODUCT) for unit in units],
        "value": knots * setup.preprocessor.scale_[columns] + setup.preprocessor.offset_[columns],
    }
    slopes = [result.model.coef[:, :0], *(_outer_slopes(curve) for curve in curves)]
    beyond = np.hstack(slopes) / setup.preprocessor.scale_[columns]
    return pd.DataFrame(
        content | _by_score(result, "adds", values) | _by_score(result, "slope beyond", beyond)
    )


def _outer_slopes(curve: Effect) -> np.ndarray:
    """Like its values: the slope below the first knot and above the last, and NaN at the others."""
    slopes = np.full(curve.values.shape, np.nan)
    slopes[:, [0, -1]] = 0.0 if curve.tails is None else curve.tails
    return slopes


def pairs_table(result: Result) -> pd.DataFrame:
    """One row for each two knots or levels of each pair. A logged column's value is its base-2 logarithm."""
    raw, lines, adds = result.raw_model, [], [result.model.coef[:, :0]]
    for pair in raw.model.pairs:
        (down, first), (across, second) = raw.lines_of(pair.first), raw.lines_of(pair.second)
        adds.append((first @ pair.values @ second.T).reshape(len(pair.values), -1))
        names, scales = [], []
        for factor in (pair.first, pair.second):
            (unit,) = _units(result, [result.model.columns[factor.columns[0]]])
            names.append(raw.feature_of(factor))
            scales.append("level" if factor.knots is None else _SCALES.get(unit, _PRODUCT))
        lines += [
            [names[0], scales[0], one, names[1], scales[1], other] for one, other in product(down, across)
        ]
    titles = [f"{side}{part}" for side in ("first", "second") for part in ("", " scale", " value")]
    return pd.DataFrame(lines, columns=titles).assign(**_by_score(result, "adds", np.hstack(adds)))


def path_table(result: Result) -> pd.DataFrame:
    """One row for each step of the slider. The result needs its whole path."""
    exploration, setup = result.exploration, result.exploration.setup
    curve, points = exploration.curve, exploration.points
    plain, *others = list(setup.task.measures.values())[:2]
    content: dict[str, Any] = {setup.axis.key: setup.grid}
    if (shares := setup.axis.share(setup.grid)) is not None:
        content["nu"] = shares
    content |= {
        "chosen": np.where(np.arange(len(points)) == result.index, "yes", ""),
        "count": [len(point.step.selected) for point in points],
        f"cv {plain.key}": curve.error(plain),
        "standard error": curve.standard_error(plain),
        **{_CURVE_TITLES.get(other.key, f"cv {other.key}"): curve.error(other) for other in others},
    }
    if len(curve.pruned):
        content[f"pruned cv {plain.key}"] = curve.pruned.error(plain)
    if result.assessment.held_out is not None:
        tested = (result.assessment.at(index).held_out for index in range(len(points)))
        content[f"held-out {plain.key}"] = [rows and rows.error().value for rows in tested]
    content["radius"] = [point.radii and point.radii.selected.exact for point in points]
    if setup.task.has_margin:
        content["radius-margin product"] = [point.radii and point.radii.selected_product for point in points]
    if "epsilon" in points[0].step.values:
        content["epsilon"] = [point.step.values.get("epsilon") for point in points]
    content["duality gap"] = [point.step.gap for point in points]
    content["selected"] = [_one_cell(exploration.selected_names(index)) for index in range(len(points))]
    if setup.layout.prices is not None:
        content["price"] = [setup.price_of(point.step.selected) for point in points]
    if (measure := result.assessment.measure) not in (plain, *others):
        content[f"cv {measure.name}"] = curve.error(measure)
    return pd.DataFrame(content)


def _one_cell(names: list[str]) -> str:
    text = "; ".join(names)
    return text if len(text) <= _LONGEST_CELL else "(too many for a cell: see the path's weights)"


def path_weights_table(result: Result) -> pd.DataFrame:
    setup, parts = result.exploration.setup, []
    for index, (position, point) in enumerate(zip(setup.grid, result.exploration.points, strict=True)):
        predictor = point.step.predictor.rescaled(result.assessment.at(index).equation.slope)
        if predictor.feature_map is None:
            terms = setup.column_names[predictor.columns]
        else:
            terms = np.array(
                [f"training row {name}" for name in result.dataset.ids[setup.train][predictor.columns]]
            )
        weights = _by_score(result, "weight", predictor.coef)
        parts.append(pd.DataFrame({setup.axis.key: position, "term": terms, **weights}))
    return pd.concat(parts, ignore_index=True)


def out_of_fold_table(result: Result) -> pd.DataFrame:
    """Each training row once a repeat, in the table's order, and then any held-out rows."""
    setup, assessment, rule = result.exploration.setup, result.assessment, result.rule
    unseen = result.exploration.predictions(result.index)
    # The shortest text of a score in the precision in which it was kept has no spurious digits.
    unseen = replace(unseen, scores=unseen.scores.astype(setup.task.precision).astype(str).astype(float))
    repeats, folds = np.divmod(np.asarray(unseen.folds).ravel(), len(setup.splits) // setup.repeats)
    rows, columns = np.tile(setup.tested, setup.repeats), rule.unseen_table(unseen)
    if hand_threshold(result.analysis, setup):
        moved = {"prediction at the threshold": rule.unseen_table(assessment.cross_validated)["prediction"]}
        columns = {name: columns[name] for name in ("actual", "prediction", "score")} | moved | columns
    places = {"repeat": (repeats + 1).tolist(), "fold": (folds + 1).tolist()}
    if assessment.held_out is not None:
        held_out = rule.unseen_table(assessment.held_out)
        if "prediction at the threshold" in columns:
            held_out["prediction at the threshold"] = held_out["prediction"]
        columns = {name: np.concatenate([values, held_out[name]]) for name, values in columns.items()}
        rows = np.concatenate([rows, setup.held_out])
        places["repeat"] += [None] * len(setup.held_out)
        places["fold"] += ["held out"] * len(setup.held_out)
    id_column = result.dataset.roles.id
    return with_ids(places | columns, id_column, result.dataset.ids[rows])


def reduced_table(result: Result) -> pd.DataFrame:
    """Every row of the table as it was read, with the selected columns and those that have a role."""
    table = result.table
    roles = result.dataset.roles
    needed = set(result.exploration.setup.inputs_of(selected_columns(result)))
    features = [name for name in table.columns if name in needed]
    names = [
        name for name in (roles.id, roles.subject, roles.split, *features, roles.label, roles.event) if name
    ]
    as_read = {name: "number" if table.kinds[name] == "number" else "category" for name in names}
    return feature_frame(table, as_read, [])


@dataclass(frozen=True)
class ResultTable:
    title: str
    holds: str
    make: Callable[[Result], pd.DataFrame]


TABLES = {
    "selected": ResultTable(
        "Selected features",
        "Their weights in standardised and original units, and how often each was selected.",
        selected_table,
    ),
    "curves": ResultTable(
        "Curved effects", "What each curved or capped feature adds to the score, knot by knot.", curves_table
    ),
    "pairs": ResultTable(
        "Pairs", "What each two features that interact add to the score together.", pairs_table
    ),
    "effects": ResultTable(
        "Odds ratios or effects", "One for each feature and level, with intervals.", attrgetter("effects")
    ),
    "path": ResultTable(
        "Every budget", "Error, radius and selection at every step of the slider.", path_table
    ),
    "path-weights": ResultTable("Weights at every budget", "Every weight at every step.", path_weights_table),
    "out-of-fold": ResultTable(
        "Out-of-fold predictions",
        "Each row's fold, and what a model that had not seen it predicted.",
        out_of_fold_table,
    ),
    "data": ResultTable("Reduced data", "Your table, cut down to the selected columns.", reduced_table),
}


def table_paths(folder: str | Path) -> dict[str, Path]:
    """Where in `folder` each table would be written, by the table's name."""
    return {name: Path(folder) / f"{name}.csv" for name in TABLES}


def save_tables(result: Result, folder: str | Path) -> None:
    """Write the result's tables as CSV files in a folder, which is made if need be."""
    result = result.with_whole_path()
    contents = {name: csv_bytes(table.make(result)) for name, table in TABLES.items()}
    write_whole({path: contents[name] for name, path in table_paths(make_folder(folder)).items()})
