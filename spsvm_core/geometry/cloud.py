"""Distances within a set of points, dense or sparse, without an N×N matrix."""

import numpy as np

from spsvm_core.solvers.matrices import Matrix


class Cloud:
    """Rows as points. Distances come from inner products, so dense rows should be centred first."""

    def __init__(self, points: Matrix) -> None:
        self.points = points
        if isinstance(points, np.ndarray):
            self.squared_norms = np.einsum("ij,ij->i", points, points)
        else:
            self.squared_norms = np.asarray(points.multiply(points).sum(axis=1)).ravel()

    def __len__(self) -> int:
        return self.points.shape[0]

    def row(self, index: int) -> np.ndarray:
        row = self.points[index]
        return row if isinstance(row, np.ndarray) else row.toarray().ravel()

    def squared_distances_to(self, point: np.ndarray) -> np.ndarray:
        return np.maximum(self.squared_norms - 2 * (self.points @ point) + point @ point, 0.0)

    def distinct_rows(self) -> np.ndarray:
        """One index for each distinct row, told apart by a projection on a generic direction."""
        direction = np.random.default_rng(0).standard_normal(self.points.shape[1])
        return np.sort(np.unique(self.points @ direction, return_index=True)[1])


def inner_products(left: Matrix, right: Matrix) -> np.ndarray:
    products = left @ right.T
    return products if isinstance(products, np.ndarray) else products.toarray()
