"""What the SVMs' hinge loss asks of each row. A task states it, and the solvers build their loss from it."""

from typing import NamedTuple

import numpy as np

TUBE = 0.1  # δ, which suits a label of deviation 1


class ClassTargets(NamedTuple):
    """Each row's own class must outscore the others."""

    y: np.ndarray
    n_classes: int

    def take(self, rows: np.ndarray) -> "ClassTargets":
        return self._replace(y=self.y[rows])

    def kinds(self) -> np.ndarray:
        """A whole number for each distinct target."""
        return self.y


class TubeTargets(NamedTuple):
    """Each row's score must lie within `tube` of its label or, where that is a ceiling, not above it."""

    labels: np.ndarray
    tube: float
    is_ceiling: np.ndarray

    def take(self, rows: np.ndarray) -> "TubeTargets":
        return TubeTargets(self.labels[rows], self.tube, self.is_ceiling[rows])

    def kinds(self) -> np.ndarray:
        return np.unique(self.labels, return_inverse=True)[1] + len(self.labels) * self.is_ceiling


Targets = ClassTargets | TubeTargets
