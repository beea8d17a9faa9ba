"""How a row splits its cost among the classes under the smoothed hinge: a projection on the simplex.

Arrays have one row for each row of weights, and one column for each row of the data.
"""

import numpy as np

from spsvm_core.solvers.loss import HingeLoss


class Simplex:
    """For three classes or more, a row's fractions are the nearest point of the simplex."""

    def __init__(self, loss: HingeLoss) -> None:
        self.own, self.required, self._loss = loss.own, loss.required, loss
        self._counts = np.arange(1.0, loss.n_classes + 1)[:, None]
        self._running_mean = np.tri(loss.n_classes)[:, ::-1] / self._counts

    def from_alpha(self, alpha: np.ndarray) -> np.ndarray:
        shares = self._loss.shares(alpha)
        return shares / shares.sum(axis=0)

    def to_alpha(self, fractions: np.ndarray) -> np.ndarray:
        return fractions * self._loss.rivals * self._loss.cost

    def nearest(self, points: np.ndarray) -> np.ndarray:
        points = points - points.max(axis=0)
        if len(points) == 3:
            total = points.sum(axis=0) - 1
            level = np.maximum(np.maximum(total / 3, (total - points.min(axis=0)) / 2), -1)
        else:
            level = (self._running_mean @ np.sort(points, axis=0) - 1 / self._counts).max(axis=0)
        points -= level
        return np.maximum(points, 0, out=points)

    def is_split(self, fractions: np.ndarray) -> np.ndarray:
        return fractions.max(axis=0) < 1

    def leaves(self, fractions: np.ndarray, points: np.ndarray) -> np.ndarray:
        """Of the rows that give all to one class, which would not at ``points``."""
        return (points - fractions).max(axis=0) > np.einsum("kn,kn->n", points, fractions) - 1 + 1e-12

    def along_face(self, support: np.ndarray, change: np.ndarray) -> np.ndarray:
        """How split rows' fractions follow a change in their points."""
        return support * (change - (support * change).sum(axis=0) / support.sum(axis=0))

    def count_directions(self, support: np.ndarray) -> int:
        return np.count_nonzero(support) - support.shape[1]

    def directions(self, support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """An orthonormal basis of each split row's face: whose each vector is, and the vectors as rows."""
        rank = support.cumsum(axis=0)
        last, rows = np.nonzero(support & (rank > 1))
        earlier = rank[last, rows] - 1.0
        vectors = (support.T[rows] & (np.arange(len(support)) < last[:, None])).astype(float)
        vectors[np.arange(len(rows)), last] = -earlier
        return rows, vectors / np.sqrt(earlier * (earlier + 1))[:, None]

    def highest(self, heights: np.ndarray) -> np.ndarray:
        return heights.max(axis=0)


class Interval:
    """For two classes the second's fraction says it all, and lies between 0 and 1."""

    def __init__(self, loss: HingeLoss) -> None:
        self.own, self.required, self._loss = loss.own[1:], loss.required[1:] - loss.required[:1], loss

    def from_alpha(self, alpha: np.ndarray) -> np.ndarray:
        return self.nearest(self.own - self._loss.signed(alpha) / self._loss.cost)

    def to_alpha(self, fractions: np.ndarray) -> np.ndarray:
        return np.abs(fractions - self.own) * self._loss.cost * self._loss.rivals

    def nearest(self, points: np.ndarray) -> np.ndarray:
        return np.minimum(np.maximum(points, 0.0), 1.0)

    def is_split(self, fractions: np.ndarray) -> np.ndarray:
        return (fractions[0] > 0) & (fractions[0] < 1)

    def leaves(self, fractions: np.ndarray, points: np.ndarray) -> np.ndarray:
        return self.nearest(points[0]) != fractions[0]

    def along_face(self, support: np.ndarray, change: np.ndarray) -> np.ndarray:
        return change

    def count_directions(self, support: np.ndarray) -> int:
        return support.shape[1]

    def directions(self, support: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.arange(support.shape[1]), support.T.astype(float)

    def highest(self, heights: np.ndarray) -> np.ndarray:
        return np.maximum(heights[0], 0.0)
