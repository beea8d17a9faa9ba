"""Everything that a fitted preprocessor has learnt, and how it is stored."""

from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.groups.layout import unused_name
from spsvm_core.preprocessing.categorical import MISSING, CategoryCode
from spsvm_core.preprocessing.numeric import NumericCode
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

    numeric_names: list[str]
    numeric: NumericCode
    categories: list[CategoryCode]
    products: Products
    blanks: np.ndarray  # the numeric columns that have an indicator: 1 where the cell is empty, else 0
    order: np.ndarray

    def _arranged(self, dtype: type, *parts: Any) -> np.ndarray:
        return np.concatenate([np.array(part, dtype=dtype) for part in parts])[self.order]

    def _blank_sources(self) -> list[str]:
        return [self.numeric_names[i] for i in self.blanks]

    def sources(self) -> np.ndarray:
        blocks = [[code.source] * len(code.names) for code in self.categories]
        return self._arranged(object, self.numeric_names, *blocks, self.products.names, self._blank_sources())

    def names(self) -> np.ndarray:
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

    def apply(self, numbers: np.ndarray, categories: list[pd.Series]) -> np.ndarray:
        require_room(len(numbers), len(self.order), "Use fewer rows at a time.")
        scaled = self.numeric.apply(numbers)
        parts = [scaled, *(code.apply(c) for code, c in zip(self.categories, categories, strict=True))]
        if (products := self.products).names:
            parts.append(
                (scaled[:, products.left] * scaled[:, products.right] - products.offset) / products.scale
            )
        if len(self.blanks):
            parts.append(np.isnan(numbers[:, self.blanks]))
        return np.ascontiguousarray((np.hstack(parts) if len(parts) > 1 else scaled)[:, self.order])

    def take(self, columns: np.ndarray) -> "Encoding":
        """The encoding that yields only these output columns, from only the inputs that they need."""
        wanted = self.order[columns]
        distinct = np.unique(wanted)
        widths = [len(self.numeric_names), *(len(part.names) for part in (*self.categories, self.products))]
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
        return Encoding(
            [self.numeric_names[i] for i in numeric],
            self.numeric.take(numeric),
            [code.take(block) for code, block in zip(self.categories, blocks, strict=True) if len(block)],
            products,
            np.searchsorted(numeric, self.blanks[blanks]),
            np.searchsorted(np.union1d(numeric, distinct), wanted),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "numeric": {"names": self.numeric_names, **_plain(self.numeric)},
            "categorical": [_plain(code) for code in self.categories],
            "products": _plain(self.products),
            "blanks": self.blanks.tolist(),
            "order": self.order.tolist(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Encoding":
        names = [str(name) for name in stored["numeric"]["names"]]
        numeric = _rebuilt(NumericCode, stored["numeric"], len(names))
        categories = [_rebuilt(CategoryCode, code, len(code["names"])) for code in stored["categorical"]]
        products = _rebuilt(Products, stored["products"], len(stored["products"]["names"]))
        blanks, order = np.array(stored.get("blanks", []), dtype=int), np.array(stored["order"], dtype=int)
        width = len(names) + sum(len(code.names) for code in categories) + len(products.names) + len(blanks)
        inputs = np.concatenate([products.left, products.right, blanks])
        for indices, limit in ((order, width), (inputs, len(names))):
            if ((indices < 0) | (indices >= limit)).any():
                raise ValueError("a column number is out of range")
        return cls(names, numeric, categories, products, blanks, order)


def _plain(part: Any) -> dict[str, Any]:
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    return {name: v.tolist() if isinstance(v, np.ndarray) else v for name, v in values.items()}


def _rebuilt(kind: Any, stored: dict[str, Any], length: int) -> Any:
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
