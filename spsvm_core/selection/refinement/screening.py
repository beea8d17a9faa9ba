"""How much each group, curve or pair that a fit lacks would lower its E, without fitting any of them.

A term with pull u on the fit's residuals, and with information e that the fit's terms do not share, lowers E
by about ½ [u²/(e + 1/v) − ln(1 + v e)]. The terms of a block are made uncorrelated, so that these add up.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from spsvm_core.frames import dense
from spsvm_core.selection.refinement.basis import PAIR_FORMS, Basis
from spsvm_core.selection.refinement.evidence import Trial, Without
from spsvm_core.selection.refinement.ridge import ROUNDING
from spsvm_core.selection.refinement.structure import CURVE_COST, Extra, Structure, pair_cost

_VARIANCES = np.array([0.03, 0.25, 2.0], np.float32)  # that a new extra is scored at
_LARGEST_ROTATED = 256  # a larger group's columns are scored as if they were uncorrelated
_WORTH_COPYING = 0.7  # of the terms; if fewer are wanted, they are taken out before a product
_MOST_SHAPED = 200  # features that may curve or pair


def _gains(trial: Trial, pulls: np.ndarray, information: np.ndarray, variance: Any) -> np.ndarray:
    """Of single terms, from their squared pulls."""
    spread = variance * information
    return 0.5 * (trial.precision * variance * pulls / (1 + spread) - trial.freedom * np.log1p(spread))


def _contrasts(gradient: np.ndarray) -> np.ndarray:
    """The classes' gradients add up to zero, so one row fewer has the same sums of squares."""
    return gradient if len(gradient) == 1 else gradient[1:] - gradient[0] / (1 + len(gradient) ** 0.5)


def _squared(values: Any) -> Any:
    return values.power(2) if sparse.issparse(values) else np.square(values)


def _starts(sizes: Any) -> np.ndarray:
    return (np.cumsum(sizes) - sizes).astype(np.intp)


