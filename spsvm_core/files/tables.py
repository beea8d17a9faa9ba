"""A result as tables, for a spreadsheet or a paper's supplement."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.assessment import hand_threshold
from spsvm_core.analysis.result import Result
from spsvm_core.files.files import make_folder, write_whole
from spsvm_core.files.predictions import probability_columns, score_columns, with_ids
from spsvm_core.files.spreadsheets import csv_bytes
from spsvm_core.tables import feature_types
from spsvm_core.tables.dataset import feature_frame
from spsvm_core.tables.roles import complete_roles
from spsvm_core.tasks.classification import predicted_classes

INTERCEPT = "(intercept)"
ALWAYS_KEPT = "(always kept)"
_SCALES = {"unit": "as measured", "doubling": "log2", "doubling of 1 + the value": "log2 of 1 + the value"}
_LONGEST_CELL = 32_000  # Excel spills longer text into other rows


def _by_class(title: str, values: np.ndarray, classes: tuple[str, ...]) -> dict[str, np.ndarray]:
    titles = [title] if len(values) == 1 else [f"{title}: {name}" for name in classes]
    return dict(zip(titles, values, strict=True))


def selected_columns(result: Result) -> list[int]:
    """The encoded columns of the selected groups, and those that are always kept."""
    setup, layout = result.exploration.setup, result.exploration.setup.layout
    if result.predictor.feature_map is not None:
        return list(range(len(setup.column_names)))
    members = {*(i for name in result.selected for i in layout.groups[name]), *layout.always_keep}
    return sorted(setup.columns_of(list(members), result.predictor))


def selected_table(result: Result) -> pd.DataFrame:
    """One row for each encoded column, the heaviest first, and one for the intercept."""
    setup, predictor, columns = result.exploration.setup, result.predictor, selected_columns(result)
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
    content |= _by_class("weight", weights, setup.classes)
    content |= _by_class("original weight", original, setup.classes)
    content["per"] = _units(result, columns)
    stability = {"share of folds": result.exploration.fold_frequencies(result.index)}
    if result.stability is not None:
        stability["share of resamples"] = result.stability.frequencies(result.index)
    for title, shares in stability.items():
        content[title] = [max(shares[groups], default=1.0) for groups in holders.values()]
    if step.proposed is not None:
        proposed = set(step.proposed.tolist())
        content["effect"] = [kinds.get(column, "straight") for column in columns]
        content["swapped in"] = [
            "yes" if own and proposed.isdisjoint(own) else "" for own in holders.values()
        ]
    sizes = predictor.sizes(len(setup.column_names))[columns]
    table = pd.DataFrame(content).iloc[np.argsort(-sizes, kind="stable")]
    shifted = predictor.intercept - np.nan_to_num(original) @ preprocessor.offset_[columns]
    last = {"feature": [INTERCEPT], "term": [INTERCEPT]}
    last |= _by_class("weight", predictor.intercept[:, None], setup.classes)  # type: ignore[arg-type]
    last |= _by_class("original weight", shifted[:, None], setup.classes)  # type: ignore[arg-type]
    return pd.concat([table, pd.DataFrame(last)], ignore_index=True)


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
    setup, curves = result.exploration.setup, result.predictor.curves
    columns = np.array([curve.column for curve in curves for _ in curve.knots], int)
    knots = np.concatenate([[], *(curve.knots for curve in curves)])
    values = np.hstack([result.predictor.coef[:, :0], *(curve.values for curve in curves)])
    units = _units(result, columns.tolist())
    content = {
        "feature": setup.column_names[columns],
        "scale": [_SCALES.get(unit, "product of scaled columns") for unit in units],
        "value": knots * setup.preprocessor.scale_[columns] + setup.preprocessor.offset_[columns],
    }
    return pd.DataFrame(content | _by_class("adds", values, setup.classes))


def path_table(result: Result) -> pd.DataFrame:
    exploration, setup = result.exploration, result.exploration.setup
    curve, points = exploration.curve, exploration.points
    plain, second, *_ = setup.task.measures.values()
    content: dict[str, Any] = {setup.axis.key: setup.grid}
    if (shares := setup.axis.share(setup.grid)) is not None:
        content["nu"] = shares
    content |= {
        "chosen": np.where(np.arange(len(points)) == result.index, "yes", ""),
        "count": [len(point.step.selected) for point in points],
        f"cv {plain.key}": curve.error(plain),
        "standard error": curve.standard_error(plain),
        "balanced cv error" if setup.classes else "cv mae": curve.error(second),
    }
    if len(curve.pruned):
        content[f"pruned cv {plain.key}"] = curve.pruned.error(plain)
    if len(setup.held_out):
        tallies = [setup.task.tally(setup.y[setup.held_out], p.held_out_scores - p.threshold) for p in points]
        content[f"held-out {plain.key}"] = plain.of(np.array(tallies))
    content["radius"] = [point.radii and point.radii.selected.exact for point in points]
    if setup.classes:
        content["radius-margin product"] = [point.radii and point.radii.selected_product for point in points]
    if "epsilon" in points[0].step.values:
        content["epsilon"] = [point.step.values.get("epsilon") for point in points]
    content["duality gap"] = [point.step.gap for point in points]
    content["selected"] = [_one_cell(exploration.selected_names(index)) for index in range(len(points))]
    if setup.layout.prices is not None:
        content["price"] = [setup.price_of(point.step.selected) for point in points]
    if (measure := result.assessment.measure) not in (plain, second):
        content[f"cv {measure.name}"] = curve.error(measure)
    return pd.DataFrame(content)


def _one_cell(names: list[str]) -> str:
    text = "; ".join(names)
    return text if len(text) <= _LONGEST_CELL else "(too many for a cell: see the path's weights)"


def path_weights_table(result: Result) -> pd.DataFrame:
    setup, parts = result.exploration.setup, []
    for position, point in zip(setup.grid, result.exploration.points, strict=True):
        predictor = point.step.predictor
        if predictor.feature_map is None:
            terms = setup.column_names[predictor.columns]
        else:
            terms = np.array(
                [f"training row {name}" for name in result.dataset.ids[setup.train][predictor.columns]]
            )
        weights = _by_class("weight", predictor.coef, setup.classes)
        parts.append(pd.DataFrame({setup.axis.key: position, "term": terms, **weights}))
    return pd.concat(parts, ignore_index=True)


def out_of_fold_table(result: Result) -> pd.DataFrame:
    """Each training row once a repeat, in the table's order, and then any held-out rows."""
    exploration, setup, index = result.exploration, result.exploration.setup, result.index
    per_repeat, classes = len(setup.splits) // setup.repeats, np.array(setup.classes, dtype=object)
    sizes = [len(split.test) for split in setup.splits]
    rows = np.concatenate([split.test for split in setup.splits])
    repeats, folds = np.divmod(np.repeat(np.arange(len(sizes)), sizes), per_repeat)
    # Kept in single precision, whose shortest text has no spurious digits.
    scores = np.concatenate([fold[index].rows for fold in exploration.folds]).astype(str).astype(float)
    fits = [fold[index] for fold in exploration.folds]
    thresholds = np.concatenate([np.zeros(fit.rows.shape) + fit.threshold for fit in fits])
    order = np.lexsort((rows, repeats))
    rows, scores, thresholds = rows[order], scores[order], thresholds[order]
    places = {"repeat": (repeats[order] + 1).tolist(), "fold": (folds[order] + 1).tolist()}
    if (held_out := exploration.points[index].held_out_scores) is not None:
        rows, scores = np.concatenate([rows, setup.held_out]), np.concatenate([scores, held_out])
        thresholds = np.concatenate(
            [thresholds, np.zeros(held_out.shape) + exploration.points[index].threshold]
        )
        places["repeat"] += [None] * len(held_out)
        places["fold"] += ["held out"] * len(held_out)
    id_column, ids = complete_roles(result.table, result.analysis.roles).id, result.dataset.ids[rows]
    if not setup.classes:
        numbers = np.array([setup.y[rows], scores[:, 0]])
        actual, predicted = np.exp2(numbers) if result.dataset.is_logged else numbers
        misses: dict[str, Any] = {"actual": actual, "prediction": predicted, "residual": actual - predicted}
        return with_ids(places | misses, id_column, ids)
    content: dict[str, Any] = {
        **places,
        "actual": classes[setup.y[rows]],
        "prediction": classes[predicted_classes(scores - thresholds)],
        **score_columns(scores, setup.classes),
    }
    if threshold := hand_threshold(result.analysis, setup):
        content["prediction at the threshold"] = classes[predicted_classes(scores - threshold)]
    fair = (p.reliability for p in (result.assessment.cross_validated, result.assessment.held_out) if p)
    if setup.repeats == 1:  # the cross-fitted probabilities are those of the first repeat
        content |= probability_columns(
            np.concatenate([part.probabilities for part in fair if part]), setup.classes
        )
    return with_ids(content, id_column, ids)


def reduced_table(result: Result) -> pd.DataFrame:
    """Every row of the table as it was read, with the selected columns and those that have a role."""
    table = result.table
    roles = complete_roles(table, result.analysis.roles)
    needed = set(result.exploration.setup.inputs_of(selected_columns(result)))
    features = [name for name in table.columns if name in needed]
    names = [name for name in (roles.id, roles.subject, roles.split, *features, roles.label) if name]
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
    return {name: Path(folder) / f"{name}.csv" for name in TABLES}


def save_tables(result: Result, folder: str | Path) -> None:
    """Write the result's tables as CSV files in a folder, which is made if need be."""
    result = result.with_whole_path()
    contents = {name: csv_bytes(table.make(result)) for name, table in TABLES.items()}
    write_whole({path: contents[name] for name, path in table_paths(make_folder(folder)).items()})
