"""A radius-margin model's path as a live view, with the plain SVM as the reference."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from contourpy import contour_generator

from spsvm_core.analysis.exploration import Exploration, Point
from spsvm_core.render.controls import count_readout, curve_readout, path_slider
from spsvm_core.render.method_panels import changes_panel, selected_panel
from spsvm_core.render.radius.ball import class_layers, drawn_rows
from spsvm_core.render.radius.bounds import BOUNDS_HELP, ROW_HEIGHT, bounds_lines
from spsvm_core.selection.radius.fitter import SoftBall
from spsvm_core.summary.charts import style
from spsvm_core.summary.charts.live import Cell, Chart, Layer, Panel, Readout, Row, View
from spsvm_core.summary.charts.path import ErrorLine, error_chart, path_chart
from spsvm_core.summary.charts.traces import line
from spsvm_core.summary.task import summary_of
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.wording import counted, figure_of, percent

if TYPE_CHECKING:
    from spsvm_core.studies.radius import Plane

_LEADING_COLUMNS = 24
_MESH = 70
_MOST_LISTED = 50
_SPACE = "with each column stretched by √μ and μ summing to 1 (for R-SVM⁺, μ follows w²)"


@dataclass(frozen=True)
class Geometry:
    """A fit as it is seen under its own μ, brought to a sum of 1. NaN where it has no weights."""

    unit: float  # what its radii are divided by for that
    radius: float
    product: float

    @property
    def margin(self) -> float:
        return self.radius / self.product**0.5

    @classmethod
    def of(cls, point: Point, *, even: bool = False) -> "Geometry":
        """With ``even``, under an equal μ for each of its columns."""
        radii, step = point.radii, point.step
        assert radii is not None and step.mu is not None
        if not len(step.predictor.columns):
            return cls(np.nan, np.nan, np.nan)
        unit = float(len(step.predictor.columns) if even else step.mu.sum()) ** 0.5
        if even:
            return cls(unit, radii.selected.exact / unit, radii.selected_product)
        return cls(unit, radii.weighted.exact / unit, radii.weighted_product)


def trade_view(
    path: Exploration,
    plain: Exploration,
    measure: Measure,
    plane: "Plane | None" = None,
    true_features: Collection[str] | None = None,
    preface: str = "",
    ids: Sequence[str] = (),
) -> View:
    """Needs at least one point of ``path``. ``plain`` is the plain SVM's step, and ``ids`` name the rows."""
    setup, knob = path.setup, path.setup.axis.symbol
    shapes = [Geometry.of(point) for point in path.points]
    reference = Geometry(np.nan, np.nan, np.nan)
    if plain.points:
        reference = Geometry.of(plain.points[0], even=setup.model.method != "r-svm-plus")
    plain_error = plain.curve.error(measure)[0] if len(plain.curve) else np.nan
    products = np.array([shape.product for shape in shapes])
    least = int(np.nanargmin(products)) if path.is_complete and np.isfinite(products).any() else None

    slider = path_slider(path, {}, f"{knob} of {setup.method.title}", "lambda-slider")
    marks = {"◇ Lowest error": path.curve.pick("min", measure)} if path.is_complete else {}
    marks |= {} if least is None else {"□ Least product": least}
    columns = _weight_charts(path)
    panels = [] if setup.model.kernel else [selected_panel(path, true_features), changes_panel(path)]
    if len(ids) and any(map(_soft_balls, path.points)):
        panels.insert(0, _outside_panel(path.points, ids, [setup.classes[k] for k in setup.y[setup.train]]))
    soft = [_soft_sentence(point, len(setup.train)) for point in path.points]
    return View(
        slider=replace(slider, marks=marks),
        readouts=[_count_readout(path), curve_readout(path, measure), _product_readout(shapes)],
        sentences=[
            preface + _sentence(*own, reference, plain_error) for own in zip(soft, shapes, strict=True)
        ],
        cells=[
            Cell([_error_chart(path, measure, plain_error)], columns=4),
            Cell([_product_chart(path, products, reference.product, least)], columns=4),
            Cell(columns if plane is None else [_boundary_chart(path, plane), *columns], columns=4, rows=2),
            Cell(_radius_charts(path, shapes, reference.radius), columns=4),
            Cell([_margin_chart(path, shapes, reference.margin), _count_chart(path, plain)], columns=4),
        ],
        panels=[*panels, summary_of(setup.task).mistakes_panel(path)],
        row_height=ROW_HEIGHT,
    )


