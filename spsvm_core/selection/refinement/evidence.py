"""The evidence for a structure: Laplace's approximation to minus its log marginal likelihood.

    E = min over w of [ loss(w) + ½ Σ w_j²/v_j ]  +  ½ ln det H  +  ½ Σ ln v_j  +  the extras' costs

v_j is the prior variance of term j, and H the Hessian of the bracket at its minimum. Lower is better.
For a numeric label the bracket is (N/2) ln(RSS + Σ w_j²/v_j). Many classes share one curvature in H.

That bracket takes the noise to be the same in every row. With counts and skewed labels it is not, and a pair
can gain much by fitting a few noisy rows. So E also charges for the freedom that is spent on such rows.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spsvm_core.frames import dense
from spsvm_core.selection.dependence import shared_inflation
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.basis import Basis, Layout
from spsvm_core.selection.refinement.ridge import (
    MOST_FACTORED,
    ROUNDING,
    RidgeFit,
    hessians,
    inverse_roots,
    minimise,
)
from spsvm_core.selection.refinement.structure import Extra, Structure
from spsvm_core.tasks.losses import Loss

# A fit stops when a Newton step lowers E by less than this.
ROUGH, FINE = 0.3, 1e-2
_FINE_BY_ROW = 2e-6  # on few rows, a small fall in the loss still moves the weights
_ROUGH_BY_ROW = 1 / 2000  # with many rows, a smaller change is not worth having
_DOUBT = 1.0  # how far E may be off before its Hessian is computed afresh
_LEAST_VARIANCE = 1 / 64
_MOST_VARIANCE = 64.0  # of a weight, in the units of the score
# Among more columns than rows, some list fits by chance, and would argue for a ridge that is too weak.
_MOST_WIDE_VARIANCE = 1.0
_UNEVEN_CHARGE = 2.0  # about what the determinant charges for a weight
_MOST_DETERMINED = 1000  # terms or rows; above both, the determinant is that of the diagonal


def effective_loss(design: DesignMatrix, weights: np.ndarray) -> tuple[Loss, float]:
    """The task's loss, with each row's weight cut to the evidence that it carries; and the mean inflation."""
    counts = np.ones(len(weights)) if design.frequencies is None else design.frequencies
    # Unequal class weights make chance gains larger, as if there were only Kish's effective number of rows.
    weights = counts * weights * (counts @ weights) / (counts @ weights**2)
    loss = design.task.loss(design.y, weights)
    if design.units is None:
        return loss, 1.0
    constant = minimise(
        loss, np.ones((1, len(weights))), np.array([1e-6]), np.zeros((loss.n_scores, 1)), FINE
    )
    inflation = shared_inflation(design, constant.slopes.gradient)
    return design.task.loss(design.y, weights / inflation), float(inflation.mean())


class Without(NamedTuple):
    """A fit's quadratic model, with each of some sets of its terms taken out in turn."""

    rises: np.ndarray  # (sets,): how much higher E would be, before any cost is saved
    directions: np.ndarray  # (terms, all the sets' terms): orthonormal within a set, after `Trial.root`
    shifts: np.ndarray  # (all the sets' terms, scores): the fit's weights along those directions
    starts: np.ndarray  # (sets,): where each set begins among them


