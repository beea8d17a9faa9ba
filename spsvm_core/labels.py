"""What an array of labels says of the task."""

import numpy as np


def is_numeric(y: np.ndarray) -> bool:
    """Floats are a numeric label, and integers are class indices."""
    return bool(y.dtype.kind == "f")


def count_classes(y: np.ndarray) -> int:
    """A numeric label counts as two, like the two sides of its tube."""
    return 2 if is_numeric(y) else max(2, int(y.max()) + 1)
