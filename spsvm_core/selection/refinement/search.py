"""The local search over lists: add the most promising group, and swap while the evidence improves."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.basis import Basis
from spsvm_core.selection.refinement.evidence import Trial, effective_loss
from spsvm_core.selection.refinement.shaping import MOST_PAIRS, Shaper
from spsvm_core.selection.refinement.structure import Structure, pair_cost

SWAPS_UP_TO = 20  # above this budget, groups are only added
_THOROUGH_UP_TO = 5  # the shortest lists matter most, and are the cheapest to search
_COUPLES_UP_TO = 10


class Refined(NamedTuple):
    selected: np.ndarray  # indices into the design's groups
    model: FittedModel
    evidence: float  # less that of the model without any group
    structure: Structure
    term_weights: np.ndarray | None  # of a short list: (scores, terms), as `Evidence` fitted them


class Refiner:
    """Improves a method's selections on one design. Ask it at rising budgets: each starts from the last.

    `weights` has each row's class weight. `effects` is "auto" for lines, curves and pairs, "curved" for no
    pairs, or "straight" for lines alone.
    """

    def __init__(self, design: DesignMatrix, weights: np.ndarray, effects: str = "auto") -> None:
        self.basis = basis = Basis(design, caps=effects != "straight")
        # Of two classes, weights only move the intercept, and would make every other estimate noisier.
        constant = design.task.constant_scores
        shift = constant(design.y, weights) - constant(design.y, equal := np.ones(len(weights)))
        self._shift = shift if len(shift) == 1 else np.zeros(1)
        loss, self.inflation = effective_loss(design, equal if len(shift) == 1 else weights)
        self.shaper = Shaper(basis, loss, effects)
        self.evidence = self.shaper.evidence
        self.is_usable = basis.originals == np.arange(basis.n_groups)
        # The best of G useless groups gains about ln G by chance.
        self.guard = math.log(max(basis.n_groups, 2))
        if basis.is_wide and self.is_usable.any():
            self.guard *= math.sqrt(basis.sizes[self.is_usable].mean())
        # What a swap must gain. The scarcer the rows, the more the method's own choice is spared.
        self._margin = self.guard * math.sqrt(min(1.0, design.shape.columns / design.shape.rows))
        self._margin = max(self._margin, self.shaper.negligible)
        self.null = self._last = self._before_last = self._ranked_at = self.shaper.shaped(self.shaper.null)
        self._answer: Refined | None = None
        self._seeks_couples = self._was_gaining = True

    def refine(self, proposed: Iterable[int], budget: int) -> Refined:
        """The best list found from `proposed`. It fills the budget, bar copies and constants."""
        count, proposal = min(budget, int(self.is_usable.sum())), self._distinct(proposed)
        if self._answer is not None and count <= self._last.size:
            return self._answer
        while (size := self._last.size + 1) <= min(count, SWAPS_UP_TO):
            best = self._improved(self._start(proposal if size == count else frozenset()))
            self._before_last, self._last = self._last, best
        self._last = self._extended(self._last, count, proposal)
        self._answer = self._finished(self._last)
        return self._answer

    def fit(self, groups: Iterable[int]) -> Refined:
        """The model of just these groups, whatever was asked before."""
        return self._finished(self.fitted(groups))

    def fitted(self, groups: Iterable[int]) -> Trial:
        self.shaper.forget()
        return self.shaper.shaped(self._with(self.null, frozenset(groups)))

    def top_up(self, selected: Iterable[int], budget: int) -> np.ndarray:
        """`selected`, and within the budget each further group whose lines clearly improve the fit."""
        selected = list(selected)
        trial = self._lines_of(self._distinct(selected))
        while len(selected) < budget:
            needed = self._topping_guard(trial)
            larger = self.evidence.best(
                self._additions(trial, needed / 2 - 1), trial, trial.evidence - needed
            )
            if larger is None:
                break
            selected += larger.structure.groups - trial.structure.groups
            trial = larger
        return np.sort(np.array(selected, np.intp))

    def _lines_of(self, groups: frozenset[int]) -> Trial:
        if groups != self._last.structure.groups:
            self._last = self.evidence.trial(Structure(groups), self._last)
        return self._last

    def _topping_guard(self, trial: Trial) -> float:
        """The loss must fall by the guard, of which E has charged a part already."""
        return self.guard - 0.5 * trial.freedom * math.log1p(trial.curvature.sum())

    def _distinct(self, groups: Iterable[int]) -> frozenset[int]:
        return frozenset(self.basis.originals[list(groups)].tolist()) - {-1}

    def promise(self, trial: Trial) -> np.ndarray:
        """About how much each group would lower a trial's E."""
        scan = self.shaper.scan(trial)
        return scan.alone + scan.by_pairs(self.guard)

    def _with(self, near: Trial, groups: frozenset[int], scanned: Trial | None = None) -> Trial:
        return self.evidence.trial(self._structure(near, groups, scanned), near)

    def _structure(self, near: Trial, groups: frozenset[int], scanned: Trial | None = None) -> Structure:
        """Of `groups`: with the extras that `near` has, and those that a scan finds for the newcomers."""
        structure, newcomers = near.structure, sorted(groups - near.structure.groups)
        if len(newcomers) == 1 and scanned is None:
            brought = self.shaper.scan(near).brought_by(newcomers[0], self.guard)
            has_room = len(structure.forms("pair")) < MOST_PAIRS
            structure = structure.adding(extra for extra in brought if has_room or extra.kind != "pair")
        elif newcomers:
            columns = np.flatnonzero(self.basis.holders(groups) * (self.basis.holders(structure.groups) == 0))
            structure = structure.adding(
                extra for _, extra in self.shaper.scan(scanned or near).extras(columns)
            )
        return self.basis.regrouped(structure, groups)

    def _start(self, proposal: frozenset[int]) -> Trial:
        """The proposal, unless the last answer, grown by one, beats it by a margin for each difference."""
        grown = self._grown(self._last)
        if self._is_couple_due() and (coupled := self._with_a_couple(self._before_last)):
            self._seeks_couples = True
            grown = self.evidence.best([coupled], self._before_last, grown.evidence - self.guard) or grown
        if not (strangers := proposal - grown.structure.groups):
            return grown
        to_beat = grown.evidence + self._margin * len(strangers)
        if len(proposal) == grown.size:
            return self.evidence.best([self._structure(grown, proposal, self._last)], grown, to_beat) or grown
        own = self._with(grown, proposal, self._last)
        while own.size < grown.size:
            own = self._grown(own)
        return own if own.evidence < to_beat else grown

    def _grown(self, trial: Trial) -> Trial:
        grown = self.evidence.best(self._additions(trial), trial)
        assert grown is not None, "The budget is cut to the usable groups, so one is always left."
        return grown

    def _is_couple_due(self) -> bool:
        """At the start, when single features have just stopped helping, and for as long as any is seen."""
        if not 0 < self._last.size < _COUPLES_UP_TO:
            return False
        is_gaining = self._last.evidence < self._before_last.evidence - self.guard
        is_due = self._seeks_couples or (self._was_gaining and not is_gaining)
        self._seeks_couples, self._was_gaining = False, is_gaining
        return is_due

    def _with_a_couple(self, base: Trial) -> Structure | None:
        """`base` with the two features that tell most together and little alone, if that is not chance."""
        if (pairs := self.shaper.scan(base).unlisted_pairs()) is None:
            return None
        group_of = np.full(len(self.basis.feature_of), -1)
        is_usable = self.is_usable[self.basis.owners]
        group_of[self.basis.members[is_usable]] = self.basis.owners[is_usable]
        firsts, seconds = group_of[pairs.firsts][:, None], group_of[pairs.seconds]
        is_open = (
            np.isin(pairs.firsts, pairs.seconds)[:, None]
            & (firsts != seconds)
            & (firsts >= 0)
            & (seconds >= 0)
        )
        alone = np.maximum(self.shaper.scan(base).alone, 0)
        gains = np.where(is_open & (pairs.best > 2 * (alone[firsts] + alone[seconds])), pairs.best, -np.inf)
        first, second = divmod(int(gains.argmax()), gains.shape[1])
        if gains[first, second] < pair_cost(base.layout.n_features + 2) + 2 * self.guard:
            return None
        groups = base.structure.groups | {int(firsts[first, 0]), int(seconds[second])}
        return base.structure._replace(groups=groups).adding([pairs.extra(first, second)])

    def _additions(self, trial: Trial, needed: float = -np.inf) -> Iterator[Structure]:
        """With the most promising group, and with each that the scan cannot tell from it."""
        promise = self.promise(trial)
        ranked = self.ranked(trial, promise, 4 if trial.size < _THOROUGH_UP_TO else 2)
        for group in ranked.tolist():
            lead = promise[ranked[0]]
            if promise[group] > needed and (group == ranked[0] or promise[group] > max(0.7 * lead, 0)):
                yield self._structure(trial, trial.structure.groups | {group})

    def _extended(self, trial: Trial, count: int, proposal: frozenset[int]) -> Trial:
        """Adds the most promising groups in one fit. A ranking serves while the list grows by a quarter."""
        while trial.size < count:
            if trial.size >= 1.25 * self._ranked_at.size:
                self._ranked_at = trial = self.shaper.shaped(trial, is_quick=True)
            promise = self.shaper.scan(self._ranked_at).alone.copy()
            promise[list(proposal)] += self.guard
            added = self.ranked(trial, promise, min(count - trial.size, trial.size))
            trial = self._with(trial, trial.structure.groups.union(added.tolist()), self._ranked_at)
        return trial

    def _improved(self, trial: Trial) -> Trial:
        while True:
            trial = self.shaper.shaped(trial)
            swapped = self.evidence.best(self._swaps(trial), trial, trial.evidence - self._margin)
            if swapped is None:
                return trial
            trial = swapped

    def _swaps(self, trial: Trial) -> Iterator[Structure]:
        """The few that the quadratic model likes best. None gains much more than its newcomer does alone."""
        promise, members = self.promise(trial), sorted(trial.structure.groups)
        newcomers = self.ranked(trial, promise, 20)
        if (
            trial.root is None
            or not len(newcomers)
            or promise[newcomers[0]] < self._margin - 5 * trial.freedom
        ):
            return
        scan, gains = self.shaper.scan(trial), self.replacements(trial, members)
        if (promise > scan.alone).any():
            gains += [scan.by_pairs(self.guard, self.basis.lines_of(member)) for member in members]
        gains, count = gains[:, newcomers], 3 if trial.size <= _THOROUGH_UP_TO else 1
        for place in np.argsort(-gains, axis=None, kind="stable")[:count].tolist():
            row, column = divmod(place, len(newcomers))
            swap, gain = (members[row], int(newcomers[column])), gains[row, column]
            if gain > 0.5 * self._margin and self.shaper.is_due(swap, gain):
                yield self.swapped(trial, *swap)

    def replacements(self, trial: Trial, members: list[int]) -> np.ndarray:
        """Shape (members, groups): about how much E would fall with each group in each member's place."""
        scan, (sets, costs) = self.shaper.scan(trial), self.evidence.terms_of(trial, members)
        gains = np.tile(scan.alone, (len(members), 1))
        if own := [place for place, terms in enumerate(sets) if len(terms)]:
            without = trial.without([sets[place] for place in own])
            for number, place in enumerate(own):
                gains[place] = scan.in_place_of(without, number) - without.rises[number] + costs[place]
        return gains

    def swapped(self, trial: Trial, member: int, newcomer: int) -> Structure:
        """A single feature takes over the curve and the pairs of the one that it replaces."""
        basis, scan = self.basis, self.shaper.scan(trial)
        structure = trial.structure.adding(scan.brought_by(newcomer, self.guard))
        old, new = (np.unique(basis.feature_of[basis.lines_of(group)]) for group in (member, newcomer))
        if len(old) == len(new) == 1 and new[0] not in trial.layout.columns:
            structure = structure.adding(self.shaper.inherited(trial.structure, int(old[0]), int(new[0])))
        return basis.regrouped(structure, structure.groups - {member} | {newcomer})

    def ranked(self, trial: Trial, promise: np.ndarray, count: int) -> np.ndarray:
        """The `count` most promising groups that could join, and equals in order of name."""
        is_free = self.is_usable.copy()
        is_free[list(trial.structure.groups)] = False
        free = np.flatnonzero(is_free)
        if len(free) > count:
            free = free[promise[free] >= np.partition(promise[free], -count)[-count]]
        return free[np.argsort(-promise[free], kind="stable")[:count]]

    def _finished(self, trial: Trial) -> Refined:
        structure, coef = self.evidence.polished(trial)
        shifted = coef.copy()
        shifted[:, 0] += self._shift
        model = self.basis.model(trial.structure, trial.layout, shifted)
        selected = np.sort(np.fromiter(trial.structure.groups, np.intp))
        evidence = trial.evidence - self.null.evidence
        return Refined(selected, model, evidence, structure, coef if trial.size <= SWAPS_UP_TO else None)
