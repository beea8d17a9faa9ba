"""Pictures of the selected features: each one, all of them row by row, and any two."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.summary.blocks import Scatter
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, axis_title, framed, line
from spsvm_core.summary.estimates import signed
from spsvm_core.summary.features import MOST_LEVELS, Feature, Features
from spsvm_core.summary.task import MOST_DOTS

MOST_STRATA = 12
_LINE_POINTS = 120
_BARE = {"showgrid": False, "zeroline": False, "fixedrange": True, "ticks": ""}
Parts = tuple[list[dict[str, Any]], dict[str, Any]]  # a figure's traces and layout


def _sample(features: Features) -> dict[int, np.ndarray]:
    """The rows to draw as dots, for each of the largest strata."""
    codes, rows = features.strata.codes, features.words.task.sample(features.y, MOST_DOTS)
    largest = np.sort(np.argsort(-np.bincount(codes), kind="stable")[:MOST_STRATA])
    return {int(k): rows[codes[rows] == k] for k in largest if (codes == k).any()}


def _names(features: Features, rows: np.ndarray) -> list[str]:
    return [style.plot_text(name, 60) for name in features.ids[rows]]


def _jitter(count: int, reach: float, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-reach, reach, count).round(2)


def _value_axis(feature: Feature) -> dict[str, Any]:
    return {"type": "log" if feature.is_logged else "linear", "hoverformat": ",.5~g", "fixedrange": True}


def _effects(feature: Feature, features: Features) -> list[tuple[np.ndarray, str, str]]:
    """For each score: what the feature adds to it, what it counts towards, and its colour."""
    names = [style.plot_text(name, 30) for name in features.words.score_names]
    if feature.effects.shape[1] == 1:
        return [(feature.effects[:, 0], names[0], style.SELECTED)]
    centred = feature.effects - feature.effects.mean(axis=1, keepdims=True)
    return [(centred[:, k], names[k], style.class_colour(k)) for k in _sample(features)]


def _effect_title(features: Features) -> dict[str, Any]:
    lines = textwrap.wrap(features.words.effect_title, 14, max_lines=2, placeholder="…")
    return axis_title("<br>".join(map(style.plot_text, lines)), 11)


def feature_facts(feature: Feature, features: Features) -> str:
    """The line under a feature's name."""
    facts = [features.words.own_link(feature, features.y)]
    if not feature.is_category:
        facts.append(_effect_text(feature))
        blank = int(np.isnan(feature.values).sum())
        facts.append(f"{blank:,} blank" if blank else "")
    return " · ".join(filter(None, facts))


def _effect_text(feature: Feature) -> str:
    ends = feature.examples(2)
    if feature.is_curved or feature.effects.shape[1] > 1 or len(ends) < 2:
        return "curved effect" if feature.is_curved else "straight effect"
    slope = np.diff(feature.effects[ends, 0])[0] / np.diff(feature.on_its_scale[ends])[0]
    return f"effect {signed(f'{slope:+.3g}')} per {'doubling' if feature.is_logged else 'unit'}"


def feature_figure(feature: Feature, features: Features) -> Figure:
    """A card: the feature's values against the label, and its effect."""
    traces, layout = (_category_parts if feature.is_category else _number_parts)(feature, features)
    lines = [style.plot_text(feature_facts(feature, features), 56)]
    lines += [style.plot_text(feature.holder, 42)] if feature.holder else []
    facts = "<br>".join(lines)
    figure = framed(
        f'{style.plot_text(feature.name, 40)}<br><span style="font-size:12px;font-weight:400">{facts}</span>',
        traces,
        252 + 18 * len(lines) + 16 * max(len(_sample(features)) - 3, 0),
        showlegend=False,
        margin={"l": 78, "r": 10, "t": 28 + 18 * len(lines), "b": 0},
        **layout,
    )
    figure["layout"]["title"]["pad"] = {"t": 16}
    return figure


def _box(values: np.ndarray, lane: int, colour: str) -> dict[str, Any]:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[np.abs(values - (low + high) / 2) <= 2 * (high - low)]
    ends = {"lowerfence": [inside.min(initial=low)], "upperfence": [inside.max(initial=high)]}
    look = {
        "line": {"color": colour, "width": 1.5},
        "fillcolor": style.translucent(colour, 0.12),
        "width": 0.72,
    }
    quartiles = {"q1": [low], "median": [median], "q3": [high]}
    return {"type": "box", "orientation": "h", "y": [lane], "hoverinfo": "skip", **quartiles, **ends, **look}


