"""How each variable of a Newton step changes z, kept as rows and signs rather than multiplied out."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spsvm_core.frames import Matrix
from spsvm_core.solvers.matrices import gram, spread_over
from spsvm_core.solvers.penalty import FixedDirections


@dataclass(frozen=True, eq=False)
class OuterProducts:
    """The matrix D whose i-th row is the outer product of ``signs[i]`` and ``X[rows[i]]``, flattened."""

    X: Matrix
    rows: np.ndarray
    signs: np.ndarray
    kernel: np.ndarray | None = None  # X Xᵀ, where it is worth keeping

    @classmethod
    def of_matrix(cls, matrix: Matrix) -> "OuterProducts":
        return cls(matrix, np.arange(matrix.shape[0]), np.ones((matrix.shape[0], 1)))

    def combine(self, amounts: np.ndarray) -> np.ndarray:
        """amounts @ D, with one row for each sign."""
        mix = self.signs.T * amounts
        if self.kernel is None:
            return mix @ self.X[self.rows]
        return np.array([np.bincount(self.rows, part, len(self.kernel)) for part in mix]) @ self.X

    def gram(self, held: FixedDirections | None) -> np.ndarray:
        """D Π Dᵀ, where Π removes what is held."""
        if held is None:
            return self._whole_gram()
        result = self._gram_without(held.fixed)
        if held.lost is not None:
            result -= gram(self._columns(held.shared) @ held.lost)
        if held.together is not None:
            together = held.together.reshape(self.signs.shape[1], -1).T
            scores = self.X[self.rows] @ together if self.kernel is None else (self.X @ together)[self.rows]
            along = np.einsum("mk,mk->m", scores, self.signs)
            result += along[:, None] * along
        return result

    def _whole_gram(self) -> np.ndarray:
        result = gram(self.X[self.rows]) if self.kernel is None else self.kernel[self.rows][:, self.rows]
        result *= self.signs @ np.ascontiguousarray(self.signs.T)
        return result

    def _gram_without(self, weights: np.ndarray) -> np.ndarray:
        n_weights = self.signs.shape[1] * self.X.shape[1]
        if not len(weights):
            return self._whole_gram()
        if 2 * len(weights) < n_weights and (self.kernel is not None or self.signs.shape[1] > 1):
            whole = self._whole_gram()
            rest = whole - gram(self._columns(weights))
            if (rest.diagonal() >= 1e-4 * whole.diagonal()).all():  # or it is lost in the rounding
                return rest
        follows = np.ones(n_weights, bool)
        follows[weights] = False
        return gram(self._columns(follows.nonzero()[0]))

    def _columns(self, weights: np.ndarray) -> Matrix:
        if sparse.issparse(self.X):
            return spread_over(self.X[self.rows], self.signs)[:, weights]
        score, column = np.divmod(weights, self.X.shape[1])
        is_wide = self.kernel is not None
        block = self.X.take(column, 1)[self.rows] if is_wide else self.X[self.rows].take(column, 1)
        block *= self.signs if self.signs.shape[1] == 1 else self.signs.take(score, 1)
        return block
