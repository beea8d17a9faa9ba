"""What adding or dropping terms would do to a fit, by its quadratic model: the score test and Wald's."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from spsvm_core.selection.refinement.basis import Basis
from spsvm_core.selection.refinement.ridge import (
    MOST_FACTORED,
    ROUNDING,
    RidgeFit,
    dense,
    hessians,
    inverse_roots,
)
from spsvm_core.tasks.losses import Loss

_LARGEST_BLOCK = 256  # a larger group's columns are scored one by one
_MOST_MOVING = 200  # the weights of a larger fit are taken to stay still, which understates the gains
_CHUNK_CELLS = 250_000


class Gains(NamedTuple):
    """How much each would lower the loss, less its cost."""

    groups: np.ndarray  # with those of its extras that pay
    extras: np.ndarray  # beyond its line


class Screen:
    """Scores every group and extra against a fit in one pass over the basis, and fits none of them."""

    def __init__(self, basis: Basis, loss: Loss) -> None:
        self._basis, self._loss = basis, loss
        self._squares = basis.matrix.power(2) if sparse.issparse(basis.matrix) else np.square(basis.matrix)
        starts = np.cumsum(basis.sizes) - basis.sizes
        blocks = np.flatnonzero((basis.sizes > 1) & (basis.sizes <= _LARGEST_BLOCK))
        lines = {group: basis.member_line[starts[group] :][: basis.sizes[group]] for group in blocks.tolist()}
        self._groups = list(self._batches(lines))
        self._extras = list(
            self._batches({i: np.append(e.line, e.terms) for i, e in enumerate(basis.extras)})
        )

    def _batches(self, blocks: dict[int, np.ndarray]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Blocks of one size, a few at a time: their numbers, and their terms as (blocks, size)."""
        for size in sorted({len(terms) for terms in blocks.values()}):
            numbers = [number for number, terms in blocks.items() if len(terms) == size]
            room = max(1, _CHUNK_CELLS // (size * max(size, self._basis.matrix.shape[1])))
            for first in range(0, len(numbers), room):
                some = numbers[first : first + room]
                yield np.array(some), np.array([blocks[number] for number in some])

    def gains(self, terms: np.ndarray, fit: RidgeFit) -> Gains:
        basis, matrix = self._basis, self._basis.matrix
        # The classes share one curvature, so that a scan costs little more for thirty than for two.
        curvature = (fit.slopes.curvature.sum(axis=0) / self._loss.freedom + 1e-12).astype(np.float32)
        moving = terms if len(terms) <= _MOST_MOVING else terms[:1]
        Z = dense(matrix[moving])
        (root,) = inverse_roots(hessians(Z, curvature[None], basis.ridge[moving]))
        products = matrix @ np.vstack([fit.slopes.gradient, Z * curvature], dtype=np.float32).T
        pull = products[:, : self._loss.n_scores].astype(float)
        pull[terms] = 0
        explained = products[:, self._loss.n_scores :] @ root.T.astype(np.float32)
        own = self._squares @ curvature
        ridge = basis.ridge + ROUNDING * own
        left = np.maximum(own - np.einsum("ij,ij->i", explained, explained), 0)
        of_terms = 0.5 * np.einsum("ij,ij->i", pull, pull) / (left + ridge)

        def of_blocks(blocks: np.ndarray) -> np.ndarray:
            values = dense(matrix[blocks.ravel()]).reshape(*blocks.shape, -1)
            shared, diagonal = explained[blocks], np.arange(blocks.shape[1])
            information = (values * curvature) @ values.mT - (shared @ shared.mT).astype(float)
            information[:, diagonal, diagonal] += ridge[blocks]
            return 0.5 * (pull[blocks] * np.linalg.solve(information, pull[blocks])).sum(axis=(1, 2))

        def in_criterion(gains: np.ndarray) -> np.ndarray:
            return self._loss.criterion(fit.value) - self._loss.criterion(fit.value - gains)

        groups = np.bincount(basis.member_group, of_terms[basis.member_line], basis.n_groups)
        for numbers, blocks in self._groups:
            groups[numbers] = of_blocks(blocks)
        extras = np.zeros(len(basis.extras))
        for numbers, blocks in self._extras:
            extras[numbers] = of_blocks(blocks)
        extras = in_criterion(extras) - in_criterion(of_terms[basis.extra_lines]) - basis.extra_costs
        paying = np.bincount(basis.extra_lines, np.maximum(extras, 0), len(basis.ridge))
        paying[terms] = 0
        with_extras = np.bincount(basis.member_group, paying[basis.member_line], basis.n_groups)
        return Gains(in_criterion(groups) + with_extras - basis.group_costs, extras)

    def losses(self, terms: np.ndarray, fit: RidgeFit, blocks: Sequence[np.ndarray]) -> np.ndarray:
        """How much the loss would rise without each block of the fit's terms."""
        ridge, places = self._basis.ridge[terms], [np.searchsorted(terms, block) for block in blocks]
        if len(terms) > MOST_FACTORED:
            rises = [(fit.coef[:, place] ** 2 * ridge[place]).sum() for place in places]  # a lower bound
        else:
            roots = inverse_roots(hessians(dense(self._basis.matrix[terms]), fit.slopes.curvature, ridge))
            inverses = roots.mT @ roots
            singly = (fit.coef**2 / inverses.diagonal(axis1=1, axis2=2)).sum(axis=0)

            def jointly(place: np.ndarray) -> float:
                coef = fit.coef[:, place, None]
                return float(np.vdot(coef, np.linalg.solve(inverses[:, place[:, None], place], coef)))

            rises = [singly[place].sum() if len(place) < 2 else jointly(place) for place in places]
        return self._loss.criterion(fit.value + 0.5 * np.array(rises)) - self._loss.criterion(fit.value)
