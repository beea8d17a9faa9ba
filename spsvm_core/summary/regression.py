"""The words and charts of a numeric label."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from spsvm_core.summary.blocks import Block, Heading, Plots, Table, Text
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.traces import Figure, axis_title, framed, guide
from spsvm_core.summary.estimates import signed
from spsvm_core.summary.task import MOST_DOTS, MOST_WORST_ROWS, FigureKind, TaskSummary, dots_note
from spsvm_core.tasks.evaluation import Evaluation
from spsvm_core.tasks.predictions.numbers import INTERVAL
from spsvm_core.tasks.regression import MAE, RMSE, in_units
from spsvm_core.wording import value_text

if TYPE_CHECKING:
    from spsvm_core.analysis.exploration import Exploration
    from spsvm_core.analysis.result import Result
    from spsvm_core.summary.features import Feature

_LEVELS = 400  # predictions go out as whole numbers up to this, which is as fine as a screen shows them


class RegressionSummary(TaskSummary):
    model_name = "linear regression"
    score_name = "the prediction"

    @property
    def fact(self) -> str:
        return f"predicting {self.label_name} as a number"

    def describe_label(self, y: np.ndarray) -> str:
        low, high, mean = map(value_text, (y.min(), y.max(), y.mean()))
        return f"from {low} to {high}, mean {mean}, standard deviation {in_units(y.std())}"

    def data(self, result: Result) -> dict[str, Any]:
        return super().data(result) | {"log_label": result.dataset.is_logged}

    def direction(self, values: str, towards: int) -> str:
        return f"{'more' if values == 'higher' else values} {'raises' if towards else 'lowers'} it"

    def figure_kinds(self, prevalence: float | None = None) -> Mapping[str, FigureKind]:
        return {
            "rmse": FigureKind(
                "RMSE",
                "Root mean squared error: the typical miss, where large misses count most.",
                in_units,
            ),
            "mae": FigureKind(
                "MAE", "Mean absolute error: the average miss, in the label's units.", in_units
            ),
            "r2": FigureKind(
                "R²", "How much of the label's variance the model explains: 1 is all, and the mean gives 0."
            ),
        }

    def diagnostics(self, evaluation: Evaluation, charts: bool) -> list[Block]:
        if not charts:
            return []
        rows = self.task.sample(evaluation.y, MOST_DOTS)
        actual, predicted = evaluation.y[rows], evaluation.scores[0, rows, 0]
        ends, title = _ends(actual, 0.02), f"Actual {style.plot_text(self.task.label, 24)}"
        figures = {
            "predicted": _scatter(
                "Predicted against actual", actual, predicted, guide(ends, ends), title, "Predicted"
            ),
            "residuals": _scatter(
                "Residuals: a bend or a funnel is a flaw",
                predicted,
                actual - predicted,
                guide(_ends(predicted, 0.02), [0, 0]),
                "Predicted",
                "Actual − predicted",
            ),
        }
        return [Plots(figures)]

    def remarks(self, result: Result) -> list[str]:
        return [result.rule.about()]

    def method_sentences(self, result: Result) -> list[str]:
        return [f"Each {INTERVAL} came from the out-of-fold residuals."]

    def rows_chart(self, exploration: Exploration, ids: np.ndarray) -> Chart:
        """Both axes count in levels, so that a label such as a year loses no digits on its way."""
        setup, curve = exploration.setup, exploration.curve
        y = setup.y[setup.tested]
        shown, (low, high) = self.task.sample(y, MOST_DOTS), _ends(y, 0.08)

        def level(values: Any) -> np.ndarray:
            return _LEVELS * (np.clip(values, low, high) - low) / (high - low)

        def at(index: int) -> np.ndarray:
            return np.rint(level(exploration.out_of_fold(index)[shown, 0])).astype(int)

        places = [
            point.once("dots", partial(at, i)) for i, point in enumerate(exploration.points[: len(curve)])
        ]
        # A list of one entry would serve the steps that are not ready too.
        waiting = [None] * (len(exploration.points) - len(curve))
        names = [f"Sample {name}" for name in ids[setup.tested[shown]]]
        explained = 1 - (curve.error(RMSE) / setup.baseline(RMSE)) ** 2
        figures = [
            f"R² {signed(f'{r2:.2f}')}, MAE {in_units(mae)}"
            for r2, mae in zip(explained, curve.error(MAE), strict=True)
        ]
        size, whole, actual = 3.6 if len(shown) <= 150 else 2.4, [0, _LEVELS], level(y[shown]).round(1)
        layers = [
            Layer("line", [whole], [whole], style.REFERENCE, 1.5, "2 3"),
            Layer("points", [actual], [*places, *waiting], style.SKY, size, fill=0.6, hints=names),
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
            "xaxis": axis | axis_title(f"Actual {style.plot_text(self.task.label, 40)}"),
            "yaxis": axis | axis_title("Predicted"),
        }
        return Chart(
            "Predicted against actual",
            {"data": [], "layout": layout},
            layers,
            "Each row is predicted by the model of the fold that left it out. R² is how much of the label's "
            "variance that explains, and MAE is the average miss. Hover over a dot for its name.",
            note=f"{dots_note(len(shown), len(y))}, each predicted unseen. On the line is exact.",
        )

    def heights(self, y: np.ndarray) -> np.ndarray:
        return y

    def own_link(self, feature: Feature, y: np.ndarray) -> str:
        """The correlation; for a category, that of its levels' means."""
        values = pd.Series(y).groupby(feature.values).transform("mean") if feature.is_category else None
        values = pd.Series(feature.on_its_scale) if values is None else values
        known = values.notna().to_numpy()
        if values.nunique() < 2 or not np.ptp(y[known]):
            return ""
        return signed(f"alone, r = {np.corrcoef(values[known], y[known])[0, 1]:.2f}")

    def worst_rows(self, y: np.ndarray, scores: np.ndarray, ids: np.ndarray) -> list[Block]:
        misses = scores[:, 0] - y
        rows = np.argsort(-np.abs(misses), kind="stable")[:MOST_WORST_ROWS]
        columns = {
            "Sample": ids[rows].tolist(),
            "Actual": list(map(value_text, y[rows])),
            "Predicted": list(map(value_text, scores[rows, 0])),
            "Miss": [("−" if miss < 0 else "+") + in_units(abs(miss)) for miss in misses[rows]],
        }
        about = "A model that had not seen these rows missed them by the most. Some rows always miss."
        return [Heading("The largest misses"), Text(about, "caption"), Table.of(columns, numeric=(1, 2, 3))]


def _ends(y: np.ndarray, spare: float) -> np.ndarray:
    return np.array([y.min(), y.max()]) + spare * (np.ptp(y) or 1) * np.array([-1, 1])


def _scatter(title: str, x: Any, y: Any, exact: dict[str, Any], x_title: str, y_title: str) -> Figure:
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "marker": {"color": style.SELECTED, "size": 6 if len(x) <= 150 else 4, "opacity": 0.6},
        "hovertemplate": "%{x:,.5~g}, %{y:,.5~g}<extra></extra>",
    }
    xaxis, yaxis = (axis_title(text) | {"zeroline": False} for text in (x_title, y_title))
    margin = {"l": 52, "r": 18, "t": 30, "b": 0}
    return framed(title, [exact, dots], xaxis=xaxis, yaxis=yaxis, showlegend=False, margin=margin)
