"""Prices, in words."""

import numpy as np

from spsvm_core.analysis.setup import Setup
from spsvm_core.groups.money import amount
from spsvm_core.selection.axis import Money
from spsvm_core.selection.model import Step
from spsvm_core.wording import counted, listed, quoted


def cost_sentence(setup: Setup, step: Step) -> str | None:
    if (price := setup.price_of(step.selected)) is None:
        return None
    whole = setup.price_of(range(len(setup.group_names)))
    share = "" if whole is None else f" of the {amount(whole)} that all would cost"
    kept = ", not counting what is always kept" * bool(setup.layout.always_keep)
    return f"The {'panel' if setup.model.panel else 'selection'} costs {amount(price)}{share}{kept}."


def spending_sentence(setup: Setup, budget: float, step: Step) -> str:
    """Where a budget of money went."""
    axis = setup.axis
    left, others = budget - axis.spent(step.selected), np.delete(axis.prices, step.selected)
    spent = f"{amount(axis.spent(step.selected))} of the {amount(budget)} allowed is spent"
    if not len(others) or left <= 1e-9 * budget:
        return "The whole budget is spent."
    if others.min() > left:
        return f"{spent}: no other {setup.noun} costs as little as the rest."
    return f"{spent}: the model has no use for the {setup.noun}s that the rest would buy."


def method_sentences(setup: Setup, step: Step) -> list[str]:
    """For the methods paragraph."""
    if (cost := cost_sentence(setup, step)) is None:
        return []
    prices, names = setup.layout.prices or {}, [setup.group_names[group] for group in step.selected]
    each = [f"{quoted(name)} {amount(prices[name])}" for name in names]
    sentences = [f"{cost[:-1]} ({', '.join(each)})." if 0 < len(each) <= 10 else cost]
    if isinstance(setup.axis, Money):
        how = (
            "its cut-off was ε times its price, relative to the mean price, so that ν is the share of the "
            "total price"
            if step.tied is not None
            else "the budget was filled from the method's ranking, passing over what was too dear"
        )
        low, high = map(amount, (min(prices.values()), max(prices.values())))
        sentences.insert(0, f"Each {setup.noun} had a price, from {low} to {high}, and {how}.")
    return sentences


def panel_sentence(setup: Setup) -> str:
    panel = setup.model.panel
    return f"The panel was {counted(len(panel), setup.noun)}: {listed(panel, 30)}."
