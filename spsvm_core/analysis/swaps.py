"""What replacing or removing one member of a list would do to the error, with the others left in place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spsvm_core.analysis.assessment import Assessment
from spsvm_core.analysis.fitting import FitSettings, encode, threshold_setter
from spsvm_core.analysis.setup import Setup
from spsvm_core.analysis.tuning import Tuning
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.finishing import Finisher
from spsvm_core.selection.model import DesignMatrix, Step
from spsvm_core.selection.places import Place
from spsvm_core.tables import Dataset
from spsvm_core.tasks.evaluation import Measure
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.folds import Split
from spsvm_core.validation.likeness import look_alikes
from spsvm_core.validation.scoring import Scored, score_path

OFFERED = 4


class Swap(NamedTuple):
    newcomer: str | None  # None for doing without
    likeness: float | None  # to the member that leaves, if they are alike
    change: float  # in the cross-validated measure
    fits: Sequence[Scored]  # of the new list on each split, with its scores


@dataclass(frozen=True, eq=False)
class Swaps:
    newcomers: list[tuple[str, float | None]]
    curve: Curve  # the list as it is, the list without the member, and then with each newcomer
    stand_ins: Sequence[str]

    def ranked(self, measure: Measure) -> list[Swap]:
        """The stand-ins and then the others, each the best first, and last of all doing without."""
        now, without, *others = self.curve.error(measure)
        _, fits_without, *fits = zip(*self.curve.by_split, strict=True)
        offers = zip(self.newcomers, others, fits, strict=True)
        swaps = [Swap(*newcomer, float(error - now), own) for newcomer, error, own in offers]
        swaps.sort(key=lambda swap: (swap.newcomer not in self.stand_ins, swap.change))
        return [*swaps, Swap(None, None, float(without - now), fits_without)]


def figures_after(swaps: Sequence[Swap], now: Assessment, search: Tuning) -> list[float]:
    """What would be reported after each swap: the new list's own figure, or the automatic pick's if worse.

    `search` is the finished `Planner.search` of any list that was picked by hand.
    """
    automatic = now.figure_of([fit for _, fit in search.fold_picks("min")])
    return [max(now.figure_of(swap.fits), automatic) for swap in swaps]


def _tried(
    dataset: Dataset,
    fit_settings: FitSettings,
    train: np.ndarray,
    splits: Sequence[Split],
    stay: list[int],
    leaving: int,
    first: list[int],
) -> Iterator[Any]:
    """The newcomers, then each fold's scores. `first` lead, then look-alikes, then those that add most."""
    design = encode(dataset, train, fit_settings).design
    alike = look_alikes(design, leaving, [*stay, leaving])
    useful = [
        group
        for group in Finisher(fit_settings.model, design).promising(stay, OFFERED + 1)
        if group != leaving
    ]
    newcomers, names = list(dict.fromkeys([*first, *alike, *useful]))[:OFFERED], list(design.groups)
    yield [(names[group], alike.get(group)) for group in newcomers]
    lists = [np.array(sorted(stay + own), np.intp) for own in ([leaving], [], *([g] for g in newcomers))]

    def fit(design: DesignMatrix) -> Iterator[Step]:
        finisher = Finisher(fit_settings.model, design)
        return (Step(finisher.fitted(groups), groups) for groups in lists)

    for split in splits:
        encoded, task = encode(dataset, split.train, fit_settings), dataset.task.with_goal(fit_settings.goal)
        X, y = encoded.transform(split.test), dataset.y[split.test]
        threshold_of = threshold_setter(dataset, split.train, fit_settings, encoded.design, fit)
        yield list(score_path(fit(encoded.design), X, y, task, "scores", threshold_of))


def plan_swaps(
    dataset: Dataset, setup: Setup, members: Sequence[str], leaving: str, places: Sequence[Place] = ()
) -> Plan[Swaps | None]:
    """The members are names of the setup's groups, and `places` are theirs."""
    names = setup.group_names
    stay, going = [names.index(name) for name in members if name != leaving], names.index(leaving)
    first = [group for place in places if place.member == going for group in place.stand_ins]
    task = partial(_tried, dataset, setup.fit_settings, setup.train, setup.splits, stay, going, first)

    def combine(items: list[list[Any]]) -> Swaps | None:
        folds: list[list[Scored]] = items[0][1:]
        if len(folds) < len(setup.splits):
            return None
        return Swaps(items[0][0], Curve(folds, setup.repeats), [names[group] for group in first])

    return Plan([task], combine, 1 + len(setup.splits), doing="Trying stand-ins")
