"""Applying a preprocessing that has been learnt. It needs no scikit-learn, which is slow to load."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from spsvm_core.documents import PREPROCESSING
from spsvm_core.errors import InputError
from spsvm_core.preprocessing.encoding import Encoding, require_room
from spsvm_core.preprocessing.settings import Preprocessing
from spsvm_core.wording import listed, quoted


class Encoder:
    """The part of a fitted `Preprocessor` that prediction uses."""

    def transform(self, X: Any) -> np.ndarray | sparse.csr_matrix:
        encoding, position = self._encoding, self._positions_in(X)
        numbers = float_columns(
            X, [position[name] for name in encoding.numeric_names], encoding.numeric_names
        )
        if self._sparse:
            return encoding.numeric.apply_sparse(sparse.csr_matrix(numbers))[:, encoding.order]
        if sparse.issparse(numbers):
            require_room(numbers.shape[0], numbers.shape[1], "Use fewer rows at a time.")
            numbers = numbers.toarray()
        if encoding.categories and not isinstance(X, pd.DataFrame):
            raise InputError("This preprocessor was fitted on categorical columns. Give it a data frame.")
        return encoding.apply(numbers, [X.iloc[:, position[code.source]] for code in encoding.categories])

    def get_feature_names_out(self) -> np.ndarray:
        return self._encoding.names()

    @classmethod
    def _unfitted(cls, settings: dict[str, Any]) -> Self:
        Preprocessing(**settings)  # refuses a setting that does not exist
        return cls()

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        stored = PREPROCESSING.upgraded(stored)
        try:
            given = stored["input"]
            return cls._unfitted(stored["settings"])._adopt(
                Encoding.from_dict(stored),
                given["positions"],
                given["width"],
                given["named"],
                given["sparse"],
            )
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"The stored preprocessing cannot be read: {cause}. Export it again.") from None

    def _adopt(
        self, encoding: Encoding, position: dict[str, int], width: int, named: bool, is_sparse: bool
    ) -> Self:
        needed = [*encoding.numeric_names, *(code.source for code in encoding.categories)]
        self.inputs_ = tuple(sorted(needed, key=position.__getitem__))
        self.n_features_in_ = width
        self.sources_ = encoding.sources()
        self.blanks_ = encoding.indicators()  # from an encoded column to the one that marks its empty cells
        self.offset_, self.scale_ = encoding.per_column("offset"), encoding.per_column("scale")
        self._encoding, self._named, self._sparse = encoding, named, is_sparse
        self._position = {name: position[name] for name in self.inputs_}
        products, names = encoding.products, encoding.numeric_names
        self._factors = {
            name: (names[left],) if left == right else (names[left], names[right])
            for name, left, right in zip(products.names, products.left, products.right, strict=True)
        }
        return self

    def _positions_in(self, X: Any) -> dict[str, int]:
        if self._named and (names := own_names(X)):
            position = {name: index for index, name in enumerate(names)}
            if absent := [name for name in self.inputs_ if name not in position]:
                raise InputError(f"The table lacks columns that are needed: {listed(absent)}. Add them.")
            if len(position) < len(names):
                require_distinct([name for name in names if name in self._position])
            return position
        if X.shape[1] == self.n_features_in_:
            return self._position
        if X.shape[1] == len(self.inputs_):
            return {name: index for index, name in enumerate(self.inputs_)}
        raise InputError(
            f"X has {X.shape[1]} features, but Preprocessor is expecting {self.n_features_in_} "
            "features as input."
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
        chosen = X.iloc[:, positions]
        try:
            numbers = chosen.to_numpy(dtype=float, na_value=np.nan)
        except (TypeError, ValueError):
            numbers = np.column_stack([_parsed(chosen.iloc[:, i], name) for i, name in enumerate(names)])
    else:
        numbers = X[:, positions]
    if sparse.issparse(numbers):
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
