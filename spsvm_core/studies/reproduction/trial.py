"""One run of one method: tune it on the training rows, then score it on the test rows."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product
from typing import Any

import numpy as np

from spsvm_core.preprocessing.preprocessor import Preprocessor
from spsvm_core.runtime.worker import quiet_solvers
from spsvm_core.selection.retraining import COST_PER_ROW
from spsvm_core.studies.reproduction.contenders import PaperFit, PaperMethod, Rows, svm_on
from spsvm_core.studies.reproduction.data import Data
from spsvm_core.studies.reproduction.results import Runs, SearchGrid
from spsvm_core.tasks.classification import Classification
from spsvm_core.validation.curve import Curve
from spsvm_core.validation.scoring import Detail, Scored, score_path, step_of


@dataclass(frozen=True, eq=False)
class Draw:
    """The rows of one run."""

    train: Data
    test: Data
    validation: Data | None = None  # without it, tuning is by cross-validation
    is_raw: bool = False  # the columns go to the models as they are


@dataclass(frozen=True)
class Extras:
    """What a table needs beyond errors and counts."""

    path: bool = False
    names: bool = False
    rows: bool = False


def _encoded(draw: Draw, seen: Data, unseen: Data) -> tuple[Rows, Rows]:
    if draw.is_raw:
        sources = np.arange(seen.X.shape[1])
        return Rows(seen.X, seen.y, sources), Rows(unseen.X, unseen.y, sources)
    encoder = Preprocessor(encoding="binary", rare_below=1).set_output(transform="default").fit(seen.X)
    first, second = (Rows(encoder.transform(part.X), part.y, encoder.sources_) for part in (seen, unseen))
    return first, second


def _validation_pairs(draw: Draw, folds: int | None, seed: int) -> Iterator[tuple[Rows, Rows]]:
    if draw.validation is not None:
        yield _encoded(draw, draw.train, draw.validation)
        return
    assert folds is not None
    for seen, unseen in draw.train.folds(folds, seed):
        yield _encoded(draw, draw.train.take(seen), draw.train.take(unseen))


class _Grid:
    """Fits points of a search, by their number, and remembers each fit's gap."""

    def __init__(self, contender: PaperMethod, search: SearchGrid) -> None:
        self._contender, self._search = contender, search
        self.points = list(product(*search.grid.values()))
        self.path = list(search.grid.values())[-1]
        self.gaps: list[float] = []

    def fit(self, rows: Rows, numbers: Iterable[int]) -> dict[int, PaperFit]:
        fits: dict[int, PaperFit] = {}
        for line, members in groupby(sorted(set(numbers)), lambda number: number // len(self.path)):
            wanted = list(members)
            if self._contender.is_stepwise:
                wanted = list(range(line * len(self.path), wanted[-1] + 1))
            fixed = dict(zip(self._search.grid, self.points[wanted[0]][:-1], strict=False))
            values = [self.points[number][-1] for number in wanted]
            fits.update(zip(wanted, self._contender.fit(rows, fixed, values, self._search.tol), strict=True))
        self.gaps += [fit.gap for fit in fits.values()]
        return fits


def _scored(fits: Iterable[PaperFit], seen: Rows, unseen: Rows, detail: Detail = None) -> list[Scored]:
    classes = np.union1d(seen.y, unseen.y)
    steps = (step_of(fit.predict, classes, _selected(fit, seen), fit.gap) for fit in fits)
    y, task = np.searchsorted(classes, unseen.y), Classification(classes.tolist())
    return list(score_path(steps, unseen.X, y, task, detail))


def _selected(fit: PaperFit, rows: Rows) -> list[Any]:
    return np.unique(rows.sources[fit.support]).tolist()


@np.errstate(all="ignore")
def run_trial(draw: Draw, contender: PaperMethod, search: SearchGrid, extras: Extras, seed: int) -> Runs:
    """The fewest validation mistakes win; then the fewest features; then the earlier point of the grid."""
    started, grid = time.process_time(), _Grid(contender, search)
    with quiet_solvers():
        numbers, by_split = range(len(grid.points)), []
        for seen, unseen in _validation_pairs(draw, search.folds, seed):
            fits = grid.fit(seen, numbers)
            by_split.append(_scored(fits.values(), seen, unseen))
        pick = partial(Curve(by_split).pick, "min", fewest=True)
        best, n_steps = pick(), len(grid.path)
        has_path = extras.path and "budget" in search.grid
        on_path = [pick(among=numbers[step::n_steps]) for step in range(n_steps * has_path)]
        train, test = _encoded(draw, draw.train, draw.test)
        if draw.validation is None:
            fits = grid.fit(train, [best, *on_path])
        path = [fits[number] for number in on_path]
        supports = {fit.support.tobytes(): fit.support for fit in path}
        retrained = {key: svm_on(train, kept, COST_PER_ROW, search.tol)[0] for key, kept in supports.items()}
    gaps = np.array([*grid.gaps, *(fit.gap for fit in retrained.values())])
    winner, *scored = _scored([fits[best], *path], train, test, "losses")
    wrong_rows, selected = np.flatnonzero(winner.rows).tolist(), winner.selected
    found: dict[str, Any] = {
        "tested": len(test.y),
        "wrong": len(wrong_rows),
        "features": len(selected),
        "chosen": list(grid.points[best]),
        "fits": len(gaps),
        "uncertified": int(np.count_nonzero(~(gaps <= search.tol))),
    }
    if extras.rows:
        found["wrong_rows"] = wrong_rows
    if extras.names:
        found["selected"] = selected
    if path:
        again = _scored((retrained[fit.support.tobytes()] for fit in path), train, test, "losses")
        found["path_wrong"] = [int(fit.rows.sum()) for fit in scored]
        found["path_wrong_retrained"] = [int(fit.rows.sum()) for fit in again]
        found["path_features"] = [fit.n_selected for fit in scored]
    if path and extras.names:
        found["path_selected"] = [fit.selected for fit in scored]
    found["seconds"] = round(time.process_time() - started, 2)
    return Runs(**{name: [value] for name, value in found.items()})
