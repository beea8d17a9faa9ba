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


def margin(replicates: np.ndarray, one_sided: float) -> float:
    """How far from the figure the truth lies, on one side, with at most the chance 1 − `one_sided`."""
    return float(scipy.special.stdtrit(max(len(replicates) - 2, 1), one_sided)) * standard_error(replicates)


def gains(model: Evaluation, reference: Evaluation) -> dict[str, Estimate]:
    """By how much `model` beats `reference` on the same rows, in the task's figures. Above 0 is better."""
    weights = jackknife_weights(model)
    own, other, found = model.quality(weights), reference.quality(weights), {}
    for name in own:
        replicates = own[name] - other[name]
        gain, reach = float(replicates[0]), margin(replicates, 0.975) * model.widening**0.5
        if np.isfinite(gain + reach):
            found[name] = Estimate(gain, gain - reach, gain + reach)
    return found


def has_lower_loss(model: Evaluation, reference: Evaluation) -> bool:
    """Whether the proper loss of `model` is below that of `reference` by more than chance explains.

    Where a model has learnt nothing, it does not tie with the simpler reference, but loses by as much as
    its scores vary. A one-sided margin of 90% around the tie therefore passes noise only a few times in 100.
    """
    weights = jackknife_weights(model)
    replicates = weights @ (reference.row_losses - model.row_losses) / weights.sum(axis=1)
    return bool(replicates[0] > max(margin(replicates, 0.9), 1e-9 * abs(reference.row_losses.mean())))
