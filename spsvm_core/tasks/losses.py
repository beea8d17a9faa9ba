"""The smooth losses that refinement minimises. Scores have one row for each score and one column a sample."""

from dataclasses import dataclass
from typing import Any

import numpy as np

_SUREST = 30  # log-odds; beyond them, single precision would sink to its slow, denormal numbers


@dataclass(frozen=True, eq=False)
class Slopes:
    """A loss and its derivatives by the scores, at some scores."""

    value: float
    gradient: np.ndarray  # (S, N)
    curvature: np.ndarray  # (S, N): the diagonal of each sample's Hessian
    probabilities: np.ndarray | None = None  # (S, N), where the scores of a sample interact


class Loss:
    """A weighted sum over the samples. The search knows the task through this alone."""

    n_scores = 1  # with more, only their differences may count: the solver keeps their sum at zero
    freedom = 1  # how many free weights one column brings
    assumes_even_noise = False  # if so, `uneven_freedom` says how far that misleads

    def __init__(self, weights: np.ndarray) -> None:
        self.weights = weights

    def in_single_precision(self) -> "Loss":
        """For the search, whose terms are so. It makes the classes' exponentials quicker."""
        return self

    def at(self, scores: np.ndarray) -> Slopes:
        raise NotImplementedError

    def hessian_times(self, slopes: Slopes, change: np.ndarray) -> np.ndarray:
        return slopes.curvature * change

    def gradients_by_row(self, slopes: Slopes, terms: np.ndarray) -> np.ndarray:
        """Shape (N, S × m): each sample's independent part of the gradient by the weights of terms (N, m)."""
        return (slopes.gradient.T[:, :, None] * terms[:, None, :]).reshape(len(terms), -1)

    def identified(self, coef: np.ndarray) -> np.ndarray:
        """`coef` without any part that the loss cannot see."""
        return coef

    def criterion(self, penalised: Any) -> Any:
        """The penalised loss as a negative log-likelihood, which is the scale of the guard."""
        return penalised

    def uneven_freedom(self, slopes: Slopes, leverages: np.ndarray) -> float:
        """How many more weights a fit is worth for leaning on the noisiest rows. `leverages` is (N,)."""
        raise NotImplementedError


class _ClassLoss(Loss):
    def __init__(self, y: np.ndarray, weights: np.ndarray, dtype: Any = float) -> None:
        super().__init__(weights)
        self._y, self._dtype, self._quick_weights = y, dtype, np.asarray(weights, dtype)

    def in_single_precision(self) -> Loss:
        return type(self)(self._y, self.weights, np.float32)


class LogisticLoss(_ClassLoss):
    def __init__(self, y: np.ndarray, weights: np.ndarray, dtype: Any = float) -> None:
        super().__init__(y, weights, dtype)
        self._against = np.where(y == 1, -1, 1).astype(dtype)

    def at(self, scores: np.ndarray) -> Slopes:
        wrong = np.multiply(scores, self._against, dtype=self._dtype)  # the log-odds of the other class
        odds = np.exp(np.maximum(np.minimum(wrong, _SUREST), -_SUREST))
        value = np.maximum(np.log1p(odds), wrong)[0] @ self.weights
        right = 1 / (1 + odds)
        pull = odds * right * self._quick_weights
        return Slopes(float(value), pull * self._against, pull * right)


class MultinomialLoss(_ClassLoss):
    def __init__(self, y: np.ndarray, weights: np.ndarray, dtype: Any = float) -> None:
        super().__init__(y, weights, dtype)
        self.n_scores = int(y.max()) + 1
        self.freedom = self.n_scores - 1
        self._true = y * len(y) + np.arange(len(y))  # into the flattened scores

    def at(self, scores: np.ndarray) -> Slopes:
        shifted = scores.astype(self._dtype)
        shifted -= shifted.max(axis=0)
        probabilities = np.exp(np.maximum(shifted, -_SUREST))
        total = probabilities.sum(axis=0)
        probabilities /= total
        value = (np.log(total) - shifted.ravel()[self._true]) @ self.weights
        gradient = probabilities * self._quick_weights
        curvature = gradient * (1 - probabilities)
        gradient.ravel()[self._true] -= self._quick_weights
        return Slopes(float(value), gradient, curvature, probabilities)

    def hessian_times(self, slopes: Slopes, change: np.ndarray) -> np.ndarray:
        product = slopes.probabilities * change
        product -= slopes.probabilities * product.sum(axis=0)
        product *= self._quick_weights
        return product

    def identified(self, coef: np.ndarray) -> np.ndarray:
        return coef - coef.sum(axis=0) / len(coef)


class SquaredLoss(Loss):
    """For a numeric label, which should be standardised."""

    assumes_even_noise = True

    def __init__(self, y: np.ndarray, weights: np.ndarray) -> None:
        super().__init__(weights)
        self._y, self._half_size = y, self.weights.sum() / 2

    def at(self, scores: np.ndarray) -> Slopes:
        misses = scores - self._y
        pull = misses * self.weights
        return Slopes(0.5 * float(np.vdot(pull, misses)), pull, self.weights[None])

    def criterion(self, penalised: Any) -> Any:
        """The noise's variance is unknown, and is taken at its likeliest. A forecast may overshoot 0."""
        return self._half_size * np.log(np.maximum(penalised, 1e-9))

    def uneven_freedom(self, slopes: Slopes, leverages: np.ndarray) -> float:
        """Takeuchi's count of the weights less the usual one, with each row's miss were it left out."""
        own = (leverages / np.maximum(self.weights, 1)).clip(max=0.99)  # a heavier row stands for several
        squares = (slopes.gradient[0] / np.maximum(self.weights, 1e-300) / (1 - own)) ** 2
        usual = max(float(np.average(squares, weights=self.weights)), 1e-300)
        return max(float(leverages @ (squares / usual - 1)), 0.0)
