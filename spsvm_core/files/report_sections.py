"""What each section of the report holds, as the plain values that its template lays out."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from spsvm_core.analysis.checks.stability import fold_stability
from spsvm_core.analysis.features import Features
from spsvm_core.analysis.leaderboard import Leaderboard
from spsvm_core.analysis.result import Result
from spsvm_core.files.tables import selected_columns, selected_table
from spsvm_core.render.features import feature_figure, heat_map_figure, pair_figure, scatter_axis
from spsvm_core.render.learning_curve import learning_figure
from spsvm_core.render.predicted import residual_figures
from spsvm_core.render.probabilities import probability_figures
from spsvm_core.render.validation import roc_figure
from spsvm_core.render.validation_maps import stability_figure
from spsvm_core.summary import comparison, samples, verdict
from spsvm_core.summary import features as words
from spsvm_core.summary import numeric as numbers
from spsvm_core.summary.charts.comparison import error_figure
from spsvm_core.summary.charts.traces import Figure
from spsvm_core.summary.class_figures import class_table, predictive_sentence
from spsvm_core.summary.decision import DECISION_CURVE, UNSEEN, calibration_sentence, goal_sentence
from spsvm_core.summary.estimates import FIGURE_NAMES, interval_text, value_text
from spsvm_core.summary.held_out import looks_sentence
from spsvm_core.tasks.regression import NumericEvaluation
from spsvm_core.wording import capitalised

MOST_ROWS = 1000
MOST_CHARACTERISTICS = 30
Section = dict[str, Any]


class Figures(list[Figure]):
    """The report's still figures, which its script draws by their numbers."""

    def add(self, figure: Figure, height: int | None = None) -> int:
        self.append(figure if height is None else figure | {"layout": figure["layout"] | {"height": height}})
        return len(self) - 1


def _table(rows: Sequence[Sequence[str]], numeric: Sequence[bool] | None = None) -> Section:
    """From a header and its rows. Unless told, every column but the first holds numbers."""
    header, *body = rows
    return {"header": header, "rows": body, "numeric": numeric or [place > 0 for place in range(len(header))]}


def _from_columns(columns: Mapping[str, Sequence[str]], numeric: Sequence[bool] | None = None) -> Section:
    return _table([list(columns), *zip(*columns.values(), strict=True)], numeric)


def error_section(result: Result, looks: int | None) -> Section:
    assessment, test = result.assessment, result.permutation_test
    sentences = [
        verdict.explanation(assessment),
        goal_sentence(assessment.setup.task),
        predictive_sentence(assessment),
        assessment.held_out and looks_sentence(looks),
        verdict.kept_sentence(assessment),
        test and verdict.permutation_sentence(test),
    ]
    return {
        "headline": verdict.headline(assessment),
        "is_fair": assessment.basis != "flattered",
        "sentences": list(filter(None, sentences)),
        "cautions": list(
            filter(None, [verdict.design_caution(result.dataset), *verdict.cautions(assessment)])
        ),
    }


def residuals_section(result: Result, figures: Figures) -> Section | None:
    assessment, dataset = result.assessment, result.dataset
    reported, unseen = assessment.reported, assessment.cross_validated
    if not isinstance(reported, NumericEvaluation) or not isinstance(unseen, NumericEvaluation):
        return None
    rows = [
        [
            FIGURE_NAMES[name],
            value_text(found, name),
            interval_text(found, name),
            numbers.MEANINGS[name],
        ]
        for name, found in assessment.figures.items()
    ]
    return {
        "table": _table([["Measure", "Value", "95% interval", "Meaning"], *rows], [False, True, True, False]),
        "figures": list(map(figures.add, residual_figures(reported, dataset.title).values())),
        "interval": numbers.interval_sentence(unseen.margins(), dataset.is_logged),
    }


def classes_section(result: Result, figures: Figures) -> Section | None:
    reported, classes = result.assessment.reported, result.dataset.classes
    if not classes:
        return None
    return {
        "roc": figures.add(roc_figure(reported, classes)),
        "table": _from_columns(class_table(reported, classes)),
    }


