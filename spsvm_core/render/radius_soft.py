"""A soft ball along a radius model's path: its radius, and the rows that it leaves out."""

from collections.abc import Sequence

import numpy as np

from spsvm_core.analysis.exploration import Point
from spsvm_core.render.live import Panel, Row
from spsvm_core.selection.radius.fitter import SoftBall
from spsvm_core.wording import counted, figure_of

MOST_LISTED = 50


def soft_balls(point: Point) -> tuple[SoftBall, ...]:
    return getattr(point.step, "soft_balls", ())


def soft_radius(point: Point) -> float:
    """Under a μ that sums to 1, and averaged over the classes' balls. NaN where there is none."""
    radii = [(ball.r / ball.mu.sum()) ** 0.5 for ball in soft_balls(point) if ball.mu.any()]
    return float(np.mean(radii)) if radii else np.nan


def rows_outside(point: Point) -> dict[int, float]:
    """The training rows outside any class's ball, farthest first, with their distances in radii."""
    nearest_first = sorted((far, row) for ball in soft_balls(point) for row, far in ball.outside.items())
    return dict(sorted({row: far for far, row in nearest_first}.items(), key=lambda entry: -entry[1]))


def soft_sentence(point: Point, n_rows: int) -> str:
    if np.isnan(radius := soft_radius(point)):
        return ""
    count = f"{len(rows_outside(point)):,} of {counted(n_rows, 'row')}"
    if len(soft_balls(point)) > 1:
        return f"The classes' soft balls have a mean radius of {figure_of(radius)}; {count} lie outside one. "
    return f"The soft ball has radius {figure_of(radius)}, and leaves out {count}. "


def outside_panel(points: Sequence[Point], names: Sequence[str], classes: Sequence[str]) -> Panel:
    """``names`` and ``classes`` are those of the training rows."""
    steps = [[*rows_outside(point).items()] for point in points]
    return Panel(
        "Rows outside the soft ball",
        ("Row", "Class", "Radii away"),
        [[Row((names[row], classes[row], f"{far:.2f}")) for row, far in own[:MOST_LISTED]] for own in steps],
        [f"The farthest {MOST_LISTED} of {len(own):,}." * (len(own) > MOST_LISTED) for own in steps],
        numeric=(2,),
    )
