"""The time by which a survival model states the risk."""

from typing import Any

from pages.parts.widgets.controls import number_input
from pages.parts.widgets.text import literal
from spsvm_core.wording import quoted


def horizon_input(label: str, longest: float, **binding: Any) -> None:
    """`label` names the time, and `longest` is the longest one in training."""
    number_input(
        "Horizon",
        longest / 1e6,
        longest,
        step=float(f"{longest / 20:.1g}"),
        format="%g",
        help=literal(
            f"The risk is that of the event by this {quoted(label)}, which can be up to {longest:g}."
        ),
        **binding,
    )
