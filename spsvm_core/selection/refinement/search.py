"""The local search: top up, swap, curve and straighten, each move being checked by a fit."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.basis import Basis, Subset
from spsvm_core.selection.refinement.ridge import RidgeFit, minimise
from spsvm_core.selection.refinement.screening import Gains, Screen
from spsvm_core.tasks.losses import Loss

SWAPS_UP_TO = 20  # above this budget, groups are only added
_THOROUGH_UP_TO = 5  # the shortest lists matter most, and are the cheapest to search
_ROUGH, _FINE = 0.5, 1e-5  # Newton's last promise, for a trial and for an answer; far less is left after it


class Refined(NamedTuple):
    selected: np.ndarray  # indices into the design's groups
    model: FittedModel
    loss: float  # with the ridge penalty


@dataclass(eq=False)
class _Trial:
    subset: Subset
    terms: np.ndarray
    fit: RidgeFit
    objective: float  # the penalised loss, and the costs of the subset's extras and large groups
    exact_below: float  # a fit is abandoned once it cannot get under this
    tolerance: float
    gains: Gains | None = None


class Refiner:
    """Improves a method's selections on one design. Ask it at rising budgets: each starts from the last.

    With `curved` off, the model is one plain weight for each column.
    """

    def __init__(self, design: DesignMatrix, loss: Loss, *, curved: bool = True) -> None:
        self._loss, self._basis = loss, Basis(design, loss, curved)
        self._screen = Screen(self._basis, loss)
        self._is_usable = self._basis.originals == np.arange(len(design.groups))
        # The best of G useless groups gains about ln G by chance, so a swap must gain more.
        self.guard = math.log(max(len(design.groups), 2))
        if self._basis.is_wide and self._is_usable.any():
            self.guard *= math.sqrt(self._basis.sizes[self._is_usable].mean())
        self._trials: dict[Subset, _Trial] = {}
        self._last = self._ranked_at = self._try(Subset(), None)
        self._answer: Refined | None = None
        self._topped: tuple[frozenset[int] | None, np.ndarray, int] = None, np.zeros(0, np.intp), 0

    def refine(self, proposed: Iterable[int], budget: int) -> Refined:
        """The best list found from `proposed`. It fills the budget, bar copies and constants."""
        count = min(budget, int(self._is_usable.sum()))
        if self._answer is not None and count <= len(self._last.subset.groups):
            return self._answer
        proposal = self._distinct(proposed)
        if count > SWAPS_UP_TO:
            best = self._extended(self._last, count, proposal)
        else:
            best = self._improved(self._start(proposal, count))
        self._trials = {s: trial for s, trial in self._trials.items() if len(s.groups) > count}
        self._last, self._answer = best, self._finished(best)
        return self._answer

    def fit(self, groups: Iterable[int]) -> Refined:
        """The model of just these groups, with the curves and blanks that pay."""
        return self._finished(self._shaped(self._try(Subset(frozenset(groups)), self._last)))

    def promising(self, groups: Iterable[int], count: int) -> list[int]:
        """The `count` others that would add most to these groups."""
        trial = self._try(Subset(frozenset(groups)), self._last)
        return self._ranked(trial, self._gains(trial).groups, count).tolist()

    def top_up(self, selected: Iterable[int], budget: int) -> np.ndarray:
        """`selected`, and within the budget each further group that lowers the loss by over the guard."""
        selected = list(selected)
        if (request := frozenset(selected)) == self._topped[0] and len(self._topped[1]) < self._topped[2]:
            return self._topped[1]  # the last top-up stopped short, so more room changes nothing
        trial = self._try(Subset(self._distinct(selected)), self._last)
        while len(selected) < budget:
            larger = min(self._additions(trial, self.guard), key=_objective, default=trial)
            if larger.objective >= trial.objective - self.guard:
                break
            selected += larger.subset.groups - trial.subset.groups
            trial = larger
        self._trials, self._last = {}, trial
        self._topped = request, np.sort(np.array(selected, np.intp)), budget
        return self._topped[1]

    def _distinct(self, groups: Iterable[int]) -> frozenset[int]:
        return frozenset(self._basis.originals[list(groups)].tolist()) - {-1}

    def _start(self, proposal: frozenset[int], count: int) -> _Trial:
        """The proposal, unless the last answer, filled up, beats it by a guard for each difference."""
        grown = self._filled(self._last, count)
        if not proposal or proposal <= grown.subset.groups:
            return grown
        margin = self.guard * len(proposal - grown.subset.groups)
        extras = grown.subset.extras | self._paying(self._last)
        hopeless = grown.objective + margin if len(proposal) == count else np.inf
        own = self._filled(self._try(self._basis.subset(proposal, extras), grown, hopeless), count)
        return own if own.objective <= grown.objective + margin else grown

    def _filled(self, trial: _Trial, count: int) -> _Trial:
        while len(trial.subset.groups) < count:
            trial = min(self._additions(trial), key=_objective)
        return trial

    def _extended(self, trial: _Trial, count: int, proposal: frozenset[int]) -> _Trial:
        """Adds the most promising groups in one fit. A ranking serves while the list grows by a quarter."""
        while (size := len(trial.subset.groups)) < count:
            if size >= 1.25 * len(self._ranked_at.subset.groups):
                self._ranked_at = trial
            promise = self._gains(self._ranked_at).groups.copy()
            promise[list(proposal)] += self.guard
            added = self._ranked(trial, promise, min(count - size, max(size, 1)))
            extras = trial.subset.extras | self._paying(self._ranked_at)
            subset = self._basis.subset(trial.subset.groups.union(added.tolist()), extras)
            trial = self._try(subset, trial, tolerance=_FINE)
        return trial

    def _improved(self, trial: _Trial) -> _Trial:
        while True:
            trial = self._shaped(trial)
            swapped = min(self._swaps(trial), key=_objective, default=trial)
            if swapped.objective >= trial.objective - self.guard:
                return trial
            trial = swapped

    def _shaped(self, trial: _Trial) -> _Trial:
        """With the extras that pay, and without those that do not."""
        while better := next((t for t in self._reshapings(trial) if t.objective < trial.objective), None):
            trial = better
        return trial

    def _reshapings(self, trial: _Trial) -> Iterator[_Trial]:
        basis, (groups, extras) = self._basis, trial.subset
        if present := sorted(extras):
            rises = self._screen.losses(trial.terms, trial.fit, [basis.extras[i].terms for i in present])
            worth = rises - basis.extra_costs[present]
            if worth.min() < 0:
                yield self._try(Subset(groups, extras - {present[worth.argmin()]}), trial, trial.objective)
        if basis.extras and (absent := basis.subset(groups, self._paying(trial)).extras - extras):
            yield self._try(Subset(groups, extras | absent), trial, trial.objective)
            best = max(sorted(absent), key=self._gains(trial).extras.__getitem__)
            yield self._try(Subset(groups, extras | {best}), trial, trial.objective)

    def _additions(self, trial: _Trial, needed: float = -np.inf) -> Iterator[_Trial]:
        """The few most promising groups, each added and fitted, if it might gain `needed`."""
        promise, extras = self._gains(trial).groups, trial.subset.extras | self._paying(trial)
        ranked = self._ranked(trial, promise, 4 if len(trial.subset.groups) <= _THOROUGH_UP_TO else 2)
        for group in ranked[promise[ranked] > needed / 2].tolist():
            yield self._try(self._basis.subset(trial.subset.groups | {group}, extras), trial)

    def _swaps(self, trial: _Trial) -> Iterator[_Trial]:
        """A swap gains no more than its newcomer does alone. So add one, and see who is then least missed."""
        basis, groups, target = self._basis, sorted(trial.subset.groups), trial.objective - self.guard
        refund = basis.group_costs[groups].max(initial=0.0)
        for larger in self._additions(trial, self.guard - refund) if groups else ():
            if larger.objective - refund >= target:
                continue
            rests = [basis.subset(larger.subset.groups - {group}, larger.subset.extras) for group in groups]
            leaving = [larger.terms[basis.holds(rest)[larger.terms] == 0] for rest in rests]
            saved = basis.cost(larger.subset) - np.array([basis.cost(rest) for rest in rests])
            rises = self._screen.losses(larger.terms, larger.fit, leaving)
            for i in np.argsort(rises - saved, kind="stable")[:2]:
                if larger.objective + 0.7 * rises[i] - saved[i] < target:
                    yield (swapped := self._try(rests[i], larger, target))
                    target = min(target, swapped.objective)

    def _ranked(self, trial: _Trial, promise: np.ndarray, count: int) -> np.ndarray:
        """The `count` most promising groups that could join, and equals in order of name."""
        is_free = self._is_usable.copy()
        is_free[list(trial.subset.groups)] = False
        free = np.flatnonzero(is_free)
        if len(free) > count:
            free = free[promise[free] >= np.partition(promise[free], -count)[-count]]
        return free[np.argsort(-promise[free], kind="stable")[:count]]

    def _gains(self, trial: _Trial) -> Gains:
        trial.gains = trial.gains or self._screen.gains(trial.terms, trial.fit)
        return trial.gains

    def _paying(self, trial: _Trial) -> set[int]:
        return set(np.flatnonzero(self._gains(trial).extras > 0).tolist()) if self._basis.extras else set()

    def _try(
        self, subset: Subset, near: _Trial | None, hopeless: float = np.inf, tolerance: float = _ROUGH
    ) -> _Trial:
        """Fits `subset`, starting from the weights of `near`."""
        if (known := self._trials.get(subset)) and known.exact_below >= min(hopeless, known.objective):
            return known
        basis, loss = self._basis, self._loss
        terms, cost = np.flatnonzero(basis.holds(subset)), basis.cost(subset)
        start = np.zeros((loss.n_scores, len(terms)))
        if near is not None:
            places = np.minimum(np.searchsorted(near.terms, terms), len(near.terms) - 1)
            start = near.fit.coef[:, places] * (near.terms[places] == terms)
        fit = minimise(loss, basis.values(terms), basis.ridge[terms], start, tolerance, hopeless - cost)
        self._trials[subset] = _Trial(
            subset, terms, fit, loss.criterion(fit.value) + cost, hopeless, tolerance
        )
        return self._trials[subset]

    def _finished(self, trial: _Trial) -> Refined:
        basis, terms, fit = self._basis, trial.terms, trial.fit
        if trial.tolerance > _FINE:
            fit = minimise(self._loss, basis.values(terms), basis.ridge[terms], fit, _FINE)
        selected = np.sort(np.fromiter(trial.subset.groups, np.intp))
        return Refined(selected, basis.model(trial.subset, terms, fit.coef), self._loss.criterion(fit.value))


def _objective(trial: _Trial) -> float:
    return trial.objective
