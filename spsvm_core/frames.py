"""Data frames of other libraries."""

from typing import Any


def as_pandas(data: Any) -> Any:
    """A polars or Arrow table as a pandas frame, with its columns' types. Anything else stays as it is."""
    return data.to_pandas() if hasattr(data, "to_pandas") else data
