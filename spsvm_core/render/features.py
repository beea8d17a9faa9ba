"""Plotly figures, as plain values, of the selected features: each one, all of them, and any two."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.analysis.features import Feature, Features
from spsvm_core.render.numeric_features import MOST_LEVELS, line_rows, numeric_parts
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.traces import Figure, framed
from spsvm_core.summary.features import MOST_POINTS, feature_facts
from spsvm_core.tasks.classification import Classification
from spsvm_core.validation.by_class import for_every_class, own_leads

MOST_CLASSES = 12
_BARE = {"showgrid": False, "zeroline": False, "fixedrange": True, "ticks": ""}


def _classes(features: Features) -> list[int]:
    return np.sort(np.argsort(-np.bincount(features.y), kind="stable")[:MOST_CLASSES]).tolist()


def _sample(features: Features) -> dict[int, np.ndarray]:
    rows = Classification().sample(features.y, MOST_POINTS)
    return {k: rows[features.y[rows] == k] for k in _classes(features)}


def _names(features: Features, rows: np.ndarray) -> list[str]:
    return [style.plot_text(name, 60) for name in features.ids[rows]]


def _jitter(count: int, reach: float, seed: int = 0) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-reach, reach, count).round(2)


def _value_axis(feature: Feature) -> dict[str, Any]:
    return {"type": "log" if feature.is_logged else "linear", "hoverformat": ",.5~g", "fixedrange": True}


def _effects(feature: Feature, features: Features) -> dict[int, np.ndarray]:
    """By the class that it counts towards. Two classes have one score."""
    by_class = for_every_class(feature.effects.T)
    return {k: by_class[k] for k in ([1] if len(features.classes) == 2 else _classes(features))}


def _towards(features: Features, gap: str) -> str:
    target = style.plot_text(features.classes[1], 12) if len(features.classes) == 2 else "each class"
    return f"Effect towards{gap}{target}"


def feature_figure(feature: Feature, features: Features) -> Figure:
    by_class = _category_parts if feature.is_category else _number_parts
    traces, layout = (by_class if features.actual is None else numeric_parts)(feature, features)
    lines = [style.plot_text(feature_facts(feature, features), 56)]
    lines += [style.plot_text(feature.holder, 42)] if feature.holder else []
    facts = "<br>".join(lines)
    figure = framed(
        f'{style.plot_text(feature.name, 40)}<br><span style="font-size:12px;font-weight:400">{facts}</span>',
        traces,
        252 + 18 * len(lines) + 16 * max(len(_classes(features)) - 3, 0),
        showlegend=False,
        margin={"l": 78, "r": 10, "t": 28 + 18 * len(lines), "b": 0},
        **layout,
    )
    figure["layout"]["title"]["pad"] = {"t": 16}
    return figure


def _box(values: np.ndarray, lane: int, colour: str) -> dict[str, Any]:
    low, median, high = np.quantile(values, [0.25, 0.5, 0.75])
    inside = values[np.abs(values - (low + high) / 2) <= 2 * (high - low)]
    ends = {
        "lowerfence": min(inside.min(initial=low), low),
        "upperfence": max(inside.max(initial=high), high),
    }
    figures = {name: [value] for name, value in ({"q1": low, "median": median, "q3": high} | ends).items()}
    look = {
        "line": {"color": colour, "width": 1.5},
        "fillcolor": style.translucent(colour, 0.12),
        "width": 0.72,
    }
    return {"type": "box", "orientation": "h", "y": [lane], "hoverinfo": "skip", **figures, **look}


def _number_parts(feature: Feature, features: Features) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    values, sample, traces = feature.values, _sample(features), []
    known = ~np.isnan(values)
    for lane, (k, rows) in enumerate(sample.items()):
        if len(own := values[known & (features.y == k)]):
            traces.append(_box(own, lane, style.class_colour(k)))
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": values[rows],
                "y": lane + _jitter(len(rows), 0.28),
                "text": _names(features, rows),
                "marker": {
                    "color": style.class_colour(k),
                    "size": 3.5 + 2 * (len(rows) < 80),
                    "opacity": 0.6,
                },
                "hovertemplate": "Sample %{text}: %{x}<extra></extra>",
            }
        )
    along = line_rows(values)
    for k, effects in _effects(feature, features).items():
        colour = style.SELECTED if len(features.classes) == 2 else style.class_colour(k)
        traces.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": values[along],
                "y": effects[along],
                "yaxis": "y2",
                "name": style.plot_text(features.classes[k], 30),
                "line": {"color": colour, "width": 2},
                "hovertemplate": "At %{x} it adds %{y:+.2f} towards %{fullData.name}<extra></extra>",
            }
        )
    split = 0.42 if len(sample) <= 3 else 0.3
    lanes = {"tickvals": list(range(len(sample))), "range": [len(sample) - 0.5, -0.5]}
    lanes["ticktext"] = [style.plot_text(features.classes[k], 12) for k in sample]
    title = {"text": _towards(features, "<br>"), "font": {"size": 11}, "standoff": 4}
    return traces, {
        "xaxis": _value_axis(feature) | {"anchor": "y2", "zeroline": False},
        "yaxis": _BARE | lanes | {"domain": [split + 0.05, 1]},
        "yaxis2": {"domain": [0, split], "title": title, "nticks": 5, "fixedrange": True},
    }


def _category_parts(feature: Feature, features: Features) -> tuple[list[dict[str, Any]], dict[str, Any]]:
    codes, levels = pd.factorize(feature.values)
    effects, sizes = _effects(feature, features), np.bincount(codes)
    shown = np.argsort(-sizes, kind="stable")[:MOST_LEVELS]
    firsts = np.unique(codes, return_index=True)[1]
    shown = shown[np.argsort(-next(iter(effects.values()))[firsts[shown]], kind="stable")]
    places, is_pair = np.arange(len(shown)), len(features.classes) == 2
    names, traces = [style.plot_text(levels[level], 60) for level in shown], []
    for k in _classes(features):
        counts = np.bincount(codes[features.y == k], minlength=len(levels))
        traces.append(
            {
                "type": "bar",
                "orientation": "h",
                "x": counts[shown] / counts.sum(),
                "y": places,
                "hovertext": names,
                "name": style.plot_text(features.classes[k], 30),
                "marker": {"color": style.class_colour(k), "line": {"width": 0}},
                "hovertemplate": "%{hovertext}: %{x:.1%} of %{fullData.name}<extra></extra>",
            }
        )
    for k, own in effects.items():
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": own[firsts[shown]],
                "y": places,
                "xaxis": "x2",
                "hovertext": names,
                "name": style.plot_text(features.classes[k], 30),
                "marker": {"color": style.SELECTED if is_pair else style.class_colour(k), "size": 7},
                "hovertemplate": "%{hovertext} adds %{x:+.2f} towards %{fullData.name}<extra></extra>",
            }
        )

    def titled(text: str) -> dict[str, Any]:
        return {"title": {"text": text, "font": {"size": 11}, "standoff": 4}, "fixedrange": True, "nticks": 3}

    key = " and ".join(
        f'<span style="color:{style.class_colour(k)}">{style.plot_text(name, 9)}</span>'
        for k, name in enumerate(features.classes[:2])
    )
    texts = [style.plot_text(levels[level], 18) for level in shown]
    if rest := len(levels) - len(shown):
        texts.append(f"<i>{rest:,} rarer not shown</i>")
    return traces, {
        "xaxis": titled(f"Share of<br>{key if is_pair else 'each class'}")
        | {"domain": [0, 0.56], "tickformat": ".0%"},
        "xaxis2": titled(_towards(features, "<br>")) | {"domain": [0.66, 1], "anchor": "y"},
        "yaxis": _BARE
        | {"tickvals": list(range(len(texts))), "ticktext": texts, "range": [len(texts) - 0.5, -0.5]},
        "bargap": 0.3,
    }


def heat_map_figure(features: Features) -> Figure:
    """A category is coloured by its effect, having no mean."""
    if (ranks := features.actual) is None:
        ranks = (
            features.scores[:, 0] if len(features.classes) == 2 else own_leads(features.y, features.scores)
        )
    sample = {k: rows[np.argsort(ranks[rows], kind="stable")] for k, rows in _sample(features).items()}
    rows, cells = np.concatenate(list(sample.values())), []
    for feature in features.shown:
        numbers = feature.effects[:, -1] if feature.is_category else feature.values
        numbers = pd.Series(np.log2(numbers) if feature.is_logged else numbers)
        cells.append(((numbers - numbers.mean()) / (numbers.std() or 1)).to_numpy()[rows].round(1))
    # Features that rise together lie together, so that the classes show as blocks.
    means = np.array([np.nan_to_num(cells)[:, features.y[rows] == k].mean(axis=1) for k in sample])
    order = np.argsort(means.argmax(axis=0), kind="stable")
    ends = np.cumsum([len(own) for own in sample.values()]) - 0.5
    starts = np.append(-0.5, ends[:-1])
    # An ID may repeat, and Plotly would merge its columns.
    columns = pd.Series(_names(features, rows))
    columns += columns.groupby(columns).cumcount().map(lambda earlier: f" ({earlier + 1})" if earlier else "")
    trace = {
        "type": "heatmap",
        "z": np.array(cells)[order],
        "x": columns.tolist(),
        "y": [style.plot_text(features.shown[i].name) for i in order],
        "colorscale": [[0, style.BLUE], [0.5, style.translucent(style.GREY, 0.08)], [1, style.VERMILION]],
        "zmin": -2.5,
        "zmax": 2.5,
        "ygap": 1,
        "hoverongaps": False,
        "showscale": False,
        "hovertemplate": "Sample %{x}<br>%{y}: %{z:+.1f} standard deviations<extra></extra>",
    }
    strip = {
        "type": "rect",
        "yref": "paper",
        "ysizemode": "pixel",
        "yanchor": 1,
        "y0": 2,
        "y1": 8,
        "line": {"width": 0},
    }
    labels = [style.plot_text(features.classes[k], 60 // len(sample)) for k in sample]
    names = [style.plot_text(features.shown[i].name, 36) for i in order]
    return framed(
        "",
        [trace],
        44 + len(order) * (30 if len(order) <= 8 else 17),
        xaxis=_BARE | {"type": "category", "showticklabels": False, "range": [-0.5, ends[-1]]},
        yaxis=_BARE
        | {
            "type": "category",
            "autorange": "reversed",
            "tickvals": list(range(len(order))),
            "ticktext": names,
        },
        shapes=[
            strip | {"x0": start, "x1": end, "fillcolor": style.class_colour(k)}
            for k, start, end in zip(sample, starts, ends, strict=True)
        ],
        annotations=[
            {
                "text": label,
                "x": middle,
                "yref": "paper",
                "y": 1,
                "yanchor": "bottom",
                "yshift": 8,
                "showarrow": False,
            }
            for label, middle in zip(labels, (starts + ends) / 2, strict=True)
        ],
    )


def scatter_axis(feature: Feature, features: Features) -> dict[str, Any]:
    """A feature's places for each class's trace of `pair_figure`, and the axis to read them on."""
    title = "<br>".join(map(style.plot_text, textwrap.wrap(feature.name, 50, max_lines=2)))
    axis, values = _value_axis(feature) | {"title": {"text": title}, "zeroline": False}, feature.values
    if feature.is_category:
        commonest = pd.Series(values).value_counts().index[: 2 * MOST_LEVELS]
        codes = commonest.get_indexer(values) % (len(commonest) + 1)
        texts = [
            *(style.plot_text(level, 18) for level in commonest),
            *["(others)"] * int(codes.max() == len(commonest)),
        ]
        axis |= {"tickvals": list(range(len(texts))), "ticktext": texts}
        values = codes + _jitter(len(codes), 0.3, seed=features.shown.index(feature))
    return {"axis": axis, "places": [values[rows] for rows in _sample(features).values()]}


def pair_figure(features: Features, across: Feature, up: Feature) -> Figure:
    x, y = (scatter_axis(feature, features) for feature in (across, up))
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "x": xs,
            "y": ys,
            "text": _names(features, rows),
            "name": style.plot_text(features.classes[k], 24),
            "marker": {
                "color": style.class_colour(k),
                "symbol": style.CLASS_SYMBOLS[k % len(style.CLASS_SYMBOLS)],
                "size": 6,
                "opacity": 0.7,
            },
            "hovertemplate": "Sample %{text}<extra>%{fullData.name}</extra>",
        }
        for (k, rows), xs, ys in zip(_sample(features).items(), x["places"], y["places"], strict=True)
    ]
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return framed("", traces, 360, xaxis=x["axis"], yaxis=y["axis"], legend=legend)
