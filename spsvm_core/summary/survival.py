"""The words and charts of a time to an event."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from spsvm_core.summary.blocks import Block, Plots, Section, Table, Text
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.charts.traces import Figure, axis_title, framed, guide, line
from spsvm_core.summary.task import FigureKind, TaskSummary
from spsvm_core.tasks.evaluation import Estimate, Measure, share_misranked, wilson
from spsvm_core.tasks.hazards import (
    brier_by_row,
    greenwood_size,
    kaplan_meier,
    martingale_residuals,
    pairs_as_earlier,
    trend_of_effect,
)
from spsvm_core.tasks.predictions.risks import time_text
from spsvm_core.tasks.survival import Survival, SurvivalEvaluation, usual_horizon
from spsvm_core.wording import counted, figure_of, percent, quoted

if TYPE_CHECKING:
    from spsvm_core.analysis.exploration import Exploration
    from spsvm_core.analysis.result import Result
    from spsvm_core.summary.features import Feature

THIRDS = {"Low risk": style.SKY, "Middle": style.GREY, "High risk": style.VERMILION}
PLAINLY_UNEVEN = 0.01  # the chance of any such remark, were all the hazards proportional
_PLAIN_EVENTS = ("death", "relapse", "recurrence", "progression", "failure")
_TIME_STEPS = 48
_AT_RISK_ROW = 13  # the height of a row of numbers under the live curves, in points of their percentages
_EVENTS_A_BAND = 15


class Band(NamedTuple):
    """Some rows with like predictions."""

    predicted: float
    observed: Estimate
    rows: int


class SurvivalSummary(TaskSummary):
    ratio_title = "HR"
    about_ratios = "HR: hazard ratio for a standard deviation or a yes. On a curve or by level it varies."
    task: Survival
    model_name = "Cox regression"
    score_name = "the log hazard"

    @property
    def label_name(self) -> str:
        return f"the time to {self._event}"

    @property
    def _event(self) -> str:
        name = self.task.event.lower()
        return name if name in _PLAIN_EVENTS else "the event"

    @property
    def purpose(self) -> str:
        return f"rank the risk of {self._event}"

    @property
    def fact(self) -> str:
        return f"time to {self._event}"

    def describe_label(self, y: np.ndarray) -> str:
        n_events, task = int(y["event"].sum()), self.task
        return (
            f"{counted(n_events, 'event')}, marked {quoted(task.event_value)} in {quoted(task.event)}, "
            f"and {len(y) - n_events:,} censored; {quoted(task.label)} runs to {figure_of(y['time'].max())}"
        )

    def data(self, result: Result) -> dict[str, Any]:
        task: Any = result.assessment.task
        return {
            "task": task.name,
            "event": task.event,
            "event_value": task.event_value,
            "n_events": int(result.dataset.y["event"].sum()),
            "horizon": task.horizon,
            "cv_c_index": 1 - result.cv_error,
            "cv_error": result.cv_error,
        }

    def direction(self, values: str, towards: int) -> str:
        return f"{values} → {'sooner' if towards else 'later'}"

    @property
    def effect_title(self) -> str:
        return "Effect on the log hazard"

    def figure_kinds(self, prevalence: float | None = None) -> Mapping[str, FigureKind]:
        meaning = "Of two rows, how often the one at higher risk has the event first. Guessing gives 0.5."
        return {"c_index": FigureKind("C-index", meaning)}

    def diagnostics(self, evaluation: Any, charts: bool) -> list[Block]:
        return [self._thirds_table(evaluation), *([Plots({"thirds": self._curves(evaluation)}, 1)] * charts)]

    def performance(
        self,
        evaluation: Any,
        measure: Measure | None = None,
        prevalence: float | None = None,
        charts: bool = True,
    ) -> list[Section]:
        sections = super().performance(evaluation, measure, prevalence, charts)
        y, horizon = evaluation.y, self._horizon(evaluation)
        title = "Can the risks be trusted?"
        if y["time"].max() < horizon:
            text = f"None of these rows was followed to {self._by(horizon)}. Choose an earlier horizon."
            return [*sections, Section("probabilities", title, [Text(text)])]
        risks = evaluation.risks(horizon)
        blocks: list[Block] = [Text(self._calibration_sentence(y, risks, horizon))]
        if charts:
            caption = (
                "Each dot is a set of rows with like risks, from a model and a calibration that did not see "
                "them. What happened is Kaplan and Meier's estimate, which allows for censoring, with its "
                "95% interval. On the dotted line the two agree."
            )
            figure = _calibration_figure(calibration_bands(y, risks, horizon), self._by(horizon))
            blocks += [Plots({"calibration": figure}), Text(caption, "caption")]
        return [*sections, Section("probabilities", title, blocks)]

    def _horizon(self, evaluation: SurvivalEvaluation) -> float:
        return self.task.horizon or usual_horizon(evaluation.y)

    def _by(self, horizon: float) -> str:
        return time_text(horizon, self.task.label)

    def _calibration_sentence(self, y: np.ndarray, risks: np.ndarray, horizon: float) -> str:
        observed = _observed(y, horizon)
        brier, plain = (brier_by_row(y, own, horizon).mean() for own in (risks, np.array(observed.value)))
        text = (
            f"By {self._by(horizon)}, the mean predicted risk is {percent(risks.mean())}, and "
            f"{percent(observed.value)} had the event, allowing for censoring. The risks' Brier score is "
            f"{brier:.3f} (0 is perfect), against {plain:.3f} for giving every row that share."
        )
        if not observed.low - 0.02 <= risks.mean() <= observed.high + 0.02:
            return f"{text} They are too {'high' if risks.mean() > observed.value else 'low'} as a whole."
        return text if brier < plain else f"{text} So they tell nothing about a row."

    def _thirds_table(self, evaluation: SurvivalEvaluation) -> Table:
        horizon, rows = self._horizon(evaluation), []
        for name, y in _by_third(evaluation).items():
            curve, is_seen = kaplan_meier(y), y["time"].max() >= horizon
            risk = "{:.0%} ({:.0%} to {:.0%})".format(*_observed(y, horizon))
            halved = curve.times[curve.values >= 0.5 - 1e-12]
            median = figure_of(halved[0]) if len(halved) else "not reached"
            shown = risk if is_seen or curve.at(horizon) == 1 else "not followed so long"
            rows.append([name, f"{len(y):,}", f"{y['event'].sum():,}", median, shown])
        header = [
            "Predicted",
            "Rows",
            "Events",
            "Median time",
            f"Event by {self._by(horizon)} (95% interval)",
        ]
        return Table(header, rows, numeric=(1, 2, 3, 4))

    def _curves(self, evaluation: SurvivalEvaluation) -> Figure:
        """Kaplan-Meier curves over a table of the numbers at risk."""
        longest, traces, thirds = float(evaluation.y["time"].max()), [], _by_third(evaluation)
        ticks = style.round_values(0, longest or 1)
        for name, y in thirds.items():
            curve = kaplan_meier(y)
            times = np.concatenate([[0], curve.times[:: len(curve.times) // 300 + 1], [y["time"].max()]])
            trace = line(times, 1 - curve.at(times), name, THIRDS[name])
            trace["line"]["shape"] = "hv"
            counts = {
                "type": "scatter",
                "mode": "text",
                "x": ticks,
                "y": [name] * len(ticks),
                "text": [f"{np.count_nonzero(y['time'] >= time):,}" for time in ticks],
                "yaxis": "y2",
                "showlegend": False,
                "hoverinfo": "skip",
                "textfont": {"color": THIRDS[name]},
                "cliponaxis": False,
            }
            traces += [trace, counts]
        bare = {"showgrid": False, "zeroline": False}
        return framed(
            "Kaplan-Meier curves, by predicted risk",
            traces,
            height=380,
            xaxis=axis_title(style.plot_text(self.task.label, 40))
            | bare
            | {
                "tickvals": ticks,
                "range": [-0.03 * longest, 1.03 * longest],
                "anchor": "y2",
                "showline": True,
                "ticks": "outside",
            },
            yaxis=axis_title("Without the event")
            | {"domain": [0.26, 1], "range": [0, 1.02], "tickformat": ".0%"},
            yaxis2=bare | {"domain": [0, 0.2], "type": "category", "range": [len(thirds) - 0.5, -0.5]},
        )

    def remarks(self, result: Result) -> list[str]:
        """On the listed features whose hazards are plainly not proportional."""
        from spsvm_core.summary.features import features_of

        dataset, setup = result.dataset, result.exploration.setup
        features = features_of(result)
        if not features.shown:
            return []
        scores = np.sum([feature.effects[:, 0] for feature in features.shown], axis=0)
        # A subject's rows are not independent, so they are worth less than their number.
        worth = (
            1.0 if dataset.subjects is None else len(set(dataset.subjects[setup.train])) / len(setup.train)
        )
        limit = -scipy.special.ndtri(PLAINLY_UNEVEN / 2 / len(features.shown)) / worth**0.5
        trends = {own.name: trend_of_effect(features.y, scores, own.effects[:, 0]) for own in features.shown}
        return [
            f"The effect of {quoted(name)} {'grows' if trend > 0 else 'fades'} with time, so its hazards are "
            "not proportional, and its hazard ratio is an average over the follow-up."
            for name, trend in trends.items()
            if abs(trend) > limit
        ]

    def method_sentences(self, result: Result) -> list[str]:
        return [
            "Censored times bounded the proposal's logarithm of time from below, and tied times were treated "
            "by Breslow's method.",
            "The risk by a horizon came from Breslow's baseline hazard, after the scores had been calibrated "
            "out of fold.",
            "Proportional hazards were checked by the trend of each feature's Schoenfeld residuals.",
        ]

    def rows_chart(self, exploration: Exploration, ids: np.ndarray) -> Chart:
        setup = exploration.setup
        longest = float(setup.y["time"][setup.tested].max())
        times, ticks = np.linspace(0, longest, _TIME_STEPS + 1), style.round_values(0, longest)

        def at(index: int) -> dict[str, tuple[list[float | None], list[str]]]:
            evaluation: Any = exploration.predictions(index)
            drawn = {}
            for name, y in _by_third(evaluation).items():
                free = (100 * (1 - kaplan_meier(y).at(times[:-1]))).round(1)
                heights = np.where(times[:-1] <= y["time"].max(), free, np.nan).repeat(2)
                drawn[name] = heights.tolist(), [f"{np.count_nonzero(y['time'] >= t):,}" for t in ticks]
            return drawn

        ready = exploration.points[: len(exploration.curve)]
        steps = [point.once("thirds", partial(at, index)) for index, point in enumerate(ready)]
        steps += [{}] * (len(exploration.points) - len(steps))
        layers = []
        for row, (name, colour) in enumerate(THIRDS.items(), 1):
            heights, counts = ([step.get(name, (None, None))[part] for step in steps] for part in (0, 1))
            places = [own and [-_AT_RISK_ROW * (row + 0.1)] * len(ticks) for own in counts]
            layers += [
                Layer("line", [times.repeat(2)[1:-1]], heights, colour, 2, name=name),
                Layer("points", [ticks], places, colour, size=0, text=counts, centred=True),
            ]
        xaxis = {"range": [-0.05 * longest, 1.05 * longest], "tickvals": ticks, "showgrid": False}
        yaxis = {
            "range": [-_AT_RISK_ROW * 3.8, 104],
            "tickvals": [-2.1 * _AT_RISK_ROW, 0, 50, 100],
            "ticktext": ["At risk", "0%", "50%", "100%"],
            "showgrid": False,
        }
        layout = {
            "xaxis": xaxis | axis_title(style.plot_text(self.task.label, 40)) | {"zeroline": False},
            "yaxis": yaxis,
        }
        return Chart(
            "Still without the event",
            {"data": [], "layout": layout},
            layers,
            "Kaplan-Meier curves. Each row's risk comes from the model of the fold that left it out, and the "
            "rows are cut into thirds by it. The better the list, the further apart the curves. The numbers "
            "below count the rows that are still followed and have had no event.",
        )

    def own_link(self, feature: Feature, y: np.ndarray) -> str:
        """The C-index, whichever way up. Levels rank by their excess of events."""
        known = pd.notna(feature.values)
        values, y = feature.values[known], y[known]
        if not len(y):
            return ""
        if feature.is_category:
            values = pd.Series(martingale_residuals(y)).groupby(values).transform("mean").to_numpy()
        wrong = share_misranked(pairs_as_earlier(y, values, np.ones(len(y))).sum(axis=1))
        return f"alone, C-index {max(wrong, 1 - wrong):.2f}"


def _by_third(evaluation: SurvivalEvaluation) -> dict[str, np.ndarray]:
    """The labels of each third that has rows."""
    thirds = evaluation.risk_thirds()
    return {name: evaluation.y[thirds == k] for k, name in enumerate(THIRDS) if k in thirds}


def _observed(y: np.ndarray, horizon: float) -> Estimate:
    return wilson(float(kaplan_meier(y).at(horizon)), greenwood_size(y, horizon))


def calibration_bands(y: np.ndarray, risks: np.ndarray, horizon: float) -> list[Band]:
    """The rows in order of their risk, in as many bands as their events can fill."""
    n_bands = int(np.clip(np.count_nonzero(y["event"] & (y["time"] <= horizon)) // _EVENTS_A_BAND, 3, 8))
    bands = np.searchsorted(np.quantile(risks, np.linspace(0, 1, n_bands + 1)[1:-1]), risks)
    return [
        Band(float(risks[rows].mean()), _observed(y[rows], horizon), int(rows.sum()))
        for rows in bands == np.unique(bands)[:, None]
    ]


def _calibration_figure(bands: list[Band], by: str) -> Figure:
    observed, low, high = np.array([band.observed for band in bands]).T
    predicted = [band.predicted for band in bands]
    dots = {
        "type": "scatter",
        "mode": "markers",
        "x": predicted,
        "y": observed,
        "error_y": {"array": high - observed, "arrayminus": observed - low, "thickness": 1.2, "width": 0},
        "marker": {"color": style.SELECTED, "size": 8},
        "customdata": [band.rows for band in bands],
        "hovertemplate": "%{customdata:,} rows: %{x:.0%} predicted, %{y:.0%} observed<extra></extra>",
    }
    top = min(1.0, 1.1 * max(*predicted, *high))
    axis = {"range": [0, 1.02 * top], "tickformat": ".0%", "zeroline": False}
    return framed(
        f"The risk by {style.plot_text(by)}",
        [guide([0, top], [0, top]), dots],
        xaxis=axis | axis_title("Predicted"),
        yaxis=axis | axis_title("Observed"),
        showlegend=False,
        margin={"l": 52, "r": 18, "t": 30, "b": 0},
    )
