"""Distances within a set of points, dense or sparse, without an N×N matrix."""

import numpy as np

from spsvm_core.frames import Matrix, dense

_BLOCK_ENTRIES = 1 << 19
_MARGIN = 1 + 1e-12  # a pair must be able to beat the best by more than rounding


class PointSet:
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
        return dense(self.points[index]).ravel()

    def squared_distances_to(self, point: np.ndarray) -> np.ndarray:
        return np.maximum(self.squared_norms - 2 * (self.points @ point) + point @ point, 0.0)

    def distinct_rows(self) -> np.ndarray:
        """One index for each distinct row, told apart by a projection on a generic direction."""
        direction = np.random.default_rng(0).standard_normal(self.points.shape[1])
        return np.sort(np.unique(self.points @ direction, return_index=True)[1])


def inner_products(left: Matrix, right: Matrix) -> np.ndarray:
    return dense(left @ right.T)


def farthest_pair(
    point_set: PointSet, candidates: np.ndarray | None = None, from_center: np.ndarray | None = None
) -> tuple[float, tuple[int, int]]:
    """The largest squared distance, and two rows that far apart.

    ``from_center`` holds the squared distances from any one point, by default the origin: the nearer
    that is to the centre of the enclosing ball, the more rows are skipped.
    """
    rows = np.arange(len(point_set)) if candidates is None else candidates
    reach = np.sqrt(point_set.squared_norms if from_center is None else from_center)
    first = int(rows[reach[rows].argmax()])
    best, pair = 0.0, (first, first)
    while True:  # hopping to the farthest row gives a good first guess
        distances = point_set.squared_distances_to(point_set.row(first))
        second = int(distances.argmax())
        if distances[second] <= best * _MARGIN:
            break
        best, pair, first = float(distances[second]), (first, second), second

    for radii in (np.sqrt(point_set.squared_norms), reach):
        rows = rows[radii[rows] + radii[rows].max(initial=0.0) > np.sqrt(best) * _MARGIN]
    rows = rows[np.argsort(-reach[rows])]
    points, norms, reach = point_set.points[rows], point_set.squared_norms[rows], reach[rows]
    start = 0
    while start < len(rows):
        end = int(np.searchsorted(-reach, reach[start] - np.sqrt(best) * _MARGIN))
        if end <= start + 1:
            break
        stop = min(end, start + max(16, min(64 + start, _BLOCK_ENTRIES // (end - start))))
        block = inner_products(-2 * points[start:stop], points[start:end])
        block += norms[start:end]
        farthest = block.max(axis=1) + norms[start:stop]
        row = int(farthest.argmax())
        if farthest[row] > best:
            best = float(farthest[row])
            pair = int(rows[start + row]), int(rows[start + block[row].argmax()])
        start = stop
    difference = point_set.row(pair[0]) - point_set.row(pair[1])
    return float(difference @ difference), (min(pair), max(pair))