@dataclass(eq=False)
class Trial:
    """One structure, fitted."""

    structure: Structure
    layout: Layout
    terms: Any  # (terms, N)
    fit: RidgeFit
    evidence: float
    precision: float  # how much E moves for a unit of the loss: 1, or one over the noise's variance
    freedom: int  # how many free weights a term has
    curvature: np.ndarray  # (N,)
    # H, and the R whose RᵀR is its inverse. Both are None if there are too many terms.
    hessian: np.ndarray | None
    root: np.ndarray | None
    uneven_charge: float = 0.0  # the part of `evidence` that no quadratic model foresees
    scan: Any = None  # of the candidates against this fit, once it is made

    @property
    def size(self) -> int:
        return len(self.structure.groups)

    @cached_property
    def determined(self) -> np.ndarray:
        """For each term, the share of its weight that the data fix, and not the prior."""
        assert self.root is not None
        return np.maximum(1 - np.einsum("ij,ij->j", self.root, self.root) * self.layout.ridge, 1e-6)

    def without(self, sets: Sequence[np.ndarray]) -> Without:
        """Each set holds one term or more, by their places in the layout."""
        assert self.root is not None
        terms, sizes = np.concatenate(sets), [len(own) for own in sets]
        directions, shifts = self.root[:, terms], self.fit.coef[:, terms].T
        lengths = np.sqrt(np.einsum("ij,ij->j", directions, directions))
        directions, shifts, starts = directions / lengths, shifts / lengths[:, None], np.cumsum(sizes) - sizes
        for start, size in zip(starts.tolist(), sizes, strict=True):
            if size > 1:
                own = slice(start, start + size)
                (inverse,) = inverse_roots((directions[:, own].T @ directions[:, own])[None])
                directions[:, own], shifts[own] = directions[:, own] @ inverse.T, inverse @ shifts[own]
                lengths[own] /= inverse.diagonal()
        refund = self.freedom * np.log(lengths**2 * self.layout.ridge[terms])
        rises = 0.5 * np.add.reduceat(self.precision * (shifts**2).sum(axis=1) + refund, starts)
        return Without(rises, directions, shifts, starts)


class _Draft(NamedTuple):
    structure: Structure
    layout: Layout
    terms: Any
    fit: RidgeFit
    evidence: float  # to within _DOUBT


