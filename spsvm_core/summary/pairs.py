"""What each pair of features does together, in a sentence and a chart."""

from typing import Any

import numpy as np

from spsvm_core.summary.blocks import Block, Items, Plots, Section, Text
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, axis_title, framed, line
from spsvm_core.summary.estimates import signed
from spsvm_core.summary.features import MOST_LEVELS, Feature, Features, Interaction
from spsvm_core.summary.task import MOST_DOTS, TaskSummary
from spsvm_core.wording import figure_of, quoted

_NEGLIGIBLE = 0.2  # of the larger of two changes
_USUAL = (0.05, 0.95)  # the quantiles of a number between which a sentence looks


def pairs_section(features: Features, charts: bool = True) -> Section | None:
    """None for a model with no pairs."""
    if not features.pairs:
        return None
    blocks: list[Block] = [Items([pair_sentence(pair, features.words) for pair in features.pairs])]
    if charts:
        figures = {f"pair-{n}": pair_figure(pair, features) for n, pair in enumerate(features.pairs, 1)}
        caption = (
            "Each chart shows what two features add together, with the others held fixed. Any dots are rows: "
            "where there are none, the model is guessing."
        )
        blocks += [Plots(figures), Text(caption, "caption")]
    return Section("pairs", "Features that act together", blocks)


def _usual(feature: Feature, values: np.ndarray) -> np.ndarray:
    """The places of those values that speak for more than a few rows."""
    if not feature.is_category and len(values) > MOST_LEVELS:
        low, high = np.nanquantile(feature.values, _USUAL)
        if len(inside := np.flatnonzero((values >= low) & (values <= high))) > 1:
            return inside
    return np.arange(len(values))


def _target(pair: Interaction, words: TaskSummary) -> str:
    name = words.score_names[pair.score]
    return words.score_name if name == words.score_name else f"{words.score_name} for {quoted(name, 24)}"


def pair_sentence(pair: Interaction, words: TaskSummary) -> str:
    """It takes the step in the first feature whose effect differs most between two values of the second."""
    across, up = _usual(pair.first, pair.first_values), _usual(pair.second, pair.second_values)
    effects = pair.effects[np.ix_(across, up)]
    steps = effects[None] - effects[:, None]  # from, to, the second feature's value
    start, end = sorted(np.unravel_index(np.ptp(steps, axis=2).argmax(), steps.shape[:2]))
    changes = steps[start, end]
    strong, weak = sorted((changes.argmin(), changes.argmax()), key=lambda place: -abs(changes[place]))

    def text(feature: Feature, value: Any) -> str:
        return quoted(value, 24) if feature.is_category else signed(figure_of(value))

    first, second = quoted(pair.first.name), quoted(pair.second.name)
    before, after = (text(pair.first, value) for value in pair.first_values[across[[start, end]]])
    here, there = (text(pair.second, value) for value in pair.second_values[up[[strong, weak]]])
    more, less = (("−" if change < 0 else "+") + figure_of(abs(change)) for change in changes[[strong, weak]])
    ratio = changes[weak] / (changes[strong] or 1)
    how = "reverses with" if ratio < -_NEGLIGIBLE else "depends on"
    lesser = "hardly at all" if abs(ratio) <= _NEGLIGIBLE else f"by {less}"
    return (
        f"The effect of {first} {how} {second}. Going from {before} to {after} moves {_target(pair, words)} "
        f"by {more} where {second} is {here}, and {lesser} where it is {there}."
    )


def _axis(feature: Feature, values: np.ndarray) -> tuple[Any, dict[str, Any]]:
    """Where some values lie, and the axis to read them on."""
    axis = axis_title(style.plot_text(feature.name, 40)) | {"showgrid": False, "zeroline": False}
    if not feature.is_category:
        return values, axis | {"type": "log" if feature.is_logged else "linear", "hoverformat": ",.4~g"}
    places = list(range(len(values)))
    return places, axis | {"tickvals": places, "ticktext": [style.plot_text(value, 16) for value in values]}


def pair_figure(pair: Interaction, features: Features) -> Figure:
    """One curve for each level of the second feature if it has few, and otherwise a heat map."""
    title = style.plot_text(f"{pair.first.name} × {pair.second.name}", 60)
    effect = style.plot_text(f"Effect on {_target(pair, features.words)}", 44)
    x, x_axis = _axis(pair.first, pair.first_values)
    if not pair.first.is_category and len(pair.second_values) <= MOST_LEVELS:
        names = pair.second_values if pair.second.is_category else map(figure_of, pair.second_values)
        traces = [
            line(x, pair.effects[:, k], style.plot_text(name, 24), style.class_colour(k))
            for k, name in enumerate(names)
        ]
        legend = {"title": {"text": style.plot_text(pair.second.name, 20)}}
        y_axis = axis_title(effect) | {"hoverformat": "+.3~g"}
        return framed(title, traces, 320, xaxis=x_axis, yaxis=y_axis, legend=legend)
    y, y_axis = _axis(pair.second, pair.second_values)
    cells = {
        "type": "heatmap",
        "x": x,
        "y": y,
        "z": pair.effects.T,
        "zmid": 0,
        "colorscale": style.DIVERGING,
        "colorbar": {"thickness": 10, "outlinewidth": 0, "title": {"text": effect, "side": "right"}},
        "hovertemplate": "%{x}, %{y}: adds %{z:+.3~g}<extra></extra>",
    }
    traces = [cells]
    if not pair.first.is_category:  # and so neither is the second
        rows = features.words.task.sample(features.y, MOST_DOTS)
        dots = {
            "type": "scatter",
            "mode": "markers",
            "x": pair.first.values[rows],
            "y": pair.second.values[rows],
        }
        traces.append(dots | {"marker": {"color": "rgba(110,116,125,0.6)", "size": 3}, "hoverinfo": "skip"})
        for axis, values in ((x_axis, x), (y_axis, y)):
            axis["range"] = np.log10(values[[0, -1]]) if axis["type"] == "log" else values[[0, -1]]
    return framed(title, traces, 320, xaxis=x_axis, yaxis=y_axis, showlegend=False)
