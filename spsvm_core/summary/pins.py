"""Two pinned settings: how they differ, and which does better on the same folds."""

from typing import Any

from spsvm_core.analysis.comparison import Comparison
from spsvm_core.analysis.leaderboard import Pinned
from spsvm_core.summary.comparison import gap_sentence
from spsvm_core.validation.significance import differences

_SETTING_NAMES = {
    "C_prime": "C′",
    "fill": "filling the budget",
    "refit": "retraining",
    "refine": "refining",
    "lam": "λ",
}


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
    if abs(a - b) < 1e-12:
        return "A and B are level.", f"Both have {measure.text(a)} {measure.name}."
    scored = [first.scored(), second.scored()]
    difference = differences(scored, setup.splits, comparison.test, measure, setup.repeats)[0][1]
    is_clear = difference.is_significant and (difference.excess < 0) == (a < b)
    return (
        f"{'A' if a < b else 'B'} wins{'' if is_clear else ', but not clearly'}.",
        f"It has {measure.text(min(a, b))} {measure.name}, against {measure.text(max(a, b))}. "
        f"{gap_sentence(difference, comparison)}",
    )
