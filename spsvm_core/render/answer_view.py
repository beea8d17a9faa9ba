"""The Answer view: what a path found, for Explore, the report and a notebook."""

from collections.abc import Collection

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.render.answer_charts import answer_error_chart, radius_band_chart, ranking_panel
from spsvm_core.render.class_scores import class_scores_chart
from spsvm_core.render.explore_view import path_readouts, path_slider
from spsvm_core.render.predicted import predicted_chart
from spsvm_core.summary.answer import answers
from spsvm_core.summary.charts.live import Cell, Panel, View
from spsvm_core.tasks.evaluation import Measure

ROW_HEIGHT = "clamp(14.5em, (100vh - 15.2em - var(--live-taken, 0em)) / 2, 26em)"


def answer_view(
    exploration: Exploration, measure: Measure, ids: np.ndarray, true_features: Collection[str] | None = None
) -> View:
    """Needs at least one point of a whole exploration. `ids` name the dataset's rows."""
    said = answers(exploration, measure)
    rows_chart = class_scores_chart if exploration.setup.classes else predicted_chart
    is_ranked = exploration.points[0].importance is not None
    ranking: list[Cell | Panel] = [ranking_panel(exploration, true_features, columns=6)] if is_ranked else []
    cells = [
        Cell([answer_error_chart(exploration, measure)], columns=6 if is_ranked else 12),
        *ranking,
        Cell([rows_chart(exploration, ids)]),
        Cell([radius_band_chart(exploration)]),
    ]
    return View(
        slider=path_slider(exploration, measure),
        readouts=path_readouts(exploration, measure),
        headlines=[answer.headline for answer in said],
        sentences=[answer.rest for answer in said],
        cells=[cells[-2], *ranking] if exploration.setup.model.panel else cells,  # one step draws no curve
        row_height=ROW_HEIGHT,
    )
