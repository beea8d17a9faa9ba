"""The finishing step: from the groups that a method proposes to the model that predicts."""

from dataclasses import dataclass, replace

from spsvm_core.methods.model import Design, ModelSettings, Step
from spsvm_core.methods.retraining import Retrainer, row_weights


@dataclass(frozen=True, eq=False)
class Finisher:
    """One serves a whole path, in order, since each fit starts from the last."""

    retrainer: Retrainer
    refit: bool = True

    @classmethod
    def of(cls, model: ModelSettings, design: Design) -> "Finisher":
        weights = row_weights(design.y, model.class_weight)
        return cls(Retrainer(design.X, design.y, weights, solver=model.solver), model.refit)

    def finish(self, step: Step, budget: float) -> Step:
        """`step` predicts by its pruned weights. A method that has none is always retrained."""
        if not self.refit and step.pruned is not None:
            return step
        predictor, gap = self.retrainer.fit(step.predictor.columns)
        return replace(step, predictor=predictor, gap=max(step.gap or 0.0, gap))
