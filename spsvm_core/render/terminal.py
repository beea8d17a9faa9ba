"""Sections of a summary as lines for a terminal, which has no charts and so needs no captions."""

from collections.abc import Iterable

from spsvm_core.summary.blocks import Block, Code, Heading, Headline, Items, Section, Statistics, Table, Text


def terminal_lines(sections: Iterable[Section]) -> list[str]:
    """Each section's title with its blocks under it. A headline stands in for the title."""
    lines = []
    for section in sections:
        own = [line for block in section.blocks for line in _lines(block)]
        if own:
            title = own.pop(0) if isinstance(section.blocks[0], Headline) else section.title
            lines += ["", title, *(f"  {line}" for line in own)]
    return lines[1:]


def _lines(block: Block) -> list[str]:
    match block:
        case Headline():
            return [str(block), block.explanation]
        case Text(text, "plain") | Heading(text):
            return [text]
        case Text(text, "warning"):
            return [f"Warning: {text}"]
        case Code(text):
            return text.splitlines()
        case Items(items):
            return [f"- {item}" for item in items]
        case Statistics(items):
            return [f"{item.title}: {item.value} (95% interval {item.interval})" for item in items]
        case Table():
            return _aligned(block)
    return []


def _aligned(table: Table) -> list[str]:
    rows = [table.header, *table.rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, cell: str) -> str:
        return cell.rjust(widths[place]) if place in table.numeric else cell.ljust(widths[place])

    return ["  ".join(padded(place, cell) for place, cell in enumerate(row)).rstrip() for row in rows]
