"""A fitted model together with its encoding, so that it can be asked about the table's own values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.frames import dense
from spsvm_core.groups.layout import unused_name
from spsvm_core.preprocessing.categorical import UNKNOWN
from spsvm_core.preprocessing.encoding import Encoding
from spsvm_core.selection.fitted_model import Factor, FittedModel, Pair

OTHER_LEVELS = ["(blank)", "(any other)"]
_LEVELS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class RawModel:
    """`encoding` yields just the model's columns, in order. Only `encode` and `scores` serve a kernel."""

    model: FittedModel
    encoding: Encoding

    def encode(self, values: pd.DataFrame) -> Any:
        """Shape (N, encoded columns). Any column that `values` lacks counts as blank."""
        if not (needed := list(self.encoding.inputs.positions)):
            return np.empty((len(values), 0))
        return self.encoding.transform(values.reindex(columns=needed))

    def scores(self, values: pd.DataFrame) -> np.ndarray:
        """Shape (N, scores)."""
        return self.model.scores(self.encode(values))

    @cached_property
    def features(self) -> dict[str, list[int]]:
        """Each feature's encoded columns, with any that marks its blanks."""
        found: dict[str, list[int]] = {}
        for column, source in enumerate(self.encoding.sources):
            found.setdefault(source, []).append(column)
        return found

    def part(self, feature: str, encoded: Any) -> np.ndarray:
        """Shape (N, scores): what one feature adds to some encoded rows, without its pairs."""
        own = self.features[feature]
        curves = [curve for curve in self.model.curves if curve.column in own]
        straight = np.setdiff1d(own, [curve.column for curve in curves])
        total = np.asarray(encoded[:, straight] @ self.model.coef[:, straight].T)
        return sum((curve.at(dense(encoded[:, [curve.column]])[:, 0]) for curve in curves), total)

    def feature_of(self, factor: Factor) -> str:
        return str(self.encoding.sources[factor.columns[0]])

    def pair_name(self, pair: Pair) -> str:
        return f"{self.feature_of(pair.first)} × {self.feature_of(pair.second)}"

    def rows(self, feature: str, values: Sequence[Any] | np.ndarray) -> Any:
        """Encoded rows in which one table column takes these values, and the others are blank."""
        return self.encode(pd.DataFrame({feature: values}))

    def levels(self, feature: str) -> list[str]:
        """Those of a category that training told apart. The first is the reference: the commonest."""
        code = next(code for code in self.encoding.categories if code.source == feature)
        levels = sorted(level for level, number in code.levels.items() if number != UNKNOWN)
        if not levels:
            return []
        # The commonest level is the one that lies nearest to the average row.
        average = (code.mean - code.offset) / code.scale
        blocks = np.array_split(np.array(levels, dtype=object), len(levels) // _LEVELS_AT_ONCE + 1)
        distances = [np.linalg.norm(code.apply(pd.Series(block)) - average, axis=1) for block in blocks]
        reference = levels[int(np.concatenate(distances).round(9).argmin())]
        return [reference, *(level for level in levels if level != reference)]

    def level_rows(self, feature: str, levels: Sequence[str]) -> Any:
        """Encoded rows for these levels of a category, and then for `OTHER_LEVELS`."""
        return self.rows(feature, np.array([*levels, None, unused_name("other", set(levels))], dtype=object))

    def lines_of(self, factor: Factor, levels: Sequence[str] | None = None) -> tuple[list[Any], np.ndarray]:
        """One side of a pair's table: its knots or levels, and the factor's terms (lines, terms) at each."""
        if factor.knots is not None:
            return self.in_units(factor.columns[0], factor.knots).tolist(), np.eye(len(factor.knots))
        name = self.feature_of(factor)
        levels = self.levels(name) if levels is None else levels
        return [*levels, *OTHER_LEVELS], factor.terms(self.level_rows(name, levels))

    def in_units(self, column: int, encoded: np.ndarray) -> np.ndarray:
        """Values of an encoded column as they were before scaling, but after any logarithm."""
        return encoded * self.scaling["scale"][column] + self.scaling["offset"][column]

    @cached_property
    def scaling(self) -> Mapping[str, np.ndarray]:
        return {quantity: self.encoding.per_column(quantity) for quantity in ("offset", "scale")}