class Candidates:
    """The terms of all that could join a model on one design. `null` is its fit without any group."""

    def __init__(self, basis: Basis, null: Trial, effects: str) -> None:
        self.basis = basis
        shaped = _shaped_features(basis, null) if effects != "straight" else np.zeros(0, np.intp)
        self.paired = shaped if effects == "auto" else shaped[:0]
        curved = shaped[(basis.profile.n_values[shaped] > 2) & ~basis.is_category[shaped]].tolist()

        # Terms are numbered through the basis's lines, and then through those that are made here.
        made: list[np.ndarray] = []

        def numbered(values: np.ndarray) -> np.ndarray:
            made.append(values)
            return np.arange(len(values)) + basis.lines.shape[0] + sum(map(len, made[:-1]))

        self.group_terms, self.group_owners = basis.members.copy(), basis.owners
        if not sparse.issparse(basis.lines):
            is_used = np.ones(len(basis.members), bool)
            for group in np.flatnonzero((basis.sizes > 1) & (basis.sizes <= _LARGEST_ROTATED)).tolist():
                terms = numbered(_uncorrelated(basis.lines[basis.lines_of(group)]))
                first = np.searchsorted(basis.owners, group)
                self.group_terms[first : first + len(terms)] = terms
                is_used[first + len(terms) : first + basis.sizes[group]] = False
            self.group_terms, self.group_owners = self.group_terms[is_used], basis.owners[is_used]

        self.curved = frozenset(curved)
        blocks = {Extra("blank", (column,)): np.array([mark]) for column, mark in basis.blanks.items()}
        blocks |= {Extra("curve", (column,)): numbered(basis.curve(column).values) for column in curved}
        self.extras = list(blocks)
        self.extra_columns = np.array([extra.columns[0] for extra in blocks], np.intp)
        self.extra_terms = np.concatenate([np.zeros(0, np.intp), *blocks.values()])
        self.extra_starts = _starts([len(terms) for terms in blocks.values()])
        parts = [basis.lines, np.concatenate(made)] if made else [basis.lines]
        self.parts = [(part, _squared(part)) for part in parts]

    @cached_property
    def pair_terms(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The coarse terms of each of `paired` in turn, as (terms, N); their squares; and their counts."""
        sides = [self.basis.side(feature, *PAIR_FORMS[1]).values for feature in self.paired.tolist()]
        terms = np.concatenate(sides)
        return terms, np.square(terms), np.array([len(side) for side in sides])

    def products(self, probes: np.ndarray, structure: Structure) -> np.ndarray:
        """Shape (terms, probes). Those of the structure's own groups may be left at zero."""
        is_out = np.ones(self.basis.n_groups, bool)
        is_out[list(structure.groups)] = False
        is_wanted = np.zeros(sum(terms.shape[0] for terms, _ in self.parts), bool)
        is_wanted[self.group_terms[is_out[self.group_owners]]] = is_wanted[self.extra_terms] = True
        products, first = np.zeros((len(is_wanted), len(probes)), np.float32), 0
        for terms, _ in self.parts:
            own = slice(first, first + terms.shape[0])
            first = own.stop
            if is_wanted[own].mean() > _WORTH_COPYING:
                products[own] = terms @ probes.T
            else:
                products[own][is_wanted[own]] = terms[is_wanted[own]] @ probes.T
        return products

    def by_group(self, of_columns: np.ndarray) -> np.ndarray:
        return np.bincount(self.basis.owners, of_columns[self.basis.members], self.basis.n_groups)


def _uncorrelated(lines: np.ndarray) -> np.ndarray:
    """The lines share one prior, so rotating them changes no model."""
    variances, mixtures = np.linalg.eigh((lines @ lines.T).astype(float))
    return mixtures[:, variances >= 1e-6 * variances[-1]].T.astype(np.float32) @ lines


def _shaped_features(basis: Basis, null: Trial) -> np.ndarray:
    """Those that may curve or pair: of very many, the ones whose line and square tell most alone."""
    found, columns = basis.profile, np.union1d(basis.members, basis.kept)
    columns = columns[(found.spread[columns] > 0) & (np.ptp(found.capped[columns], axis=1) > 0)]
    if np.count_nonzero(found.n_values[columns] > 2) > basis.n_rows:
        columns = np.intersect1d(columns, basis.kept)
    features, room = np.unique(basis.feature_of[columns]), np.clip(10**7 // basis.n_rows, 30, _MOST_SHAPED)
    if len(features) <= room:
        return features
    told, lines = np.zeros(len(columns)), basis.lines[columns]
    for terms in (lines, _squared(lines)):
        sums, squares = (np.asarray(part.sum(axis=1)).ravel() for part in (terms, _squared(terms)))
        pulls = terms @ null.fit.slopes.gradient.T.astype(np.float32)
        told += (pulls**2).sum(axis=1) / (np.maximum(squares - sums**2 / basis.n_rows, 0) + 1)
    told[np.isin(columns, basis.kept)] = np.inf
    of_features = np.bincount(basis.feature_of[columns], told)[features]
    return np.sort(features[np.argsort(-of_features, kind="stable")[:room]])


class PairGains(NamedTuple):
    """Of each of some features with each of some others, before the pair's cost."""

    firsts: np.ndarray
    seconds: np.ndarray
    gains: np.ndarray  # (forms, variances, firsts, seconds), for the two coarsest forms
    best: np.ndarray  # (firsts, seconds)

    def extra(self, first: int, second: int, least_form: int = 0) -> Extra:
        """The pair at those places, in its best form."""
        gains = self.gains[least_form:, :, first, second]
        form, variance = np.unravel_index(gains.argmax(), gains.shape)
        columns = sorted((int(self.firsts[first]), int(self.seconds[second])))
        return Extra("pair", tuple(columns), least_form + int(form), float(_VARIANCES[variance]))


class Scan:
    """Every candidate against one fit, in one pass over their terms."""

    def __init__(self, candidates: Candidates, trial: Trial) -> None:
        # A copy, as the trial keeps its scan, and a circle of the two would wait for the garbage collector.
        self._candidates, self._trial, basis = candidates, replace(trial), candidates.basis
        self._is_listed = basis.holders(trial.structure.groups) > 0
        self._gradient = trial.fit.slopes.gradient.astype(np.float32)
        self._curvature = curvature = trial.curvature.astype(np.float32)
        if trial.root is None:  # the other weights are taken to stay still, which understates the gains
            Z, root = np.ones((1, basis.n_rows), np.float32), np.array([[curvature.sum() ** -0.5]])
        else:
            Z, root = dense(trial.terms), trial.root
        probes = np.empty((len(self._gradient) + len(Z), basis.n_rows), np.float32)
        probes[: len(self._gradient)] = self._gradient
        np.multiply(Z, curvature, out=probes[len(self._gradient) :])
        products = candidates.products(probes, trial.structure)
        own = np.concatenate([squares @ curvature for _, squares in candidates.parts])
        self._pulls = products[:, : len(self._gradient)]
        self._pulls[trial.layout.columns] = 0
        self._shared = products[:, len(self._gradient) :] @ root.T.astype(np.float32)
        self._left = np.maximum(own - np.einsum("ij,ij->i", self._shared, self._shared), 0) + ROUNDING * own
        self.alone, self._extras = self._scored(np.einsum("ij,ij->i", self._pulls, self._pulls), self._left)

    def _scored(self, pulls: np.ndarray, left: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each group's gain with those of its extras that pay, and each extra's at each variance."""
        found, trial = self._candidates, self._trial
        lines = _gains(
            trial, pulls[found.group_terms], left[found.group_terms], trial.structure.line_variance
        )
        groups = np.bincount(found.group_owners, lines, found.basis.n_groups)
        if not found.extras:
            return groups, np.zeros((len(_VARIANCES), 0))
        terms = _gains(trial, pulls[found.extra_terms], left[found.extra_terms], _VARIANCES[:, None])
        extras = np.add.reduceat(terms, found.extra_starts, axis=1) - CURVE_COST
        paying = np.bincount(found.extra_columns, np.maximum(extras.max(axis=0), 0), len(self._is_listed))
        return groups + found.by_group(paying * ~self._is_listed), extras

    def extras(self, columns: np.ndarray) -> list[tuple[float, Extra]]:
        """The curves and blanks of some columns that would pay, with their gains."""
        found, best = self._candidates, self._extras.max(axis=0)
        is_wanted = np.zeros(len(self._is_listed), bool)
        is_wanted[columns] = True
        variances = _VARIANCES[self._extras.argmax(axis=0)]
        return [
            (float(best[i]), found.extras[i]._replace(variance=float(variances[i])))
            for i in np.flatnonzero(is_wanted[found.extra_columns] & (best > 0))
        ]

    def by_pairs(self, guard: float, leaving: np.ndarray | None = None) -> np.ndarray:
        """What each group gains by its best pair, less `guard`, as it is the best of many.

        The columns that are `leaving` are no partners.
        """
        if (pairs := self.pairs) is None:
            return np.zeros(len(self.alone))
        stays = True if leaving is None else (pairs.seconds[:, None] != leaving).all(axis=1)
        of_columns = np.zeros(len(self._is_listed))
        of_columns[pairs.firsts] = self._newcomers_pairs(pairs, guard).max(axis=1, initial=0, where=stays)
        return self._candidates.by_group(of_columns)

    def _newcomers_pairs(self, pairs: PairGains, guard: float) -> np.ndarray:
        gains = pairs.best - pair_cost(len(pairs.seconds) + 1) - guard
        return np.where(self._is_listed[pairs.firsts, None], -np.inf, gains)

    def brought_by(self, group: int, guard: float) -> list[Extra]:
        """The extras that a group should join with."""
        columns = self._candidates.basis.lines_of(group)
        columns = columns[~self._is_listed[columns]]
        extras = [extra for _, extra in self.extras(columns)]
        if (pairs := self.pairs) is not None:
            gains = self._newcomers_pairs(pairs, guard)
            gains[(pairs.firsts[:, None] != columns).all(axis=1)] = -np.inf
            if gains.max() > 0:
                extras.append(pairs.extra(*divmod(int(gains.argmax()), gains.shape[1])))
        return extras

    def in_place_of(self, without: Without, number: int) -> np.ndarray:
        """Each group's gain, without pairs, once one of the sets of terms has left the fit."""
        own = slice(without.starts[number], (*without.starts[1:], None)[number])
        freed = self._shared @ without.directions[:, own].astype(np.float32)
        pulls = self._pulls - freed @ without.shifts[own].astype(np.float32)
        left = self._left + np.einsum("ij,ij->i", freed, freed)
        return self._scored(np.einsum("ij,ij->i", pulls, pulls), left)[0]

    @cached_property
    def pairs(self) -> PairGains | None:
        """Every feature that may pair, with each of those that are listed."""
        is_partner = self._is_listed[self._candidates.paired]
        return self._pair_gains(is_partner) if is_partner.any() else None

    def unlisted_pairs(self) -> PairGains | None:
        """The same with each of the others, to find two that tell only together."""
        is_partner = ~self._is_listed[self._candidates.paired]
        return self._pair_gains(is_partner) if is_partner.any() else None

    def _pair_gains(self, is_partner: np.ndarray) -> PairGains:
        """What a pair shares with the fit's terms is not taken out, which understates its gain."""
        found, (terms, squares, sizes) = self._candidates, self._candidates.pair_terms
        partners = terms[np.repeat(is_partner, sizes)]
        pulls = np.asarray(sum(np.square(terms @ (partners * part).T) for part in _contrasts(self._gradient)))
        information = squares @ (np.square(partners) * self._curvature).T
        of_terms = _gains(self._trial, pulls, information, _VARIANCES[:, None, None])
        is_line = np.repeat(found.basis.is_category[found.paired], sizes)
        is_line[_starts(sizes)] = True
        forms = np.array([of_terms * np.outer(is_line, is_line[np.repeat(is_partner, sizes)]), of_terms])
        forms = np.add.reduceat(
            np.add.reduceat(forms, _starts(sizes[is_partner]), axis=3), _starts(sizes), axis=2
        )
        forms[1] -= Extra("pair", (), 1).cost(0) - pair_cost(0)
        forms[:, :, found.paired[:, None] == found.paired[is_partner]] = -np.inf
        return PairGains(found.paired, found.paired[is_partner], forms, forms.max(axis=(0, 1)))
