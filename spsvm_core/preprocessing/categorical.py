"""Indicator or binary codes for one categorical column."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from spsvm_core.preprocessing.ticks import boxes_of, code_of

UNKNOWN = -1
MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class CategoryCode:
    """Levels become whole-number codes, and each encoded column tests for one code or one bit of it."""

    source: str
    levels: dict[str, int]
    missing: int  # the code of an empty cell
    unseen: int  # the code of a level that training did not see; UNKNOWN counts as the average row
    binary: bool
    names: list[str]  # from here on, one entry an encoded column
    tests: np.ndarray
    mean: np.ndarray
    offset: np.ndarray
    scale: np.ndarray

    def take(self, columns: np.ndarray) -> "CategoryCode":
        arrays = {name: getattr(self, name)[columns] for name in ("tests", "mean", "offset", "scale")}
        return replace(self, names=[self.names[i] for i in columns], **arrays)

    def apply(self, column: pd.Series) -> np.ndarray:
        found, levels = _factorise(column)
        boxes = boxes_of(self.levels) if self.binary else []
        known = {level: code_of(level, boxes) for level in levels} if boxes else self.levels
        codes = np.array([*(known.get(level, self.unseen) for level in levels), self.missing])[found]
        raw = ((codes[:, None] >> self.tests) & 1 if self.binary else codes[:, None] == self.tests).astype(
            float
        )
        raw[codes == UNKNOWN] = self.mean
        raw -= self.offset
        raw /= self.scale
        return raw


def fit_category(
    source: str,
    column: pd.Series,
    *,
    binary: bool,
    rare_below: int,
    missing_level: bool,
    scaled: bool,
    average_rare: bool = False,
) -> CategoryCode:
    """With `average_rare`, a level, pool or blank of under `rare_below` rows counts as the average row."""
    found, seen = _factorise(column)
    if boxes := boxes_of(seen):
        return _fit_ticks(source, found, seen, boxes, scaled)
    counts: dict[str, int] = {}
    for level, count in zip(seen, np.bincount(found[found >= 0], minlength=len(seen)), strict=True):
        counts[level] = counts.get(level, 0) + int(count)
    rare = {level for level, count in counts.items() if count < rare_below}
    least = rare_below if average_rare else 1
    if len(rare) == 1 and not average_rare:
        rare = set()  # pooling one level would only hide its name

    labels = sorted(counts.keys() - rare)
    levels = {level: code for code, level in enumerate(labels)}
    sizes = [counts[level] for level in labels]
    unseen = missing = UNKNOWN
    if rare and (pooled := sum(counts[level] for level in rare)) >= least:
        unseen = len(labels)
        labels.append("(rare)")
        sizes.append(pooled)
    else:
        levels |= dict.fromkeys(sorted(rare), UNKNOWN)
    empty_cells = int((found < 0).sum())
    if (missing_level and empty_cells >= max(least, 1)) or not labels:
        missing = len(labels)
        labels.append(MISSING)
        sizes.append(empty_cells)
    elif not missing_level:
        missing = int(np.argmax(sizes))
        sizes[missing] += empty_cells

    shares = np.array(sizes) / max(sum(sizes), 1)
    if binary:
        tests = np.arange(max(1, (len(labels) - 1).bit_length()))
        mean = shares @ ((np.arange(len(labels))[:, None] >> tests) & 1)
        names = [f"{source} bit {bit + 1}" for bit in tests]
    else:
        # Of two levels, the second says everything.
        tests = np.array([1]) if len(labels) == 2 else np.arange(len(labels))
        mean = shares[tests]
        names = [f"{source}={labels[code]}" for code in tests]

    variance = mean * (1 - mean)
    if not binary:
        # The block as a whole gets variance 1, or a variable would win by its number of levels.
        variance = np.full(len(tests), variance.sum())
    offset = mean if scaled else np.zeros(len(tests))
    scale = np.sqrt(np.where(scaled & (variance > 0), variance, 1.0))
    return CategoryCode(source, levels, missing, unseen, binary, names, tests, mean, offset, scale)


def _fit_ticks(
    source: str, found: np.ndarray, seen: list[str], boxes: list[str], scaled: bool
) -> CategoryCode:
    """An empty answer ticks nothing."""
    levels, tests = {answer: code_of(answer, boxes) for answer in seen}, np.arange(len(boxes))
    mean = ((np.array([*map(levels.__getitem__, seen), 0])[found, None] >> tests) & 1).mean(axis=0)
    scale = np.full(len(boxes), np.sqrt(scaled * (mean @ (1 - mean)) or 1.0))
    names = [f"{source}={box}" for box in boxes]
    return CategoryCode(source, levels, 0, UNKNOWN, True, names, tests, mean, mean * scaled, scale)


def _factorise(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each cell's index into the levels, −1 where empty. The level 3 is the same as 3.0 and "3"."""
    found, values = pd.factorize(column)
    return found, [str(int(v)) if isinstance(v, float) and v.is_integer() else str(v) for v in values]
