"""Find the rows that are one subject when no column says so: by their IDs, or because they are copies.

Subjects are given as one number for each row.
"""

import re
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
import scipy

from spsvm_core.frames import Matrix

MOST_REPLICATES = 12
_FEWEST_SUBJECTS = 6
_FEWEST_COLUMNS = 8  # with fewer, rows are near one another by chance
_MANY_COLUMNS = 20
_MOST_COLUMNS, _MOST_CELLS, _MOST_ROWS = 500, 1_500_000, 20_000  # that are compared
_SCREENED_ROWS = 200
_NEAR, _ALL_BUT_IDENTICAL = 1, 2
_DISPERSION = 0.2  # of counts between subjects, roughly

_REPEAT = r"(?:tech(?:nical)?[-_. ]?)?(?:rep|repl|replicate)|tech|dup|run|inj|injection|aliquot|visit|scan"
_SHORT_REPEAT = r"r|tr|v|t|tp|d|day|wk?|week"
_SIDE = r"pre|post|before|after|baseline|left|right|tumou?r|normal"
# 'M01_rep1' and 'P7-post' say what their ending is. 'M01_2' and 'M01b' might be anything.
_PLAIN_ID = re.compile(
    rf"(.+?)(?:[-_. ]*(?:{_REPEAT})[-_. ]?(?:\d+|[a-h])|[-_. ]+(?:(?:{_SHORT_REPEAT})\d+|{_SIDE}))", re.I
)
_BARCODE = re.compile(r"(TCGA[-.]\w\w[-.]\w{4})[-.].+")
_POSSIBLE_ID = re.compile(r"(.+)[-_. ]\w{1,3}|(.*\d)[A-Za-z]\d?")


Evidence = Literal["ids", "copies", "near-copies"]


def joined(*groupings: np.ndarray) -> np.ndarray:
    """Each row's number in the finest grouping that keeps the groups of all these whole."""
    rows = np.arange(len(groupings[0]))
    firsts = [first_rows(grouping) for grouping in groupings]
    return _connected(np.tile(rows, len(firsts)), np.concatenate(firsts), len(rows))


def first_rows(grouping: np.ndarray) -> np.ndarray:
    """For each row, the first of its group."""
    codes = pd.factorize(grouping)[0]
    return np.unique(codes, return_index=True)[1][codes]


def _connected(rows: np.ndarray, others: np.ndarray, n_rows: int) -> np.ndarray:
    links = scipy.sparse.coo_matrix((np.ones(len(rows)), (rows, others)), shape=(n_rows, n_rows))
    return np.asarray(scipy.sparse.csgraph.connected_components(links, directed=False)[1])


def could_move_the_figure(subjects: np.ndarray, n_columns: int) -> bool:
    """Whether rows that share a subject are enough to flatter the error, or to narrow its interval.

    A copy among the training rows helps as much as the model can memorise, which goes by columns a row.
    """
    sizes, n_rows = np.bincount(subjects), len(subjects)
    memorised = sizes[sizes > 1].sum() / n_rows * min(1, 4 * n_columns / n_rows)
    return bool(memorised >= 0.02 or np.count_nonzero(sizes) <= 0.9 * n_rows)


