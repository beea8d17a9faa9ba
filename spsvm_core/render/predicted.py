"""A numeric label's predictions against what it really was."""

from functools import partial
from typing import Any

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer, Panel, Row
from spsvm_core.summary.charts.traces import Figure, framed, line
from spsvm_core.summary.features import MOST_POINTS
from spsvm_core.tasks.regression import MAE, RMSE, NumericEvaluation, Regression, in_units
from spsvm_core.wording import counted

_LEVELS = 400  # predictions go out as whole numbers up to this, which is as fine as a screen shows them
_SMALL = {"font": {"size": 12}, "standoff": 4}


def _ends(y: np.ndarray, spare: float) -> np.ndarray:
    return np.array([y.min(), y.max()]) + spare * (np.ptp(y) or 1) * np.array([-1, 1])


def _mae_and_r2(exploration: Exploration) -> tuple[np.ndarray, np.ndarray]:
    curve, baseline = exploration.curve, exploration.setup.baseline(RMSE)
    return curve.error(MAE), 1 - (curve.error(RMSE) / baseline) ** 2


def _r2_text(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def predicted_chart(exploration: Exploration, ids: np.ndarray) -> Chart:
    """Both axes count in levels, so that a label such as a year loses no digits on its way."""
    setup, steps = exploration.setup, len(exploration.curve)
    y = setup.y[setup.tested]
    shown, (low, high) = Regression().sample(y, MOST_POINTS), _ends(y, 0.08)

    def level(values: Any) -> np.ndarray:
        return _LEVELS * (np.clip(values, low, high) - low) / (high - low)

    def at(index: int) -> np.ndarray:
        return np.rint(level(exploration.out_of_fold(index)[shown, 0])).astype(int)

    places = [point.once("dots", partial(at, i)) for i, point in enumerate(exploration.points[:steps])]
    # A list of one entry would serve the steps that are not ready too.
    waiting = [None] * (len(exploration.points) - steps)
    names = [f"Sample {name}" for name in ids[setup.tested[shown]]]
    figures = [
        f"R² {_r2_text(r2)}, MAE {in_units(mae)}" for mae, r2 in zip(*_mae_and_r2(exploration), strict=True)
    ]
    size, whole = 3.6 if len(shown) <= 150 else 2.4, [0, _LEVELS]
    layers = [
        Layer("line", [whole], [whole], style.REFERENCE, 1.5, "2 3"),
        Layer(
            "points",
            [level(y[shown]).round(1)],
            [*places, *waiting],
            style.SKY,
            size,
            fill=0.6,
            hints=names,
        ),
        Layer("points", [0.12 * _LEVELS], [0.84 * _LEVELS], size=0, text=[*figures, *waiting]),
    ]
    ticks = np.array(style.round_values(low, high))
    axis = {
        "range": [-4, _LEVELS + 4],
        "tickvals": level(ticks),
        "ticktext": [f"{tick:,.12g}" for tick in ticks],
        "zeroline": False,
        "ticklabelstandoff": 4,
    }
    layout = {
        "xaxis": axis | {"title": {"text": f"Actual {style.plot_text(setup.task.label, 40)}", **_SMALL}},
        "yaxis": axis | {"title": {"text": "Predicted", **_SMALL}},
    }
    note = (
        "One dot for every row" if len(shown) == len(y) else f"A sample of {len(shown):,} of {len(y):,} rows"
    )
    return Chart(
        "Predicted against actual",
        {"data": [], "layout": layout},
        layers,
        "Each row is predicted by the model of the fold that left it out. R² is how much of the label's "
        "variance that explains, and MAE is the average miss. Hover over a dot for its name.",
        note=f"{note}, each predicted unseen. On the line is exact.",
    )


def misses_panel(exploration: Exploration) -> Panel:
    setup = exploration.setup
    rmse_of_mean, mae_of_mean = (in_units(setup.baseline(measure)) for measure in (RMSE, MAE))
    rows = [
        [
            Row(["RMSE", in_units(rmse), rmse_of_mean]),
            Row(["MAE", in_units(mae), mae_of_mean]),
            Row(["R²", _r2_text(r2), "0"]),
        ]
        for rmse, mae, r2 in zip(exploration.curve.error(RMSE), *_mae_and_r2(exploration), strict=True)
    ]
    return Panel(
        "How far the predictions miss",
        ["Measure", "This model", "The mean"],
        rows + [[]] * (len(exploration.points) - len(rows)),
        [f"Cross-validated, over {counted(len(setup.tested), 'row')}."],
        numeric=(1, 2),
    )


def _scatter(
    title: str, x: np.ndarray, y: np.ndarray, guide: tuple[Any, Any], x_title: str, y_title: str
) -> Figure:
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"color": style.SELECTED, "size": 6 if len(x) <= 150 else 4, "opacity": 0.6},
        "hovertemplate": "%{x:,.5~g}, %{y:,.5~g}<extra></extra>",
    }
    exact = line(*guide, "Exact", style.REFERENCE, "dot", 1.5) | {"hoverinfo": "skip", "hovertemplate": None}
    xaxis, yaxis = (
        {"title": {"text": text, "standoff": 4}, "zeroline": False} for text in (x_title, y_title)
    )
    margin = {"l": 52, "r": 18, "t": 30, "b": 0}
    return framed(title, [exact, dots], xaxis=xaxis, yaxis=yaxis, showlegend=False, margin=margin)


def residual_figures(predictions: NumericEvaluation, label: str) -> dict[str, Figure]:
    """Of the first repeat: predicted against actual, and the misses against the predictions."""
    rows = Regression().sample(predictions.y, MOST_POINTS)
    actual, predicted = predictions.y[rows], predictions.scores[0, rows, 0]
    ends, title = _ends(actual, 0.02), f"Actual {style.plot_text(label, 24)}"
    return {
        "predicted": _scatter(
            "Predicted against actual", actual, predicted, (ends, ends), title, "Predicted"
        ),
        "residuals": _scatter(
            "Residuals: a bend or a funnel is a flaw",
            predicted,
            actual - predicted,
            (_ends(predicted, 0.02), [0, 0]),
            "Predicted",
            "Actual − predicted",
        ),
    }
