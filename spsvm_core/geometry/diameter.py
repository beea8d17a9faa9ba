"""The farthest pair of rows, in blocks, skipping the rows that the triangle inequality rules out."""

import numpy as np

from spsvm_core.geometry.cloud import Cloud, inner_products

_BLOCK_ENTRIES = 1 << 19
_MARGIN = 1 + 1e-12  # a pair must be able to beat the best by more than rounding


def farthest_pair(
    cloud: Cloud, candidates: np.ndarray | None = None, from_center: np.ndarray | None = None
) -> tuple[float, tuple[int, int]]:
    """The largest squared distance, and two rows that far apart.

    ``from_center`` holds the squared distances from any one point, by default the origin: the nearer
    that is to the centre of the enclosing ball, the more rows are skipped.
    """
    rows = np.arange(len(cloud)) if candidates is None else candidates
    reach = np.sqrt(cloud.squared_norms if from_center is None else from_center)
    first = int(rows[reach[rows].argmax()])
    best, pair = 0.0, (first, first)
    while True:  # hopping to the farthest row gives a good first guess
        distances = cloud.squared_distances_to(cloud.row(first))
        second = int(distances.argmax())
        if distances[second] <= best * _MARGIN:
            break
        best, pair, first = float(distances[second]), (first, second), second

    for radii in (np.sqrt(cloud.squared_norms), reach):
        rows = rows[radii[rows] + radii[rows].max(initial=0.0) > np.sqrt(best) * _MARGIN]
    rows = rows[np.argsort(-reach[rows])]
    points, norms, reach = cloud.points[rows], cloud.squared_norms[rows], reach[rows]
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
            best, pair = (
                float(farthest[row]),
                (int(rows[start + row]), int(rows[start + block[row].argmax()])),
            )
        start = stop
    difference = cloud.row(pair[0]) - cloud.row(pair[1])
    return float(difference @ difference), (min(pair), max(pair))
