"""Finding, in whatever a caller gives, the columns that a preprocessor was fitted on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.frames import is_sparse
from spsvm_core.wording import listed, quoted


@dataclass(frozen=True)
class Inputs:
    """The training table's layout."""

    positions: dict[str, int]  # of the columns that are needed, from left to right
    width: int
    named: bool
    sparse: bool

    def positions_in(self, X: Any) -> dict[str, int]:
        """By name if both tables have names. Otherwise `X` has the training layout, or only these."""
        if self.named and (names := own_names(X)):
            positions = {name: index for index, name in enumerate(names)}
            if absent := [name for name in self.positions if name not in positions]:
                raise InputError(f"The table lacks columns that are needed: {listed(absent)}. Add them.")
            if len(positions) < len(names):
                require_distinct([name for name in names if name in self.positions])
            return positions
        if X.shape[1] == self.width:
            return self.positions
        if X.shape[1] == len(self.positions):
            return {name: index for index, name in enumerate(self.positions)}
        raise InputError(
            f"X has {X.shape[1]} features, but Preprocessor is expecting {self.width} features as input."
        )


def own_names(X: Any) -> list[str] | None:
    if isinstance(X, pd.DataFrame) and not isinstance(X.columns, pd.RangeIndex):
        return [str(name) for name in X.columns.tolist()]
    return None


def require_distinct(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"More than one column is called {listed(repeated)}. Give each its own name.")


def float_columns(X: Any, positions: list[int], names: list[str]) -> Any:
    """These columns as floats, with NaN for what is missing."""
    if isinstance(X, pd.DataFrame):
        chosen = X if positions == list(range(X.shape[1])) else X.iloc[:, positions]
        try:
            numbers = chosen.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError):
            numbers = np.column_stack([_parsed(chosen.iloc[:, i], name) for i, name in enumerate(names)])
    else:
        numbers = X[:, positions]
    if is_sparse(numbers):
        infinite = np.unique(numbers.indices[np.isinf(numbers.data)])
    else:
        infinite = np.flatnonzero(np.isinf(numbers).any(axis=0))
    if len(infinite):
        raise InputError(f"There are infinite values in {listed(names[i] for i in infinite)}. Replace them.")
    return numbers


def _parsed(column: pd.Series, name: str) -> np.ndarray:
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    if len(text := column[numbers.isna() & column.notna()]):
        raise InputError(
            f"{quoted(name)} held numbers in training, but here holds {quoted(text.iloc[0])}. "
            "Correct that cell."
        )
    return numbers.to_numpy(dtype=float, na_value=np.nan)
