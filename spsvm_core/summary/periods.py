"""The error period by period, for rows in time order."""

from typing import Any

import numpy as np

from spsvm_core.analysis.result import Result
from spsvm_core.summary.blocks import Block, Plots, Section, Table, Text
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, framed, line
from spsvm_core.tables.time_order import time_texts
from spsvm_core.tasks.evaluation import Measure

DRIFT_FROM = 1.25  # the latest period's error over that of the periods before it


def periods_section(result: Result, charts: bool = True) -> Section | None:
    """From the out-of-fold predictions behind the figure to report. None unless the folds go by time."""
    assessment, order = result.assessment, result.dataset.roles.order
    times, rows, measure = assessment.setup.study.times, assessment.from_training_rows, assessment.measure
    if not order or times is None or rows.folds is None:
        return None
    in_period = rows.folds[0] == np.unique(rows.folds[0])[:, None]
    errors = rows.resampled(measure, in_period.astype(float))
    before_latest = float(rows.resampled(measure, 1.0 * ~in_period[-1:])[0])

    as_written = time_texts(result.table, order)
    spans = [times[assessment.setup.tested][own] for own in in_period]
    periods: list[dict[str, Any]] = [
        {
            "from": as_written[span.min()],
            "to": as_written[span.max()],
            "rows": len(span),
            "error": float(error),
        }
        for span, error in zip(spans, errors, strict=True)
    ]
    cells = [[f"{p['from']} to {p['to']}", f"{p['rows']:,}", measure.text(p["error"])] for p in periods]
    blocks: list[Block] = [
        Text(_sentence(errors, before_latest, measure)),
        Plots({"periods": _figure([period["from"] for period in periods], errors, measure)}, 1)
        if charts
        else Table(["Period", "Rows", measure.title], cells, (1, 2)),
    ]
    return Section("periods", "Period by period", blocks, {"periods": periods})


def _sentence(errors: np.ndarray, before_latest: float, measure: Measure) -> str:
    text = (
        f"Each of {len(errors)} periods was predicted from the rows before it. The {measure.name} is "
        f"{measure.text(errors[-1])} in the latest, and {measure.text(before_latest)} over the others."
    )
    if errors[-1] > DRIFT_FROM * before_latest:
        text += " If that is drift, new rows will fare worse than the overall figure says."
    return text


def _figure(starts: list[str], errors: np.ndarray, measure: Measure) -> Figure:
    places, shown = list(range(len(errors))), measure.shown(errors)
    trace = line(places, shown.tolist(), measure.title, style.SELECTED)
    trace |= {"mode": "lines+markers", "hovertemplate": "%{y}<extra></extra>"}
    ticks = {"tickvals": places, "ticktext": [style.plot_text(start, 20) for start in starts]}
    return framed(
        f"{measure.title} by the start of each period",
        [trace],
        height=240,
        showlegend=False,
        xaxis={**ticks, "showgrid": False, "zeroline": False},
        yaxis={"tickformat": measure.tick, "rangemode": "tozero"},
    )
