"""A pinned setting, at its point on its own path."""

from dataclasses import dataclass, replace
from typing import Any

from spsvm_core.analysis.comparison import Pin
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.validation.scoring import Scored
from spsvm_core.validation.task import Measure


@dataclass(frozen=True, eq=False)
class Pinned:
    pin: Pin
    exploration: Exploration  # complete

    @property
    def index(self) -> int:
        return self.exploration.index_of(self.pin.choice)

    @property
    def is_picked(self) -> bool:
        """Whether a person or a rule chose the point by looking at these folds."""
        choice = self.pin.choice
        if self.exploration.setup.hindsight(choice) or self.pin.model.panel:
            return not choice.prespecified
        return self.exploration.setup.position_of(choice) is None or choice.chosen_by != "plan"

    @property
    def selected(self) -> list[str]:
        return self.exploration.selected_names(self.index)

    def error(self, measure: Measure) -> tuple[float, float]:
        """With its standard error."""
        curve = self.exploration.curve
        return float(curve.error(measure)[self.index]), float(curve.standard_error(measure)[self.index])

    def scored(self) -> list[Scored]:
        """On each fold, with the rows' losses."""
        setup, fits = self.exploration.setup, [fold[self.index] for fold in self.exploration.folds]
        return [
            replace(fit, rows=setup.task.losses(setup.y[split.test], fit.rows - fit.threshold))
            for fit, split in zip(fits, setup.splits, strict=True)
        ]

    def settings(self) -> dict[str, Any]:
        setup = self.exploration.setup
        position = {setup.axis.key: float(setup.grid[self.index])}
        return vars(setup.model) | {"method": setup.method.title} | position | vars(self.pin.preprocessing)
