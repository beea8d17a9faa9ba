"""All that a preprocessor has learnt: how it encodes rows, and how it is stored.

A saved model needs only this, and so does not wait for scikit-learn to load.
"""

from dataclasses import asdict, dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from spsvm_core.documents import PREPROCESSING
from spsvm_core.errors import InputError
from spsvm_core.frames import Matrix, SparseMatrix, is_sparse
from spsvm_core.groups.layout import unused_name
from spsvm_core.preprocessing.categorical import MISSING, CategoryCode
from spsvm_core.preprocessing.inputs import Inputs, float_columns
from spsvm_core.preprocessing.numeric import LARGEST, NO_LIMITS, BelowLimit, NumericCode
from spsvm_core.wording import quoted

MAX_DENSE_CELLS = 100_000_000


def require_room(n_rows: int, n_columns: int, remedy: str) -> None:
    if n_rows * n_columns > MAX_DENSE_CELLS:
        raise InputError(
            f"Encoding would give {n_rows:,} rows × {n_columns:,} columns, which is over the limit of "
            f"{MAX_DENSE_CELLS:,} cells. {remedy}"
        )


@dataclass(frozen=True, eq=False)
class Products:
    """Squares and products of the scaled numeric columns ``left`` and ``right``, scaled in turn."""

    names: list[str]
    left: np.ndarray
    right: np.ndarray
    offset: np.ndarray
    scale: np.ndarray


