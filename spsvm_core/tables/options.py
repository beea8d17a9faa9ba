"""What the reader would otherwise guess, and the question it asks when it cannot."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from spsvm_core.errors import InputError

DELIMITERS = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}
CHOICES = {
    "decimal": ("point", "comma"),
    "samples_in": ("rows", "columns"),
    "below_limit": ("half", "limit", "missing"),
    "cls_names": ("number", "appearance"),
}
# A note on a guess → the reading options that take the guess back. A tuple is added to the option's own.
Undo: TypeAlias = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class ReadOptions:
    """None means: work it out from the file."""

    sheet: str | None = None  # of a workbook, or the file inside a zip
    labels_sheet: str | None = None  # "" for none
    join_on: str | None = None
    encoding: str | None = None
    delimiter: str | None = None  # a key of DELIMITERS, or one character
    decimal: Literal["point", "comma"] | None = None
    header: bool | None = None
    skip_rows: int | None = None
    samples_in: Literal["rows", "columns"] | None = None
    missing: tuple[str, ...] = ()  # markers; one such as "pain=99" counts in that column only
    not_missing: tuple[str, ...] = ()
    below_limit: Literal["half", "limit", "missing"] = "half"
    long: tuple[str, ...] | None = None  # a long table's columns of sample, feature and value; () if not long
    keep_totals: bool = False  # rows of totals count as samples
    cls_names: Literal["number", "appearance"] | None = None  # the order of the class names in a CLS file
    date_parts: tuple[str, ...] = ()  # dates whose weekday, month and hour become columns


class AmbiguousInput(InputError):
    """The file can be read in two ways. `choices` maps each value of `option` to what it means."""

    def __init__(self, question: str, option: str, choices: dict[str, str]) -> None:
        super().__init__(question, option, choices)
        self.question, self.option, self.choices = question, option, choices

    def __str__(self) -> str:
        return self.with_remedy("{option}='{value}'")

    def with_remedy(self, pattern: str) -> str:
        ways = (f"{pattern.format(option=self.option, value=v)} ({text})" for v, text in self.choices.items())
        return f"{self.question} Say which with {' or '.join(ways)}."
