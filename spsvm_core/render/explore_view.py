"""The Method view, and the slider and readouts that every view of a path shares."""

from collections.abc import Collection

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import Choice
from spsvm_core.groups.money import amount
from spsvm_core.render.path_charts import count_chart, error_chart, radius_charts, weights_chart
from spsvm_core.render.path_panels import changes_panel, mistakes_panel, selected_panel
from spsvm_core.summary.charts.live import Cell, Readout, Slider, View
from spsvm_core.summary.slider import columns_in, position_label, step_sentences
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import capitalised, counted, figure_of

ROW_HEIGHT = "clamp(15em, (100vh - 16em - var(--live-taken, 0em)) / 2, 28em)"


def explore_view(
    exploration: Exploration, measure: Measure, true_features: Collection[str] | None = None
) -> View:
    """Needs at least one point, with its radii."""
    return View(
        slider=path_slider(exploration, measure),
        readouts=path_readouts(exploration, measure),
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
            mistakes_panel(exploration),
        ],
        row_height=ROW_HEIGHT,
    )


def path_slider(
    exploration: Exploration, measure: Measure, name: str = "", test_id: str = "nu-slider"
) -> Slider:
    setup, curve = exploration.setup, exploration.curve
    columns = {}
    if setup.is_grouped:
        columns = {index: columns_in(setup, point.step) for index, point in enumerate(exploration.points)}
    labels = [position_label(setup, index, columns.get(index)) for index in range(len(setup.grid))]
    marks = {}
    if exploration.is_complete and not setup.model.panel:
        marks = {"□ Simplest": exploration.pick("auto", Choice()), "◇ Lowest": curve.pick("min", measure)}
    name = name or f"{capitalised(setup.axis.name)}: how much the model may use"
    return Slider(name, labels, test_id, len(exploration.points), marks)


def path_readouts(exploration: Exploration, measure: Measure) -> list[Readout]:
    last = price_readout(exploration) or radius_readout(exploration)
    return [count_readout(exploration), error_readout(exploration, measure), last]


def price_readout(exploration: Exploration) -> Readout | None:
    setup = exploration.setup
    prices = [setup.price_of(point.step.selected) for point in exploration.points]
    if None in prices:
        return None
    whole = setup.price_of(range(len(setup.group_names)))
    return Readout(
        "price",
        "Price",
        [amount(price or 0) for price in prices],
        ["" if whole is None else f"of {amount(whole)} for all"],
        f"What the selected {setup.noun}s cost together. Whatever is always kept is not counted.",
    )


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
        f"How many {setup.noun}s the model uses when it is fitted to all the training rows.",
    )


def error_readout(exploration: Exploration, measure: Measure) -> Readout:
    def interval(index: int) -> str:
        _, low, high = map(measure.text, exploration.estimate(index, measure))
        return f"likely {low} to {high}"

    curve, points = exploration.curve, exploration.points
    intervals = [interval(index) for index in range(min(len(curve), len(points)))]
    waiting = len(points) - len(curve)
    return Readout(
        "cv-error",
        measure.title,
        [*map(measure.text, curve.error(measure)), *["…"] * waiting],
        [*intervals, *["being measured"] * waiting],
        f"The {measure.name} on rows that the model had not seen (cross-validation), and its 95% interval. "
        "Choosing the budget by this figure flatters it: Validate gives the one to report.",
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
        ["spread of the rows"],
        "The radius of the smallest ball around the training rows, on the selected columns after scaling. "
        "Other things equal, rows that fit in a smaller ball are easier to learn from.",
    )
