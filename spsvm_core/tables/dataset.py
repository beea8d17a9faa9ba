"""The rows, features and classes that a model sees."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from spsvm_core.errors import InputError
from spsvm_core.tables.roles import Roles, complete_roles
from spsvm_core.tables.table import Table, as_category
from spsvm_core.tables.wording import quoted


@dataclass(frozen=True, eq=False)
class Dataset:
    X: pd.DataFrame | sparse.csr_matrix
    columns: tuple[str, ...]
    y: np.ndarray
    classes: tuple[str, ...]
    label: str
    ids: np.ndarray
    subjects: np.ndarray | None
    is_test: np.ndarray
    notes: tuple[str, ...] = ()

    def take(self, rows: np.ndarray) -> "Dataset":
        """The given rows (positions or a mask), with the same columns and classes."""
        X = self.X.iloc[rows].reset_index(drop=True) if isinstance(self.X, pd.DataFrame) else self.X[rows]
        subjects = None if self.subjects is None else self.subjects[rows]
        return replace(
            self, X=X, y=self.y[rows], ids=self.ids[rows], subjects=subjects, is_test=self.is_test[rows]
        )


def make_dataset(table: Table, roles: Roles = Roles()) -> Dataset:  # noqa: B008
    roles = complete_roles(table, roles)
    assert roles.label is not None
    labels = as_category(table.column(roles.label))
    if len(labels.categories) < 2:
        raise InputError(f"The label {quoted(roles.label)} has only one class. Choose another column.")
    taken = {roles.label, roles.id, roles.subject, roles.split, *roles.ignored}
    if table.matrix is None:
        columns = [name for name in table.columns if name not in taken]
        X = table.frame[columns]
    else:
        kept = [i for i, name in enumerate(table.matrix_columns) if name not in taken]
        X, columns = table.matrix[:, kept], [table.matrix_columns[i] for i in kept]
    if not columns:
        raise InputError("No column is left to use as a feature.")

    def text(name: str | None) -> np.ndarray | None:
        return None if name is None else np.asarray(as_category(table.column(name)), dtype=object)

    ids, split = text(roles.id), text(roles.split)
    if ids is None:
        ids = np.arange(1, table.n_rows + 1).astype(str).astype(object)
    is_test = np.zeros(table.n_rows, dtype=bool) if split is None else split == "test"
    y = labels.codes.astype(int)
    whole = Dataset(
        X, tuple(columns), y, tuple(labels.categories), roles.label, ids, text(roles.subject), is_test
    )
    return whole.take(y >= 0)
