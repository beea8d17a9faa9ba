"""How often each group is selected when the rows change."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from spsvm_core.analysis.fitting import FitSettings, encode, fit_path, splits_within
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup
from spsvm_core.runtime.plan import Plan
from spsvm_core.tables import Dataset
from spsvm_core.validation.stability import PARTS, Stability

DEFAULT_RESAMPLES = 60


def _selections(
    dataset: Dataset, rows: np.ndarray, fit_settings: FitSettings, grid: np.ndarray
) -> Iterator[np.ndarray]:
    """At each step, the selected groups as packed bits."""
    design = encode(dataset, rows, fit_settings).design
    for step in fit_path(fit_settings.model, design, grid):
        is_selected = np.zeros(len(design.groups), bool)
        is_selected[step.selected] = True
        yield np.packbits(is_selected)


def plan_stability(dataset: Dataset, setup: Setup, analysis: Analysis) -> Plan[Stability]:
    """The path on stratified two-thirds of the training rows, or of their subjects.

    Its steps line up with those of the whole exploration.
    """
    wanted = analysis.checks.resamples or DEFAULT_RESAMPLES
    grid, n_groups = setup.including(analysis.choice).grid, len(setup.group_names)
    rounds = math.ceil(wanted / 2)  # tiny classes allow only two parts a round
    splits = splits_within(dataset, setup.train, PARTS, analysis.seed, rounds, at_random=True)[:wanted]
    fit_settings = replace(setup.fit_settings, model=replace(setup.model, refit=False, panel=()))
    if setup.model.panel:  # it never changes, so ask how often a list of its size has each member
        fit_settings = replace(fit_settings, groups=replace(fit_settings.groups, use_prices=False))

    def combine(items: list[list[np.ndarray]]) -> Stability:
        paths = [path for path in items if len(path) == len(grid)]
        counts = np.zeros((len(grid), n_groups), np.uint16)
        for path in paths:
            counts += np.unpackbits(np.array(path), axis=1, count=n_groups)
        return Stability(grid, counts, len(paths))

    tasks = [partial(_selections, dataset, split.train, fit_settings, grid) for split in splits]
    return Plan(tasks, combine, len(tasks) * len(grid), doing="Resampling")
