"""What a selection must add to: the always-kept columns alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spsvm_core.analysis.fitting import FitSettings, encode, threshold_setter
from spsvm_core.analysis.setup import Setup
from spsvm_core.runtime.plan import Plan
from spsvm_core.selection.finishing import Finisher
from spsvm_core.selection.model import DesignMatrix, Step
from spsvm_core.tables import Dataset
from spsvm_core.validation.folds import Split


@dataclass(frozen=True, eq=False)
class KeptAlone:
    """The scores of a model of the always-kept columns, less any threshold that a goal sets."""

    by_split: list[np.ndarray]
    held_out: np.ndarray | None


def _kept_scores(dataset: Dataset, split: Split, fit_settings: FitSettings) -> Iterator[np.ndarray]:
    def fit(design: DesignMatrix) -> list[Step]:
        return [Step(Finisher(fit_settings.model, design).kept_alone(), np.empty(0, int))]

    encoded = encode(dataset, split.train, fit_settings)
    (step,), threshold_of = (
        fit(encoded.design),
        threshold_setter(dataset, split.train, fit_settings, encoded.design, fit),
    )
    yield step.predictor.scores(encoded.transform(split.test)) - (threshold_of(step) if threshold_of else 0.0)


def plan_kept_alone(dataset: Dataset, setup: Setup, _: object = None) -> Plan[KeptAlone]:
    n_splits = len(setup.splits)
    splits = [*setup.splits, *([Split(setup.train, setup.held_out)] if len(setup.held_out) else [])]

    def combine(items: list[list[np.ndarray]]) -> KeptAlone:
        by_split = [scores for task in items[:n_splits] for scores in task]
        return KeptAlone(by_split, next((scores for task in items[n_splits:] for scores in task), None))

    tasks = [partial(_kept_scores, dataset, split, setup.fit_settings) for split in splits]
    return Plan(tasks, combine, len(tasks), doing="Trying the always-kept columns alone")
