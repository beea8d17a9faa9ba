"""The Method view: how any method's path came about."""

from collections.abc import Collection

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.render.controls import path_marks, path_readouts, path_slider
from spsvm_core.render.method_charts import radius_charts, spent_chart, weights_chart
from spsvm_core.render.method_panels import changes_panel, selected_panel
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, View
from spsvm_core.summary.charts.path import ErrorLine, error_chart
from spsvm_core.summary.selection import step_sentences
from spsvm_core.summary.task import summary_of
from spsvm_core.tasks.evaluation import Measure

ROW_HEIGHT = "clamp(15em, (100vh - 16em - var(--live-taken, 0em)) / 2, 28em)"


def method_view(assessment: Assessment, true_features: Collection[str] | None = None) -> View:
    """Needs at least one point with its radii. A method with a cut-off ε shows its weights against that."""
    exploration, measure = assessment.exploration, assessment.measure
    step, marks = exploration.points[0].step, path_marks(assessment)
    error, spent = _error_chart(exploration, measure, marks), spent_chart(exploration)
    cells = [Cell([error], columns=12), Cell([spent]), Cell(radius_charts(exploration))]
    if step.tied is not None:
        weights = Cell([weights_chart(exploration)], columns=4, rows=2)
        cells = [
            Cell([error], columns=8),
            weights,
            Cell([spent], columns=3),
            Cell(cells[2].charts, columns=5),
        ]
    panels = [summary_of(exploration.setup.task).mistakes_panel(exploration)]
    if step.predictor.feature_map is None:
        panels = [selected_panel(exploration, true_features), changes_panel(exploration), *panels]
    return View(
        slider=path_slider(exploration, marks),
        readouts=path_readouts(assessment),
        sentences=step_sentences(exploration),
        cells=cells,
        panels=panels,
        row_height=ROW_HEIGHT,
    )


def _error_chart(exploration: Exploration, measure: Measure, marks: dict[str, int]) -> Chart:
    setup, pruned = exploration.setup, exploration.curve.pruned
    name = "Refined" if setup.model.refine else "Retrained" if setup.model.refit else "Pruned"
    if not setup.method.is_finished:
        name = setup.method.title
    if name == "Pruned" or not len(pruned):
        return error_chart(exploration, measure, marks=marks, name=name)
    beside = [ErrorLine("Pruned", setup.grid, pruned.error(measure), style.PRUNED)]
    about = "Pruned is the paper's model with the other weights set to zero."
    return error_chart(exploration, measure, marks=marks, name=name, beside=beside, about=about)
