"""The finishing step: from the groups that a method proposes to the model that predicts."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from spsvm_core.selection.axis import whole_budget
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.label_scale import LabelScale
from spsvm_core.selection.membership import Membership
from spsvm_core.selection.model import DesignMatrix, ModelSettings, Step
from spsvm_core.selection.refinement import PricedRefiner, Refiner
from spsvm_core.selection.retraining import Retrainer, row_weights


class Finisher:
    """One serves a whole path, in order, since each fit starts from the last."""

    def __init__(self, model: ModelSettings, design: DesignMatrix) -> None:
        self._model, self._scale = model, LabelScale.of(design)
        self._design = design = self._scale.standardised(design)
        self._weights = row_weights(design.y, model.class_weight)
        self._retrainer = Retrainer(design.X, design.y, self._weights, task=design.task, solver=model.solver)

    @cached_property
    def _refiner(self) -> Refiner:
        kind = Refiner if self._design.prices is None else PricedRefiner
        return kind(self._design, self._weights, self._model.effects if self._model.refine else "straight")

    def finish(self, step: Step, budget: float) -> Step:
        """`step` predicts by its pruned weights. A method that has none is always refined or retrained.

        A numeric label must come standardised, as `Method.fit` gives it.
        """
        if self._model.refine:
            is_fixed = bool(self._model.panel)
            refined = (
                self._refiner.fit(step.selected.tolist())
                if is_fixed
                else self._refiner.refine(step.selected, self._limit(budget))
            )
            return replace(
                step,
                predictor=refined.model,
                selected=refined.selected,
                proposed=None if is_fixed else step.selected,
                evidence=refined.evidence,
                structure=refined.structure,
                term_weights=refined.term_weights,
            )
        if self._model.panel:
            return self._retrainer.retrained(step, step.predictor.columns)
        columns = step.predictor.columns
        if self._model.top_up and len(selected := self._topped_up(step, budget)) > len(step.selected):
            step = replace(step, selected=selected, proposed=step.selected)
            columns = Membership(self._design).columns(selected)
        if not self._model.refit and step.pruned is not None:
            return step
        return self._retrainer.retrained(step, columns)

    def kept_alone(self) -> FittedModel:
        """The model of just the always-kept columns."""
        return self.fitted(np.zeros(0, np.intp))

    def fitted(self, groups: np.ndarray) -> FittedModel:
        """The model of just these groups and the always-kept columns."""
        if self._model.refine:
            return self._scale.in_units(self._refiner.fit(groups.tolist()).model)
        return self._scale.in_units(self._retrainer.fit(Membership(self._design).columns(groups))[0])

    def promising(self, groups: list[int], count: int) -> list[int]:
        trial = self._refiner.fitted(groups)
        return self._refiner.ranked(trial, self._refiner.promise(trial), count).tolist()

    def _limit(self, budget: float) -> Any:
        return whole_budget(budget) if self._design.prices is None else budget

    def _topped_up(self, step: Step, budget: float) -> np.ndarray:
        if self._design.prices is not None:
            return self._refiner.top_up(step.selected, self._limit(budget))
        # Where the budget counts (class, group) pairs, a new group costs one for each class.
        chosen = np.ones((1, len(step.selected))) if step.chosen is None else step.chosen
        room = min((whole_budget(budget) - int(chosen.sum())) // len(chosen), len(self._design.groups))
        return self._refiner.top_up(step.selected, len(step.selected) + room) if room > 0 else step.selected
