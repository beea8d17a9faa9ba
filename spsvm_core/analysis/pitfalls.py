"""What in the training rows can mislead a selection.

A cell far out, columns that copy one another, and columns that a person picked after looking at the table.
No fold can repeat a person's choice, so cross-validating such columns is flattered, even on pure noise.
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from spsvm_core.analysis.fitting import Encoded
from spsvm_core.selection.refinement.columns import by_column, column_values, original_groups, profile
from spsvm_core.tables import Dataset

_FAR = 15  # standard deviations of the other cells
_DOMINATING = 3  # how many times the cell multiplies its column's variance
_MOST_REPEATS = 0.02  # of the rows: a code such as −999 may stand in several
_FEWEST_VALUES = 10


class FarCell(NamedTuple):
    column: str
    value: float
    ids: list[str]  # of the rows that hold it


@dataclass(frozen=True)
class Pitfalls:
    far_cells: list[FarCell]  # the most dominating first
    copies: list[list[str]]


def find_pitfalls(dataset: Dataset, rows: np.ndarray, encoded: Encoded) -> Pitfalls:
    design, sources = encoded.design, encoded.preprocessor.sources_
    columns = by_column(design.X)
    found = profile(columns)

    may_be_far = np.abs(found.whole - found.mean[:, None]).max(axis=1) > _FAR * found.spread
    suspects = np.flatnonzero(found.is_trimmed & may_be_far & (found.n_values >= _FEWEST_VALUES)).tolist()
    cells = [
        (*cell, sources[column])
        for column in suspects
        if encoded.preprocessor.inputs_of(sources[column]) == (sources[column],)
        and (cell := _far_cell(column_values(columns, column)))
    ]
    cells.sort(key=lambda cell: -cell[0])

    sets: dict[int, list[str]] = {}
    names, originals = list(design.groups), original_groups(design, columns, found.n_values > 1)
    for copy in np.flatnonzero((originals >= 0) & (originals != np.arange(len(names)))):
        sets.setdefault(originals[copy], [names[originals[copy]]]).append(names[copy])
    positions = {name: position for position, name in enumerate(dataset.columns)}
    far_cells = [_named(dataset, positions[name], rows[places]) for _, places, name in cells]
    return Pitfalls(far_cells, list(sets.values()))


def _far_cell(values: np.ndarray) -> tuple[float, np.ndarray] | None:
    """How many times the farthest value multiplies the variance, and where it stands, if it dominates."""
    most_repeats = max(1, _MOST_REPEATS * len(values))
    farthest = values[np.abs(values - values.mean()).argmax()]
    is_far = values == farthest
    rest = values[~is_far]
    spread = rest.std()
    if is_far.sum() > most_repeats or abs(farthest - rest.mean()) <= _FAR * spread:
        return None
    ratio = values.var() / spread**2
    return (ratio, np.flatnonzero(is_far)) if ratio > _DOMINATING else None


def _named(dataset: Dataset, position: int, rows: np.ndarray) -> FarCell:
    cell = rows[0], position
    value = dataset.X.iat[cell] if isinstance(dataset.X, pd.DataFrame) else dataset.X[cell]
    return FarCell(dataset.columns[position], float(value), dataset.ids[rows].tolist())


Hindsight = Literal["panel", "kept", "suspected"]
_DRAWS = 1999
_UNLIKELY = 0.01


def kept_look_picked(encoded: Encoded) -> bool:
    """Whether the always-kept columns rank high by their link with the label, yet no higher than luck can.

    A link too strong to be the luckiest of all the columns is real, so it raises no suspicion.
    """
    design = encoded.design
    if not len(design.always_keep):
        return False
    chances = np.nan_to_num(design.task.column_tests(design.X, design.y)[1], nan=1.0)
    sources = encoded.preprocessor.sources_
    by_source = pd.Series(chances).groupby(sources)
    chance = by_source.min() * by_source.size()
    doubtful = chance[chance * len(chance) > _UNLIKELY]
    heights, is_kept = (
        -np.log(doubtful.rank().to_numpy()),
        doubtful.index.isin(sources[list(design.always_keep)]),
    )
    if not (count := int(is_kept.sum())):
        return False
    random = np.random.default_rng(0)
    drawn = np.array([random.choice(heights, count, replace=False).sum() for _ in range(_DRAWS)])
    return bool(np.mean(drawn >= heights[is_kept].sum() - 1e-9) < _UNLIKELY)
