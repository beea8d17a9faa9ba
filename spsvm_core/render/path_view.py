"""The Method view of any method's path, for the report and the Export page."""

from collections.abc import Collection

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.render.explore_view import ROW_HEIGHT, explore_view, path_readouts, path_slider
from spsvm_core.render.path_charts import count_chart, error_chart, radius_charts
from spsvm_core.render.path_panels import changes_panel, mistakes_panel, selected_panel
from spsvm_core.summary.charts.live import Cell, View
from spsvm_core.tasks.evaluation import Measure


def path_view(exploration: Exploration, measure: Measure, true_features: Collection[str] | None) -> View:
    """Explore's own view where there is a cut-off ε to show, and otherwise its parts that need none."""
    step = exploration.points[0].step
    if step.tied is not None:
        return explore_view(exploration, measure, true_features)
    panels = [mistakes_panel(exploration)]
    if step.predictor.feature_map is None:
        panels[:0] = selected_panel(exploration, true_features), changes_panel(exploration)
    return View(
        slider=path_slider(exploration, measure),
        readouts=path_readouts(exploration, measure),
        cells=[
            Cell([error_chart(exploration, measure)], columns=12),
            Cell([count_chart(exploration)]),
            Cell(radius_charts(exploration)),
        ],
        panels=panels,
        row_height=ROW_HEIGHT,
    )