@dataclass(frozen=True, eq=False)
class Encoding:
    """The parts make numeric columns, each category's, products, then blanks; ``order`` picks the output."""

    inputs: Inputs
    numeric_names: list[str]
    numeric: NumericCode
    categories: list[CategoryCode]
    products: Products
    blanks: np.ndarray  # the numeric columns that have an indicator: 1 where the cell is empty, else 0
    order: np.ndarray
    is_sparse: bool = False  # for categories of thousands of levels, whose indicators are then not centred
    # Not stored: a model file puts the learnt values in place as it reads new rows.
    below_limit: BelowLimit = NO_LIMITS

    def _arranged(self, dtype: type, *parts: Any) -> np.ndarray:
        return np.concatenate([np.array(part, dtype=dtype) for part in parts])[self.order]

    def _blank_sources(self) -> list[str]:
        return [self.numeric_names[i] for i in self.blanks]

    @cached_property
    def sources(self) -> np.ndarray:
        """The feature behind each output column."""
        blocks = [[code.source] * len(code.names) for code in self.categories]
        return self._arranged(object, self.numeric_names, *blocks, self.products.names, self._blank_sources())

    @cached_property
    def origins(self) -> list[tuple[str, int]]:
        """Each output column's kind, and its place among the numbers, categories, products or blanks."""
        made = [("number", place) for place in range(len(self.numeric_names))]
        made += [("category", place) for place, code in enumerate(self.categories) for _ in code.names]
        made += [("product", place) for place in range(len(self.products.names))]
        made += [("blank", place) for place in range(len(self.blanks))]
        return [made[index] for index in self.order]

    @cached_property
    def factors(self) -> dict[str, tuple[str, ...]]:
        """The table columns behind each square and product."""
        products, names = self.products, self.numeric_names
        return {
            name: (names[left],) if left == right else (names[left], names[right])
            for name, left, right in zip(products.names, products.left, products.right, strict=True)
        }

    def names(self) -> np.ndarray:
        """Of the output columns."""
        taken = {*self.numeric_names, *self.products.names}

        def distinct(name: str) -> str:
            taken.add(name := unused_name(name, taken))
            return name

        levels = [distinct(name) for code in self.categories for name in code.names]
        blanks = [distinct(f"{source}={MISSING}") for source in self._blank_sources()]
        return self._arranged(object, self.numeric_names, levels, self.products.names, blanks)

    def indicators(self) -> dict[int, int]:
        """From a numeric output column to the output column that marks its blanks."""
        place = (
            dict(zip(self.order.tolist(), range(len(self.order)), strict=True)) if len(self.blanks) else {}
        )
        first = (
            len(self.numeric_names) + sum(len(c.names) for c in self.categories) + len(self.products.names)
        )
        pairs = enumerate(self.blanks.tolist(), first)
        return {place[column]: place[own] for own, column in pairs if column in place}

    def per_column(self, quantity: str) -> np.ndarray:
        """The "offset" or "scale" of each output column."""
        parts = [getattr(part, quantity) for part in (self.numeric, *self.categories, self.products)]
        return self._arranged(float, *parts, np.full(len(self.blanks), quantity == "scale"))

    def transform(self, X: Any) -> Matrix:
        """Shape (N, output columns), from a data frame, an array or a sparse matrix of raw values."""
        positions = self.inputs.positions_in(X)
        numbers = float_columns(X, [positions[name] for name in self.numeric_names], self.numeric_names)
        if self.inputs.sparse:
            return self.numeric.apply_sparse(scipy.sparse.csr_matrix(numbers))[:, self.order]
        if is_sparse(numbers):
            require_room(numbers.shape[0], numbers.shape[1], "Use fewer rows at a time.")
            numbers = numbers.toarray()
        if self.categories and not isinstance(X, pd.DataFrame):
            raise InputError("This preprocessor was fitted on categorical columns. Give it a data frame.")
        numbers = self.below_limit.applied(numbers, self.numeric_names)
        return self._encoded(numbers, [X.iloc[:, positions[code.source]] for code in self.categories])

    def _encoded(self, numbers: np.ndarray, categories: list[pd.Series]) -> Matrix:
        n_dense = numbers.shape[1] + len(self.products.names) if self.is_sparse else len(self.order)
        require_room(len(numbers), n_dense, "Use fewer rows at a time.")
        scaled, encode = self.numeric.apply(numbers), _sparse_block if self.is_sparse else CategoryCode.apply
        parts = [scaled, *(encode(code, c) for code, c in zip(self.categories, categories, strict=True))]
        if (products := self.products).names:
            multiplied = scaled[:, products.left] * scaled[:, products.right]
            parts.append(((multiplied - products.offset) / products.scale).clip(-LARGEST, LARGEST))
        if len(self.blanks):
            parts.append(np.isnan(numbers[:, self.blanks]))
        if self.is_sparse:
            return scipy.sparse.hstack(list(map(scipy.sparse.csr_matrix, parts)), "csr", float)[:, self.order]
        return np.ascontiguousarray((np.hstack(parts) if len(parts) > 1 else scaled)[:, self.order])

    def take(self, columns: np.ndarray) -> "Encoding":
        """The encoding that yields only these output columns, from only the inputs that they need."""
        wanted = self.order[columns]
        distinct = np.unique(wanted)
        widths = [
            len(self.numeric_names),
            *(len(code.names) for code in self.categories),
            len(self.products.names),
        ]
        starts = np.cumsum([0, *widths])
        numeric, *blocks, terms, blanks = (
            part - start
            for part, start in zip(
                np.split(distinct, np.searchsorted(distinct, starts[1:])), starts, strict=True
            )
        )
        old = self.products
        numeric = np.unique(np.concatenate([numeric, old.left[terms], old.right[terms], self.blanks[blanks]]))
        products = Products(
            [old.names[i] for i in terms],
            np.searchsorted(numeric, old.left[terms]),
            np.searchsorted(numeric, old.right[terms]),
            old.offset[terms],
            old.scale[terms],
        )
        names = [self.numeric_names[i] for i in numeric]
        codes = [code.take(block) for code, block in zip(self.categories, blocks, strict=True) if len(block)]
        needed = {*names, *(code.source for code in codes)}
        positions = {name: place for name, place in self.inputs.positions.items() if name in needed}
        return Encoding(
            replace(self.inputs, positions=positions),
            names,
            self.numeric.take(numeric),
            codes,
            products,
            np.searchsorted(numeric, self.blanks[blanks]),
            np.searchsorted(np.union1d(numeric, distinct), wanted),
            self.is_sparse,
            self.below_limit,
        )

    def to_dict(self) -> dict[str, Any]:
        """As plain JSON values."""
        return {
            "version": PREPROCESSING.version,
            "input": asdict(self.inputs),
            "numeric": {"names": self.numeric_names, **_plain(self.numeric)},
            "categorical": [_plain(code) for code in self.categories],
            "products": _plain(self.products),
            "blanks": self.blanks.tolist(),
            "order": self.order.tolist(),
            **({"sparse_output": True} if self.is_sparse else {}),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Encoding":
        """From what `to_dict` gave, in any version."""
        stored = PREPROCESSING.upgraded(stored)
        try:
            return cls._rebuilt(stored)
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise InputError(f"The stored preprocessing cannot be read: {cause}. Export it again.") from None

    @classmethod
    def _rebuilt(cls, stored: dict[str, Any]) -> "Encoding":
        names = [str(name) for name in stored["numeric"]["names"]]
        numeric = _part(NumericCode, stored["numeric"], len(names))
        categories = [_part(CategoryCode, code, len(code["names"])) for code in stored["categorical"]]
        products = _part(Products, stored["products"], len(stored["products"]["names"]))
        blanks, order = np.array(stored["blanks"], dtype=int), np.array(stored["order"], dtype=int)
        width = len(names) + sum(len(code.names) for code in categories) + len(products.names) + len(blanks)
        derived_from = np.concatenate([products.left, products.right, blanks])
        for indices, limit in ((order, width), (derived_from, len(names))):
            if ((indices < 0) | (indices >= limit)).any():
                raise ValueError("a column number is out of range")
        inputs = Inputs(**stored["input"])
        needed = sorted([*names, *(code.source for code in categories)], key=inputs.positions.__getitem__)
        inputs = replace(inputs, positions={name: inputs.positions[name] for name in needed})
        is_sparse = bool(stored.get("sparse_output"))
        return cls(inputs, names, numeric, categories, products, blanks, order, is_sparse)


def _sparse_block(code: CategoryCode, column: pd.Series) -> SparseMatrix:
    """Each distinct value is encoded once, a few at a time."""
    found, values = pd.factorize(column, use_na_sentinel=False)
    height = max(1, 2**18 // len(code.names))
    blocks = [
        scipy.sparse.csr_matrix(code.apply(pd.Series(values[top : top + height])))
        for top in range(0, len(values), height)
    ]
    return scipy.sparse.vstack(blocks, "csr")[found]


def _plain(part: Any) -> dict[str, Any]:
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    return {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in values.items()}


def _part(kind: Any, stored: dict[str, Any], length: int) -> Any:
    values = {field.name: stored[field.name] for field in fields(kind)}
    for name in (field.name for field in fields(kind) if field.type is np.ndarray):
        array = values[name] = np.array(
            values[name], dtype=int if name in ("tests", "left", "right") else float
        )
        if (
            array.shape != (length,)
            or not np.isfinite(array).all()
            or (name == "scale" and (array <= 0).any())
        ):
            raise ValueError(f"{quoted(name)} does not hold one valid number for each column")
    return kind(**values)
