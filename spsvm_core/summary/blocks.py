"""What a summary is made of. All text is plain, and each renderer escapes it in its own way."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from spsvm_core.summary.charts.traces import Figure


@dataclass(frozen=True)
class Headline:
    """The one figure to report."""

    title: str
    value: str
    interval: str
    explanation: str

    def __str__(self) -> str:
        return f"{self.title} {self.value} (95% interval {self.interval})"


@dataclass(frozen=True)
class Text:
    """A paragraph. A caption explains the table or chart beside it, and the terminal leaves it out."""

    text: str
    tone: Literal["plain", "caption", "warning"] = "plain"


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Items:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    """Text whose lines and spaces are kept."""

    text: str


@dataclass(frozen=True)
class Statistic:
    key: str
    title: str
    value: str
    interval: str
    meaning: str


@dataclass(frozen=True)
class Statistics:
    """Figures with their 95% intervals, side by side."""

    items: Sequence[Statistic]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: Sequence[int] = ()  # the columns to align right

    @classmethod
    def of(cls, columns: Mapping[str, Sequence[str]], numeric: Iterable[int] = ()) -> "Table":
        """From each column's cells under its title."""
        return cls(list(columns), list(zip(*columns.values(), strict=True)), tuple(numeric))


@dataclass(frozen=True)
class Plots:
    """Plotly figures by name, so many to a row. A name is unique within a summary."""

    figures: Mapping[str, Figure]
    across: int = 2


@dataclass(frozen=True)
class Scatter:
    """A scatter plot whose two axes the reader chooses."""

    figure: Figure  # with the first two choices
    names: Sequence[str]
    axes: Sequence[Mapping[str, Any]]  # for each name: its Plotly "axis", and each trace's "places" on it


Block = Headline | Text | Heading | Items | Code | Statistics | Table | Plots | Scatter


@dataclass(frozen=True)
class Section:
    key: str
    title: str
    blocks: Sequence[Block]
    data: Mapping[str, Any] = field(default_factory=dict)  # the same for programs: its keys in `--json`


def texts(*sentences: str | None, tone: Literal["plain", "caption", "warning"] = "plain") -> list[Block]:
    """A paragraph for each sentence that is not empty."""
    return [Text(sentence, tone) for sentence in sentences if sentence]


def data_of(sections: Iterable[Section]) -> dict[str, Any]:
    """The object that `--json` prints."""
    return {name: value for section in sections for name, value in section.data.items()}
