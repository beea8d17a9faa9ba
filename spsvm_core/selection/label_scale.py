"""A numeric label is standardised for fitting, so that one tube and one set of costs suit any unit."""

from dataclasses import dataclass, replace

from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix, Step
from spsvm_core.tasks.task import Scale


@dataclass(frozen=True)
class LabelScale:
    scale: Scale | None  # None for a label that is fitted as it is

    @classmethod
    def of(cls, design: DesignMatrix) -> "LabelScale":
        return cls(design.task.scale(design.y))

    def standardised(self, design: DesignMatrix) -> DesignMatrix:
        if self.scale is None:
            return design
        return replace(design, y=(design.y - self.scale.mean) / self.scale.deviation)

    def in_units(self, model: FittedModel) -> FittedModel:
        if self.scale is None:
            return model
        return replace(model.rescaled(self.scale.deviation, self.scale.mean), limits=self.scale.limits)

    def restored(self, step: Step) -> Step:
        """Its models predict in the label's units. The sizes and the cut-off ε stay in deviations."""
        if self.scale is None:
            return step
        pruned = None if step.pruned is None else self.in_units(step.pruned)
        return replace(step, predictor=self.in_units(step.predictor), pruned=pruned)
