"""The pairs of rows that lie farthest apart, found in blocks."""

import numpy as np

_BLOCK_ENTRIES = 1 << 19


def far_pairs(points: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Up to ``count`` far pairs of centred ``points``, farthest first, and their squared distances."""
    direction = np.random.default_rng(0).standard_normal(points.shape[1])
    rows = np.unique(points @ direction, return_index=True)[1]  # one of each set of equal rows
    norms = np.einsum("ij,ij->i", points, points)[rows]
    order = np.argsort(-norms)
    rows, norms = rows[order], norms[order]
    points, reach = points[rows], np.sqrt(norms)

    pairs, distances = np.zeros((0, 2), dtype=int), np.zeros(0)
    start, floor = 0, 0.0
    # By the triangle inequality, rows past `end` are too near the centre to pair with any that remain.
    while (end := int(np.searchsorted(-reach, reach[start] - np.sqrt(floor)))) > start + 1:
        stop = min(end - 1, start + max(16, _BLOCK_ENTRIES // (end - start)))
        block = -2 * points[start:stop] @ points[start:end].T
        block += norms[start:end]
        block += norms[start:stop, None]
        block[np.tril_indices(stop - start)] = 0
        first, second = np.nonzero(block > floor)
        found = block[first, second]
        best = np.argpartition(-found, count)[:count] if len(found) > count else slice(None)
        pairs = np.vstack([pairs, rows[start + np.column_stack([first[best], second[best]])]])
        distances = np.concatenate([distances, found[best]])
        kept = np.argsort(-distances)[:count]
        pairs, distances = pairs[kept], distances[kept]
        floor = distances[-1] if len(distances) == count else 0.0
        start = stop
    return np.sort(pairs, axis=1), distances
