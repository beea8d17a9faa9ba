"""The slider and the readouts that every view of a path shares."""

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.settings import Choice
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts.live import Readout, Slider
from spsvm_core.summary.estimates import interval_text
from spsvm_core.summary.selection import columns_in
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import capitalised, counted, figure_of

_MARK_SIGNS = {"Simplest": "□", "Lowest": "◇", "Best": "◇"}


def path_marks(exploration: Exploration, measure: Measure) -> dict[str, int]:
    """The steps that the rules pick, once the whole path is there."""
    if not exploration.is_complete or len(exploration.points) == 1:
        return {}
    lowest = "Best" if measure.is_complement else "Lowest"
    return {
        "Simplest": exploration.pick("auto", Choice()),
        lowest: exploration.curve.pick("min", measure),
    }


def path_slider(
    exploration: Exploration, marks: dict[str, int], name: str = "", test_id: str = "nu-slider"
) -> Slider:
    setup, words = exploration.setup, budget_words(exploration.setup)
    labels = list(map(words.label, setup.grid.tolist()))
    if setup.is_grouped:
        for index, point in enumerate(exploration.points):
            labels[index] += f", {counted(columns_in(setup, point.step), 'column')}"
    buttons = {f"{_MARK_SIGNS[title]} {title}": step for title, step in marks.items()}
    name = name or f"{capitalised(setup.axis.name)}: how much the model may use"
    return Slider(name, labels, test_id, len(exploration.points), buttons)


def path_readouts(exploration: Exploration, measure: Measure) -> list[Readout]:
    last = price_readout(exploration) or radius_readout(exploration)
    return [count_readout(exploration), error_readout(exploration, measure), last]


def price_readout(exploration: Exploration) -> Readout | None:
    setup, words = exploration.setup, budget_words(exploration.setup)
    prices = [words.price(point.step.selected) for point in exploration.points]
    if not all(prices):
        return None
    whole = words.price(range(len(setup.group_names)), "of {} for all")
    about = f"What the selected {setup.noun}s cost together. Whatever is always kept is not counted."
    return Readout("price", "Price", prices, [whole], about)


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
        return f"likely {interval_text(exploration.estimate(index, measure), measure)}"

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
