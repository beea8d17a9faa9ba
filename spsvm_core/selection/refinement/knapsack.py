"""The local search under a budget of money: one group may leave for several, or several for one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from operator import attrgetter

import numpy as np

from spsvm_core.selection.greedy_knapsack import allowance, for_price, in_turn
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.evidence import Trial
from spsvm_core.selection.refinement.search import SWAPS_UP_TO, Refined, Refiner

_TRIED = 3  # newcomers by gain, newcomers by gain for price, and members to do without
_by_evidence = attrgetter("evidence")


class PricedRefiner(Refiner):
    """For a design with prices. Its budgets are amounts of money."""

    def __init__(self, design: DesignMatrix, weights: np.ndarray, effects: str = "auto") -> None:
        super().__init__(design, weights, effects)
        assert design.price_array is not None
        self._prices, basis, self._limit = design.price_array, self.basis, 0.0
        # Of exact copies, the cheapest stands for them all.
        cheapest = {basis.originals[g]: g for g in np.argsort(self._prices, kind="stable")[::-1]} | {-1: -1}
        basis.originals = np.array([cheapest[original] for original in basis.originals])
        self.is_usable = basis.originals == np.arange(len(self._prices))
        # A proposal pays no heed to how the prices pack, so it is spared only as far as rows are scarce.
        self._margin = max(self.guard * min(1.0, design.shape.columns / design.shape.rows), 0.1)

    def refine(self, proposed: Iterable[int], budget: float) -> Refined:
        """The best list that the search finds from `proposed`. Nothing that is left over could be added."""
        self._limit = allowance(budget)
        best, proposal = self._spent_up(self._last), self._distinct(proposed)
        if self._is_short(proposal) and not proposal <= best.structure.groups:
            own = self._spent_up(self._with(best, proposal))
            if own.evidence <= best.evidence + self._margin * len(proposal - best.structure.groups):
                best = own
        if self._is_short(best.structure.groups):
            best = min([best, *self._with_affordable_couple()], key=_by_evidence)
        while True:
            best = self.shaper.shaped(best, is_quick=not self._is_short(best.structure.groups))
            other = min(self._exchanges(best), key=_by_evidence, default=best)
            if other.evidence >= best.evidence - self._margin:
                break
            best = other
        if self._answer is None or best is not self._last:
            self._last, self._answer = best, self._finished(best)
        return self._answer

    def top_up(self, selected: Iterable[int], budget: float) -> np.ndarray:
        """`selected`, and each further group that is affordable and clearly improves the fit."""
        selected = list(selected)
        trial = self._lines_of(self._distinct(selected))
        while True:
            needed, promise = self._topping_guard(trial), self.promise(trial)
            is_open = (promise > needed / 2 - 1) & (self._prices <= allowance(budget) - self._cost(selected))
            for group in self._best(trial, self._worth(trial), is_open)[:_TRIED].tolist():
                larger = self._with(trial, trial.structure.groups | {group})
                if larger.evidence < trial.evidence - needed:
                    selected, trial = [*selected, group], larger
                    break
            else:
                return np.sort(np.array(selected, np.intp))

    def _cost(self, groups: Iterable[int]) -> float:
        return float(self._prices[list(groups)].sum())

    def _is_short(self, groups: frozenset[int]) -> bool:
        return int(np.count_nonzero(self._prices[list(groups)])) <= SWAPS_UP_TO

    def _worth(self, trial: Trial) -> np.ndarray:
        """Gain for price. Those that gain nothing come last, and of them the least harmful for its price."""
        return for_price(self.promise(trial), self._prices)

    def _best(self, trial: Trial, worth: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """The open groups that could join, the worthiest first."""
        is_open = is_open & self.is_usable
        is_open[list(trial.structure.groups)] = False
        groups = np.flatnonzero(is_open)
        return groups[np.argsort(-worth[groups], kind="stable")]

    def _spent_up(self, trial: Trial, barred: Iterable[int] = ()) -> Trial:
        """Adds by gain for price until nothing is affordable. The `barred` wait until no other is."""
        is_barred = np.isin(np.arange(len(self._prices)), list(barred))
        while True:
            groups = trial.structure.groups
            room = max(self._limit - self._cost(groups), 0)
            if not len(affordable := self._best(trial, -self._prices, self._prices <= room)):
                return trial
            if self._cost(affordable) <= room:
                return self._with(trial, groups.union(affordable.tolist()))
            ranked = self._best(trial, np.where(is_barred, -np.inf, self._worth(trial)), self._prices <= room)
            at_once = max(len(groups) // (4 if self._is_short(groups) else 2), 1)
            at_once = max(at_once, int(np.count_nonzero(self._prices[ranked] == 0)))
            trial = self._with(trial, groups.union(in_turn(ranked, self._prices, room)[:at_once]))

    def _with_affordable_couple(self) -> Iterator[Trial]:
        """A list that starts from two features that tell only together."""
        couple = self._first_couple
        is_new = couple is not None and not couple.structure.groups <= self._last.structure.groups
        if couple is not None and is_new and self._cost(couple.structure.groups) <= self._limit:
            yield self._spent_up(couple)

    @cached_property
    def _first_couple(self) -> Trial | None:
        structure = self._with_a_couple(self.null)
        return structure and self.evidence.trial(structure, self.null)

    def _missed(self, trial: Trial) -> tuple[np.ndarray, np.ndarray]:
        """The members that have a price, and about how much E would rise without each."""
        members = [group for group in sorted(trial.structure.groups) if self._prices[group] > 0]
        return np.array(members, np.intp), self.evidence.missed(trial, members)

    def _exchanges(self, trial: Trial) -> Iterator[Trial]:
        prices, promise, groups = self._prices, self.promise(trial), trial.structure.groups
        is_open = (prices <= self._limit) & (promise > self._margin / 2 - 2)
        by_gain = self._best(trial, promise, is_open)
        if not self._is_short(groups):
            # A long list grows by small change, which would never add up to one dear group.
            dear = by_gain[prices[by_gain] > np.median(prices[list(groups)])][:1]
            if len(dear) and promise[dear[0]] > self.guard:
                yield from self._made_room(trial, int(dear[0]))
            return
        if not len(by_gain):
            return
        by_ratio = self._best(trial, self._worth(trial), is_open)
        for newcomer in dict.fromkeys([*by_gain[:_TRIED].tolist(), *by_ratio[:_TRIED].tolist()]):
            yield from self._made_room(trial, newcomer)
        members, rises = self._missed(trial)
        for member in members[np.argsort(rises / prices[members], kind="stable")[:_TRIED]].tolist():
            yield self._spent_up(self._with(trial, groups - {member}), [member])

    def _made_room(self, trial: Trial, newcomer: int) -> Iterator[Trial]:
        """With `newcomer`, and without the members that are least missed: several, or one dear enough."""
        larger, prices = self._with(trial, trial.structure.groups | {newcomer}), self._prices
        members, rises = self._missed(larger)
        members, rises = members[members != newcomer], rises[members != newcomer]
        staying = members[np.argsort(-rises / prices[members], kind="stable")]
        ways = [set(members.tolist()).difference(in_turn(staying, prices, self._limit - prices[newcomer]))]
        if (is_enough := prices[members] >= self._cost(larger.structure.groups) - self._limit).any():
            ways.append({int(members[is_enough][rises[is_enough].argmin()])})
        for leaving in dict.fromkeys(map(frozenset, ways)):
            yield self._spent_up(self._with(larger, larger.structure.groups - leaving), leaving)