def probabilities_section(result: Result, figures: Figures) -> Section | None:
    assessment, classes = result.assessment, result.dataset.classes
    if (reliability := assessment.reported.reliability) is None:
        return None
    shown = probability_figures(reliability, classes, assessment.measure.costs)
    return {
        "sentence": calibration_sentence(reliability),
        "figures": list(map(figures.add, shown)),
        "note": f"{UNSEEN} {DECISION_CURVE * (len(shown) > 1)}",
    }


def _cell(title: str, value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, str):
        return value
    return f"{value:.0%}" if title.startswith("share") else f"{value:.4g}".replace("-", "−")


def weights_section(result: Result) -> Section:
    setup = result.exploration.setup
    table = selected_table(result).drop(columns="feature").rename(columns={"term": "feature"})
    if not setup.is_grouped and not setup.layout.always_keep:
        table = table.drop(columns="group", errors="ignore")
    table = table.loc[:, (table.notna() & table.ne("")).any() | table.empty]
    header = list(map(capitalised, table))
    rows = [list(map(_cell, table.columns, row)) for row in table.head(MOST_ROWS).to_numpy()]
    return {
        "table": _table([header, *rows], [kind.kind == "f" for kind in table.dtypes]),
        "left_out": max(len(table) - MOST_ROWS, 0),
        "positive": setup.classes[1] if len(setup.classes) == 2 else None,
    }


def features_section(features: Features, figures: Figures) -> Section:
    shown = features.shown
    return {
        "about": words.cards_note(features),
        "cards": [figures.add(feature_figure(feature, features)) for feature in shown],
        "heat_map": figures.add(heat_map_figure(features)),
        "heat_map_note": words.heat_map_note(features),
        "names": [feature.name for feature in shown],
        "pair": figures.add(pair_figure(features, *shown[:2])) if len(shown) > 1 else None,
        "axes": [scatter_axis(feature, features) for feature in shown],
        "wrong": _from_columns(words.wrong_rows(features), [False, False, False, True]),
        "wrong_title": words.wrong_title(features),
        "wrong_note": words.wrong_note(features),
    }


def stability_section(result: Result, figures: Figures) -> Section | None:
    exploration, setup, index = result.exploration, result.exploration.setup, result.index
    selected = exploration.points[index].step.selected
    if not len(selected) or result.predictor.feature_map is not None:
        return None
    if setup.model.panel and result.stability is None:  # every fold has all of it, which tells nothing
        return None
    stability, over = (
        (result.stability, "resample") if result.stability else (fold_stability(exploration), "fold")
    )
    return {
        "sentence": verdict.stability_sentence(stability, index, selected, setup.noun, over),
        "is_rough": result.stability is None,
        "figure": figures.add(stability_figure(stability, setup, index, selected.tolist())),
    }


def samples_section(result: Result, features: Features) -> Section:
    dataset, setup = result.dataset, result.exploration.setup
    ranked = [name for feature in features.shown for name in setup.preprocessor.inputs_of(feature.name)]
    used = list(dict.fromkeys([*ranked, *setup.inputs_of(selected_columns(result))]))
    is_whole = len(dataset.columns) <= MOST_CHARACTERISTICS
    names = list(dict.fromkeys([*used, *dataset.columns])) if is_whole else used[:MOST_CHARACTERISTICS]
    return {
        "table": _table(samples.characteristics(dataset, names)),
        "is_whole": is_whole,
        "missing": samples.missing_sentence(dataset),
    }


def learning_section(result: Result, figures: Figures) -> Section | None:
    if result.learning_curve is None:
        return None
    measure = result.assessment.measure
    points = result.learning_curve.points(result.exploration, result.index, measure)
    return {
        "sentence": samples.learning_sentence(points, measure),
        "figure": figures.add(learning_figure(points, measure)),
    }


def comparison_section(board: Leaderboard | None, figures: Figures) -> Section | None:
    if board is None or not board.rows:
        return None
    table = comparison.table(board)
    notes = [comparison.picking_note(board), *comparison.skip_notes(board), *comparison.remarks(board)]
    return {
        "verdict": " ".join(comparison.verdict(board)),
        "figure": figures.add(error_figure(board), 440),
        "table": _from_columns(
            {name: cells for name, cells in table.items() if name not in ("Held out", "Score", "Time")}
        ),
        "notes": list(filter(None, notes)),
    }