class Evidence:
    """Fits structures on one design, and judges them."""

    def __init__(self, basis: Basis, loss: Loss) -> None:
        self.basis, self.loss = basis, loss.in_single_precision()
        self._most_variance = _MOST_WIDE_VARIANCE if basis.is_wide else _MOST_VARIANCE
        self._rough = max(ROUGH, _ROUGH_BY_ROW * basis.n_rows)

    def trial(self, structure: Structure, near: Trial | None = None, tolerance: float = ROUGH) -> Trial:
        """Starts from the weights of `near`."""
        return self._judged(self._draft(structure, near, tolerance))

    def resumed(self, structure: Structure, coef: np.ndarray, is_fitted: bool) -> Trial:
        """From what `polished` gave. `is_fitted` if that was under this same loss."""
        layout, Z = self.basis.terms(structure)
        fit = RidgeFit.at(self.loss, Z, layout.ridge, coef)
        near = self._judged(_Draft(structure, layout, Z, fit, 0.0))
        return near if is_fitted and near.root is not None else self.trial(structure, near)

    def best(
        self, structures: Iterable[Structure], near: Trial, to_beat: float = np.inf, tolerance: float = 0.0
    ) -> Trial | None:
        """The trial of the one with the lowest E, unless that is not under `to_beat`."""
        best, lowest = None, to_beat + _DOUBT
        for structure in structures:
            draft = self._draft(structure, near, tolerance or self._rough, lowest)
            if best is None or draft.evidence < best.evidence:
                best, lowest = draft, min(lowest, draft.evidence)
        if best is None or best.evidence > lowest:
            return None
        trial = self._judged(best)
        return trial if trial.evidence < to_beat else None

    def _draft(
        self, structure: Structure, near: Trial | None, tolerance: float, to_beat: float = np.inf
    ) -> _Draft:
        """The Hessian of `near`, bordered by the new terms, steers the fit and stands in for its own."""
        loss, (layout, Z) = self.loss, self.basis.terms(structure)
        start = np.zeros((loss.n_scores, len(layout.ridge)))
        if near is not None:
            places, tolerance = _places_in(near, structure, layout), tolerance / near.precision
            start[:, places >= 0] = near.fit.coef[:, places[places >= 0]]
        if near is None or near.hessian is None or len(layout.ridge) > MOST_FACTORED:
            draft = _Draft(structure, layout, Z, minimise(loss, Z, layout.ridge, start, tolerance), 0.0)
            return draft._replace(evidence=self._evidence(draft, self._log_determinant(draft)))

        (root,) = inverse_roots(_bordered(near, places, dense(Z), layout.ridge)[None])
        charges = layout.cost - 0.5 * loss.freedom * np.log(root.diagonal() ** 2 * layout.ridge).sum()
        charges += near.uneven_charge
        fit = minimise(loss, Z, layout.ridge, start, tolerance, root, to_beat - charges + 2 * _DOUBT)
        # A closer fit has less curvature, which lowers the determinant in each direction that the data fix.
        determined = len(root) - np.einsum("ij,ij->j", root, root) @ layout.ridge
        charges += 0.5 * loss.freedom * determined * np.log(self._curvature(fit).sum() / near.curvature.sum())
        return _Draft(structure, layout, Z, fit, float(loss.criterion(fit.value) + charges))

    def _judged(self, draft: _Draft) -> Trial:
        (structure, layout, Z, fit, evidence), loss = draft, self.loss
        curvature, hessian, root, uneven = self._curvature(fit), None, None, 0.0
        if len(layout.ridge) <= MOST_FACTORED:
            (hessian,) = hessians(dense(Z), curvature[None], layout.ridge)
            (root,) = inverse_roots(hessian[None])
            if loss.assumes_even_noise:
                leverages = curvature * np.square(root.astype(np.float32) @ dense(Z)).sum(axis=0)
                uneven = _UNEVEN_CHARGE * loss.uneven_freedom(fit.slopes, leverages)
            evidence = uneven + self._evidence(draft, -np.log(root.diagonal() ** 2 * layout.ridge).sum())
        nudge = 1e-4 * abs(fit.value) + 1e-9
        precision = max(
            round(float(loss.criterion(fit.value + nudge) - loss.criterion(fit.value)) / nudge, 3), 1e-3
        )
        return Trial(
            structure, layout, Z, fit, evidence, precision, loss.freedom, curvature, hessian, root, uneven
        )

    def _curvature(self, fit: RidgeFit) -> np.ndarray:
        return fit.slopes.curvature.sum(axis=0) / self.loss.freedom + 1e-12

    def _evidence(self, draft: _Draft, log_determinant: float) -> float:
        bracket = self.loss.criterion(draft.fit.value)
        return float(bracket + 0.5 * self.loss.freedom * log_determinant + draft.layout.cost)

    def _log_determinant(self, draft: _Draft) -> float:
        """ln det H + Σ ln v, by whichever side of the terms is the shorter."""
        scaled, roots = (
            sparse.diags(draft.layout.ridge**-0.5) @ draft.terms,
            self._curvature(draft.fit) ** 0.5,
        )
        scaled = scaled.multiply(roots).tocsr() if sparse.issparse(scaled) else scaled * roots
        if min(scaled.shape) > _MOST_DETERMINED:
            return float(
                np.log1p((scaled.power(2) if sparse.issparse(scaled) else scaled**2).sum(axis=1)).sum()
            )
        gram = dense(scaled @ scaled.T if scaled.shape[0] < scaled.shape[1] else scaled.T @ scaled)
        return float(np.linalg.slogdet(gram + np.eye(len(gram)))[1])

    def polished(self, trial: Trial) -> tuple[Structure, np.ndarray]:
        """A trial's structure with its variances moved once more, and the weights, fitted to the end."""
        structure, blocks, ridge = self.retuned(trial)[0], trial.layout.blocks, trial.layout.ridge.copy()
        ridge[trial.layout.lines] = 1 / structure.line_variance
        for extra, block in zip(structure.weighted_extras, blocks.values(), strict=True):
            ridge[block] = 1 / extra.variance
        tolerance = min(FINE, _FINE_BY_ROW * self.basis.n_rows) / trial.precision
        fit = minimise(self.loss, trial.terms, ridge, trial.fit.coef, tolerance, trial.root)
        return structure, fit.coef

    def retuned(self, trial: Trial) -> tuple[Structure, float]:
        """With each block's variance moved by MacKay's update, and about how much that would lower E."""
        layout, structure = trial.layout, trial.structure
        if trial.root is None or not len(layout.columns):
            return structure, 0.0
        starts = [1, *(block.start for block in layout.blocks.values())]
        determined = trial.freedom * np.add.reduceat(trial.determined, starts)
        squares = trial.precision * np.add.reduceat((trial.fit.coef**2).sum(axis=0), starts)
        old = 1 / layout.ridge[starts]
        new = (squares / determined).clip(_LEAST_VARIANCE, self._most_variance * max(trial.precision, 1))
        gain = 0.5 * (squares * (1 / old - 1 / new) - determined * np.log(new / old)).sum()
        line_variance, *others = new.tolist()
        extras = (extra._replace(variance=v) for extra, v in zip(layout.blocks, others, strict=True))
        return structure._replace(line_variance=line_variance).adding(extras), float(gain)

    def terms_of(self, trial: Trial, groups: Sequence[int]) -> tuple[list[np.ndarray], np.ndarray]:
        """For each of a trial's groups: the terms that would leave with it, and the costs that would."""
        basis, layout = self.basis, trial.layout
        holders, sets, costs = basis.holders(trial.structure.groups), [], np.zeros(len(groups))
        by_column: dict[int, list[Extra]] = {}
        for extra in layout.blocks:
            for column in extra.columns:
                by_column.setdefault(column, []).append(extra)
        for place, group in enumerate(groups):
            columns = [column for column in basis.lines_of(group).tolist() if holders[column] == 1]
            extras = dict.fromkeys(extra for column in columns for extra in by_column.get(column, ()))
            blocks = (np.arange(layout.blocks[extra].start, layout.blocks[extra].stop) for extra in extras)
            sets.append(np.concatenate([1 + np.searchsorted(layout.columns, columns), *blocks]))
            costs[place] = sum(extra.cost(layout.n_features) for extra in extras)
        return sets, costs

    def missed(self, trial: Trial, groups: Sequence[int]) -> np.ndarray:
        """About how much higher E would be without each group."""
        sets, costs = self.terms_of(trial, groups)
        rises, is_own = np.zeros(len(groups)), np.array([len(terms) > 0 for terms in sets], bool)
        if trial.root is None:  # the penalty is a lower bound
            penalties = 0.5 * trial.precision * (trial.fit.coef**2).sum(axis=0) * trial.layout.ridge
            rises = np.array([penalties[terms].sum() for terms in sets])
        elif is_own.any():
            rises[is_own] = trial.without([terms for terms in sets if len(terms)]).rises
        return rises - costs


