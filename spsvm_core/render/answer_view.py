"""The Answer view: what a path found, for Explore, the report and a notebook."""

from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.render.controls import path_marks, path_readouts, path_slider, stated_figures
from spsvm_core.render.radius.bounds import QUANTITIES
from spsvm_core.summary.answer import answer_of, is_measured
from spsvm_core.summary.budget import budget_words
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Panel, Row, View
from spsvm_core.summary.charts.path import error_chart, path_chart
from spsvm_core.summary.charts.traces import band, line
from spsvm_core.summary.selection import ABOUT_PLACES, Member, members, ratios, stand_ins_text, sureness
from spsvm_core.summary.task import summary_of
from spsvm_core.wording import counted

MOST_STAND_INS = 3
SHORT_LIST = 7  # lines, which leave room for a footer on a laptop's screen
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
        cells.insert(1, _list_panel(assessment, true_features))
    return View(
        slider=path_slider(exploration, marks),
        readouts=path_readouts(assessment),
        headlines=[answer.headline for answer in answers],
        sentences=[answer.rest for answer in answers],
        cells=cells,
        row_height=ROW_HEIGHT,
    )


def _list_panel(assessment: Assessment, true_features: Collection[str] | None) -> Panel:
    exploration, setup = assessment.exploration, assessment.setup
    budget, task = budget_words(setup), summary_of(setup.task)
    more: dict[str, Callable[[Assessment, Member], str]] = (
        {task.ratio_title: _ratio} if task.ratio_title else {}
    )
    if setup.layout.prices is not None:
        more["Price"] = lambda _, member: budget.price([member.group]) or "?"
    if true_features is not None:
        more["Real"] = lambda _, member: "yes" if _is_real(assessment, member, true_features) else "no"
    steps = [assessment.at(index) for index in range(len(exploration.points))]
    rows = [_rows(step, list(more.values())) for step in steps]
    about = [
        ABOUT_PLACES,
        f"The bar is how much of its fit the model loses without this {setup.noun}, once the others have "
        "made up for it. Direction holds the others fixed.",
        task.about_ratios,
        "" if true_features is None else "Real: whether the simulation gave it any signal.",
    ]
    return Panel(
        f"{budget.list_title}, the surest first",
        [setup.noun.capitalize(), "How sure", "Direction", *more],
        rows,
        list(map(_footer, steps, rows)),
        columns=6,
        numeric=range(3, 3 + len(more)),
        dotted=2,
        help=" ".join(filter(None, about)),
    )


def _rows(step: Assessment, more: list[Callable[[Assessment, Member], str]]) -> list[Row]:
    names, places = step.setup.group_names, step.exploration.points[step.index].places or []
    stand_ins = {place.member: [names[group] for group in place.stand_ins] for place in places}
    order = {group: rank for rank, group in enumerate(stand_ins)}
    rows = []
    for member in sorted(
        members(step.exploration, step.index), key=lambda own: order.get(own.group, len(order))
    ):
        is_clear, (direction, towards) = member.group in stand_ins, member.direction
        row = Row(
            [member.name, sureness(is_clear), direction, *(cell(step, member) for cell in more)],
            bar=round(member.need, 2),
            dot=None if towards is None else style.class_colour(towards),
            note=stand_ins_text(stand_ins.get(member.group, []), MOST_STAND_INS) or None,
            is_doubtful=not is_clear,
        )
        rows.append(row)
    return rows


def _ratio(step: Assessment, member: Member) -> str:
    if not is_measured(step):
        return "…"
    return (
        step.exploration.points[step.index]
        .once(("ratios", step.basis), lambda: ratios(step))
        .get(member.name, "varies")
    )


def _is_real(assessment: Assessment, member: Member, true_features: Collection[str]) -> bool:
    sources = assessment.setup.preprocessor.sources_[assessment.setup.layout.groups[member.name]]
    return any(source in true_features for source in sources)


def _footer(step: Assessment, rows: list[Row]) -> str:
    fit = step.exploration.points[step.index].step
    if len(fit.selected) > len(rows):
        return f"The {len(rows)} with the largest weights, of {len(fit.selected):,}. Export has them all."
    if len(rows) + sum(row.note is not None for row in rows) > SHORT_LIST:
        return ""
    searched = counted(len(step.setup.group_names), step.setup.noun)
    if all(row.is_doubtful for row in rows):
        return f"After a search of {searched}, chance alone could give a list like this." if rows else ""
    return f"Clear: very unlikely to be chance, even after a search of {searched}."


def _radius_chart(exploration: Exploration) -> Chart:
    setup = exploration.setup
    radii = [point.radii.selected for point in exploration.points if point.radii is not None]
    exact = [entry.exact for entry in radii]
    lower = np.array([max(entry.half_diameter, entry.feature_max) for entry in radii])
    upper = np.array([min(entry.jung, entry.feature_sum) for entry in radii])
    hover = ["<br>".join(f"{q.name}: {getattr(own, q.field):.3g}" for q in QUANTITIES[::-1]) for own in radii]
    traces = [
        band(setup.grid, lower, upper, style.RADIUS),
        line(setup.grid, exact, "Exact, between the best lower and upper bounds", style.RADIUS, width=2.5)
        | {"hovertext": hover, "hovertemplate": "%{hovertext}<extra></extra>"},
    ]
    about = (
        "The radius of the smallest ball around the training rows, on the selected columns after scaling. "
        "The band runs between quick approximations that are sure to lie below and above it. Hover for each."
    )
    chart = path_chart(setup, "Radius of the data", traces, exact, style.RADIUS, about, with_share=False)
    chart.figure["layout"]["hovermode"] = "x"
    return replace(chart, note="The wider the rows spread, the more of them a model needs to learn reliably.")
