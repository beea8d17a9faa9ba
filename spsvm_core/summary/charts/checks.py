"""Charts of the checks: a search, selection frequencies, shuffled labels and a learning curve."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spsvm_core.analysis.checks.permutations import PermutationTest
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import Tuning
from spsvm_core.selection.model import ModelSettings
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.path import path_axis
from spsvm_core.summary.charts.traces import Figure, band, framed, line
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.curve import PickRule
from spsvm_core.validation.grid_search import Pick
from spsvm_core.validation.stability import Stability

MOST_ROWS = 30
MOST_TICKS = 12


def settings_text(model: ModelSettings) -> str:
    """The norm and costs of a model whose defaults have been settled."""
    return f"{model.norm}-norm, C = {model.C:.4g}, C′ = {model.C_prime:.4g}"


def _heat_map(
    title: str,
    setup: Setup,
    grid: Sequence[float],
    rows: list[str],
    cells: dict[str, Any],
    outline: Any,
    tick: str = ".1~%",
) -> Figure:
    """One column a step. `outline` is a step, or a (row, step) cell."""
    axis, ticks = setup.axis, list(range(0, len(grid), -(-len(grid) // MOST_TICKS)))
    trace = {
        "type": "heatmap",
        "text": [[f"{row}<br>{axis.place(value)}" for value in grid] for row in rows],
        "hovertemplate": f"%{{text}}: %{{z:{tick}}}<extra></extra>",
        "hoverongaps": False,
        "colorbar": {"tickformat": tick, "thickness": 10, "outlinewidth": 0},
        "xgap": 1,
        "ygap": 1,
        **cells,
    }
    shapes = []
    if outline is not None:
        (first, last), step = (
            ((outline[0],) * 2, outline[1]) if isinstance(outline, tuple) else ((0, len(rows) - 1), outline)
        )
        box = {"x0": step - 0.5, "x1": step + 0.5, "y0": first - 0.5, "y1": last + 0.5}
        shapes.append({"type": "rect", **box, "line": {"color": style.VERMILION, "width": 3}})
    bare = {"showgrid": False, "zeroline": False}
    return framed(
        title,
        [trace],
        110 + len(rows) * (32 if len(rows) <= 8 else 16),
        xaxis={
            **bare,
            "tickvals": ticks,
            "ticktext": [axis.tick(grid[i]) for i in ticks],
            "tickangle": 0,
            "title": {"text": axis.title, "standoff": 14},
        },
        yaxis={
            **bare,
            "tickvals": list(range(len(rows))),
            "ticktext": rows,
            "range": [len(rows) - 0.4, -0.6],
        },
        shapes=shapes,
    )


def search_figure(tuning: Tuning, setup: Setup, pick: Pick | None) -> Figure:
    """Needs at least one finished setting."""
    assert tuning.surface is not None
    models, found, measure = tuning.space.models, tuning.surface.error, tuning.space.measure
    error = np.full((len(models), found.shape[1]), np.nan)
    error[: len(found)] = found
    order = sorted(range(len(models)), key=lambda i: (models[i].norm, models[i].C, models[i].C_prime))
    # The worst cells share one colour, so that differences among the good ones show.
    best, least = found.min(), 0.01 * setup.baseline(measure)
    worst = np.clip(np.quantile(found, 0.9), best + least, 2 * best + 5 * least)
    low, high = sorted(measure.shown([best, worst]))
    colours = {"colorscale": "Cividis", "reversescale": not measure.is_complement, "zmin": low, "zmax": high}
    return _heat_map(
        f"{measure.title} in cross-validation: brighter is better"
        + (", and the winner is outlined" if pick else ""),
        setup,
        tuning.space.grid,
        [settings_text(models[i]) for i in order],
        {"z": measure.shown(error[order]), **colours},
        pick and (order.index(pick.model), pick.step),
        measure.tick,
    )


def protocol_figures(tuning: Tuning, setup: Setup, rule: PickRule) -> list[Figure]:
    """For each norm, the errors and the number selected against ν, with C and C′ tuned at each ν."""
    surface, space = tuning.surface, tuning.space
    assert surface is not None and tuning.retrained is not None
    x, models, figures = np.array(space.grid), space.models[: len(surface.error)], []
    for norm in sorted({model.norm or 0 for model in models}, reverse=True):
        among = [i for i, model in enumerate(models) if model.norm == norm]
        best = surface.envelope(among)
        pruned, retrained = surface.measure.shown(
            [curve.error(surface.measure)[best] for curve in (tuning.curve, tuning.retrained)]
        )
        chosen = x[surface.pick(None if space.fixed else rule, among).step]
        top = 1.08 * max(pruned.max(), retrained.max()) or 0.01
        counts = tuning.curve.counts[best]
        traces = [
            line(x, pruned, "Pruned", style.PRUNED),
            line(x, retrained, "Retrained", style.RETRAINED, "dashdot"),
            line(x, counts, "Selected", style.GREEN, "dash") | {"yaxis": "y2"},
            line([chosen] * 2, [0, top], "Chosen ν", style.REFERENCE, "dot"),
        ]
        count_axis = {
            "overlaying": "y",
            "side": "right",
            "rangemode": "tozero",
            "showgrid": False,
            "tickmode": "auto",
        }
        figures.append(
            framed(
                f"{norm}-norm, with C and C′ tuned at each ν",
                traces,
                320,
                xaxis=path_axis(replace(setup, grid=x)),
                yaxis={
                    "range": [0, top],
                    "tickformat": surface.measure.tick,
                    "title": {"text": surface.measure.title},
                },
                yaxis2={**count_axis, "title": {"text": f"{setup.noun.capitalize()}s selected"}},
            )
        )
    return figures


def stability_figure(stability: Stability, setup: Setup, index: int, selected: Sequence[int]) -> Figure:
    """The selected groups first, and then those that are most often selected in their place."""
    shares = stability.counts / max(stability.resamples, 1)
    others = ~np.isin(np.arange(shares.shape[1]), selected)
    ranked = np.lexsort((-shares.sum(axis=0), -shares[index], others))[:MOST_ROWS]
    shown = [group for group in ranked if not others[group] or shares[:, group].any()] or list(ranked)
    names = [style.plot_text(setup.group_names[group], 36) for group in shown]
    scale = [[0, style.translucent(style.GREY, 0.1)], [1, style.translucent(style.SELECTED, 1)]]
    return _heat_map(
        f"How often each {setup.noun} is selected. Yours are in bold, and your model is outlined",
        setup,
        stability.grid.tolist(),
        [name if others[group] else f"<b>{name}</b>" for name, group in zip(names, shown, strict=True)],
        {"z": shares[:, shown].T, "colorscale": scale, "zmin": 0, "zmax": 1},
        index,
    )


def learning_figure(points: np.ndarray, measure: Measure) -> Figure:
    """From `LearningCurve.points`."""
    rows, errors, spreads = points
    errors = measure.shown(errors)
    curve = line(rows, errors, measure.title, style.RETRAINED) | {
        "mode": "lines+markers",
        "hovertemplate": "%{y} from %{x:,.0f} rows<extra></extra>",
    }
    return framed(
        f"Cross-validated {measure.name}, ± standard error",
        [band(rows, np.maximum(errors - spreads, 0), errors + spreads, style.RETRAINED), curve],
        xaxis={"title": {"text": "Training rows in each fold"}, "rangemode": "tozero"},
        yaxis={"tickformat": measure.tick, "hoverformat": measure.tick, "rangemode": "tozero"},
        showlegend=False,
    )


def permutation_figure(test: PermutationTest, measure: Measure) -> Figure:
    assert test.observed is not None
    errors = np.array([test.observed, *test.shuffled])
    observed, *shuffled = measure.shown(errors)
    top = 1.1 * max(observed, *shuffled) or 0.01
    counts, edges = np.histogram(shuffled, bins=40, range=(0, top))
    bars = {
        "type": "bar",
        "x": (edges[1:] + edges[:-1]) / 2,
        "y": counts,
        "name": "Shuffled labels",
        "marker": {"color": style.GREY},
    }
    real = line([observed] * 2, [0, max(counts.max(), 1)], "Real labels", style.ORANGE, width=3)
    return framed(
        f"The best cross-validated {measure.name} that the search finds",
        [bars, real | {"hovertemplate": "%{x}<extra>Real labels</extra>"}],
        220,
        xaxis={"range": [-0.02 * top, top], "tickformat": measure.tick},
        yaxis={"title": {"text": "Shuffles"}},
        bargap=0.05,
    )
