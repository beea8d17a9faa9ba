"""Other libraries' frames and matrices, in the forms that this one works with."""

import sys
from typing import Any, TypeAlias

import numpy as np

# Loading SciPy's sparse matrices is a tenth of the time of `spsvm predict`, and most tables need none.
SparseMatrix: TypeAlias = Any  # in CSR form
Matrix: TypeAlias = Any  # that, or an array


def is_sparse(matrix: Any) -> bool:
    """Nothing is, until some code has loaded SciPy's module."""
    test = getattr(sys.modules.get("scipy.sparse"), "issparse", None)
    return test is not None and test(matrix)


def as_pandas(data: Any) -> Any:
    """A polars or Arrow table as a pandas frame, with its columns' types. Anything else stays as it is."""
    return data.to_pandas() if hasattr(data, "to_pandas") else data


def dense(matrix: Any) -> np.ndarray:
    """A sparse matrix as an array. An array stays as it is."""
    return matrix.toarray() if is_sparse(matrix) else matrix
