"""The words for what the slider moves: a count, money, a fixed panel, or a scale that limits nothing."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from spsvm_core.analysis.setup import Setup
from spsvm_core.groups.money import amount, tidy
from spsvm_core.selection.axis import Axis, Budget, Money, PanelSize, whole_budget
from spsvm_core.selection.model import Step
from spsvm_core.selection.nu_sp import NU_SP_SVM
from spsvm_core.wording import counted, listed, quoted

FIXED_RANKING_BELOW = 0.1  # how far the weights must move along the path for ν to count as reshaping them


def _axis_title(text: str) -> dict[str, Any]:
    return {"title": {"text": text, "font": {"size": 12}}, "tickangle": 0}


@dataclass(frozen=True)
class ScaleWords:
    """For a scale such as C or λ. A `value` is one of the setup's grid."""

    setup: Setup

    selects = True  # whether an algorithm made the list, so that folds and resamples may differ on it
    list_name = "selection"

    def label(self, value: float) -> str:
        """Above the slider."""
        return self.setup.axis.place(value)

    def position(self, value: float) -> str:
        """To follow "at" in a sentence."""
        return f"{self.setup.axis.symbol} = {self.setup.axis.text(value)}"

    def origin(self, value: float) -> str:
        """Where a list came from, to follow "4 of 30 features"."""
        method = self.setup.method
        refined = " and refined" if method.refines(self.setup.model) else ""
        return f"selected by {method.title} at {self.position(value)}{refined}"

    @property
    def further(self) -> str:
        """What to try after a useless model."""
        return f"another {self.setup.axis.symbol}"

    @property
    def list_title(self) -> str:
        return f"Selected {self.setup.noun}s"

    def ticks(self, low: float, high: float, is_log: bool, most: int, with_share: bool) -> dict[str, Any]:
        """The ticks and title of a Plotly axis from `low` to `high`."""
        return _axis_title(self.setup.axis.title) | {"dtick": 1 if is_log else None}

    @property
    def spent_title(self) -> str:
        return f"{self.setup.axis.unit.capitalize()}s selected"

    def spent(self, step: Step) -> float:
        """How much of the budget a step uses."""
        if step.chosen is None:
            return len(step.selected)
        added = 0 if step.proposed is None else len(step.selected) - len(step.proposed)
        return int(step.chosen.sum()) + len(step.chosen) * added

    def use(self, value: float, step: Step, drift: float | None) -> str:
        """Why a step spends what it does. `drift` is how far the weights move along the path, if known."""
        return ""

    def price(self, groups: Any, wording: str = "{}") -> str:
        """What some groups cost, set into `wording`. Empty unless each has a price."""
        price = self.setup.price_of(groups)
        return "" if price is None else wording.format(amount(price))

    def cost_sentence(self, step: Step) -> str:
        share = self.price(range(len(self.setup.group_names)), " of the {} that all would cost")
        kept = ", not counting what is always kept" if self.setup.layout.always_keep else ""
        return self.price(step.selected, f"The {self.list_name} costs {{}}{share}{kept}.")

    def method_sentences(self, step: Step) -> list[str]:
        """For the methods paragraph."""
        cost = self.cost_sentence(step)
        if not cost or not 0 < len(step.selected) <= 10:
            return [cost]
        each = (f"{quoted(self.setup.group_names[group])} {self.price([group])}" for group in step.selected)
        return [f"{cost[:-1]} ({', '.join(each)})."]

    def choice_sentence(self, value: float, how: str) -> str:
        """For the methods paragraph. `how` is as in "was given"."""
        return f"{self.setup.axis.subject(value)} {how}."