def _number_parts(feature: Feature, features: Features) -> Parts:
    values, sample, traces = feature.values, _sample(features), []
    heights = features.words.heights(features.y)
    for lane, (k, rows) in enumerate(sample.items()):
        own = values[~np.isnan(values) & (features.strata.codes == k)]
        if heights is None and len(own):
            traces.append(_box(own, lane, style.class_colour(k)))
        dots = {
            "type": "scatter",
            "mode": "markers",
            "x": values[rows],
            "y": lane + _jitter(len(rows), 0.28) if heights is None else heights[rows],
            "text": _names(features, rows),
            "marker": {
                "color": style.class_colour(k),
                "size": 5.5 if len(rows) < 80 else 3.5,
                "opacity": 0.6,
            },
            "hovertemplate": "Sample %{text}: %{x}<extra></extra>",
        }
        traces.append(dots)
    along = feature.examples(_LINE_POINTS)
    hover = "At %{x} it adds %{y:+,.3~g} towards %{fullData.name}<extra></extra>"
    for effects, name, colour in _effects(feature, features):
        traces.append(
            line(values[along], effects[along], name, colour) | {"yaxis": "y2", "hovertemplate": hover}
        )
    upright = axis_title(style.plot_text(features.words.task.label, 18), 11) | {"nticks": 4}
    if heights is None:
        names = [style.plot_text(features.strata.names[k], 12) for k in sample]
        upright = {"tickvals": list(range(len(names))), "ticktext": names, "range": [len(names) - 0.5, -0.5]}
    split = 0.42 if len(sample) <= 3 else 0.3
    return traces, {
        "xaxis": _value_axis(feature) | {"anchor": "y2", "zeroline": False},
        "yaxis": _BARE | upright | {"domain": [split + 0.05, 1]},
        "yaxis2": _effect_title(features) | {"domain": [0, split], "nticks": 5, "fixedrange": True},
    }


def _category_parts(feature: Feature, features: Features) -> Parts:
    codes, levels = pd.factorize(feature.values)
    effects, shown = _effects(feature, features), feature.examples(MOST_LEVELS)
    shown = shown[np.argsort(-effects[0][0][shown], kind="stable")]
    common = {
        "y": np.arange(len(shown)),
        "hovertext": [style.plot_text(v, 60) for v in feature.values[shown]],
    }
    traces, key = [], []
    for k in _sample(features):
        counts = np.bincount(codes[features.strata.codes == k], minlength=len(levels))
        bars = {
            "type": "bar",
            "orientation": "h",
            "x": counts[codes[shown]] / counts.sum(),
            "name": style.plot_text(features.strata.names[k], 30),
            "marker": {"color": style.class_colour(k), "line": {"width": 0}},
            "hovertemplate": "%{hovertext}: %{x:.1%} of %{fullData.name}<extra></extra>",
        }
        traces.append(bars | common)
        short = style.plot_text(features.strata.names[k], 16)
        key.append(f'<span style="color:{style.class_colour(k)}">{short}</span>')
    for own, name, colour in effects:
        dots = {
            "type": "scatter",
            "mode": "markers",
            "x": own[shown],
            "xaxis": "x2",
            "name": name,
            "marker": {"color": colour, "size": 7},
            "hovertemplate": "%{hovertext} adds %{x:+,.3~g} towards %{fullData.name}<extra></extra>",
        }
        traces.append(dots | common)
    texts = [style.plot_text(level, 18) for level in feature.values[shown]]
    if len(shown) < len(levels):
        texts.append(f"<i>{len(levels) - len(shown):,} rarer not shown</i>")
    small = {"fixedrange": True, "nticks": 3}
    share = axis_title(f"Share of {'<br>'.join(key) if len(key) <= 3 else 'each class'}", 11)
    rows = {"tickvals": list(range(len(texts))), "ticktext": texts, "range": [len(texts) - 0.5, -0.5]}
    return traces, {
        "xaxis": share | small | {"domain": [0, 0.56], "tickformat": ".0%"},
        "xaxis2": _effect_title(features) | small | {"domain": [0.66, 1], "anchor": "y"},
        "yaxis": _BARE | rows,
        "bargap": 0.3,
    }


