"""The proximity space, in which a row's features are its kernel values against the training rows."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from spsvm_core.arguments import check_choice, check_number
from spsvm_core.errors import InputError
from spsvm_core.frames import is_sparse

KERNELS = {"linear": "Linear", "poly": "Polynomial", "rbf": "Gaussian"}
MAX_KERNEL_ROWS = 1000
_MAX_DEGREE = 10


def check_kernel(kernel: Any, degree: Any, gamma: Any, n_rows: int) -> None:
    check_choice("kernel", kernel, tuple(KERNELS))
    check_choice("The kernel's degree", degree, tuple(range(1, _MAX_DEGREE + 1)))
    if gamma is not None:
        check_number("The kernel's gamma", gamma)
    if n_rows > MAX_KERNEL_ROWS:
        raise InputError(
            f"A kernel model takes at most {MAX_KERNEL_ROWS:,} training rows, as each becomes a column; "
            f"there are {n_rows:,}. Use a sample of the rows, or no kernel."
        )


@dataclass(frozen=True, eq=False)
class ProximityMap:
    """x·z, (γ x·z + 1)^degree or exp(−γ ‖x − z‖²) against each training row z, times ``factor``."""

    kernel: str
    degree: int
    gamma: float
    factor: float  # gives the training rows' kernel matrix a mean diagonal of 1
    rows: np.ndarray

    @classmethod
    def of(cls, X: Any, kernel: str, degree: int = 2, gamma: float | None = None) -> "ProximityMap":
        """``gamma`` is by default 1 over the total variance of the columns."""
        check_kernel(kernel, degree, gamma, X.shape[0])
        rows = X.toarray() if is_sparse(X) else np.array(X, dtype=float)
        gamma = 1 / (rows.var(axis=0).sum() or 1.0) if gamma is None else gamma
        unscaled = cls(kernel, int(degree), float(gamma), 1.0, rows)
        return replace(unscaled, factor=1 / float(unscaled.transform(rows).diagonal().mean() or 1.0))

    def transform(self, X: Any) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):
            values = np.asarray(X @ self.rows.T)
            if self.kernel == "poly":
                values = (self.gamma * values + 1) ** self.degree
            elif self.kernel == "rbf":
                squares = (X.multiply(X) if is_sparse(X) else np.square(X)).sum(axis=1)
                distances = np.asarray(squares).reshape(-1, 1) - 2 * values + (self.rows**2).sum(axis=1)
                values = np.exp(-self.gamma * np.maximum(distances, 0))
            values = self.factor * values
        if not np.isfinite(values).all():
            raise InputError("The kernel's values are too large. Scale the columns, or lower its degree.")
        return values

    def to_dict(self) -> dict[str, Any]:
        return {**vars(self), "rows": self.rows.tolist()}

    @classmethod
    def from_dict(cls, stored: Any) -> "ProximityMap":
        try:
            found = cls(**{**stored, "rows": np.array(stored["rows"], dtype=float)})
        except (TypeError, ValueError, KeyError):
            raise InputError("The stored kernel is incomplete or damaged. Save the model again.") from None
        if found.rows.ndim != 2 or not found.rows.size or not np.isfinite(found.rows).all():
            raise InputError("The stored kernel's rows are not a table of numbers. Save the model again.")
        check_kernel(found.kernel, found.degree, found.gamma, len(found.rows))
        check_number("The kernel's gamma", found.gamma)
        check_number("The kernel's factor", found.factor)
        return found
