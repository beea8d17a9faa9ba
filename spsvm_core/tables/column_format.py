"""How a column's cells were written. A model keeps this, so that new files are read as training was."""

import re
from collections.abc import Iterable
from typing import Annotated, Literal

from pydantic import Field

from spsvm_core.documents import Record

PERCENT = "%"


class ColumnFormat(Record):
    """The reader fills in what a file shows, and `formats_of` adds what the training rows hold."""

    unit: str | None = None  # such as "mg/L", "$", or "%" where 43% is 43
    decimal: Literal["point", "comma"] | None = None
    date_order: Literal["day", "month", "year"] | None = None  # of dates; "year" where none was in doubt
    completes_years: bool = True  # if not, the date parser makes of a year of two digits what it will
    labels: dict[str, str] = Field(default_factory=dict)  # code → what it stands for, in the codes' order
    missing: list[float] = Field(default_factory=list)  # codes for a missing value
    spellings: dict[str, str] = Field(default_factory=dict)  # `spelling(level)` → level, of a category
    range: Annotated[list[float], Field(min_length=2, max_length=2)] | None = None  # of a number

    def changed(self, **changes: object) -> "ColumnFormat":
        return self.model_copy(update=changes)


PLAIN = ColumnFormat.model_construct()


def ordered_format(levels: Iterable[object]) -> ColumnFormat:
    """Of a category whose levels are declared in order. They count from 1, unless they are numbers."""
    texts = [str(level) for level in levels]
    if all(re.fullmatch(r"[-\d.]*", text) for text in texts):
        return PLAIN
    return PLAIN.changed(labels={str(code): text for code, text in enumerate(texts, 1)})
