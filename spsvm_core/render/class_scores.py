"""The rows' out-of-fold scores, in a lane for each class."""

from functools import partial

import numpy as np

from spsvm_core.analysis.exploration import Exploration
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Chart, Layer
from spsvm_core.summary.features import MOST_POINTS
from spsvm_core.tasks.classification import Classification, predicted_classes
from spsvm_core.validation.by_class import own_leads

MOST_LANES = 12
_REACH = 200  # scores go out as whole numbers up to this, which is as fine as a screen shows them
_COUNTED_LANES = 5  # with more, there is no room to write in one


def _squeezed(scores: np.ndarray) -> np.ndarray:
    """Straight near 0 and logarithmic far out, on one scale for all the steps."""
    typical = np.median(np.abs(scores)) or 1
    squeezed = np.arcsinh(2 * scores / typical)
    share = np.clip(squeezed / (np.quantile(np.abs(squeezed), 0.998) or 1), -1, 1)
    return (np.sign(share) * np.ceil(np.abs(share) * _REACH)).astype(int)


def class_scores_chart(exploration: Exploration, ids: np.ndarray) -> Chart:
    setup, steps = exploration.setup, len(exploration.curve)
    y, is_pair = setup.y[setup.tested], len(setup.classes) == 2
    lanes = np.sort(np.argsort(-np.bincount(y), kind="stable")[:MOST_LANES])
    in_lanes = np.flatnonzero(np.isin(y, lanes))
    shown = in_lanes[Classification().sample(y[in_lanes], MOST_POINTS)]

    def at(index: int) -> tuple[np.ndarray, np.ndarray]:
        found = exploration.out_of_fold(index)
        wrong = np.bincount(y[predicted_classes(found) != y], minlength=len(setup.classes))
        return found[shown, 0] if is_pair else own_leads(y[shown], found[shown]), wrong

    by_step = [point.once("dots", partial(at, i)) for i, point in enumerate(exploration.points[:steps])]
    places = _squeezed(np.array([scores for scores, _ in by_step])) if steps else np.zeros((0, len(shown)))
    sizes = np.bincount(y)
    # A list of one entry would serve the steps that are not ready too.
    waiting = [None] * (len(exploration.points) - steps)
    heights = np.random.default_rng(0).uniform(-1, 1, len(shown))
    is_counted, edge = len(lanes) <= _COUNTED_LANES, 1.04 * _REACH
    size = 3.6 if len(shown) <= 150 and is_counted else 2.4 if is_counted else 1.9
    layers, shades = [Layer("vline", [0], colour=style.REFERENCE, size=1)], []
    for lane, k in enumerate(lanes):
        own = y[shown] == k
        x, names = [*places[:, own], *waiting], [f"Sample {name}" for name in ids[setup.tested[shown[own]]]]
        spread = (lane + 0.34 * heights[own]).round(2)
        layers.append(Layer("points", x, [spread], style.class_colour(k), size, fill=0.8, hints=names))
        side = edge if is_pair and k == 0 else -edge
        shades.append({"x0": 0, "x1": side, "y0": lane - 0.45, "y1": lane + 0.45})
        if is_counted:
            counts = [f"{wrong[k]:,} of {sizes[k]:,} wrong" for _, wrong in by_step]
            layers.append(Layer("points", [side], [lane + 0.45], size=0, text=[*counts, *waiting]))
    sides = (
        [style.plot_text(name, 24) for name in setup.classes]
        if is_pair
        else ["another class", "its own class"]
    )
    shade = {"type": "rect", "fillcolor": style.translucent(style.GREY, 0.11), "line": {"width": 0}}
    layout = {
        "xaxis": {
            "range": [-edge, edge],
            "tickvals": [-_REACH / 2, _REACH / 2],
            "ticktext": [f"← looks like {sides[0]}", f"looks like {sides[1]} →"],
            "tickangle": 0,
            "showgrid": False,
            "zeroline": False,
        },
        "yaxis": {
            "range": [len(lanes) - 0.5, -0.5],
            "tickvals": np.arange(len(lanes)),
            "ticktext": [style.plot_text(setup.classes[k], 16) for k in lanes],
            "ticklabelstandoff": 4,
            "showgrid": False,
            "zeroline": False,
        },
        "shapes": [shade | box for box in shades],
    }
    note = (
        "One dot for every row" if len(shown) == len(y) else f"A sample of {len(shown):,} of {len(y):,} rows"
    )
    if len(lanes) < len(setup.classes):
        note += f", from the {len(lanes)} largest classes"
    return Chart(
        "How far the classes pull apart",
        {"data": [], "layout": layout},
        layers,
        "Each row is scored by the model of the fold that left it out. The further from the middle line, the "
        "surer the model is; the far ends are squeezed. Hover over a dot for its name.",
        note=f"{note}, each scored unseen. Those on grey are wrong.",
    )
