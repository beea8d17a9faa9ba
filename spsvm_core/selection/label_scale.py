"""A numeric label is standardised for fitting, so that one tube and one set of costs suit any unit."""

from dataclasses import dataclass, replace

from spsvm_core.labels import is_numeric
from spsvm_core.selection.fitted_model import FittedModel
from spsvm_core.selection.model import DesignMatrix, Step


@dataclass(frozen=True)
class LabelScale:
    """Classes have none, and are left as they are."""

    mean: float = 0.0
    deviation: float | None = None

    @classmethod
    def of(cls, design: DesignMatrix) -> "LabelScale":
        return cls(float(design.y.mean()), float(design.y.std()) or 1.0) if is_numeric(design.y) else cls()

    def standardised(self, design: DesignMatrix) -> DesignMatrix:
        if self.deviation is None:
            return design
        return replace(design, y=(design.y - self.mean) / self.deviation)

    def in_units(self, model: FittedModel) -> FittedModel:
        return model if self.deviation is None else model.rescaled(self.deviation, self.mean)

    def restored(self, step: Step) -> Step:
        """Its models predict in the label's units. The sizes and the cut-off ε stay in deviations."""
        if self.deviation is None:
            return step
        pruned = None if step.pruned is None else self.in_units(step.pruned)
        return replace(step, predictor=self.in_units(step.predictor), pruned=pruned)