def heat_map_figure(features: Features) -> Figure:
    """A stripe for each row, by stratum and then by score. A category, having no mean, goes by its effect."""
    sample = _sample(features)
    for k, own in sample.items():
        score = features.scores[own, k if features.scores.shape[1] > 1 else 0]
        sample[k] = own[np.argsort(score, kind="stable")]
    rows, cells = np.concatenate(list(sample.values())), []
    for feature in features.shown:
        numbers = pd.Series(feature.effects[:, -1] if feature.is_category else feature.on_its_scale)
        cells.append(((numbers - numbers.mean()) / (numbers.std() or 1)).to_numpy()[rows].round(1))
    # Features that rise together lie together, so that the strata show as blocks.
    known = np.nan_to_num(cells)
    means = np.array([known[:, features.strata.codes[rows] == k].mean(axis=1) for k in sample])
    order = np.argsort(means.argmax(axis=0), kind="stable")
    ends = np.cumsum([len(own) for own in sample.values()]) - 0.5
    # An ID may repeat, and Plotly would merge its columns.
    columns = pd.Series(_names(features, rows))
    columns += columns.groupby(columns).cumcount().map(lambda earlier: f" ({earlier + 1})" if earlier else "")
    trace = {
        "type": "heatmap",
        "z": np.array(cells)[order],
        "x": columns.tolist(),
        "y": [style.plot_text(features.shown[i].name) for i in order],
        "colorscale": style.DIVERGING,
        "zmin": -2.5,
        "zmax": 2.5,
        "ygap": 1,
        "hoverongaps": False,
        "showscale": False,
        "hovertemplate": "Sample %{x}<br>%{y}: %{z:+.1f} standard deviations<extra></extra>",
    }
    strip = {"type": "rect", "yref": "paper", "ysizemode": "pixel", "yanchor": 1, "y0": 2, "y1": 8}
    above = {"yref": "paper", "y": 1, "yanchor": "bottom", "yshift": 8, "showarrow": False}
    strips, labels = [], []
    for k, start, end in zip(sample, [-0.5, *ends[:-1]], ends, strict=True):
        strips.append(
            strip | {"x0": start, "x1": end, "fillcolor": style.class_colour(k), "line": {"width": 0}}
        )
        name = style.plot_text(features.strata.names[k], 90 // len(sample))
        labels.append(above | {"text": name, "x": (start + end) / 2})
    names = [style.plot_text(features.shown[i].name, 36) for i in order]
    ticks = {"tickvals": list(range(len(order))), "ticktext": names}
    return framed(
        "",
        [trace],
        44 + len(order) * (30 if len(order) <= 8 else 17),
        xaxis=_BARE | {"type": "category", "showticklabels": False, "range": [-0.5, ends[-1]]},
        yaxis=_BARE | ticks | {"type": "category", "autorange": "reversed"},
        shapes=strips,
        annotations=labels,
    )


def _scatter_axis(feature: Feature, sample: dict[int, np.ndarray], seed: int) -> dict[str, Any]:
    title = "<br>".join(map(style.plot_text, textwrap.wrap(feature.name, 50, max_lines=2)))
    axis, values = _value_axis(feature) | {"title": {"text": title}, "zeroline": False}, feature.values
    if feature.is_category:
        commonest = pd.Series(values).value_counts().index[: 2 * MOST_LEVELS]
        codes = commonest.get_indexer(values) % (len(commonest) + 1)
        texts = [style.plot_text(level, 18) for level in commonest]
        texts += ["(others)"] if codes.max() == len(commonest) else []
        axis |= {"tickvals": list(range(len(texts))), "ticktext": texts}
        values = codes + _jitter(len(codes), 0.3, seed)
    return {"axis": axis, "places": [values[rows] for rows in sample.values()]}


def any_two(features: Features) -> Scatter:
    """Needs two features or more."""
    sample = _sample(features)
    axes = [_scatter_axis(feature, sample, seed) for seed, feature in enumerate(features.shown)]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": xs,
            "y": ys,
            "text": _names(features, rows),
            "name": style.plot_text(features.strata.names[k], 24),
            "marker": {
                "color": style.class_colour(k),
                "symbol": style.CLASS_SYMBOLS[k % len(style.CLASS_SYMBOLS)],
                "size": 6,
                "opacity": 0.7,
            },
            "hovertemplate": "Sample %{text}<extra>%{fullData.name}</extra>",
        }
        for (k, rows), xs, ys in zip(sample.items(), axes[0]["places"], axes[1]["places"], strict=True)
    ]
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    figure = framed("", traces, 360, xaxis=axes[0]["axis"], yaxis=axes[1]["axis"], legend=legend)
    return Scatter(figure, [feature.name for feature in features.shown], axes)
