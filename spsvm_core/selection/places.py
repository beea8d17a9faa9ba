"""Which places in a list are clear, and who else could fill them.

For a member j of the list S, let b_g = E(S − j) − E(S − j + g) be the log Bayes factor of each group g in j's
place. The place is clear if the mean of exp(b_g) over all the groups exceeds 20: the mean allows for having
searched them all. A group that would gain as much beside j has a place of its own, and counts for nothing
here. The stand-ins are the fewest groups that hold 95% of the sum, as in the credible sets of fine-mapping.
Places that are not clear leave one by one, the weakest first, so that near-copies cannot hide one another.
This is association given the rest of the list, and not cause.
"""

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.preprocessing import normalize

from spsvm_core.frames import dense
from spsvm_core.selection.dependence import feature_inflation, gain_from_steps, neighbouring_rows
from spsvm_core.selection.label_scale import LabelScale
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.refinement import SWAPS_UP_TO, Refiner
from spsvm_core.selection.refinement.evidence import ROUGH, Trial
from spsvm_core.selection.refinement.ridge import MOST_FACTORED
from spsvm_core.selection.refinement.structure import Structure

CLEAR_ODDS = 20
CREDIBLE_SHARE = 0.95
_MOST_JUDGED = 100  # members of a list; the lighter ones are left as not clear
_MOST_FITTED = 8  # rivals for one place; the others are judged by the scan
_MOST_VAGUE = 10  # a place that more names share is clear only if one of them alone would make it so
_SHARED = 0.5  # of a rival's gain, that the member must be able to take from it
_ALIKE = 0.8  # a correlation
_LOG_ODDS = math.log(CLEAR_ODDS)


class Place(NamedTuple):
    """A clear place. Its groups are indices into the design's."""

    member: int
    stand_ins: tuple[int, ...]  # the likeliest first


def stands_alone(step: Step) -> bool:
    """Whether its places are judged without regard to the earlier steps'."""
    return len(step.selected) <= SWAPS_UP_TO


