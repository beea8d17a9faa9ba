"""Two models on the same rows: by how much one is better, with an interval that heeds the study's units."""

import numpy as np
import scipy

from spsvm_core.tasks.evaluation import Estimate, Evaluation

GROUPS = 20


def jackknife_weights(rows: Evaluation) -> np.ndarray:
    """Shape (1 + groups, N): all the rows, and then all but each of some random groups of whole units."""
    units = (
        np.arange(len(rows.y)) if rows.subjects is None else np.unique(rows.subjects, return_inverse=True)[1]
    )
    n_units = int(units.max()) + 1
    group_of = np.random.default_rng(0).permutation(n_units) % GROUPS
    left_out = np.arange(-1, min(n_units, GROUPS) if n_units > 1 else 0)
    return (group_of[units] != left_out[:, None]).astype(float)


def standard_error(replicates: np.ndarray) -> float:
    """Of a figure, from its value under each row of `jackknife_weights`."""
    others = replicates[1:][np.isfinite(replicates[1:])]
    return float(np.sqrt((len(others) - 1) * others.var())) if len(others) > 1 else np.inf


def _freedom(replicates: np.ndarray) -> int:
    return max(len(replicates) - 2, 1)


def gains(model: Evaluation, reference: Evaluation) -> dict[str, Estimate]:
    """By how much `model` beats `reference` on the same rows, in the task's figures. Above 0 is better."""
    weights = jackknife_weights(model)
    own, other, found = model.quality(weights), reference.quality(weights), {}
    for name in own:
        replicates = own[name] - other[name]
        gain, spread = float(replicates[0]), standard_error(replicates) * model.widening**0.5
        reach = float(scipy.special.stdtrit(_freedom(replicates), 0.975)) * spread
        if np.isfinite(gain + reach):
            found[name] = Estimate(gain, gain - reach, gain + reach)
    return found


def confidence(model: Evaluation, reference: Evaluation) -> float:
    """One minus the one-sided p-value for the proper loss of `model` being the lower. A tie gives a half."""
    weights = jackknife_weights(model)
    replicates = weights @ (reference.row_losses - model.row_losses) / weights.sum(axis=1)
    rounding = 1e-9 * abs(reference.row_losses.mean())
    if abs(replicates[0]) <= rounding:
        return 0.5
    return float(
        scipy.special.stdtr(_freedom(replicates), replicates[0] / max(standard_error(replicates), rounding))
    )