def by_ids(ids: np.ndarray, values: Matrix, strata: np.ndarray) -> np.ndarray | None:
    """Subjects from IDs such as 'M01_rep1'. `values` are the features, and `strata` the classes."""
    for pattern in (_PLAIN_ID, _BARCODE, _POSSIBLE_ID):
        if not any(map(pattern.fullmatch, ids[:: max(1, len(ids) // 200)])):
            continue
        matches = map(pattern.fullmatch, ids)
        stems = [
            match[match.lastindex or 0] if match else name for match, name in zip(matches, ids, strict=True)
        ]
        subjects = pd.factorize(np.array(stems, object))[0]
        sizes = np.bincount(subjects)
        # In 'WT_rep1' and 'KO_rep1' the stem is the condition, and each row is an animal of its own.
        if len(sizes) < _FEWEST_SUBJECTS or sizes.max() < 2 or not each_class_has_several(subjects, strata):
            continue
        if pattern is not _POSSIBLE_ID or _are_replicates(subjects, values, strata):
            return subjects
    return None


def _are_replicates(subjects: np.ndarray, values: Matrix, strata: np.ndarray) -> bool:
    """Whether small sets of rows share their class, or are alike, beyond chance."""
    if np.bincount(subjects).max() > MOST_REPLICATES:
        return False
    further_rows = len(subjects) - subjects.max() - 1
    chance_agreement = ((np.bincount(strata) / len(strata)) ** 2).sum()
    if (strata == strata[first_rows(subjects)]).all() and chance_agreement**further_rows < 1e-3:
        return True
    if not isinstance(values, np.ndarray):
        return False
    views = [_ranks(values)] if values.shape[1] < _MANY_COLUMNS else _views(values, strata)
    return any(_are_alike(view, subjects) for view in views)


def each_class_has_several(subjects: np.ndarray, strata: np.ndarray) -> bool:
    return bool(pd.Series(subjects).groupby(strata).nunique().min() >= 3)


def _are_alike(points: np.ndarray, subjects: np.ndarray) -> bool:
    """Whether rows of one subject vary clearly less than rows do, by an analysis of variance."""
    n_rows, n_subjects = len(subjects), subjects.max() + 1
    within = (points - pd.DataFrame(points).groupby(subjects).transform("mean").to_numpy()) ** 2
    share = within.sum() / (n_rows - n_subjects) / (points.var(axis=0, ddof=1).sum() + 1e-12)
    return bool(share < 0.75 and (1 - share) * np.sqrt((n_rows - n_subjects) * min(points.shape[1], 10)) > 4)


def exact_copies(values: Matrix, first: np.ndarray) -> np.ndarray:
    """`first` gives each row the first that equals it. Here a row that chance could repeat is its own."""
    rows = np.arange(len(first))
    repeats = np.flatnonzero(first != rows)
    if not len(repeats):
        return first
    if not isinstance(values, np.ndarray):
        is_chance = values[repeats].getnnz(axis=1) < _FEWEST_COLUMNS
    else:
        # Related columns repeat more often than independent ones, hence the wide margin.
        is_chance = _log_chance(values[first == rows], values[repeats]) + np.log(len(first)) > np.log(1e-3)
        if is_chance.mean() > 0.5:
            return rows
    copies = first.copy()
    copies[repeats[is_chance]] = repeats[is_chance]
    return copies


def _log_chance(distinct: np.ndarray, repeats: np.ndarray) -> np.ndarray:
    """For each repeat, the log probability that a row with independent columns equals it."""
    total = np.zeros(len(repeats))
    for column in range(0, distinct.shape[1], max(1, distinct.shape[1] // 200)):
        ordered, cells = np.sort(distinct[:, column]), repeats[:, column]
        others = ordered.searchsorted(cells, "right") - ordered.searchsorted(cells) - 1
        total += np.log(np.maximum(others, 1e-4) / len(ordered))
    return total


def near_copies(values: np.ndarray, strata: np.ndarray, batches: np.ndarray | None) -> np.ndarray | None:
    """Subjects, if many rows have a few neighbours that are far nearer than all others."""
    # A small class that stands apart is no set of replicates.
    most = min(MOST_REPLICATES, pd.Series(strata).value_counts().min() // 2, len(values) // 4)
    if values.shape[1] < _FEWEST_COLUMNS or most < 1:
        return None
    n_rows = min(len(values), _MOST_ROWS)
    links: list[np.ndarray] = []
    screened = np.arange(0, n_rows, max(1, n_rows // _SCREENED_ROWS))
    for points in _views(values[:n_rows], strata[:n_rows], None if batches is None else batches[:n_rows]):
        _, closeness = _neighbours(points, screened, most)
        # Replicates may be noisy if most rows have them. A few must be all but identical.
        for needed, share in ((_NEAR, 0.6), (_ALL_BUT_IDENTICAL, 0.1)):
            if np.count_nonzero(closeness[:, 0] >= needed) >= max(4, share * len(screened)):
                links += _links(points, most, needed)
                break
    if not links:
        return None
    firsts, seconds = np.concatenate(links, axis=1)
    subjects = _connected(firsts, seconds, len(values))
    # A long chain of neighbours is no subject.
    is_chain = np.bincount(subjects)[subjects] > 2 * most
    subjects[is_chain] = len(values) + np.flatnonzero(is_chain)
    return pd.factorize(subjects)[0]


def _links(points: np.ndarray, most: int, needed: int) -> Iterator[np.ndarray]:
    """Pairs of rows that are that close, as arrays of two lines."""
    for asked in np.array_split(np.arange(len(points)), -(-len(points) // 500)):
        nearest, closeness = _neighbours(points, asked, most)
        rows, places = np.nonzero(closeness >= needed)
        yield np.array([asked[rows], nearest[rows, places]])


def _neighbours(points: np.ndarray, asked: np.ndarray, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Each asked row's `most` nearest rows in order, and for each 0, _NEAR or _ALL_BUT_IDENTICAL."""
    norms = (points**2).sum(axis=1)
    squares = -2 * points[asked] @ points.T
    squares += norms  # in place, as it is large
    squares += norms[asked, None]
    squares.clip(1e-12, out=squares)
    squares[np.arange(len(asked)), asked] = np.inf
    nearest = np.argpartition(squares, most, axis=1)[:, : most + 1]
    nearest = np.take_along_axis(nearest, np.take_along_axis(squares, nearest, 1).argsort(axis=1), 1)
    ordered = np.take_along_axis(squares, nearest, 1)
    others = squares[:, :: max(1, len(points) // 500)]
    others = np.sort(others[np.isfinite(others)])  # several times as quick as `np.quantile`
    low, typical, high = others[len(others) * np.arange(1, 4) // 4]

    # Those before a wide gap, which among few columns must be wider.
    inside, outside = ordered[:, :-1], ordered[:, 1:]
    widest = 0.5 if points.shape[1] >= _MANY_COLUMNS else 0.35
    gaps = np.where((inside < widest * outside) & (inside < 0.5 * typical), _NEAR, 0)
    gaps[(inside < 0.1 * outside) & (inside < 0.04 * typical)] = _ALL_BUT_IDENTICAL
    closeness = np.maximum.accumulate(gaps[:, ::-1], axis=1)[:, ::-1]

    # Among many columns all distances are much alike, so noisy replicates lie far below their spread.
    deviation = max((high - low) / 1.35, 0.01 * typical)
    beyond_chance = (typical - ordered) / deviation - np.sqrt(2 * np.log(len(points)))
    stands_out = np.digitize(beyond_chance[:, :-1], [1, 6]) * (beyond_chance[:, -1:] < 0.5)
    return nearest[:, :most], np.maximum(closeness, stands_out)


def _views(values: np.ndarray, strata: np.ndarray, batches: np.ndarray | None = None) -> Iterator[np.ndarray]:
    """The rows as points to compare: as they are, without their depth, and without class and batch too."""
    width = min(_MOST_COLUMNS, max(_FEWEST_COLUMNS, _MOST_CELLS // len(values)))
    sample = values[:, :: max(1, values.shape[1] // (4 * width))]
    # Rows agree by chance where most values are tied, as they are in rare genes.
    head = np.sort(np.nan_to_num(sample[:: max(1, len(sample) // 300)]), axis=0)
    sample = sample[:, np.argsort((np.diff(head, axis=0) == 0).sum(axis=0), kind="stable")[:width]]
    ranks = _ranks(sample)
    spreads = ranks.var(axis=0)  # 1/12 without ties
    if np.count_nonzero(spreads > 0.065) >= max(_FEWEST_COLUMNS, len(spreads) / 4):
        yield ranks
    sample = sample[:, spreads > 0.05]
    if sample.shape[1] < _MANY_COLUMNS:
        return
    points = _without_depth(sample)
    yield _unit_length(points)
    known = [np.eye(strata.max() + 1)[strata]]
    if batches is not None and 8 * len(set(batches)) <= len(batches):
        known.append(pd.get_dummies(batches).to_numpy(float))
    effects = np.hstack(known)
    yield _unit_length(points - effects @ np.linalg.lstsq(effects, points, rcond=None)[0])


def _without_depth(values: np.ndarray) -> np.ndarray:
    """How far each cell lies from what the levels of its row and its column would give."""
    if np.nanmin(values) >= 0 and (values == np.floor(values)).all():
        # Pearson's residuals centre on 0 at any depth, where the logarithms of small counts do not.
        depths = (values / values.mean(axis=0)).mean(axis=1, keepdims=True) + 1e-9
        expected = depths * values.sum(axis=0) / depths.sum()
        for _ in range(2):  # so that the deepest rows do not set the columns' levels alone
            weights = 1 / (1 + _DISPERSION * expected)
            expected = expected * (weights * values).sum(axis=0) / (weights * expected).sum(axis=0)
        residuals = (values - expected) / np.sqrt(expected + _DISPERSION * expected**2)
        return np.asarray((residuals / (residuals.std(axis=0) + 1e-12)).clip(-3, 3))
    if np.nanmin(values) >= 0:
        values = np.log(values + np.nanmin(np.where(values > 0, values, np.nan)))
    centred = np.nan_to_num(values - np.nanmean(values, axis=0))
    return _ranks(centred - np.median(centred, axis=1, keepdims=True))


def _unit_length(points: np.ndarray) -> np.ndarray:
    """A shallow sample is noisier, and would otherwise be far from everything."""
    points = points - points.mean(axis=1, keepdims=True)
    return np.asarray(points / np.maximum(np.linalg.norm(points, axis=1, keepdims=True), 1e-12))


def _ranks(values: np.ndarray) -> np.ndarray:
    """Centred, so that neither a long tail nor a unit decides."""
    ranks = pd.DataFrame(values).rank(pct=True)
    return (ranks - ranks.mean()).fillna(0).to_numpy()
