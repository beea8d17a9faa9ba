"""A table of typed columns."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

if TYPE_CHECKING:
    from spsvm_core.tables.roles import Roles


def number_text(value: float) -> str:
    return str(int(value)) if float(value).is_integer() and abs(value) < 1e16 else repr(float(value))


def as_category(values: pd.Series) -> pd.Categorical:
    """Any column as categories of text: 3.0 becomes '3', and numbers keep their order."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return values.array
    codes, levels = pd.factorize(values, sort=True)
    return pd.Categorical.from_codes(codes, pd.Index([number_text(level) for level in levels], dtype="str"))


@dataclass(frozen=True, eq=False)
class Table:
    """Samples in rows. Treat it as read-only: its fingerprint is computed once.

    `frame` holds float64 columns and categories of text. A sparse table keeps its measurements in
    `matrix`, named by `matrix_columns`, and only the rest (the label, say) in `frame`.
    """

    name: str
    frame: pd.DataFrame = field(repr=False)
    matrix: sparse.csr_matrix | None = field(default=None, repr=False)
    matrix_columns: tuple[str, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()

    @classmethod
    def from_frame(cls, frame: pd.DataFrame, name: str = "table") -> "Table":
        frame = frame.reset_index(drop=True).rename(columns=str)
        numeric = np.array([dtype.kind in "iuf" for dtype in frame.dtypes], dtype=bool)
        numbers = pd.DataFrame(frame.loc[:, numeric].to_numpy(dtype=float), columns=frame.columns[numeric])
        texts = frame.loc[:, ~numeric].astype("str").astype("category")
        return cls(name, pd.concat([numbers, texts], axis=1)[frame.columns])

    @classmethod
    def from_sparse(cls, matrix: Any, labels: Sequence[Any] | np.ndarray, name: str = "table") -> "Table":
        """Columns are named x1, x2, ... and the labels `label`."""
        matrix = sparse.csr_matrix(matrix, dtype=float)
        frame = cls.from_frame(pd.DataFrame({"label": np.asarray(labels)})).frame
        return cls(name, frame, matrix, tuple(f"x{i + 1}" for i in range(matrix.shape[1])))

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return (*self.matrix_columns, *self.frame.columns.tolist())

    @property
    def n_rows(self) -> int:
        return len(self.frame)

    @cached_property
    def is_number(self) -> np.ndarray:
        """For each column of `frame`, whether it holds numbers."""
        return np.array([dtype.kind == "f" for dtype in self.frame.dtypes], dtype=bool)

    def column(self, name: str) -> pd.Series:
        if self.matrix is None or name in self.frame.columns:
            return self.frame[name]
        return pd.Series(self.matrix[:, self.matrix_columns.index(name)].toarray().ravel(), name=name)

    @cached_property
    def roles(self) -> "Roles":
        """The guessed label, ID, subject and train/test columns."""
        from spsvm_core.tables.roles import Roles, complete_roles

        return complete_roles(self, Roles())

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(json.dumps([self.columns, self.n_rows]).encode())
        digest.update(np.ascontiguousarray(self.frame.loc[:, self.is_number].to_numpy(dtype=float).T))
        for _, values in self.frame.loc[:, ~self.is_number].items():
            digest.update(json.dumps(values.cat.categories.tolist()).encode())
            digest.update(values.cat.codes.to_numpy(dtype=np.int32))
        if self.matrix is not None:
            for part in (self.matrix.indptr, self.matrix.indices, self.matrix.data):
                digest.update(part.astype(float))
        return digest.hexdigest()
