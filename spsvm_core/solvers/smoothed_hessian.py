"""The Newton step of the smoothed problem, by the cheapest of three linear solves."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.linalg import norm
from scipy import sparse
from scipy.linalg import lapack
from scipy.sparse.linalg import LinearOperator, cg

from spsvm_core.frames import Matrix, dense
from spsvm_core.solvers.matrices import column_squares, gram, scaled_rows, spread_over
from spsvm_core.solvers.outer_products import OuterProducts
from spsvm_core.solvers.penalty import FixedDirections
from spsvm_core.solvers.projections import Interval, Simplex

# The side of a matrix above which conjugate gradients are tried first, and above which they are all there is.
LARGE, _HUGE = 700, 4000
_RESIDUAL = 0.1  # the next Newton step mends the rest
_BLOCK_ENTRIES = 2**21


@dataclass(eq=False)
class Hessian:
    """A ridge, plus one term for each direction in which a split row's fractions can move."""

    rows: Matrix  # the split rows, with the intercept's column last, each times √(cost / width)
    support: np.ndarray  # (n_scores, rows): the classes that each is split among
    ridge: np.ndarray  # for each column
    projection: Simplex | Interval
    held: FixedDirections | None
    is_exact: bool = True  # whether `solve` factorised

    def solve(self, descent: np.ndarray) -> np.ndarray | None:
        """The step for minus the gradient, or None if rounding has made the matrix indefinite."""
        n_directions = self.projection.count_directions(self.support)
        if not n_directions:
            return descent / self.ridge
        side = min(descent.size, n_directions)
        products_are_cheap = len(descent) > 1 or sparse.issparse(self.rows)
        if side > (LARGE if products_are_cheap else _HUGE):
            # As many products as cost about what the factorisation would.
            affordable = np.clip(side**3 // (12 * len(descent) * self.rows.size), 20, 500)
            step, is_near = self._by_gradients(descent, affordable)
            if is_near or side > _HUGE:
                self.is_exact = False
                return step
        if descent.size > 60 and n_directions < 1.2 * descent.size:
            return self._by_rows(descent)
        return self._by_weights(descent)

    def _by_weights(self, descent: np.ndarray) -> np.ndarray | None:
        if len(descent) == 1:
            matrix = gram(self.rows.T)
        else:
            height = _BLOCK_ENTRIES // descent.size + 1
            matrix = _class_terms(self.rows[:height], self.support[:, :height])
            for top in range(height, self.rows.shape[0], height):
                matrix += _class_terms(self.rows[top : top + height], self.support[:, top : top + height])
        if self.held is not None:
            matrix = self.held.remove_from_columns(self.held.remove_from_columns(matrix).T)
        diagonal = np.einsum("ii->i", matrix).reshape(descent.shape)
        diagonal += self.ridge + 1e-13 * diagonal
        step = _factor_and_solve(matrix, descent.ravel())
        return None if step is None else step.reshape(descent.shape)

    def _by_rows(self, descent: np.ndarray) -> np.ndarray | None:
        """By Woodbury's identity."""
        owners, vectors = self.projection.directions(self.support)
        unit = self.ridge**-0.5
        pulls, descent = OuterProducts(scaled_rows(self.rows.T, unit).T, owners, vectors), descent * unit
        matrix = pulls.gram(self.held)
        matrix.flat[:: len(matrix) + 1] += 1
        amounts = _factor_and_solve(matrix, np.einsum("mk,mk->m", (pulls.X @ descent.T)[owners], vectors))
        return None if amounts is None else self._free((descent - pulls.combine(amounts)) * unit)

    def _by_gradients(self, descent: np.ndarray, most: int) -> tuple[np.ndarray, bool]:
        """The step by conjugate gradients, and whether `most` products brought it near enough."""
        precondition, rows = self._preconditioner(), self.rows
        # With several classes single precision halves the time, and the step need not be exact.
        precision = np.float32 if len(descent) > 1 else np.float64
        support, rows = self.support.astype(precision), rows.astype(precision, copy=False)
        columns, shape = rows.T, (descent.size, descent.size)

        def times(vector: np.ndarray) -> np.ndarray:
            direction = vector.reshape(descent.shape)
            change = self.projection.along_face(support, (rows @ direction.T.astype(precision)).T)
            return self._free((columns @ change.T).T + self.ridge * direction).ravel()

        def roughly_solved(vector: np.ndarray) -> np.ndarray:
            return self._free(precondition(vector.reshape(descent.shape))).ravel()

        matrix, inverse = (
            LinearOperator(shape, function, dtype=float) for function in (times, roughly_solved)
        )
        step, unfinished = cg(matrix, descent.ravel(), rtol=_RESIDUAL, maxiter=most, M=inverse)
        is_near = not unfinished or norm(times(step) - descent.ravel()) <= 3 * _RESIDUAL * norm(descent)
        return step.reshape(descent.shape), is_near

    def _preconditioner(self) -> Callable[[np.ndarray], np.ndarray]:
        """The inverse of the mean class's block, or of its diagonal where that block is large."""
        rows = scaled_rows(
            self.rows, np.sqrt(np.maximum(self.support.sum(axis=0) - 1, 1) / len(self.support))
        )
        if rows.shape[1] > LARGE // 2:
            diagonal = column_squares(rows) + self.ridge
            return lambda residual: residual / diagonal
        inverse = np.linalg.pinv(gram(rows.T) + np.diag(self.ridge), hermitian=True)
        return lambda residual: residual @ inverse

    def _free(self, vector: np.ndarray) -> np.ndarray:
        return vector if self.held is None else self.held.remove_from(vector)


def _class_terms(rows: Matrix, support: np.ndarray) -> np.ndarray:
    """Σ (I - 11ᵀ / n) ⊗ x xᵀ, over the n classes that each row x is split among."""
    roots, shape = np.sqrt(support.sum(axis=0)), (len(support), rows.shape[1])
    spread = spread_over(rows, (support / roots).T)
    matrix = gram(spread.T)
    matrix *= -1
    blocks = np.einsum("kikj->kij", matrix.reshape(shape + shape))
    blocks += dense(spread.T @ scaled_rows(rows, roots)).reshape(blocks.shape)
    return matrix


def _factor_and_solve(matrix: np.ndarray, target: np.ndarray) -> np.ndarray | None:
    by_columns = matrix.T if matrix.flags.c_contiguous else matrix
    _, solution, failed = lapack.dposv(by_columns, target, lower=True, overwrite_a=True)
    return None if failed else solution
