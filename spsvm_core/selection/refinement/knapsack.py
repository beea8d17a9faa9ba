"""The local search under a budget of money: one group may leave for several, or several for one."""

from collections.abc import Iterable, Iterator

import numpy as np

from spsvm_core.selection.greedy_knapsack import allowance, for_price, in_turn
from spsvm_core.selection.model import DesignMatrix
from spsvm_core.selection.refinement.basis import Subset
from spsvm_core.selection.refinement.search import SWAPS_UP_TO, Refined, Refiner, _objective, _Trial
from spsvm_core.tasks.losses import Loss

_TRIED = 3  # newcomers by gain, newcomers by gain for price, and members to do without
_REMEMBERED_CELLS = 4_000_000  # of the fits that are kept for later budgets


class PricedRefiner(Refiner):
    """For a design with prices. Its budgets are amounts of money."""

    def __init__(self, design: DesignMatrix, loss: Loss, *, curved: bool = True) -> None:
        super().__init__(design, loss, curved=curved)
        assert design.price_array is not None
        self._prices, basis, self._limit = design.price_array, self._basis, 0.0
        # Of exact copies, the cheapest stands for them all.
        cheapest = {basis.originals[g]: g for g in np.argsort(self._prices, kind="stable")[::-1]} | {-1: -1}
        basis.originals = np.array([cheapest[original] for original in basis.originals])
        self._is_usable = basis.originals == np.arange(len(self._prices))
        self._lines = np.split(basis.member_line, np.cumsum(basis.sizes)[:-1])
        # A proposal pays no heed to how the prices pack, so it is spared only as far as rows are scarce.
        self._margin = self.guard * min(1.0, design.shape.columns / design.shape.rows)
        self._most_trials = _REMEMBERED_CELLS // (len(design.y) * loss.n_scores)

    def refine(self, proposed: Iterable[int], budget: float) -> Refined:
        """The best list that the search finds from `proposed`. Nothing that is left over could be added."""
        self._limit = allowance(budget)
        best, proposal = self._spent_up(self._last), self._distinct(proposed)
        if self._is_short(proposal) and not proposal <= best.subset.groups:
            own = self._spent_up(self._with(best, proposal))
            if own.objective <= best.objective + self._margin * len(proposal - best.subset.groups):
                best = own
        while True:
            best = self._shaped(best) if self._is_short(best.subset.groups) else best
            other = min(self._exchanges(best), key=_objective, default=best)
            if other.objective >= best.objective - self._margin:
                break
            best = other
        if self._answer is None or best is not self._last:
            self._last, self._answer = best, self._finished(best)
        return self._answer

    def top_up(self, selected: Iterable[int], budget: float) -> np.ndarray:
        """`selected`, and each further group that is affordable and gains more than the guard."""
        selected = list(selected)
        trial = self._try(Subset(self._distinct(selected)), self._last)
        while True:
            promise = self._gains(trial).groups
            is_open = (promise > self.guard / 2) & (self._prices <= allowance(budget) - self._cost(selected))
            ranked = self._best(trial, for_price(promise, self._prices), is_open)
            larger = (self._with(trial, trial.subset.groups | {group}) for group in ranked[:_TRIED].tolist())
            if (
                better := next((t for t in larger if t.objective < trial.objective - self.guard), None)
            ) is None:
                self._last = trial
                return np.sort(np.array(selected, np.intp))
            selected += better.subset.groups - trial.subset.groups
            trial = better

    def _cost(self, groups: Iterable[int]) -> float:
        return float(self._prices[list(groups)].sum())

    def _is_short(self, groups: frozenset[int]) -> bool:
        return int(np.count_nonzero(self._prices[list(groups)])) <= SWAPS_UP_TO

    def _with(self, near: _Trial, groups: frozenset[int]) -> _Trial:
        """The fit of `groups`, with the extras that `near` has or would gain by."""
        extras = near.subset.extras | (self._paying(near) if groups - near.subset.groups else set())
        while len(self._trials) > self._most_trials:
            del self._trials[next(iter(self._trials))]
        return self._try(self._basis.subset(groups, extras), near)

    def _best(self, trial: _Trial, worth: np.ndarray, is_open: np.ndarray) -> np.ndarray:
        """The open groups that could join, the worthiest first."""
        is_open = is_open & self._is_usable
        is_open[list(trial.subset.groups)] = False
        groups = np.flatnonzero(is_open)
        return groups[np.argsort(-worth[groups], kind="stable")]

    def _spent_up(self, trial: _Trial, barred: Iterable[int] = ()) -> _Trial:
        """Adds by gain for price until nothing is affordable. The `barred` wait until no other is."""
        is_barred = np.isin(np.arange(len(self._prices)), list(barred))
        while True:
            groups = trial.subset.groups
            room = max(self._limit - self._cost(groups), 0)
            if not len(affordable := self._best(trial, -self._prices, self._prices <= room)):
                return trial
            if self._cost(affordable) <= room:
                return self._with(trial, groups.union(affordable.tolist()))
            worth = np.where(is_barred, -np.inf, for_price(self._gains(trial).groups, self._prices))
            ranked = self._best(trial, worth, self._prices <= room)
            at_once = max(len(groups) // (4 if self._is_short(groups) else 2), 1)
            at_once = max(at_once, int(np.count_nonzero(self._prices[ranked] == 0)))
            trial = self._with(trial, groups.union(in_turn(ranked, self._prices, room)[:at_once]))

    def _missed(self, trial: _Trial) -> tuple[np.ndarray, np.ndarray]:
        """The members that have a price, and about how much the loss would rise without each."""
        basis, (groups, extras) = self._basis, trial.subset
        members = np.array([group for group in sorted(groups) if self._prices[group] > 0], np.intp)
        holders, blocks, saved = basis.lines(groups), [], basis.group_costs[members]
        for place, group in enumerate(members):
            lines = self._lines[group][holders[self._lines[group]] == 1]
            own = [basis.extras[extra] for extra in extras if basis.extras[extra].line in lines]
            blocks.append(np.concatenate([lines, *(extra.terms for extra in own)]))
            saved[place] += sum(extra.cost for extra in own)
        return members, self._screen.losses(trial.terms, trial.fit, blocks) - saved

    def _exchanges(self, trial: _Trial) -> Iterator[_Trial]:
        prices, promise, groups = self._prices, self._gains(trial).groups, trial.subset.groups
        is_open = (prices <= self._limit) & (promise > self._margin / 2)
        by_gain = self._best(trial, promise, is_open)
        if not self._is_short(groups):
            # A long list grows by small change, which would never add up to one dear group.
            dear = by_gain[prices[by_gain] > np.median(prices[list(groups)])][:1]
            if len(dear) and promise[dear[0]] > self.guard:
                yield from self._made_room(trial, int(dear[0]))
            return
        if not len(by_gain):
            return
        by_ratio = self._best(trial, for_price(promise, prices), is_open)
        for newcomer in dict.fromkeys([*by_gain[:_TRIED].tolist(), *by_ratio[:_TRIED].tolist()]):
            yield from self._made_room(trial, newcomer)
        members, rises = self._missed(trial)
        for member in members[np.argsort(rises / prices[members], kind="stable")[:_TRIED]].tolist():
            yield self._spent_up(self._with(trial, groups - {member}), [member])

    def _made_room(self, trial: _Trial, newcomer: int) -> Iterator[_Trial]:
        """With `newcomer`, and without the members that are least missed: several, or one dear enough."""
        larger, prices = self._with(trial, trial.subset.groups | {newcomer}), self._prices
        members, rises = self._missed(larger)
        members, rises = members[members != newcomer], rises[members != newcomer]
        staying = members[np.argsort(-rises / prices[members], kind="stable")]
        ways = [set(members.tolist()).difference(in_turn(staying, prices, self._limit - prices[newcomer]))]
        if (is_enough := prices[members] >= self._cost(larger.subset.groups) - self._limit).any():
            ways.append({int(members[is_enough][rises[is_enough].argmin()])})
        for leaving in ways:
            yield self._spent_up(self._with(larger, larger.subset.groups - leaving), leaving)
