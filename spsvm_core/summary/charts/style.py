"""Colours that mean the same on every page, and text that Plotly shows as it is."""

import html
import math

# Okabe and Ito's palette for colour-blind viewers; each shows on a light and on a dark page.
BLUE = "#1F83C4"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
PURPLE = "#CC79A7"
SKY = "#56B4E9"
GREY = "#8A9099"

SELECTED = BLUE
TIED = ORANGE
DROPPED = GREY
RETRAINED = BLUE
PRUNED = PURPLE
REFERENCE = GREY  # baselines, budgets and the plain SVM
RADIUS = GREEN
LOWER_BOUND = SKY
UPPER_BOUND = VERMILION
CLAIMED_BOUND = PURPLE
STATED = VERMILION  # the figure to report
# Charts show up to twelve classes, so five more colours follow the palette's seven.
CLASS_COLOURS = (
    SKY,
    VERMILION,
    GREEN,
    PURPLE,
    ORANGE,
    BLUE,
    GREY,
    "#8C6D31",
    "#7E62D9",
    "#A6B727",
    "#E0336B",
    "#2BC4B2",
)
DIVERGING = [[0, BLUE], [0.5, "rgba(138,144,153,0.08)"], [1, VERMILION]]  # for a heat map around 0
CLASS_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "x", "star")

PLOTLY_CONFIG = {"displayModeBar": False, "showSendToCloud": False, "displaylogo": False}


def still_config(name: str = "figure") -> dict[str, object]:
    """For a figure whose one button downloads it as `name`.svg."""
    button = {"modeBarButtons": [["toImage"]], "toImageButtonOptions": {"format": "svg", "filename": name}}
    return {**PLOTLY_CONFIG, "displayModeBar": "hover", **button}


def class_colour(k: int) -> str:
    """For the class in position `k`."""
    return CLASS_COLOURS[k % len(CLASS_COLOURS)]


def translucent(colour: str, opacity: float) -> str:
    """A colour such as "#1f83c4", with an opacity from 0 to 1."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def round_values(low: float, high: float) -> list[float]:
    unit = 10 ** math.floor(math.log10((high - low) / 5))
    stride = next(unit * m for m in (1, 2, 5, 10) if (high - low) / (unit * m) <= 5)
    return [stride * n for n in range(math.ceil(low / stride), math.floor(high / stride) + 1)]


def plot_text(text: object, longest: int | None = None) -> str:
    """For any Plotly label, since Plotly renders tags. Long text loses its middle."""
    line = " ".join(str(text).split())
    if longest is not None and len(line) > longest:
        tail = longest // 2 - 1
        line = f"{line[: longest - tail - 1]}…{line[-tail:]}"
    return html.escape(line, quote=False).replace("%{", "%&#123;").replace("$", "&#36;")
