"""What each pair of features does together, in a sentence and a chart."""

from typing import Any

import numpy as np

from spsvm_core.summary.blocks import Block, Plots, Section, Text
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, axis_title, framed, line
from spsvm_core.summary.estimates import signed
from spsvm_core.summary.features import MOST_LEVELS, Feature, Features, Interaction
from spsvm_core.summary.task import TaskSummary
from spsvm_core.wording import figure_of, quoted

_SAME_SHAPE = 0.8  # the correlation from which two profiles count as alike, or as mirror images
_NEGLIGIBLE = 0.2  # of the larger profile's span


def pairs_section(features: Features, charts: bool = True) -> Section | None:
    """None for a model with no pairs."""
    if not features.pairs:
        return None
    blocks: list[Block] = [Text(pair_sentence(pair, features.words)) for pair in features.pairs]
    if charts:
        figures = {f"pair-{n}": pair_figure(pair, features.words) for n, pair in enumerate(features.pairs, 1)}
        caption = "Each chart shows what two features add together, with the others held fixed."
        blocks += [Plots(figures), Text(caption, "caption")]
    return Section("pairs", "Features that act together", blocks)


def _value_text(feature: Feature, value: Any) -> str:
    return quoted(value, 24) if feature.is_category else signed(figure_of(value))


def pair_sentence(pair: Interaction, words: TaskSummary) -> str:
    """It sets the first feature's effect at the two values of the second where it differs most."""
    profiles = (pair.effects - pair.effects.mean(axis=0)).T
    usual = np.arange(len(profiles))
    if len(usual) > MOST_LEVELS:  # a number's extremes speak for few rows
        usual = usual[len(usual) // 8 : -(len(usual) // 8)]
    apart = np.linalg.norm(profiles[usual, None] - profiles[None, usual], axis=2)
    chosen = usual[list(np.unravel_index(apart.argmax(), apart.shape))]
    strong, weak = sorted(chosen, key=lambda place: -np.ptp(profiles[place]))
    first, second = quoted(pair.first.name), quoted(pair.second.name)
    here, there = (_value_text(pair.second, pair.second_values[place]) for place in (strong, weak))
    span, lesser = np.ptp(profiles[strong]), np.ptp(profiles[weak])
    if lesser <= _NEGLIGIBLE * span:
        return f"{first} matters where {second} is {here}, and hardly at all where it is {there}."
    likeness = np.corrcoef(profiles[strong], profiles[weak])[0, 1]
    if likeness >= _SAME_SHAPE:
        times = f"{span / lesser:.1f} times"
        return f"{first} matters {times} as much where {second} is {here} as where it is {there}."
    peaks = [_value_text(pair.first, pair.first_values[profiles[place].argmax()]) for place in (strong, weak)]
    change = "reverses" if likeness <= -_SAME_SHAPE else "changes shape"
    target = words.score_names[pair.score]
    return (
        f"The effect of {first} {change} with {second}. It adds most towards {target} at {peaks[0]} where "
        f"{second} is {here}, and at {peaks[1]} where it is {there}."
    )


def _axis(feature: Feature, values: np.ndarray) -> tuple[Any, dict[str, Any]]:
    """Where some values lie, and the axis to read them on."""
    axis = axis_title(style.plot_text(feature.name, 40)) | {"showgrid": False, "zeroline": False}
    if not feature.is_category:
        return values, axis | {"type": "log" if feature.is_logged else "linear", "hoverformat": ",.4~g"}
    places = list(range(len(values)))
    return places, axis | {"tickvals": places, "ticktext": [style.plot_text(value, 16) for value in values]}


def pair_figure(pair: Interaction, words: TaskSummary) -> Figure:
    """One curve for each level of the second feature if it has few, and otherwise a heat map."""
    title = style.plot_text(f"{pair.first.name} × {pair.second.name}", 60)
    effect = style.plot_text(f"Effect towards {words.score_names[pair.score]}", 40)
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
    return framed(title, [cells], 320, xaxis=x_axis, yaxis=y_axis)