def _number(value: float) -> str:
    return figure_of(value) if np.isfinite(value) else "–"


def _sentence(soft: str, shape: Geometry, reference: Geometry, plain_error: float) -> str:
    if np.isnan(shape.product):
        return "Here no column has any weight, and the model always guesses one class. Try a larger C."
    ball = f"{soft}The ball around them all" if soft else "The ball"
    text = f"{ball} has radius {_number(shape.radius)} and the margin is {_number(shape.margin)}."
    if np.isnan(reference.product) or np.isnan(plain_error):
        return text
    return (
        f"{text} The plain SVM has radius {_number(reference.radius)}, margin {_number(reference.margin)} "
        f"and product {_number(reference.product)}, and its error is {percent(plain_error)}."
    ) + " A smaller product means a simpler model, not always a better one." * (not soft)


def _count_readout(path: Exploration) -> Readout:
    if path.setup.model.kernel is None:
        return count_readout(path)
    counts = [f"{len(point.step.predictor.columns):,}" for point in path.points]
    about = "With a kernel the model weights training rows, and it needs every column."
    return Readout("selected-count", "Rows kept", counts, [f"of {len(path.setup.train):,}"], about)


def _product_readout(shapes: Sequence[Geometry]) -> Readout:
    about = f"The squared radius over the squared margin, {_SPACE}. It is no error rate."
    return Readout("product", "Product", [_number(s.product) for s in shapes], ["radius² / margin²"], about)


def _plain_line(path: Exploration, level: float) -> list[dict[str, Any]]:
    ends = path.setup.grid[[0, -1]]
    return [line(ends, [level] * 2, "Plain SVM", style.REFERENCE, "dash", 1.5)] if np.isfinite(level) else []


def _curve(path: Exploration, values: Any, colour: str, plain: float) -> list[dict[str, Any]]:
    return [line(path.setup.grid, values, path.setup.method.title, colour), *_plain_line(path, plain)]


def _mark(path: Exploration, index: int, values: Any, name: str, symbol: Any) -> Layer:
    x, y = [path.setup.grid[index]], [values[index]]
    return Layer("points", x, y, hollow=True, symbol=symbol, size=6, name=name)


def _error_chart(path: Exploration, measure: Measure, plain_error: float) -> Chart:
    plain = [ErrorLine("Plain SVM", path.setup.grid[[0, -1]], [plain_error] * 2)]
    return error_chart(
        path,
        measure,
        marks={"Lowest": path.curve.pick("min", measure)} if len(path.curve) else {},
        beside=plain if np.isfinite(plain_error) else [],
        name=path.setup.method.title,
        about="The plain SVM has the same C (1 beside R-SVM), folds and kernel values, and no radius term.",
    )


def _product_chart(path: Exploration, products: np.ndarray, plain: float, least: int | None) -> Chart:
    about = (
        f"The squared radius over the squared margin, {_SPACE}. By the paper's Lemma 2, some λ gives the "
        "model of least product; the square marks the least on this slider. The lemma leaves training "
        "errors out, and a small product can be bought with them, so read it beside the error."
    )
    traces = _curve(path, products, style.PURPLE, plain)
    if plain > 2 * np.nan_to_num(products).max():  # on one scale, the curve's dip would not show
        traces[1] |= {"y": [np.nan] * 2, "name": f"Plain SVM: {figure_of(plain)}, off the chart"}
    chart = path_chart(path.setup, "Radius-margin product", traces, products, style.PURPLE, about)
    marks = [] if least is None else [_mark(path, least, products, "Least", "square")]
    return replace(chart, layers=[*chart.layers, *marks])


