"""Pieces of the plain-text notes and messages."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from spsvm_core.errors import InputError


def quoted(text: object, width: int = 60) -> str:
    """A user's name or value, on one line and short enough for a sentence."""
    line = " ".join(str(text).splitlines())
    return f"'{line if len(line) <= width else line[: width - 1] + '…'}'"


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    shown = list(names)
    text = ", ".join(quoted(name) for name in shown[:most])
    return text if len(shown) <= most else f"{text} and {len(shown) - most:,} more"


def capitalised(text: str) -> str:
    """Unlike `str.capitalize`, it leaves the names inside as they are."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str, plural: str | None = None) -> str:
    """As in "1 row" and "1,200 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def unknown(what: str, name: str, known: Sequence[str]) -> InputError:
    """The error for a name that is not among `known`, with the nearest ones that are."""
    folded = {candidate.casefold(): candidate for candidate in known}
    near = [folded[match] for match in get_close_matches(name.casefold(), folded, n=3)]
    hint = f"Did you mean {' or '.join(map(quoted, near))}?" if near else f"There are {listed(known, 8)}."
    return InputError(f"There is no {what} {quoted(name)}. {hint}")


def percent(fraction: float) -> str:
    """As in "4.2%"."""
    return f"{fraction:.1%}"


def figure_of(value: float) -> str:
    """Three significant digits, without an exponent where that is short."""
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e7 else f"{value:.3g}"


def value_text(value: float) -> str:
    """A label or a prediction, which may need more digits than an error does."""
    return (f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}").replace("-", "−")