class CountWords(ScaleWords):
    def label(self, value: float) -> str:
        setup = self.setup
        lead = super().position(value) if setup.method is NU_SP_SVM else setup.method.title
        return f"{lead}: {setup.axis.place(value)}"

    def position(self, value: float) -> str:
        share = f" ({super().position(value)})" if self.setup.method is NU_SP_SVM else ""
        return f"a budget of {amount(self.setup.axis.limit(value) or 0)}{share}"

    @property
    def further(self) -> str:
        return "a larger budget"

    def ticks(self, low: float, high: float, is_log: bool, most: int, with_share: bool) -> dict[str, Any]:
        axis = self.setup.axis
        if is_log:
            ladders = [
                [m * 10**p for p in range(7) for m in ms if m * 10**p <= high] for ms in ((1, 3), (1,))
            ]
            values = next((ladder for ladder in ladders if len(ladder) <= most), ladders[-1][::2])
        else:
            stride = int(next(stride for stride in (1, 2, 5, 10, 20, 50, high) if high / stride < most))
            values = [*([1] if stride > 2 else []), *range(stride, int(high) + 1, stride)]
        if not with_share:
            return _axis_title(f"{axis.unit.capitalize()}s allowed") | {"tickvals": values, "tickformat": ","}
        texts = [f"{value:,}<br>{'ν = ' if value == 1 else ''}{axis.text(value)}" for value in values]
        return {"tickvals": values, "ticktext": texts, "tickangle": 0}

    def use(self, value: float, step: Step, drift: float | None) -> str:
        if step.proposed is not None or step.tied is None or step.chosen is None:
            return ""
        budget, used, noun = whole_budget(value), int(self.spent(step)), self.setup.axis.unit
        tied, taken = int(step.tied.sum()), int((step.tied & step.chosen).sum())
        if used < budget:
            shortfall = f"{f'Only {used:,}' if used else 'None'} of the {budget:,} allowed"
            shortfall += " are selected" if used > 1 else " is selected"
            if tied > taken and not self.setup.model.fill:
                return (
                    f"{shortfall}: {counted(tied, noun)} tied at the cut-off ε, and the paper's rule keeps "
                    "only those above it. Choose “Fill the budget” to take tied ones too."
                )
            return (
                f"{shortfall}: the model gives the other {noun}s no weight, so a larger budget adds nothing. "
                "A larger error penalty C or a smaller sparsity penalty C′ lets more in."
            )
        if step.values.get("epsilon") == 0:
            return f"Nothing is cut here: every {noun} that has any weight fits in the budget."
        if drift is not None and drift < FIXED_RANKING_BELOW:
            moved = "under 1%" if drift < 0.01 else f"just {drift:.0%}"
            return (
                f"The budget takes the top {used:,} of a fixed ranking: the weights move by {moved} along "
                "the whole slider."
            )
        if not taken:
            return f"The budget goes to the {counted(used, noun)} above the cut-off ε. The rest are dropped."
        above = counted(used - taken, f"{noun} is", f"{noun}s are") if used > taken else f"No {noun} is"
        kept = "" if taken == tied else f" The fit decides which {taken:,} to keep."
        return f"{above} above the cut-off ε, and {tied:,} {'ties' if tied == 1 else 'tie'} at it.{kept}"


class MoneyWords(CountWords):
    def ticks(self, low: float, high: float, is_log: bool, most: int, with_share: bool) -> dict[str, Any]:
        title = _axis_title(self.price(range(self.setup.n_units), "Money allowed, of {}"))
        if not is_log:
            return title | {"nticks": most, "tickformat": ",~g"}
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        rounded = ([tidy(m * 10.0**p) for p in powers for m in ms] for ms in ((1, 2, 5), (1, 3), (1,)))
        ladders = [[value for value in ladder if low <= value <= high] for ladder in rounded]
        values = next((ladder for ladder in ladders if len(ladder) <= most), ladders[-1][::2]) or [low, high]
        return title | {"tickvals": values, "ticktext": list(map(amount, values))}

    @property
    def spent_title(self) -> str:
        return "Money spent"

    def spent(self, step: Step) -> float:
        return self.setup.axis.spent(step.selected)

    def use(self, value: float, step: Step, drift: float | None) -> str:
        left, others = value - self.spent(step), np.delete(self.setup.axis.prices, step.selected)
        if not len(others) or left <= 1e-9 * value:
            return "The whole budget is spent."
        spent = f"{amount(self.spent(step))} of the {amount(value)} allowed is spent"
        if others.min() > left:
            return f"{spent}: no other {self.setup.noun} costs as little as the rest."
        return f"{spent}: the model has no use for the {self.setup.noun}s that the rest would buy."

    def method_sentences(self, step: Step) -> list[str]:
        prices = self.setup.axis.prices
        how = (
            "the budget was filled from the ranking" if step.tied is None else "its cut-off was in proportion"
        )
        priced = f"Each {self.setup.noun} had a price, from {amount(min(prices))} to {amount(max(prices))}"
        return [f"{priced}, and {how}.", *super().method_sentences(step)]


class PanelWords(CountWords):
    selects = False
    list_name = "panel"

    def origin(self, value: float) -> str:
        return "in your own panel"

    @property
    def further(self) -> str:
        return "another panel"

    @property
    def list_title(self) -> str:
        return "Your panel"

    def choice_sentence(self, value: float, how: str) -> str:
        panel = self.setup.model.panel
        return f"The panel was {counted(len(panel), self.setup.noun)}: {listed(panel, 30)}."


_WORDS = {Axis: ScaleWords, Budget: CountWords, Money: MoneyWords, PanelSize: PanelWords}


def budget_words(setup: Setup) -> ScaleWords:
    """The words for whatever this setup's slider moves."""
    return _WORDS[type(setup.axis)](setup)
