"""For a given list, the curves, pairs, tails and ridges that its evidence supports."""

from collections.abc import Iterator

import numpy as np

from spsvm_core.selection.refinement.basis import CURVE_FORMS, PAIR_FORMS, Basis
from spsvm_core.selection.refinement.evidence import Evidence, Trial
from spsvm_core.selection.refinement.ridge import MOST_FACTORED
from spsvm_core.selection.refinement.screening import Candidates, Scan
from spsvm_core.selection.refinement.structure import Extra, Structure, pair_cost
from spsvm_core.tasks.losses import Loss

MOST_PAIRS = 8  # more could not be read
_NEGLIGIBLE = 1 / 2000  # a fall in E, for each row, that no prediction would show
_RETUNED_FOR = 0.3  # the fall in E that new ridges must promise, and a quarter more for each extra
_PAIR_SLACK = 1.0  # by which the scan may understate a pair's gain
_EXHAUSTED = 0.55  # a block whose weights the data fix to this share may need a finer form
_FINEST = {"curve": len(CURVE_FORMS) - 1, "pair": len(PAIR_FORMS) - 1}


class Shaper:
    """Proposes one change at a time from the quadratic model, and keeps it if a fit has a lower E."""

    def __init__(self, basis: Basis, loss: Loss, effects: str) -> None:
        self._basis, self.evidence = basis, Evidence(basis, loss)
        self.negligible = _NEGLIGIBLE * basis.n_rows
        self.null = self.evidence.trial(Structure())
        self._candidates = Candidates(basis, self.null, effects)
        self._tried: dict[tuple[object, ...], float] = {}  # how promising each was when it was last tried

    def scan(self, trial: Trial) -> Scan:
        if trial.scan is None:
            trial.scan = Scan(self._candidates, trial)
        return trial.scan

    def forget(self) -> None:
        """Lets all that was turned down be tried again."""
        self._tried.clear()

    def inherited(self, structure: Structure, old: int, new: int) -> Iterator[Extra]:
        """Those of one feature's curve and pairs that another can take over."""
        found = self._candidates
        for extra in structure.extras:
            can_take = {"curve": found.curved, "pair": found.paired}.get(extra.kind, ())
            if old in extra.columns and new in can_take:
                yield extra._replace(columns=tuple(sorted(new if c == old else c for c in extra.columns)))

    def shaped(self, trial: Trial, is_quick: bool = False) -> Trial:
        """When `is_quick`, only the ridges and the tails are chosen."""
        while True:
            tried = (
                self.evidence.best([own], trial, trial.evidence - self.negligible)
                for own in self._changes(trial, is_quick)
            )
            if (better := next(filter(None, tried), None)) is None:
                return trial
            trial = better

    def _changes(self, trial: Trial, is_quick: bool) -> Iterator[Structure]:
        retuned, gain = self.evidence.retuned(trial)
        if gain > self.negligible + _RETUNED_FOR * (1 + len(trial.layout.blocks) / 4):
            yield retuned
        if trial.root is None:
            return
        yield from self._wider_tails(trial)
        if is_quick:
            return
        yield from self._without_idle_extras(trial)
        if len(trial.layout.ridge) < 0.75 * MOST_FACTORED:
            yield from self._new_curves(trial)
            yield from self._finer_forms(trial)
            yield from self._new_pairs(trial)

    def is_due(self, change: Extra | tuple[int, int], promise: float) -> bool:
        """An extra or a swap that was tried before is tried again only once it looks clearly better."""
        key = change[:3]  # whatever its variance
        if key in self._tried and promise < self._tried[key] + 1 + 0.3 * abs(self._tried[key]):
            return False
        self._tried[key] = promise
        return True

    def _wider_tails(self, trial: Trial) -> Iterator[Structure]:
        """Where the rows that were cut short pull the way that the line goes."""
        basis, columns, forms = self._basis, trial.layout.columns, trial.structure.forms("tails")
        for place in np.flatnonzero(basis.is_trimmed[columns]).tolist():
            column = int(columns[place])
            for form, rows, excess in basis.wider_tails(column, forms.get((column,), 0)):
                pull = -trial.fit.coef[:, 1 + place] @ trial.fit.slopes.gradient[:, rows] @ excess
                extra = Extra("tails", (column,), form)
                if trial.precision * pull > 1 + self.negligible and self.is_due(
                    extra, trial.precision * pull
                ):
                    yield trial.structure.adding([extra])

    def _without_idle_extras(self, trial: Trial) -> Iterator[Structure]:
        if blocks := trial.layout.blocks:
            rises = trial.without([np.arange(block.start, block.stop) for block in blocks.values()]).rises
            worth = rises - [extra.cost(trial.layout.n_features) for extra in blocks]
            idle = [list(blocks)[place] for place in np.argsort(worth) if worth[place] < -self.negligible]
            if len(idle) > 1:
                yield trial.structure.dropping(idle)
            if idle and self.is_due(idle[0]._replace(form=-1), -worth.min()):
                yield trial.structure.dropping(idle[:1])

    def _new_curves(self, trial: Trial) -> Iterator[Structure]:
        """And new marks of blanks."""
        present = {extra.place for extra in trial.structure.extras}
        found = sorted(self.scan(trial).extras(trial.layout.columns), reverse=True)
        absent = [
            (gain, extra) for gain, extra in found if extra.place not in present and gain > self.negligible
        ]
        if len(sure := [extra for gain, extra in absent if gain > 1]) > 2:
            yield trial.structure.adding(sure)
        for gain, extra in absent:
            if self.is_due(extra, gain):
                yield trial.structure.adding([extra])

    def _finer_forms(self, trial: Trial) -> Iterator[Structure]:
        for extra, block in trial.layout.blocks.items():
            if extra.kind == "curve" or (extra.kind == "pair" and extra.form > 0):
                finer, determined = extra._replace(form=extra.form + 1), trial.determined[block].mean()
                if (
                    extra.form < _FINEST[extra.kind]
                    and determined > _EXHAUSTED
                    and self._basis.n_terms(finer) > block.stop - block.start
                    and self.is_due(finer, 2 * determined / (1.001 - determined))
                ):
                    yield trial.structure.adding([finer])

    def _new_pairs(self, trial: Trial) -> Iterator[Structure]:
        """The two most promising. One that is there as a product of lines may gain its bends."""
        forms, pairs = trial.structure.forms("pair"), self.scan(trial).pairs
        if pairs is None or len(pairs.seconds) < 2:
            return
        rows = np.searchsorted(pairs.firsts, pairs.seconds)
        gains = pairs.best[rows] - pair_cost(trial.layout.n_features)
        gains[np.tril_indices(len(rows))] = -np.inf
        if len(forms) >= MOST_PAIRS:
            gains[:] = -np.inf
        for columns, form in forms.items():
            first, second = np.searchsorted(pairs.seconds, columns)
            gains[first, second] = (
                pairs.gains[1, :, rows[first], second].max() - 2 * _PAIR_SLACK if form == 0 else -np.inf
            )
        for place in np.argsort(-gains, axis=None, kind="stable")[:2].tolist():
            first, second = divmod(place, len(rows))
            if gains[first, second] > self.negligible - _PAIR_SLACK:
                is_there = (pairs.seconds[first], pairs.seconds[second]) in forms
                extra = pairs.extra(rows[first], second, least_form=int(is_there))
                if self.is_due(extra, gains[first, second]):
                    yield trial.structure.adding([extra])
