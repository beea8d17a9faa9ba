"""Two pinned settings: how they differ, and which does better on the same folds."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spsvm_core.analysis.comparison import Comparison, Pin
from spsvm_core.analysis.exploration import Exploration
from spsvm_core.analysis.leaderboard import gap_sentence
from spsvm_core.evaluation.comparison import differences
from spsvm_core.evaluation.curve import Measure
from spsvm_core.methods.method import predicted_classes

_SETTING_NAMES = {"C_prime": "C′", "fill": "filling the budget", "refit": "retraining", "lam": "λ"}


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
        return self.exploration.setup.position_of(choice) is None or choice.chosen_by != "plan"

    @property
    def selected(self) -> list[str]:
        return self.exploration.selected_names(self.index)

    def error(self, measure: Measure) -> tuple[float, float]:
        """With its standard error."""
        curve = self.exploration.curve
        return float(curve.error(measure)[self.index]), float(curve.standard_error(measure)[self.index])

    def predictions(self) -> list[np.ndarray]:
        return [predicted_classes(fold[self.index].scores) for fold in self.exploration.folds]

    def settings(self) -> dict[str, Any]:
        setup = self.exploration.setup
        position = {setup.method.knob: float(setup.grid[self.index])}
        return vars(setup.model) | {"method": setup.method.title} | position | vars(self.pin.preprocessing)


def differing_settings(first: Pinned, second: Pinned) -> list[str]:
    """Those that both have, as in "norm 2 against 1"."""

    def text(value: Any) -> str:
        if isinstance(value, bool):
            return "on" if value else "off"
        return f"{value:.4g}" if isinstance(value, float) else str(value)

    a, b = first.settings(), second.settings()
    if a["method"] != b["method"]:  # then C does not mean the same in both
        a["C"] = a["norm"] = None
    found = [
        f"{_SETTING_NAMES.get(name, name.replace('_', ' '))} {text(a[name])} against {text(b[name])}"
        for name in a
        if None not in (a[name], b.get(name)) and a[name] != b[name]
    ]
    return found + ["the groups differ"] * (first.pin.groups != second.pin.groups)


def pin_verdict(first: Pinned, second: Pinned, comparison: Comparison) -> tuple[str, str]:
    """Both are judged by the first one's measure."""
    setup = first.exploration.setup
    measure = setup.measure(first.pin.choice)
    a, b = first.error(measure)[0], second.error(measure)[0]
    name = "balanced error" if measure == "balanced" else "error"
    if abs(a - b) < 1e-12:
        return "A and B are level.", f"Both have {a:.1%} {name}."
    predictions = [first.predictions(), second.predictions()]
    difference = differences(
        predictions, setup.y, setup.splits, test=comparison.test, measure=measure, repeats=setup.repeats
    )[0][1]
    is_clear = difference.is_significant and (difference.excess < 0) == (a < b)
    return (
        f"{'A' if a < b else 'B'} wins{'' if is_clear else ', but not clearly'}.",
        f"It has {min(a, b):.1%} {name}, against {max(a, b):.1%}. {gap_sentence(difference, comparison)}",
    )
