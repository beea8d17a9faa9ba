"""The live view: a slider, readouts and charts whose every step is computed ahead and drawn in the browser.

Plotly draws what stays still. What moves is a list of layers, drawn over Plotly's axes.
"Per step" means a list with an entry for each step that is ready.
"""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from typing import Any, Literal

import numpy as np


@dataclass(frozen=True)
class Layer:
    """What `x` and `y` hold for each step depends on the kind.

    cursor   x: a number. A vertical line; a click on the chart moves the slider to the nearest step.
    vline    x: a number.   hline  y: a number. Both may carry a `text`.
    points   x, y: a number each, or lists. With `text` (one for all, or a list), they are labelled.
    line     x, y: lists; None breaks the line. `fill` shades the inside.
    bars     x: lengths, y: positions, for level bars; `upright` swaps the two.

    A list of one entry serves every step. None or NaN draws nothing.
    """

    kind: Literal["cursor", "vline", "hline", "points", "line", "bars"]
    x: Any = None
    y: Any = None
    colour: str = "currentColor"  # the page's text colour
    size: float | None = None  # line width or point radius in pixels, or a bar's thickness in axis units
    dash: str | None = None  # an SVG dash array, such as "4 3"
    hollow: bool = False
    fill: float = 0.0  # opacity
    symbol: Literal["circle", "diamond", "square"] = "circle"
    upright: bool = False
    text: Any = None  # per step
    centred: bool | None = None  # the text stands on its point, in the layer's colour
    name: str | None = None  # puts the layer in the chart's key
    hints: Sequence[str] = ()  # of each point, shown on hover


@dataclass(frozen=True)
class Editing:
    """Lets the user drag, add and remove points. Each layer keeps from one to `most` of them."""

    layers: Sequence[int]  # positions of named "points" layers that are the same at every step
    adds_to: int  # the position of the one that a click adds to
    most: int


@dataclass(frozen=True)
class Chart:
    title: str
    # A Plotly figure, or its plain dict, which is quicker to build. Its axes' ranges must hold the layers.
    # Its named traces make the key; pass users' text through `style.plot_text`.
    figure: Any
    layers: Sequence[Layer] = ()
    help: str = ""
    tab: str = ""  # names the chart when its cell holds several
    editing: Editing | None = None
    note: str | None = None  # a sentence under the title


@dataclass(frozen=True)
class Cell:
    """A place in the grid of twelve columns. Several charts in one cell become tabs."""

    charts: Sequence[Chart]
    columns: int = 6
    rows: int = 1


@dataclass(frozen=True)
class Readout:
    test_id: str
    label: str
    values: Sequence[str]  # per step
    details: Sequence[str] = ()  # per step
    help: str = ""


@dataclass(frozen=True)
class Row:
    cells: Sequence[str]
    members: Sequence[Sequence[str]] = ()  # rows that show when this one is opened
    bar: float | None = None  # from 0 to 1, drawn behind the first cell
    dot: str | None = None  # a colour, drawn in the panel's `dotted` column
    note: str | None = None  # in small print after the first cell of a row with a bar
    is_doubtful: bool | None = (
        None  # such a row is drawn faint, and its opposite has its second cell stressed
    )


@dataclass(frozen=True)
class Panel:
    """A table, among the charts or under them."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Row]]  # per step
    footers: Sequence[str] = ()  # per step
    columns: int = 4
    numeric: Sequence[int] = ()  # the columns to align right
    diagonal: bool = False  # stress the diagonal, as in a confusion matrix
    dotted: int | None = None
    help: str | None = None
    row_action: "Action | None" = None  # a button at the end of each row; its value is the row's first cell


@dataclass(frozen=True)
class Slider:
    name: str  # for screen readers
    labels: Sequence[str]  # one for every step, ready or not
    test_id: str = "nu-slider"
    ready: int | None = None  # how many steps have data; all, unless given
    marks: Mapping[str, int] = field(default_factory=dict)  # buttons that jump to a step
    # With each step's value, one can be typed. One that is no step goes out as the action "typed".
    values: Sequence[float] = ()


@dataclass(frozen=True)
class Action:
    """A button beside the sentence, which sends a "live-action" event. Those with `pressed` are tabs."""

    key: str  # its test id too
    label: str
    help: str = ""
    pressed: bool | None = None


@dataclass(frozen=True)
class View:
    slider: Slider
    cells: Sequence[Cell | Panel]
    readouts: Sequence[Readout] = ()
    sentences: Sequence[str] = ()  # per step, under the slider
    panels: Sequence[Panel] = ()
    row_height: int | str = 230  # pixels, or a CSS length
    announced: Sequence[Any] = ()  # per step: the detail of a "live-step" event, for other parts of the page
    actions: Sequence[Action] = ()
    headlines: Sequence[str] = ()  # per step: the first words of the sentence, which they make the answer

    def to_plain(self) -> dict[str, Any]:
        """What `LiveView.show` takes in the browser. `revision` tells it when there is nothing to redraw."""
        content = plain(self)
        return {**content, "revision": hashlib.sha1(json.dumps(content).encode()).hexdigest()}


def plain(value: Any) -> Any:
    """JSON-ready, with numbers cut to what a screen can show."""
    if isinstance(value, float):
        return float(f"{value:.6g}") if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist() if value.dtype.kind in "iu" else plain(value.tolist())
    if isinstance(value, Mapping):
        return {name: plain(entry) for name, entry in value.items()}
    if is_dataclass(value):
        return plain({name: entry for name, entry in vars(value).items() if not _is_unset(entry)})
    if hasattr(value, "to_plotly_json"):
        figure = value.to_plotly_json()
        figure["layout"].pop("template", None)  # the view styles it for the page's theme
        return plain(figure)
    return [plain(entry) for entry in value]


def _is_unset(value: Any) -> bool:
    return value is None or (isinstance(value, tuple) and not value)
