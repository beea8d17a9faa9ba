"""Newton's method for  loss(coef @ Z) + ½ Σ_j ridge_j ‖coef_j‖².  Z has one row a term, and ones first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from spsvm_core.frames import dense
from spsvm_core.tasks.losses import Loss, Slopes

MOST_FACTORED = 400  # terms; with more, a Hessian costs more than it saves
_MOST_STEPS = 100
_MOST_INNER_STEPS = 200
_FEW_SCORES = 4
_STALE_AFTER = 4  # inner steps, after which the preconditioner is made anew
# So it is when a step promises over a share of what the last one did. The more terms, the dearer a Hessian.
_SLOW, _SLOW_WITH_MANY_TERMS, _MANY_TERMS = 0.2, 0.5, 60
ROUNDING = 1e-5  # of single precision, summed over the samples
_TINY = 1e-12  # keeps single precision clear of its slow, denormal numbers

Preconditioner = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class RidgeFit:
    coef: np.ndarray  # (S, m)
    value: float  # the loss and the penalty
    scores: np.ndarray  # (S, N)
    slopes: Slopes

    @classmethod
    def at(cls, loss: Loss, Z: Any, ridge: np.ndarray, coef: np.ndarray, scores: Any = None) -> "RidgeFit":
        """With these weights, whose scores may be known already."""
        scores = _product(coef, Z) if scores is None else scores
        slopes = loss.at(scores)
        return cls(coef, slopes.value + 0.5 * float(np.vdot(coef * ridge, coef)), scores, slopes)


def minimise(
    loss: Loss,
    Z: Any,
    ridge: np.ndarray,
    start: np.ndarray,
    tolerance: float,
    root: np.ndarray | None = None,
    hopeless: float = np.inf,
) -> RidgeFit:
    """Stops after a step that lowers the loss by less than `tolerance`.

    `start` is some weights, as (scores, terms). `root` is an inverse root of a Hessian near them, which
    serves while it steers well. The fit is abandoned once the criterion plainly stays above `hopeless`.
    """
    if len(ridge) > 2 * Z.shape[1] and Z.shape[1] < MOST_FACTORED:
        return _in_span_of_samples(loss, Z.astype(float), ridge, start, tolerance)
    fit = RidgeFit.at(loss, Z, ridge, start, _product(start, Z).astype(float))
    precondition = None if root is None else lambda residual: loss.identified(residual @ root.T @ root)
    is_direct, promised = loss.n_scores == 1 and _is_factored(Z), np.inf
    slow = _SLOW if len(ridge) < _MANY_TERMS else _SLOW_WITH_MANY_TERMS
    for _ in range(_MOST_STEPS):
        gradient = _product(fit.slopes.gradient, Z.T) + ridge * fit.coef
        precondition = precondition or _preconditioner(loss, Z, fit.slopes.curvature, ridge)
        if is_direct:
            step, change = -precondition(gradient), None
        else:
            step, change, count = _conjugate_gradients(loss, Z, ridge, fit.slopes, gradient, precondition)
        promise = -0.5 * np.vdot(gradient, step)
        # Newton's promise falls short of what is left to gain, but seldom by two thirds.
        if promise <= 1e-12 or loss.criterion(fit.value - 3 * promise) > hopeless:
            break
        if change is None:
            change = _product(step, Z)
        before, length = fit, 1.0
        while True:
            fit = RidgeFit.at(loss, Z, ridge, before.coef + length * step, before.scores + length * change)
            if fit.value <= before.value - 0.1 * length * promise or length < 1e-9:
                break
            length /= 3
        if promise < tolerance or length < 1e-9:
            break
        if (promise > slow * promised or length < 1) if is_direct else count > _STALE_AFTER:
            precondition, promise = None, np.inf
        promised = promise
    return fit


def _product(weights: np.ndarray, Z: Any) -> np.ndarray:
    """In the terms' own precision, which is mostly single. Several rows of weights must add up to zero."""
    weights = weights.astype(Z.dtype, copy=False)
    if 1 < len(weights) <= _FEW_SCORES and isinstance(Z, np.ndarray):  # BLAS would first copy Z into blocks
        rows = [row @ Z for row in weights[1:]]
        return np.array([-sum(rows[1:], rows[0]), *rows])
    return np.ascontiguousarray(weights @ Z)


