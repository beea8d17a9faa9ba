"""The facts about each column that the guesses rest on, such as its distinct values."""

import numpy as np
import pandas as pd

TRAIN_WORDS = frozenset({"train", "training"})
TEST_WORDS = frozenset({"test", "testing", "holdout", "hold-out", "held-out", "held out"})
VALIDATION_WORDS = frozenset({"valid", "validation", "val", "dev"})
# Fewer rows than this can count upwards, or all differ, by chance.
FEWEST_ROWS = 8
_SLICE = 2**18


def profile(
    frame: pd.DataFrame, is_number: np.ndarray, numbers: np.ndarray, codes: np.ndarray
) -> pd.DataFrame:
    present, distinct = np.zeros((2, len(is_number)), int)
    whole, counter, split = np.zeros((3, len(is_number)), bool)
    places = np.flatnonzero(is_number)
    step = max(1, _SLICE // len(frame))
    for start in range(0, len(places), step):
        values, where = numbers[:, start : start + step], places[start : start + step]
        ordered = np.sort(values, axis=0)
        present[where] = (~np.isnan(values)).sum(axis=0)
        distinct[where] = (ordered[1:] > ordered[:-1]).sum(axis=0) + (present[where] > 0)
        whole[where] = ~(np.floor(values) < values).any(axis=0)
        if not whole[where].any():
            continue
        # Rows are counted from 0, 1 or a large number. A run from 20 is more likely sorted ages.
        from_start = np.isin(ordered[0], (0, 1)) | ((ordered[0] >= 100) & np.isfinite(ordered[0]))
        runs = whole[where] & from_start & (ordered[1:] == ordered[:-1] + 1).all(axis=0)
        counter[where] = runs & (values == ordered).all(axis=0)
        # A shuffled count in the first column, unless the table is one of ranks.
        counter[0] |= where[0] == 0 and runs[0] and runs.sum() == 1
    present[~is_number] = (codes >= 0).sum(axis=0)
    levels = [dtype.categories for dtype in frame.dtypes[~is_number]]
    distinct[~is_number], split[~is_number] = list(map(len, levels)), list(map(_holds_split, levels))
    counter &= len(frame) >= FEWEST_ROWS
    facts = {
        "number": is_number,
        "present": present,
        "distinct": distinct,
        "whole": whole,
        "counter": counter,
        "split": split,
    }
    return pd.DataFrame(facts, index=frame.columns)


def _holds_split(levels: pd.Index) -> bool:
    known = TRAIN_WORDS | TEST_WORDS | VALIDATION_WORDS
    if not 0 < len(levels) <= 2 * len(known) or levels[0].lower() not in known:
        return False
    found = {level.lower() for level in levels}
    return found <= known and not found <= VALIDATION_WORDS
