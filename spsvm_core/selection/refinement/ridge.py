"""Newton's method for  loss(coef @ Z) + ½ Σ_j ridge_j ‖coef_j‖².  Z has one row a term, and ones first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.linalg import lapack

from spsvm_core.tasks.losses import Loss, Slopes

MOST_FACTORED = 400  # terms; with more, a Hessian costs more than it saves
_MOST_STEPS = 100
_MOST_INNER_STEPS = 200
_STALE_AFTER = 12  # inner steps, after which the preconditioner is made anew
ROUNDING = 1e-5  # of single precision, summed over the samples
_TINY = 1e-12  # keeps single precision clear of its slow, denormal numbers

Preconditioner = Callable[[np.ndarray], np.ndarray]


@dataclass(frozen=True, eq=False)
class RidgeFit:
    coef: np.ndarray  # (S, m)
    value: float  # the loss and the penalty
    scores: np.ndarray  # (S, N)
    slopes: Slopes
    precondition: Preconditioner | None = None


def minimise(
    loss: Loss,
    Z: Any,
    ridge: np.ndarray,
    start: np.ndarray | RidgeFit,
    tolerance: float,
) -> RidgeFit:
    """Stops after a Newton step that lowers the loss by less than `tolerance`.

    `start` is some weights, or a rougher fit of the same terms.
    """
    coef, precondition = (start.coef, start.precondition) if isinstance(start, RidgeFit) else (start, None)
    if len(ridge) > 2 * Z.shape[1] and Z.shape[1] < MOST_FACTORED:
        return _in_span_of_samples(loss, Z, ridge, coef, tolerance)
    scores = start.scores if isinstance(start, RidgeFit) else np.ascontiguousarray(coef @ Z)
    slopes = start.slopes if isinstance(start, RidgeFit) else loss.at(scores)
    value = slopes.value + 0.5 * np.vdot(coef * ridge, coef)
    is_exact = loss.n_scores == 1 and _is_factored(Z)
    is_stale, promised = False, np.inf
    for _ in range(_MOST_STEPS):
        gradient = slopes.gradient @ Z.T + ridge * coef
        if precondition is None or is_stale:
            precondition = _preconditioner(loss, Z, slopes.curvature, ridge)
        if is_exact:
            step = -precondition(gradient)
        else:
            step, inner_steps = _conjugate_gradients(loss, Z, ridge, slopes, gradient, precondition)
        promise = -0.5 * np.vdot(gradient, step)
        if promise <= 1e-12:
            break
        change, length = np.ascontiguousarray(step @ Z), 1.0
        while True:
            moved, moved_scores = coef + length * step, scores + length * change
            moved_slopes = loss.at(moved_scores)
            moved_value = moved_slopes.value + 0.5 * np.vdot(moved * ridge, moved)
            if moved_value <= value - 0.1 * length * promise or length < 1e-9:
                break
            length /= 3
        coef, scores, slopes, value = moved, moved_scores, moved_slopes, moved_value
        if promise < tolerance or length < 1e-9:
            break
        # A short step leaves the Hessian as it was, unless the last short step fell short too.
        is_stale = promise > min(1.0, 0.1 * promised) if is_exact else inner_steps > _STALE_AFTER
        promised = promise
    return RidgeFit(coef, float(value), scores, slopes, precondition)


def dense(values: Any) -> np.ndarray:
    return values.toarray() if sparse.issparse(values) else values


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
) -> tuple[np.ndarray, int]:
    """Newton's step to about a tenth, and how many products that took."""
    step, residual = np.zeros_like(gradient), -gradient
    direction = precondition(residual)
    size = first = np.vdot(residual, direction)
    count = 0
    while size > max(0.01 * first, 1e-14) and count < _MOST_INNER_STEPS:
        product = loss.hessian_times(slopes, direction @ Z) @ Z.T + ridge * direction
        length = size / np.vdot(direction, product)
        step += length * direction
        residual -= length * product
        scaled = precondition(residual)
        size, before = np.vdot(residual, scaled), size
        direction = scaled + size / before * direction
        count += 1
    return step, count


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