class PathPlaces:
    """Judges the lists of one path, in its order, since long lists share their work."""

    def __init__(self, design: DesignMatrix, model: ModelSettings) -> None:
        self._design, self._model = LabelScale.of(design).standardised(design), model
        self._verdicts: dict[frozenset[int], list[Place]] = {frozenset(): []}
        self._last: Trial | None = None

    @cached_property
    def _search(self) -> Refiner:
        effects = self._model.effects if self._model.refine else "straight"
        return Refiner(self._design, np.ones(len(self._design.y)), effects)

    @cached_property
    def _membership(self) -> Membership:
        return Membership(self._design)

    @cached_property
    def _unit_lines(self) -> Any:
        return normalize(self._search.basis.lines)

    @cached_property
    def _needed(self) -> float:
        """The gain that makes a place clear by itself."""
        return _LOG_ODDS + math.log(max(int(self._search.is_usable.sum()), 1))

    def of(self, step: Step) -> list[Place] | None:
        """The clear places of a step's list, the strongest first. None for a kernel, which has no list."""
        if step.predictor.feature_map is not None:
            return None
        if stands_alone(step):
            self._verdicts, self._last = {frozenset(): []}, None
        if (groups := self._heaviest(step)) not in self._verdicts:
            self._search.shaper.forget()
            last = self._last or self._search.null
            self._last = self._trial_of(step, groups, last)
            is_as_before = last.size > 0 and self._adds_nothing(self._last, last.structure.groups)
            self._verdicts[groups] = (
                self._verdicts[last.structure.groups] if is_as_before else self._judged(self._last)
            )
        return self._verdicts[groups]

    def _trial_of(self, step: Step, groups: frozenset[int], near: Trial) -> Trial:
        """From the search's own fit, where the whole of its list is judged."""
        if step.structure is None or step.term_weights is None or step.structure.groups != groups:
            return self._fitted(step.structure or Structure(), groups, near)
        is_unweighted = len(step.term_weights) == 1 or self._model.class_weight != "balanced"
        return self._search.evidence.resumed(step.structure, step.term_weights, is_unweighted)

    def _adds_nothing(self, trial: Trial, shorter: frozenset[int]) -> bool:
        """Whether a list is the shorter one with newcomers that are too weak to be clear."""
        if not shorter < trial.structure.groups:
            return False
        newcomers = sorted(trial.structure.groups - shorter)
        return bool(self._search.evidence.missed(trial, newcomers).max() < self._needed)

    def _heaviest(self, step: Step) -> frozenset[int]:
        """As many of the members as can be judged together."""
        sizes, most = self._search.basis.sizes, min(_MOST_JUDGED, max(len(self._design.y) // 4, 10))
        weights = self._membership.lengths(step.predictor.sizes(self._design.X.shape[1])[None])
        members = step.selected[sizes[step.selected] > 0]
        members = members[np.argsort(-weights[members], kind="stable")][:most]
        has_room = np.cumsum(sizes[members]) < MOST_FACTORED
        return frozenset(members[: max(int(has_room.sum()), 1)].tolist())

    def _fitted(self, structure: Structure, groups: Iterable[int], near: Trial) -> Trial:
        return self._search.evidence.trial(self._search.basis.regrouped(structure, groups), near)

    def _without(self, trial: Trial, members: Iterable[int]) -> Trial:
        return self._fitted(trial.structure, trial.structure.groups.difference(members), trial)

    def _judged(self, trial: Trial) -> list[Place]:
        if (groups := trial.structure.groups) in self._verdicts:
            return self._verdicts[groups]
        trial = self._search.shaper.shaped(trial, is_quick=True)
        members = sorted(groups)
        gains = dict(zip(members, self._search.evidence.missed(trial, members).tolist(), strict=True))
        members.sort(key=gains.__getitem__)

        # Half of the idle members leave at once, unless that shows that they were covering for each other.
        idle = members[: sum(gain < _LOG_ODDS for gain in gains.values()) // 2]
        if len(idle) > 1:
            rest = self._without(trial, idle)
            if rest.evidence - trial.evidence < sum(map(gains.__getitem__, idle)) + _LOG_ODDS:
                return self._judged(rest)

        places: list[Place] = []
        for member in members:
            place = self._place(trial, member, gains[member])
            if isinstance(place, Trial):
                places = self._judged(place)
                break
            if place is not None:
                places.insert(0, place)
        self._verdicts[groups] = places
        return places

    def _place(self, trial: Trial, member: int, gain: float) -> Place | Trial | None:
        """The member's place if it is clear, or else the fit without it. `gain` is the quadratic model's.

        None for a member that is not clear but stays: the rows depend on one another too much to trust its
        large gain, which would blur the others' if it left.
        """
        search, needed, rest, trusted = self._search, self._needed, None, 1.0
        is_dependent, quadratic_gain = self._design.units is not None, gain
        if gain - trial.uneven_charge < needed + _LOG_ODDS or trial.root is None or is_dependent:
            rest = self._without(trial, [member])
            gain = rest.evidence - trial.evidence
            if is_dependent and gain > _LOG_ODDS:
                trusted = min(self._trusted_gain(trial, rest) / gain, 1.0)
        unclear = None if gain > needed else rest
        # In time order every drifting column has a large gain, so the rivals' can lend the member nothing.
        if trusted * gain < (_LOG_ODDS if self._design.times is None else needed):
            return unclear

        originals, is_rival = search.basis.originals, self._is_free(trial)
        if trial.root is not None:
            factors = quadratic_gain + search.replacements(trial, [member])[0]
            shared = factors - search.shaper.scan(trial).alone
            is_rival &= shared > _SHARED * factors
        if rest is not None:
            factors = search.shaper.scan(rest).alone.copy()
        factors[~is_rival] = -np.inf
        self._fit_rivals(trial, member, gain, factors, (needed + _LOG_ODDS) / trusted)
        factors[originals[member] if originals[member] >= 0 else member] = gain
        factors[factors > 0] *= trusted
        if logsumexp(factors) < needed:
            return unclear

        shares = softmax(factors)
        likeliest = np.argsort(-shares, kind="stable")
        credible = likeliest[: np.searchsorted(np.cumsum(shares[likeliest]), CREDIBLE_SHARE) + 1]
        if len(credible) > _MOST_VAGUE and factors.max() < needed:
            return unclear
        with_copies = (copy for group in credible for copy in np.flatnonzero(originals == group).tolist())
        return Place(member, tuple(group for group in with_copies if group != member))

    def _is_free(self, trial: Trial) -> np.ndarray:
        """For each group, whether it could join: it is usable, and neither listed nor a copy of a member."""
        is_free = self._search.is_usable.copy()
        listed = self._search.basis.originals[list(trial.structure.groups)]
        is_free[listed[listed >= 0]] = False
        return is_free

    def _trusted_gain(self, trial: Trial, rest: Trial) -> float:
        """By how much a member lowers E, given how the rows depend on one another."""
        design, search = self._design, self._search
        change, residuals = trial.fit.scores - rest.fit.scores, -rest.fit.slopes.gradient
        if design.times is not None:
            others = dense(rest.terms) * rest.curvature
            own = 1 + np.flatnonzero(~np.isin(trial.layout.columns, rest.layout.columns))
            lines = dense(trial.terms[own])
            by_lines, steps = trial.fit.coef[:, own] @ lines, neighbouring_rows(design, lines)
            of_all, of_lines = (
                gain_from_steps(steps, part * rest.curvature, residuals, others)
                for part in (change, by_lines)
            )
            bends = len(trial.layout.ridge) - len(rest.layout.ridge) - len(own)
            return max(of_lines, of_all - bends)  # each bend can follow some steps by chance
        assert design.units is not None
        in_fit = search.evidence.loss.criterion(rest.fit.value) - search.evidence.loss.criterion(
            trial.fit.value
        )
        share = search.inflation / feature_inflation(design.units, change, residuals)
        return rest.evidence - trial.evidence - (1 - share) * float(in_fit)

    def _fit_rivals(self, trial: Trial, member: int, gain: float, factors: np.ndarray, reach: float) -> None:
        """Makes `factors` exact for the rivals that come near the member, or that resemble it.

        One whose E is higher by `reach` could hold no share, so its fit is given up.
        """
        ranked = np.argsort(-factors, kind="stable")[:_MOST_FITTED]
        rivals = ranked[factors[ranked] > max(0.7 * gain - 4, 0)].tolist()
        paired = [column for columns in trial.structure.forms("pair") for column in columns]
        if np.isin(self._search.basis.lines_of(member), paired).any():  # the scan does not hand a pair over
            is_free = self._is_free(trial)
            rivals += [g for g in self._lookalikes(member) if g not in rivals and is_free[g]]
        scanned = factors[rivals]
        for rival in rivals:
            swapped = [self._search.swapped(trial, member, rival)]
            found = self._search.evidence.best(swapped, trial, trial.evidence + reach, ROUGH)
            factors[rival] = gain - (reach if found is None else found.evidence - trial.evidence)
        if len(rivals) >= _MOST_FITTED:
            # The scan understates a large gain. Unmended, that would leave the fitted few with all the share.
            others = np.setdiff1d(np.flatnonzero(factors > 0), rivals)
            factors[others] *= np.median(factors[rivals] / scanned.clip(min=1))
            factors[others] = factors[others].clip(max=np.median(factors[rivals]))

    def _lookalikes(self, member: int) -> list[int]:
        """The few groups that have a line most like the member's."""
        own = dense(self._unit_lines[self._search.basis.lines_of(member)[:1]])[0]
        likeness = np.abs(self._unit_lines @ own)
        of_groups = self._membership.largest(likeness)
        closest = np.argsort(-of_groups, kind="stable")[:4]
        return closest[of_groups[closest] > _ALIKE].tolist()
