"""The variables of one Newton step on the dual: which multipliers may change, and how far."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spsvm_core.frames import Matrix
from spsvm_core.solvers.loss import HingeLoss
from spsvm_core.solvers.outer_products import OuterProducts

_MOST_SINGLES = 800
BLOCK = 300  # the size of a QP that cannot hold all the moves in doubt
_BUNDLES = 40


@dataclass(frozen=True, eq=False)
class WorkingSet:
    """Each row splits its cost among the classes. A move shifts some from its main class to another.

    A move near the margin is a variable of its own. The others that are wanted go all the way in bundles,
    each with one variable from 0 to 1, so that thousands of rows can change sides in one small QP.
    """

    # For each move, as flat indices into a (K, N) array.
    source: np.ndarray
    target: np.ndarray
    bundles: sparse.csr_matrix | None  # (bundle, one of the last moves): the amount
    # For each variable.
    pulls: OuterProducts  # the change in z
    balances: np.ndarray  # the change in Σ α y
    slopes: np.ndarray  # the dual's
    lower: np.ndarray
    upper: np.ndarray
    # A row's moves draw on one share: shared @ amounts ≤ available.
    shared: np.ndarray | None
    available: np.ndarray | None

    def change(self, amounts: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
        if self.bundles is not None:
            first = len(amounts) - self.bundles.shape[0]
            amounts = np.concatenate([amounts[:first], amounts[first:] @ self.bundles])
        change = -np.bincount(self.source, amounts, shape[0] * shape[1])
        change[self.target] += amounts
        return change.reshape(shape)


def choose_working_set(
    loss: HingeLoss, shares: np.ndarray, shortfalls: np.ndarray, expected: np.ndarray | None = None
) -> WorkingSet:
    """``expected`` are shortfalls that tell better than the present ones which rows will be on the margin."""
    n = loss.n_rows
    main = shares.argmax(axis=0) if loss.n_classes > 2 else shares[1] > shares[0]
    main = main * n + np.arange(n)
    all_slopes = (shortfalls - shortfalls.take(main)).ravel()
    if expected is not None:
        singles, bundled = _in_doubt(loss, shares, (expected - expected.take(main)).ravel(), main)
    if expected is None or len(bundled):
        singles, bundled = _in_doubt(loss, shares, all_slopes, main)
    target, m = np.concatenate([singles, bundled]), len(singles)
    rows = target % n
    source = main[rows]
    balances, slopes = loss.move_signs(source // n, target // n), all_slopes[target]
    pulls = OuterProducts(loss.X, rows[:m], balances[:m], loss.kernel)
    lower, upper = -shares.take(singles), shares.take(source[:m])
    bundles = shared = available = None
    if len(bundled):
        # A row's main share is divided evenly among its rising bundled moves and its single ones.
        rising = slopes[m:] > 0
        claims = np.bincount(rows[m:][rising], minlength=n)
        claims[rows[:m]] += 1
        upper = upper / claims[rows[:m]]
        portions = shares.take(source[m:]) / np.maximum(claims[rows[m:]], 1)
        bundles = _bundle(
            loss, source[m:] // n, bundled // n, np.where(rising, portions, -shares.take(bundled))
        )
        each = loss.move_matrix(rows[:m], balances[:m])
        pulls = OuterProducts.of_matrix(_with_bundles(loss, each, bundles, rows[m:], balances[m:]))
        balances = np.vstack([balances[:m], bundles @ balances[m:]])
        slopes = np.concatenate([slopes[:m], bundles @ slopes[m:]])
        lower, upper = np.append(lower, np.zeros(len(slopes) - m)), np.append(upper, np.ones(len(slopes) - m))
    if loss.n_classes > 2:
        distinct, first, counts = np.unique(rows[:m], return_index=True, return_counts=True)
        if (crowded := counts > 1).any():
            shared = np.zeros((crowded.sum(), len(slopes)))
            shared[:, :m] = distinct[crowded, None] == rows[:m]
            available = upper[first[crowded]]
            upper = np.where(shared.any(axis=0), np.inf, upper)
    return WorkingSet(source, target, bundles, pulls, balances, slopes, lower, upper, shared, available)


def most_singles(loss: HingeLoss) -> int:
    """A few more than the margins that fix the weights, which is how many a row in general position has."""
    return loss.n_scores * loss.n_columns + 50


def _in_doubt(
    loss: HingeLoss, shares: np.ndarray, slopes: np.ndarray, main: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The targets of the single moves, and of the bundled ones in order of distance from the margin."""
    wanted, distance = (shares.ravel() > 0) | (slopes > 0), np.abs(slopes)
    wanted[main], distance[main] = False, np.inf
    (doubtful,) = wanted.nonzero()
    room = most_singles(loss)
    if min(room, len(doubtful)) > _MOST_SINGLES:
        # Too many for one QP. Take the worst, from every direction between two classes: one alone stalls.
        rising, own = slopes[doubtful] > 0, main[doubtful % loss.n_rows]
        kind = _direction(loss, own // loss.n_rows, doubtful // loss.n_rows, rising)
        order = np.lexsort((-distance[doubtful], kind))
        place = np.arange(len(order)) - np.searchsorted(kind[order], kind[order])
        return doubtful[order[place.argsort(kind="stable")[:BLOCK]]], doubtful[:0]
    if len(doubtful) > room + _BUNDLES:
        doubtful = doubtful[distance[doubtful].argsort()]
        return doubtful[:room], doubtful[room:]
    # Rows just clear of the margin are the next to matter, and they let the classes stay in balance.
    distance[doubtful] = np.inf
    extra = min(10 + len(doubtful) // 4, len(slopes) - len(main) - len(doubtful))
    return np.concatenate([doubtful, distance.argpartition(extra)[:extra]]), doubtful[:0]


def _direction(loss: HingeLoss, source: np.ndarray, target: np.ndarray, rising: np.ndarray) -> np.ndarray:
    """One number for the class that loses share and the class that gains it."""
    return np.where(rising, source * loss.n_classes + target, target * loss.n_classes + source)


def _bundle(
    loss: HingeLoss, source: np.ndarray, target: np.ndarray, amounts: np.ndarray
) -> sparse.csr_matrix:
    """Moves go together when they run between the same classes, at a like distance from the margin."""
    n_classes, place = loss.n_classes, np.arange(len(amounts))
    kind = _direction(loss, source, target, amounts > 0)
    depth = max(2, _BUNDLES // (n_classes * (n_classes - 1)))
    _, bundle = np.unique(kind * depth + place * depth // len(place), return_inverse=True)
    return sparse.csr_matrix((amounts, (bundle, place)))


def _with_bundles(
    loss: HingeLoss, singles: Matrix, bundles: sparse.csr_matrix, rows: np.ndarray, signs: np.ndarray
) -> Matrix:
    parts = []
    for sign in signs.T:
        weights = (bundles.data * sign[bundles.indices], rows[bundles.indices], bundles.indptr.copy())
        mix = sparse.csr_matrix(weights, (bundles.shape[0], loss.n_rows))
        mix.eliminate_zeros()
        parts.append(mix @ loss.X)
    if sparse.issparse(singles):
        return sparse.vstack([singles, sparse.hstack(parts)], format="csr")
    return np.vstack([singles, np.hstack(parts)])
