"""The weights' side of the problem: a norm, plus λ times the sum of the k largest group sizes.

With prices, the groups of most size for their price are summed instead, until they cost k.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

_ROUNDING = 1e-12


class Grouping:
    """Disjoint groups over the flattened weights. A weight in group -1 is always kept.

    ``prices`` may be in any currency.
    """

    def __init__(self, group_of: np.ndarray, scale: np.ndarray, prices: np.ndarray | None = None) -> None:
        self.group_of = group_of.ravel()
        self.scale = scale  # a_g
        self.n_groups = len(scale)
        self.kept = np.flatnonzero(self.group_of < 0)
        self.members = np.argsort(self.group_of, kind="stable")[len(self.kept) :]  # group by group
        self.member_group = self.group_of[self.members]
        self.member_scale = scale[self.member_group]
        self.counts = np.bincount(self.member_group, minlength=self.n_groups)
        self.starts = np.cumsum(self.counts) - self.counts
        self.singletons = len(self.members) == self.n_groups
        self.price = _relative(np.ones(self.n_groups) if prices is None else prices)  # p_g
        self.is_priced = bool((self.price != 1).any())
        self.has_free = not self.price.all()

    def sizes(self, coef: np.ndarray) -> np.ndarray:
        """s_g = a_g Σ |w_i|."""
        magnitudes = np.abs(coef.take(self.members))
        return self.scale * (magnitudes if self.singletons else np.add.reduceat(magnitudes, self.starts))

    def thresholds(self, beta: np.ndarray) -> np.ndarray:
        """a_g β_g for each weight."""
        result = np.zeros(len(self.group_of))
        result[self.members] = self.member_scale * beta[self.member_group]
        return result


def _relative(prices: np.ndarray) -> np.ndarray:
    """Scaled to a mean of 1, unless all are 0. Equal prices give exactly 1."""
    if not prices.any():
        return np.zeros(len(prices))
    shares = prices / prices.max()
    return shares / shares.mean()


@dataclass(frozen=True, eq=False)
class Response:
    """The 2-norm weights that a pull z gives, with the best β for it."""

    coef: np.ndarray
    beta: np.ndarray
    level_moves: bool  # whether ε follows z, which it does while the budget binds


@dataclass(frozen=True, eq=False)
class FixedDirections:
    """The directions in which the weights do not follow a small change in z; in the others they go half way.

    A tied group keeps its size on ε, so that direction is lost to it; all of them follow ε together.
    """

    fixed: np.ndarray  # the weights at 0, and those alone in a tied group
    shared: np.ndarray  # the other weights of tied groups
    lost: sparse.csr_matrix | None  # (shared, their groups): unit vectors
    together: np.ndarray | None  # over all the weights: the unit vector that is given back

    @cached_property
    def _lost_rows(self) -> sparse.csc_matrix:
        assert self.lost is not None
        return self.lost.T

    def with_intercepts(self, n_columns: int) -> "FixedDirections":
        """The same, when each row of weights ends in an intercept."""
        together = self.together
        if together is not None:
            together = np.pad(together.reshape(-1, n_columns), ((0, 0), (0, 1))).ravel()
        fixed, shared = (weights + weights // n_columns for weights in (self.fixed, self.shared))
        return FixedDirections(fixed, shared, self.lost, together)

    def remove_from(self, coef: np.ndarray) -> np.ndarray:
        return self.remove_from_columns(coef.reshape(-1, 1)).reshape(coef.shape)

    def remove_from_columns(self, vectors: np.ndarray) -> np.ndarray:
        """In place."""
        along = None if self.together is None else self.together @ vectors
        vectors[self.fixed] = 0
        if self.lost is not None:
            vectors[self.shared] -= self.lost @ (self._lost_rows @ vectors[self.shared])
        if self.together is not None:
            vectors += self.together[:, None] * along
        return vectors


@dataclass(frozen=True, eq=False)
class Penalty:
    """Ω(w) + λ (k ε + Σ (s_g - p_g ε)₊), at the best ε ≥ 0. With ``epsilon`` given, k is absent."""

    norm: int
    grouping: Grouping
    lam: float = 0.0
    k: float = 0.0
    epsilon: float | None = None

    @property
    def is_plain(self) -> bool:
        """Whether only the norm is left."""
        buys_nothing = self.epsilon is None and self.k == 0 and not self.grouping.has_free
        return self.lam == 0 or self.grouping.n_groups == 0 or buys_nothing

    @property
    def allowance(self) -> float:
        """What the selected groups may cost: k, and the rounding of a sum of prices."""
        return self.k * (1 + _ROUNDING)

    def level(self, sizes: np.ndarray) -> float:
        """The smallest optimal ε."""
        if self.epsilon is not None:
            return self.epsilon
        if self.grouping.is_priced:
            paid = self.grouping.price > 0
            price = self.grouping.price[paid]
            ratios = sizes[paid] / price
            order = np.argsort(-ratios)
            affordable = price[order].cumsum().searchsorted(self.allowance, side="right")
            return float(ratios[order[affordable]]) if affordable < len(order) else 0.0
        place = len(sizes) - 1 - int(self.k)
        return float(np.partition(sizes, place)[place]) if place >= 0 else 0.0

    def value(self, coef: np.ndarray) -> float:
        norm = np.vdot(coef, coef) if self.norm == 2 else np.abs(coef.take(self.grouping.members)).sum()
        if self.is_plain:
            return float(norm)
        sizes = self.grouping.sizes(coef)
        level = self.level(sizes)
        excess = np.maximum(sizes - self.grouping.price * level, 0)
        return float(norm + self.lam * (self.k * level + excess.sum()))

    def charge(self, beta: np.ndarray) -> float:
        """What a given ε takes from the dual."""
        return self.epsilon * float(self.grouping.price @ beta) if self.epsilon else 0.0

    def feasible(self, beta: np.ndarray) -> np.ndarray:
        beta = np.minimum(np.maximum(beta, 0), self.lam)
        price = self.grouping.price
        total = price @ beta
        if self.epsilon is None and total > self.lam * self.k:
            return np.where(price > 0, beta * (self.lam * self.k / total), beta)
        return beta

    def respond(self, pull: np.ndarray) -> Response:
        """Maximise z·w minus the 2-norm penalty: w = ½ sign(z) (|z| - a β)₊."""
        groups = self.grouping
        if self.is_plain:
            return Response(pull / 2, np.zeros(groups.n_groups), False)
        magnitudes = np.abs(pull.take(groups.members))
        beta, level = (self._single_multipliers if groups.singletons else self._group_multipliers)(magnitudes)
        shrunk = np.maximum(np.abs(pull) - groups.thresholds(beta).reshape(pull.shape), 0)
        return Response(np.copysign(shrunk / 2, pull), beta, self.epsilon is None and level > 0)

    def held(self, response: Response) -> FixedDirections:
        groups, coef = self.grouping, response.coef.ravel()
        pressed = (response.beta[groups.member_group] > 0).nonzero()[0]
        weights, group = groups.members[pressed], groups.member_group[pressed]
        is_zero = coef[weights] == 0
        is_tied = (response.beta[group] < self.lam) & ~is_zero
        tied, group = weights[is_tied], group[is_tied]
        counts, signs = np.bincount(group)[group], np.sign(coef[tied])
        lost = together = None
        if (shares := counts > 1).any():
            column = np.cumsum(np.diff(group[shares], prepend=-1) > 0) - 1
            entries = signs[shares] / np.sqrt(counts[shares])
            lost = sparse.csr_matrix(
                (entries, column, np.arange(len(column) + 1)), (len(column), column[-1] + 1)
            )
        if response.level_moves and groups.price[group].any():
            together, entries = (
                np.zeros(len(coef)),
                signs * groups.price[group] / (counts * groups.scale[group]),
            )
            together[tied] = entries / np.sqrt(entries @ entries)
        return FixedDirections(
            np.concatenate([weights[is_zero], tied[~shares]]), tied[shares], lost, together
        )

    def _single_multipliers(self, magnitudes: np.ndarray) -> tuple[np.ndarray, float]:
        scale, price = self.grouping.scale, self.grouping.price
        tops, slopes = scale * magnitudes / 2, 2 / scale**2
        level = self.epsilon
        if level is None:
            bottoms = np.maximum(tops - self.lam / slopes, 0)
            near = tops > price * self.level(bottoms)  # the others stay below ε whatever β is
            level = self._spend(tops[near], bottoms[near], slopes[near], price[near])
        return np.minimum(np.maximum((tops - price * level) * slopes, 0), self.lam), level

    def _group_multipliers(self, magnitudes: np.ndarray) -> tuple[np.ndarray, float]:
        groups = self.grouping
        group, scale, price = groups.member_group, groups.member_scale, groups.price[groups.member_group]
        magnitudes = magnitudes[np.lexsort((-magnitudes, group))]
        rank = np.arange(1, len(group) + 1) - groups.starts[group]
        running = np.cumsum(magnitudes)
        running -= (running - magnitudes)[groups.starts][group]
        level = self.epsilon
        if level is None:
            # While a group's `rank` largest weights are non-zero, its size falls linearly in β.
            following = np.where(rank == groups.counts[group], 0, np.roll(magnitudes, -1))
            live = following < scale * self.lam
            tops = scale * (running - rank * following) / 2
            bottoms = scale * (running - rank * np.minimum(magnitudes, scale * self.lam)) / 2
            slopes = (2 / (scale**2 * rank))[live]
            level = self._spend(tops[live], bottoms[live], slopes, price[live])
        beta = np.maximum.reduceat((running - 2 * level * price / scale) / (rank * scale), groups.starts)
        return np.minimum(np.maximum(beta, 0), self.lam), level

    def _spend(self, tops: np.ndarray, bottoms: np.ndarray, slopes: np.ndarray, price: np.ndarray) -> float:
        """The ε ≥ 0 at which Σ p β reaches λk. A β rises at its slope while p ε falls from top to bottom."""
        if self.grouping.is_priced:
            tops, bottoms, slopes, price = (part[price > 0] for part in (tops, bottoms, slopes, price))
            tops, bottoms, slopes = tops / price, bottoms / price, slopes * price**2
        knots, slope_changes = np.concatenate([tops, bottoms]), np.concatenate([slopes, -slopes])
        order = np.argsort(-knots)
        knots, slopes = knots[order], np.cumsum(slope_changes[order])
        spent = np.cumsum(slopes[:-1] * (knots[:-1] - knots[1:]))
        over = spent > self.lam * self.k
        if not over.any():
            return 0.0
        piece = over.argmax()
        return max(0.0, float(knots[piece + 1] + (spent[piece] - self.lam * self.k) / slopes[piece]))
