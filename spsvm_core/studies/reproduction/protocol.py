"""The shape of an experiment: data sets down the side, methods across the top."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

from spsvm_core.studies.reproduction.contenders import PaperMethod
from spsvm_core.studies.reproduction.data import Data
from spsvm_core.studies.reproduction.results import SearchGrid
from spsvm_core.studies.reproduction.trial import Draw, Extras


@dataclass(frozen=True, eq=False)
class Case:
    """A row of a table."""

    key: str
    title: str
    files: tuple[str, ...]
    draw: Callable[[Path | None, int], Draw]  # of the data folder and the run's number, which is its seed
    contenders: Mapping[str, PaperMethod]
    search: Callable[[str, bool], SearchGrid]  # of the method, and whether the paper's whole grid is wanted
    runs: int
    paper_runs: int


@dataclass(frozen=True, eq=False)
class Experiment:
    name: str
    paper: str
    result: str  # its place in the paper
    title: str
    protocol: str
    thinning: str = ""  # how the default differs from the paper's search
    cases: tuple[Case, ...] = ()
    extras: Extras = field(default_factory=Extras)
    run_noun: str = "run"
    selects: bool = True
    runs_per_test_set: int = 1  # the folds of a cross-validation make up one
    paper_has_one_test_set: bool = True


def random_split(data: Data, n_train: int, seed: int) -> tuple[Data, Data]:
    """Stratified."""
    rows = np.arange(len(data.y))
    train, test = train_test_split(rows, train_size=n_train, random_state=seed, stratify=data.y)
    return data.take(train), data.take(test)


def ten_counts(most: int, *, logarithmic: bool = False) -> list[float]:
    """Ten different whole numbers up to `most`, or all of them if there are fewer."""
    if most <= 10:
        return every_count(most)
    spaced = np.geomspace(1, most, 10) if logarithmic else np.linspace(most / 10, most, 10)
    return np.maximum(np.floor(spaced + 0.5), np.arange(1, 11)).tolist()


def every_count(most: int) -> list[float]:
    return np.arange(1.0, most + 1).tolist()