def hessians(Z: np.ndarray, curvature: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """Shape (S, m, m): the Hessian of each score's weights, with the other scores held still.

    It only steers, so single precision will do.
    """
    result, Z = np.empty((len(curvature), len(Z), len(Z))), Z.astype(np.float32, copy=False)
    for hessian, root in zip(result, np.sqrt(curvature + _TINY, dtype=np.float32), strict=True):
        weighted = Z * root
        hessian[:] = weighted @ weighted.T
        diagonal = hessian.ravel()[:: len(Z) + 1]
        diagonal += ridge + ROUNDING * diagonal
    return result


def _is_factored(Z: Any) -> bool:
    return not sparse.issparse(Z) and len(Z) <= MOST_FACTORED


def _preconditioner(loss: Loss, Z: Any, curvature: np.ndarray, ridge: np.ndarray) -> Preconditioner:
    if not _is_factored(Z):
        diagonal = curvature @ (Z.power(2) if sparse.issparse(Z) else Z * Z).T + ridge
        return lambda residual: loss.identified(residual / diagonal)
    roots = inverse_roots(hessians(Z, curvature, ridge))
    return lambda residual: loss.identified((roots.mT @ (roots @ residual[..., None]))[..., 0])


def inverse_roots(matrices: np.ndarray) -> np.ndarray:
    """For each positive definite matrix, the R whose RᵀR is its inverse."""
    roots = np.empty_like(matrices)
    for root, matrix in zip(roots, matrices, strict=True):
        factor, failed = lapack.dpotrf(matrix, lower=True, clean=True)
        if failed:  # through rounding, among many nearly equal terms
            factor = np.linalg.cholesky(matrix + 1e-3 * np.diag(matrix.diagonal()))
        root[:] = lapack.dtrtri(factor, lower=True)[0]
    return roots


def _conjugate_gradients(
    loss: Loss,
    Z: Any,
    ridge: np.ndarray,
    slopes: Slopes,
    gradient: np.ndarray,
    precondition: Preconditioner,
) -> tuple[np.ndarray, Any, int]:
    """Newton's step to about a fifth, what it adds to the scores, and how many products that took."""
    step, change, residual = np.zeros_like(gradient), 0.0, -gradient
    direction = precondition(residual)
    size = first = np.vdot(residual, direction)
    count = 0
    while size > max(0.05 * first, 1e-14) and count < _MOST_INNER_STEPS:
        along = _product(direction, Z)
        product = _product(loss.hessian_times(slopes, along), Z.T) + ridge * direction
        length = float(size / np.vdot(direction, product))
        step, change = step + length * direction, change + length * along
        residual -= length * product
        scaled = precondition(residual)
        size, before = np.vdot(residual, scaled), size
        direction = scaled + size / before * direction
        count += 1
    return step, change, count


def _in_span_of_samples(
    loss: Loss, Z: Any, ridge: np.ndarray, start: np.ndarray, tolerance: float
) -> RidgeFit:
    """With more terms than samples, the optimum is a combination of the samples: solve for that."""
    terms, inverse = Z[1:], 1 / ridge[1:]
    kernel = dense(
        terms.T @ sparse.diags(inverse) @ terms if sparse.issparse(Z) else terms.T * inverse @ terms
    )
    root = np.linalg.cholesky(kernel + 1e-10 * (1 + kernel.trace()) * np.eye(len(kernel)))
    back = lapack.dtrtri(root, lower=True)[0]
    found = minimise(
        loss,
        np.vstack([np.ones(len(root)), root.T]),
        np.append(ridge[0], np.ones(len(root))),
        np.hstack([start[:, :1], start[:, 1:] @ terms @ back.T]),
        tolerance,
    )
    coef = found.coef[:, 1:] @ back @ terms.T * inverse
    return RidgeFit(np.hstack([found.coef[:, :1], coef]), found.value, found.scores, found.slopes)
