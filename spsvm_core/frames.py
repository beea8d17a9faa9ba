"""Other libraries' frames and matrices, in the forms that this one works with."""

from typing import Any

import numpy as np
from scipy import sparse


def as_pandas(data: Any) -> Any:
    """A polars or Arrow table as a pandas frame, with its columns' types. Anything else stays as it is."""
    return data.to_pandas() if hasattr(data, "to_pandas") else data


def dense(matrix: Any) -> np.ndarray:
    """A sparse matrix as an array. An array stays as it is."""
    return matrix.toarray() if sparse.issparse(matrix) else matrix