def _places_in(near: Trial, structure: Structure, layout: Layout) -> np.ndarray:
    """For each term of a structure, its place among those of `near`, or −1."""
    known, places = near.layout, np.full(len(layout.ridge), -1)
    places[0] = 0
    if len(known.columns):
        found = np.searchsorted(known.columns, layout.columns).clip(max=len(known.columns) - 1)
        places[layout.lines] = np.where(known.columns[found] == layout.columns, 1 + found, -1)
    blocks = {extra[:3]: block for extra, block in known.blocks.items()}
    for columns, _ in structure.forms("tails").items() ^ near.structure.forms("tails").items():
        places[layout.lines][layout.columns == columns[0]] = -1
        blocks = {key: block for key, block in blocks.items() if key[:2] != ("curve", columns)}
    for extra, block in layout.blocks.items():
        if (old := blocks.get(extra[:3])) is not None:
            places[block] = range(old.start, old.stop)
    return places


def _bordered(near: Trial, places: np.ndarray, Z: np.ndarray, ridge: np.ndarray) -> np.ndarray:
    """The Hessian of the terms Z at the curvature of `near`. Only the rows of new terms are computed."""
    assert near.hessian is not None
    hessian, new = near.hessian[places][:, places], np.flatnonzero(places < 0)
    hessian[new] = (Z[new] * near.curvature.astype(np.float32)) @ Z.T
    hessian[:, new] = hessian[new].T
    diagonal = hessian.ravel("K")[:: len(hessian) + 1]
    diagonal += ridge - np.where(places < 0, -ROUNDING * diagonal, near.layout.ridge[places])
    return hessian
