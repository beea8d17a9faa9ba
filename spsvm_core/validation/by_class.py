"""What one feature, or one row's score, says of the classes."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata


def own_auc(values: np.ndarray, y: np.ndarray) -> tuple[float, int] | None:
    """The best that a feature does alone for any class against the rest, whichever way up, and that class.

    Blank numbers are left out. Levels are ranked by their share of the class.
    """
    is_category = values.dtype == object
    known = np.ones(len(y), bool) if is_category else ~np.isnan(values)
    codes, y = pd.factorize(values)[0] if is_category else values[known], y[known]
    if len(classes := np.unique(y)) < 2:
        return None
    areas = {}
    for k in classes[1:] if len(classes) == 2 else classes:
        own = y == k
        ranks = rankdata((np.bincount(codes, own) / np.bincount(codes))[codes] if is_category else codes)
        area = (ranks[own].mean() - (own.sum() + 1) / 2) / (~own).sum()
        areas[int(k)] = float(max(area, 1 - area))
    best = max(areas, key=areas.__getitem__)
    return areas[best], best


def own_leads(y: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """How far each row's own class is ahead of the best other one. Negative where the model is wrong."""
    if scores.shape[1] == 1:
        return (2 * y - 1) * scores[:, 0]
    is_own = y[:, None] == np.arange(scores.shape[1])
    return scores[is_own] - np.where(is_own, -np.inf, scores).max(axis=1)


def for_every_class(values: np.ndarray) -> np.ndarray:
    """From a row for each score to a row for each class, as a pull away from the others."""
    return np.vstack([-values, values]) if len(values) == 1 else values - values.mean(axis=0)
