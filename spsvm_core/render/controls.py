"""The slider and the readouts that every view of a path shares."""

from itertools import takewhile

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.summary.answer import is_measured
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts.live import Readout, Slider
from spsvm_core.summary.estimates import interval_text
from spsvm_core.summary.selection import columns_in
from spsvm_core.tasks.evaluation import Estimate, Measure
from spsvm_core.wording import capitalised, counted, figure_of

_MARK_SIGNS = {"Simplest": "□", "Lowest": "◇", "Best": "◇"}


def path_marks(assessment: Assessment) -> dict[str, int]:
    """The steps that the rules pick, as soon as each is known."""
    exploration = assessment.exploration
    marks = {"Simplest": assessment.simplest} if assessment.is_settled else {}
    if exploration.is_complete and len(exploration.points) > 1:
        marks["Best" if assessment.measure.is_complement else "Lowest"] = assessment.lowest
    return marks


def stated_figures(assessment: Assessment) -> list[Estimate]:
    """The figure to report at each step, as far as it has been measured."""
    steps = map(assessment.at, range(len(assessment.exploration.points)))
    return [step.estimate for step in takewhile(is_measured, steps)]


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


def path_readouts(assessment: Assessment) -> list[Readout]:
    exploration = assessment.exploration
    last = price_readout(exploration) or _radius_readout(exploration)
    return [count_readout(exploration), stated_readout(assessment), last]


def stated_readout(assessment: Assessment) -> Readout:
    about = "It allows for how this point was chosen, so it is the figure to report."
    return _error_readout(assessment.exploration, assessment.measure, stated_figures(assessment), about)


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


def curve_readout(exploration: Exploration, measure: Measure) -> Readout:
    """The curve's own figure, for a view that sets one curve against another."""
    steps = range(min(len(exploration.curve), len(exploration.points)))
    about = "It is for comparing curves: Explore and Validate give the figure to report."
    return _error_readout(exploration, measure, [exploration.estimate(i, measure) for i in steps], about)


def _error_readout(
    exploration: Exploration, measure: Measure, figures: list[Estimate], about: str
) -> Readout:
    waiting = len(exploration.points) - len(figures)
    return Readout(
        "cv-error",
        measure.title,
        [measure.text(figure.value) for figure in figures] + ["…"] * waiting,
        [f"likely {interval_text(figure, measure)}" for figure in figures] + ["being measured"] * waiting,
        f"The {measure.name} on rows that the model had not seen, and its 95% interval. {about}",
    )


def _radius_readout(exploration: Exploration) -> Readout:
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