def _radius_charts(path: Exploration, shapes: Sequence[Geometry], plain: float) -> list[Chart]:
    exact, units = [shape.radius for shape in shapes], np.array([shape.unit for shape in shapes])
    weighted = [point.radii.weighted for point in path.points if point.radii is not None]
    bounds = bounds_lines(path.setup.grid, weighted, lambda values: values / units)
    about = f"Of the smallest ball around the training rows, {_SPACE}."
    curves = _curve(path, exact, style.RADIUS, plain)
    if np.isfinite(soft := [*map(_soft_radius, path.points)]).any():
        curves.insert(1, line(path.setup.grid, soft, "Soft ball", style.RADIUS, "dot"))
        about += " The model pays for the soft ball, which leaves some rows out."
    charts = [
        path_chart(path.setup, "Radius", curves, exact, style.RADIUS, about, "Exact"),
        path_chart(path.setup, "Radius", bounds, exact, style.RADIUS, BOUNDS_HELP, "Bounds"),
    ]
    if "r" in path.points[0].step.values:
        r = [point.step.values["r"] for point in path.points]
        about = "What λ multiplies: half the squared diameter or the squared radius, under the model's own μ."
        charts.append(
            path_chart(
                path.setup, "Penalty r", _curve(path, r, style.RADIUS, np.nan), r, style.RADIUS, about, "r"
            )
        )
    return charts


def _margin_chart(path: Exploration, shapes: Sequence[Geometry], plain: float) -> Chart:
    margins = [shape.margin for shape in shapes]
    about = f"From the boundary to where the score is ±1, {_SPACE}."
    return path_chart(
        path.setup,
        "Margin",
        _curve(path, margins, style.ORANGE, plain),
        margins,
        style.ORANGE,
        about,
        "Margin",
    )


def _count_chart(path: Exploration, plain: Exploration) -> Chart:
    def count(point: Point) -> int:
        return len(point.step.predictor.columns if path.setup.model.kernel else point.step.selected)

    counts = [count(point) for point in path.points]
    # Beside thousands, a few dozen would be a flat line.
    level = count(plain.points[0]) if plain.points and count(plain.points[0]) <= 5 * max(counts) else np.nan
    title = "Rows kept" if path.setup.model.kernel else f"{path.setup.noun.capitalize()}s selected"
    traces = _curve(path, counts, style.SELECTED, level)
    return path_chart(
        path.setup, title, traces, counts, style.SELECTED, "How many have a non-zero weight.", "Count"
    )


def _weight_charts(path: Exploration) -> list[Chart]:
    setup, steps = path.setup, [point.step for point in path.points]
    mu = np.array([step.mu for step in steps])
    weights = np.zeros_like(mu)
    for row, step in zip(weights, steps, strict=True):
        coef = step.predictor.coef
        row[step.predictor.columns] = coef[0] if len(coef) == 1 else np.linalg.norm(coef, axis=0)
    names: Any = (
        [f"training row {i + 1}" for i in range(mu.shape[1])] if setup.model.kernel else setup.column_names
    )

    def bars(title: str, tab: str, values: np.ndarray, help: str) -> Chart:
        shown = np.argsort(-np.abs(values).mean(axis=0), kind="stable")[:_LEADING_COLUMNS]
        places, lengths = np.arange(len(shown)), values[:, shown]
        y_axis = {
            "range": [max(len(shown), 8) - 0.3, -0.7],
            "tickvals": places,
            "ticktext": [style.plot_text(names[column], 24) for column in shown],
            "showgrid": False,
            "zeroline": False,
            "ticklabelstandoff": 4,
        }
        x_axis = {"range": [1.04 * min(lengths.min(), 0), 1.04 * max(lengths.max(), 1e-9)]}
        part = f": top {len(shown)} of {len(names):,}" if len(shown) < len(names) else ""
        figure = {"data": [], "layout": {"xaxis": x_axis, "yaxis": y_axis}}
        return Chart(
            title + part, figure, [Layer("bars", lengths, [places], style.SELECTED, 0.68)], help, tab
        )

    by_weight = bars(
        "Weights", "w", weights, "Each column's weight; with more classes, its size over them all."
    )
    if setup.model.method == "r-svm-plus":
        return [by_weight]
    return [bars("Shares", "μ", mu, "The shares sum to 1, and a column without one is dropped."), by_weight]


