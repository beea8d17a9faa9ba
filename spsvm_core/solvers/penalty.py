"""The weights' side of the problem: a norm, plus λ times the sum of the k largest group sizes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from spsvm_core.solvers.loss import Matrix, gram


class Grouping:
    """Disjoint groups over the flattened weights. A weight in group -1 is always kept."""

    def __init__(self, group_of: np.ndarray, scale: np.ndarray) -> None:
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

    def sizes(self, coef: np.ndarray) -> np.ndarray:
        """s_g = a_g Σ |w_i|."""
        magnitudes = np.abs(coef.take(self.members))
        return self.scale * (magnitudes if self.singletons else np.add.reduceat(magnitudes, self.starts))

    def thresholds(self, beta: np.ndarray) -> np.ndarray:
        """a_g β_g for each weight."""
        result = np.zeros(len(self.group_of))
        result[self.members] = self.member_scale * beta[self.member_group]
        return result


@dataclass(frozen=True, eq=False)
class Response:
    """The 2-norm weights that a pull z gives, with the best β for it."""

    coef: np.ndarray
    beta: np.ndarray
    level_moves: bool  # whether ε follows z, which it does while the budget binds


@dataclass(frozen=True, eq=False)
class Penalty:
    """Ω(w) + λ (k ε + Σ (s_g - ε)₊), at the best ε ≥ 0; with ``epsilon`` given, the term in k is absent."""

    norm: int
    grouping: Grouping
    lam: float = 0.0
    k: float = 0.0
    epsilon: float | None = None

    @property
    def is_plain(self) -> bool:
        """Whether only the norm is left."""
        return self.lam == 0 or self.grouping.n_groups == 0 or (self.epsilon is None and self.k == 0)

    def level(self, sizes: np.ndarray) -> float:
        """The smallest optimal ε."""
        if self.epsilon is not None:
            return self.epsilon
        place = len(sizes) - 1 - int(self.k)
        return float(np.partition(sizes, place)[place]) if place >= 0 else 0.0

    def value(self, coef: np.ndarray) -> float:
        norm = np.vdot(coef, coef) if self.norm == 2 else np.abs(coef.take(self.grouping.members)).sum()
        if self.is_plain:
            return float(norm)
        sizes = self.grouping.sizes(coef)
        level = self.level(sizes)
        return float(norm + self.lam * (self.k * level + np.maximum(sizes - level, 0).sum()))

    def feasible(self, beta: np.ndarray) -> np.ndarray:
        beta = np.minimum(np.maximum(beta, 0), self.lam)
        total = beta.sum()
        if self.epsilon is None and total > self.lam * self.k:
            return beta * (self.lam * self.k / total)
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

    def curvature(self, moves: Matrix, response: Response) -> np.ndarray:
        """D (∂w/∂z) Dᵀ, for the rows D of ``moves``."""
        if self.is_plain:
            return gram(moves) / 2
        groups, coef, beta = self.grouping, response.coef.ravel(), response.beta
        member_beta = beta[groups.member_group]
        zero = coef[groups.members] == 0
        # A tied group keeps its size on ε, so that direction is lost to it; all of them follow ε together.
        is_tied = (member_beta > 0) & (member_beta < self.lam) & ~zero
        tied, group = groups.members[is_tied], groups.member_group[is_tied]
        counts = np.bincount(group)[group]
        follows = np.ones(len(coef), bool)
        follows[groups.members[zero & (member_beta > 0)]] = False
        follows[tied[counts == 1]] = False
        result = gram(moves if follows.all() else moves[:, follows])
        signs = np.sign(coef[tied])
        if (shared := counts > 1).any():
            _, column = np.unique(group[shared], return_inverse=True)
            entries = signs[shared] / np.sqrt(counts[shared])
            lost = sparse.csr_matrix((entries, (tied[shared], column)), (len(coef), column.max() + 1))
            result -= gram(moves @ lost)
        if response.level_moves and len(tied):
            together = np.zeros(len(coef))
            together[tied] = signs / (counts * groups.scale[group])
            along = moves @ together
            result += np.outer(along, along / (together @ together))
        return result / 2

    def _single_multipliers(self, magnitudes: np.ndarray) -> tuple[np.ndarray, float]:
        scale = self.grouping.scale
        tops, slopes = scale * magnitudes / 2, 2 / scale**2
        level = self.epsilon
        if level is None:
            bottoms = np.maximum(tops - self.lam / slopes, 0)
            near = tops > self.level(bottoms)  # the others stay below ε whatever β is
            knots = np.concatenate([tops[near], bottoms[near]])
            level = self._spend(knots, np.concatenate([slopes[near], -slopes[near]]))
        return np.minimum(np.maximum((tops - level) * slopes, 0), self.lam), level

    def _group_multipliers(self, magnitudes: np.ndarray) -> tuple[np.ndarray, float]:
        groups = self.grouping
        group, scale = groups.member_group, groups.member_scale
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
            level = self._spend(
                np.concatenate([tops[live], bottoms[live]]), np.concatenate([slopes, -slopes])
            )
        beta = np.maximum.reduceat((running - 2 * level / scale) / (rank * scale), groups.starts)
        return np.minimum(np.maximum(beta, 0), self.lam), level

    def _spend(self, knots: np.ndarray, slope_changes: np.ndarray) -> float:
        """The ε ≥ 0 at which Σβ, which rises piecewise linearly as ε falls, reaches λk."""
        order = np.argsort(-knots)
        knots, slopes = knots[order], np.cumsum(slope_changes[order])
        spent = np.cumsum(slopes[:-1] * (knots[:-1] - knots[1:]))
        over = spent > self.lam * self.k
        if not over.any():
            return 0.0
        piece = over.argmax()
        return max(0.0, float(knots[piece + 1] + (spent[piece] - self.lam * self.k) / slopes[piece]))
