"""A table of typed columns."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

from spsvm_core.errors import InputError
from spsvm_core.frames import SparseMatrix
from spsvm_core.tables import limits
from spsvm_core.tables.column_format import PLAIN, ColumnFormat, ordered_format
from spsvm_core.tables.convert import (
    Kind,
    as_number,
    category_codes,
    kind_by_name,
    kind_of,
    number_text,
    type_texts,
)
from spsvm_core.tables.grid import Expected
from spsvm_core.tables.inference import Typed
from spsvm_core.tables.names import ROW_NAME, distinct_names
from spsvm_core.tables.options import ReadOptions, Undo
from spsvm_core.tables.profile import profile


@dataclass(frozen=True, eq=False)
class Table:
    """Samples in rows. Treat it as read-only: what is derived from it is computed once.

    `frame` holds float64 columns and categories of text. A sparse table keeps its measurements in
    `matrix`, named by `matrix_columns`, and only the rest (the label, say) in `frame`.
    """

    name: str
    frame: pd.DataFrame = field(repr=False)
    matrix: SparseMatrix | None = field(default=None, repr=False)
    matrix_columns: tuple[str, ...] = field(default=(), repr=False)
    notes: tuple[str, ...] = ()
    hints: dict[str, str] = field(default_factory=dict)  # role → column, where the format or a join tells
    lows: dict[str, float] = field(default_factory=dict, repr=False)  # what stands for "<LOD" in a column
    options: ReadOptions = field(default=ReadOptions(), repr=False)  # as the reader settled them
    sheets: tuple[str, ...] = ()  # that the file offers
    # For each blank row of the file, how many rows come before it.
    blank_rows: tuple[int, ...] = field(default=(), repr=False, kw_only=True)
    origin: dict[str, Any] = field(default_factory=dict)  # the arguments of `read_table`, if all were files
    # Column → why the file makes it no feature.
    unused: dict[str, str] = field(default_factory=dict, repr=False)
    joined: tuple[str, ...] = field(default=(), repr=False)  # the columns that a labels file added
    formats: dict[str, ColumnFormat] = field(default_factory=dict, repr=False)  # of the columns that show one
    undo: Undo = field(default_factory=dict, repr=False)

    @classmethod
    def from_frame(
        cls,
        frame: pd.DataFrame,
        name: str = "table",
        *,
        expected: Expected = Expected(),  # noqa: B008
        options: ReadOptions = ReadOptions(),  # noqa: B008
    ) -> "Table":
        """Numbers and categoricals stay what they are; text is typed as in a file.

        An index that has a name or holds text becomes the first column.
        """
        if 0 in frame.shape:
            raise InputError("The table is empty. It needs at least one row and one column.")
        limits.check_shape(*frame.shape)
        if any(frame.index.names) or frame.index.dtype.kind not in "iu":
            titles = [ROW_NAME if title is None else title for title in frame.index.names]
            frame = frame.reset_index(names=titles, allow_duplicates=True)
        notes: list[str] = []
        names = distinct_names([str(title).strip() for title in frame.columns], range(frame.shape[1]), notes)
        # pandas may hold each column in a block of its own, which makes every step on the whole frame slow.
        titles, numeric = pd.Index(names), np.array([dtype.kind in "iuf" for dtype in frame.dtypes], bool)
        values = frame.iloc[:, numeric].to_numpy(dtype=float, na_value=np.nan, copy=True)
        parts = [pd.DataFrame(values, columns=titles[numeric], copy=False)]
        typed = Typed(pd.DataFrame(), [])
        if not numeric.all():
            others = frame.iloc[:, ~numeric].reset_index(drop=True).set_axis(titles[~numeric], axis=1)
            declared = {str(title): dtype for title, dtype in others.dtypes.items() if dtype == "category"}
            types = dict.fromkeys(declared, "category") | dict(expected.types)
            texts = {str(title): _texts(column) for title, column in others.items()}
            typed = type_texts(texts, options, expected=replace(expected, types=types))
            typed.formats |= {name: ordered_format(t.categories) for name, t in declared.items() if t.ordered}
            parts.append(typed.frame)
        return cls(
            name,
            pd.concat(parts, axis=1)[names],
            notes=(*notes, *typed.notes),
            lows=typed.lows,
            options=options,
            formats=typed.formats,
            undo=typed.undo,
        )

    @classmethod
    def from_sparse(cls, matrix: Any, labels: Sequence[Any] | np.ndarray, name: str = "table") -> "Table":
        """The columns are named x1, x2, ... and `label`."""
        matrix = scipy.sparse.csr_matrix(matrix, dtype=float, copy=True)
        limits.check_shape(*matrix.shape, dense=False)
        if len(labels) != matrix.shape[0]:
            raise InputError(
                f"There are {len(labels):,} labels for {matrix.shape[0]:,} rows. Give one a row."
            )
        matrix.sum_duplicates()
        frame = cls.from_frame(pd.DataFrame({"label": np.asarray(labels)})).frame
        columns = tuple(f"x{i + 1}" for i in range(matrix.shape[1]))
        return cls(name, frame, matrix, columns, hints={"label": "label"})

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

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """What each column holds, in the order of `columns`."""
        kinds: dict[str, Kind] = dict.fromkeys(self.columns, "number")
        seen: dict[int, Kind] = {}  # columns with the same categories share them
        for name, dtype in self.frame.dtypes[~self.is_number].items():
            levels = dtype.categories
            if id(levels) not in seen:
                seen[id(levels)] = kind_of(levels)
            kinds[name] = kind_by_name(str(name), levels, seen[id(levels)])
        return kinds

    def numbers(self) -> np.ndarray:
        """The numeric columns of `frame`, as one array."""
        return self.frame.take(np.flatnonzero(self.is_number), axis=1).to_numpy(dtype=float)

    @cached_property
    def codes(self) -> np.ndarray:
        """The other columns of `frame`, as one array of positions among their categories; -1 is missing."""
        return category_codes(self.frame, ~self.is_number)

    def column(self, name: str) -> pd.Series:
        """Any column, of the frame or of the sparse matrix, with a value for each row."""
        if self.matrix is None or name in self.frame.columns:
            return self.frame[name]
        return pd.Series(self.matrix[:, self.matrix_columns.index(name)].toarray().ravel(), name=name)

    def format(self, name: str) -> ColumnFormat:
        """What the file showed or declared about how a column is written."""
        return self.formats.get(name, PLAIN)

    def as_number(self, name: str, notes: list[str]) -> np.ndarray:
        """A column as floats, whatever it was read as. What that takes is added to `notes`."""
        return as_number(self.column(name), self.options, notes, self.lows, self.format(name))

    @cached_property
    def profile(self) -> pd.DataFrame:
        return profile(self.frame, self.is_number, self.numbers(), self.codes)

    @cached_property
    def fingerprint(self) -> str:
        """A checksum of the names and cells, the same whatever file they came from."""
        levels = [dtype.categories.tolist() for dtype in self.frame.dtypes[~self.is_number]]
        # Without the subject, which the first release did not record: its projects hold this checksum.
        hints = sorted(hint for hint in self.hints.items() if hint[0] != "subject")
        about = [self.columns, self.n_rows, self.is_number.tolist(), levels, hints]
        about += sorted(self.unused)
        digest = hashlib.sha256(json.dumps(about).encode())
        parts = [self.numbers().T, self.codes.T]
        if self.matrix is not None:
            parts += [
                part.astype(float) for part in (self.matrix.indptr, self.matrix.indices, self.matrix.data)
            ]
        for part in parts:
            digest.update(np.ascontiguousarray(part).ravel().data)
        return digest.hexdigest()


def _texts(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.categories.dtype.kind in "iuf":
        column = column.cat.rename_categories(number_text)
    return column.astype("str")
