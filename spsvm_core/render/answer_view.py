"""The Answer view: what a path found, for Explore, the report and a notebook."""

from collections.abc import Collection

import numpy as np

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.render.controls import path_marks, path_readouts, path_slider, stated_figures
from spsvm_core.render.method_charts import BOUNDS
from spsvm_core.summary.answer import answer_of
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Panel, Row, View
from spsvm_core.summary.charts.path import cursor_layers, error_chart, path_figure
from spsvm_core.summary.charts.traces import band, line
from spsvm_core.summary.selection import ABOUT_PLACES, copy_notes, members, stand_ins_text, sureness
from spsvm_core.summary.task import summary_of

MOST_STAND_INS = 2
ROW_HEIGHT = "clamp(14.5em, (100vh - 15.2em - var(--live-taken, 0em)) / 2, 26em)"


def answer_view(
    assessment: Assessment, ids: np.ndarray, true_features: Collection[str] | None = None
) -> View:
    """Every step of a path, which needs a point with its radii. `ids` name the dataset's rows."""
    exploration, setup, marks = assessment.exploration, assessment.setup, path_marks(assessment)
    answers = [answer_of(assessment.at(index)) for index in range(len(exploration.points))]
    error = error_chart(exploration, assessment.measure, marks=marks, stated=stated_figures(assessment))
    rows = summary_of(setup.task).rows_chart(exploration, ids)
    charts = [error, rows, _radius_chart(exploration)]
    # One step draws no curve.
    cells: list[Cell | Panel] = [
        Cell([chart]) for chart in (charts if len(setup.grid) > 1 else [rows]) if chart
    ]
    if exploration.points[0].importance is not None:
        cells.insert(1, _list_panel(exploration, true_features))
    return View(
        slider=path_slider(exploration, marks),
        readouts=path_readouts(assessment),
        headlines=[answer.headline for answer in answers],
        sentences=[answer.rest for answer in answers],
        cells=cells,
        row_height=ROW_HEIGHT,
    )


def _list_panel(exploration: Exploration, true_features: Collection[str] | None) -> Panel:
    setup, words = exploration.setup, budget_words(exploration.setup)
    header = [setup.noun.capitalize(), "How sure", "Direction"]
    header += [] if setup.layout.prices is None else ["Price"]
    header += [] if true_features is None else ["Real"]
    rows, footers = [], []
    for index, point in enumerate(exploration.points):
        step_rows = []
        clear = {
            place.member: [setup.group_names[g] for g in place.stand_ins] for place in point.places or ()
        }
        order = {group: rank for rank, group in enumerate(clear)}
        for member in sorted(members(exploration, index), key=lambda own: order.get(own.group, len(order))):
            is_clear = member.group in clear
            cells = [member.name, sureness(is_clear), member.direction.text]
            if "Price" in header:
                cells.append(words.price([member.group]) or "?")
            if true_features is not None:
                sources = setup.preprocessor.sources_[setup.layout.groups[member.name]]
                cells.append("yes" if any(source in true_features for source in sources) else "no")
            dot = None if member.direction.towards is None else style.class_colour(member.direction.towards)
            note = stand_ins_text(clear.get(member.group, []), MOST_STAND_INS) or None
            step_rows.append(
                Row(cells, bar=round(member.need, 2), dot=dot, note=note, is_doubtful=not is_clear)
            )
        rows.append(step_rows)
        notes = copy_notes(setup, point.step)[:1]
        if (count := len(point.step.selected)) > len(step_rows):
            notes.insert(
                0, f"The {len(step_rows)} with the largest weights, of {count:,}. Export has them all."
            )
        footers.append(" ".join(notes))
    about = (
        f"{ABOUT_PLACES} The bar is how much of its fit the model loses without this {setup.noun}, once the "
        "others have made up for it. Direction holds the others fixed."
    )
    if true_features is not None:
        about += " Real: whether the simulation gave it any signal."
    title = f"{words.list_title}, the surest first"
    return Panel(title, header, rows, footers, 6, numeric=range(3, len(header)), dotted=2, help=about)


def _radius_chart(exploration: Exploration) -> Chart:
    setup = exploration.setup
    radii = [point.radii.selected for point in exploration.points if point.radii is not None]
    exact = [entry.exact for entry in radii]
    lower = np.array([max(entry.half_diameter, entry.feature_max) for entry in radii])
    upper = np.array([min(entry.jung, entry.feature_sum) for entry in radii])
    hover = [
        "<br>".join(
            [f"<b>Exact radius: {entry.exact:.3g}</b>, {setup.axis.place(at)}"]
            + [f"{name}: {getattr(entry, field):.3g}" for field, name, *_ in BOUNDS]
        )
        for entry, at in zip(radii, setup.grid, strict=False)
    ]
    traces = [
        band(setup.grid, lower, upper, style.RADIUS),
        line(setup.grid, exact, "Exact, between the best lower and upper bounds", style.RADIUS, width=2.5)
        | {"hovertext": hover, "hovertemplate": "%{hovertext}<extra></extra>"},
    ]
    return Chart(
        "Radius of the data",
        path_figure(setup, traces, {"range": [0, 1.05 * upper.max(initial=0) or 1]}, with_share=False),
        cursor_layers(setup.grid[: len(exact)], exact, style.RADIUS),
        "The radius of the smallest ball around the training rows, on the selected columns after scaling. "
        "The band runs between quick approximations that are sure to lie below and above it. Hover for each.",
        note="The wider the rows spread, the more of them a model needs to learn reliably.",
    )
