"""An exploration as a live view, for the Explore page and the report."""

from collections.abc import Collection

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.evaluation.task import BALANCED, Measure
from spsvm_core.plots.live import Cell, Readout, Slider, View
from spsvm_core.plots.path_charts import count_chart, error_chart, radius_charts, weights_chart
from spsvm_core.plots.path_panels import changes_panel, confusion_panel, selected_panel
from spsvm_core.text.slider import columns_in, position_label, step_sentences
from spsvm_core.wording import counted, figure_of, percent

ROW_HEIGHT = "clamp(16.5em, (100vh - 15.5em) / 2, 28em)"


def explore_view(
    exploration: Exploration, measure: Measure, true_features: Collection[str] | None = None
) -> View:
    """Needs at least one point, with its radii."""
    return View(
        slider=path_slider(exploration, measure, "Budget ν: the most features that the model may use"),
        readouts=[
            count_readout(exploration),
            error_readout(exploration, measure),
            radius_readout(exploration),
        ],
        sentences=step_sentences(exploration, measure),
        cells=[
            Cell([error_chart(exploration, measure)], columns=8),
            Cell([weights_chart(exploration)], columns=4, rows=2),
            Cell([count_chart(exploration)], columns=3),
            Cell(radius_charts(exploration), columns=5),
        ],
        panels=[
            selected_panel(exploration, true_features),
            changes_panel(exploration),
            confusion_panel(exploration),
        ],
        row_height=ROW_HEIGHT,
    )


def path_slider(exploration: Exploration, measure: Measure, name: str, test_id: str = "nu-slider") -> Slider:
    setup, curve = exploration.setup, exploration.curve
    columns = {}
    if setup.is_grouped:
        columns = {index: columns_in(setup, point.step) for index, point in enumerate(exploration.points)}
    labels = [position_label(setup, index, columns.get(index)) for index in range(len(setup.grid))]
    marks = {}
    if exploration.is_complete:
        marks = {"□ Simplest": curve.pick("one-se", measure), "◇ Lowest": curve.pick("min", measure)}
    return Slider(name, labels, test_id, len(exploration.points), marks)


def count_readout(exploration: Exploration) -> Readout:
    setup = exploration.setup
    kept = len(set(setup.preprocessor.sources_[setup.layout.always_keep]))
    detail = f"of {counted(len(setup.group_names), setup.noun)}" + (f" + {kept:,} kept" if kept else "")
    counts = [f"{len(point.step.selected):,}" for point in exploration.points]
    return Readout(
        "selected-count",
        "Selected",
        counts,
        [detail],
        "How many the model fitted on all the training rows uses.",
    )


def error_readout(exploration: Exploration, measure: Measure) -> Readout:
    curve = exploration.curve
    waiting = len(exploration.points) - len(curve)
    return Readout(
        "cv-error",
        measure.title,
        [*map(percent, curve.error(measure)), *["…"] * waiting],
        [
            *(f"± {percent(s)}, cross-validated" for s in curve.standard_error(measure)),
            *["solving"] * waiting,
        ],
        "The share of unseen rows that the model gets wrong"
        + (", averaged over the classes" if measure == BALANCED else "")
        + ", with its standard error. Sliding to the lowest point flatters it: "
        "Validate gives the figure to report.",
    )


def radius_readout(exploration: Exploration) -> Readout:
    radii = [point.radii for point in exploration.points if point.radii is not None]
    return Readout(
        "radius",
        "Radius",
        [
            f"{entry.selected.exact:.2f}"
            if 1 <= entry.selected.exact < 1000
            else figure_of(entry.selected.exact)
            for entry in radii
        ],
        [f"R²/margin² = {figure_of(entry.selected_product)}" for entry in radii],
        "Of the smallest ball around the training rows, on the selected columns after scaling. "
        "Below it is the radius-margin product, which is smaller for simpler models. It is no error rate.",
    )