def _boundary_chart(path: Exploration, plane: "Plane") -> Chart:
    low, high = plane.points.min(axis=0), plane.points.max(axis=0)
    padding = 0.05 * np.maximum(high - low, 1e-6)
    x, y = np.linspace(low - padding, high + padding, _MESH).T
    mesh = np.column_stack([axis.ravel() for axis in np.meshgrid(x, y)])
    mesh = mesh[:, [plane.names.index(name) for name in path.setup.column_names]]
    feature_map = path.points[0].step.predictor.feature_map
    features = mesh if feature_map is None else feature_map.transform(mesh)
    scores = [replace(point.step.predictor, feature_map=None).scores(features).T for point in path.points]

    def zero_lines(surfaces: Sequence[Sequence[np.ndarray]], **look: Any) -> Layer:
        """Where each of a step's surfaces crosses zero."""
        gap, curves = np.full((1, 2), np.nan), []
        for step in surfaces:
            pieces: list[Any] = [
                p for z in step for p in contour_generator(x, y, z.reshape(_MESH, _MESH)).lines(0)
            ]
            curves.append(np.vstack([gap, *(part for piece in pieces for part in (piece, gap))]))
        return Layer("line", [curve[:, 0] for curve in curves], [curve[:, 1] for curve in curves], **look)

    layers = class_layers(plane, drawn_rows(plane), np.ones((1, 2)))
    if len(plane.classes) == 2:
        layers.append(zero_lines([[s - 1, s + 1] for s in scores], size=1, dash="4 3", name="Margin"))
    else:
        scores = [
            np.array([s[k] - np.delete(s, k, axis=0).max(axis=0) for k in range(len(s))]) for s in scores
        ]
    layers.append(zero_lines([list(s) for s in scores], size=2.5, name="Boundary"))
    if any(map(_soft_balls, path.points)):
        balls = [[(features - b.center) ** 2 @ b.mu - b.r for b in _soft_balls(p)] for p in path.points]
        layers.append(zero_lines(balls, colour=style.RADIUS, size=2, dash="2 3", name="Soft ball"))
        left_out = [plane.points[[*_rows_outside(point)]] for point in path.points]
        across, up = ([points[:, axis] for points in left_out] for axis in (0, 1))
        layers.append(Layer("points", across, up, style.RADIUS, 4.5, hollow=True, name="Outside it"))
    titles = [style.plot_text(name, 36) for name in plane.names]
    layout = {
        "xaxis": {"title": titles[0], "range": [x[0], x[-1]]},
        "yaxis": {"title": titles[1], "range": [y[0], y[-1]]},
    }
    about = "Where the model changes its mind, over the training rows after preprocessing."
    return Chart("Boundary", {"data": [], "layout": layout}, layers, about, "Map")


def _soft_balls(point: Point) -> tuple[SoftBall, ...]:
    return getattr(point.step, "soft_balls", ())


def _soft_radius(point: Point) -> float:
    """Under a μ that sums to 1, and averaged over the classes' balls. NaN where there is none."""
    radii = [(ball.r / ball.mu.sum()) ** 0.5 for ball in _soft_balls(point) if ball.mu.any()]
    return float(np.mean(radii)) if radii else np.nan


def _rows_outside(point: Point) -> dict[int, float]:
    """The training rows outside any class's ball, farthest first, with their distances in radii."""
    nearest_first = sorted((far, row) for ball in _soft_balls(point) for row, far in ball.outside.items())
    return dict(sorted({row: far for far, row in nearest_first}.items(), key=lambda entry: -entry[1]))


def _soft_sentence(point: Point, n_rows: int) -> str:
    if np.isnan(radius := _soft_radius(point)):
        return ""
    count = f"{len(_rows_outside(point)):,} of {counted(n_rows, 'row')}"
    if len(_soft_balls(point)) > 1:
        return f"The classes' soft balls have a mean radius of {figure_of(radius)}; {count} lie outside one. "
    return f"The soft ball has radius {figure_of(radius)}, and leaves out {count}. "


def _outside_panel(points: Sequence[Point], names: Sequence[str], classes: Sequence[str]) -> Panel:
    """``names`` and ``classes`` are those of the training rows."""
    steps = [[*_rows_outside(point).items()] for point in points]
    return Panel(
        "Rows outside the soft ball",
        ("Row", "Class", "Radii away"),
        [[Row((names[row], classes[row], f"{far:.2f}")) for row, far in own[:_MOST_LISTED]] for own in steps],
        [f"The farthest {_MOST_LISTED} of {len(own):,}." * (len(own) > _MOST_LISTED) for own in steps],
        numeric=(2,),
    )
