"""An answer to "tick all that apply" gives one indicator a box. Its code has a bit for each."""

import re
from collections.abc import Iterable

from spsvm_core.tables.convert import MOST_BOXES, TICK


def _ticked(answer: str) -> set[str]:
    """A new file in which nobody ticked two boxes has plain answers."""
    return {box.strip() for box in re.split(f"{TICK}|,(?! )", answer)} - {""}


def boxes_of(answers: Iterable[str]) -> list[str]:
    """In order; none, unless these are the answers to such a question."""
    answers = list(answers)
    boxes = (
        set().union(*map(_ticked, answers)) if all(answer.startswith(TICK) for answer in answers) else set()
    )
    return sorted(boxes) if len(boxes) <= MOST_BOXES else []


def code_of(answer: str, boxes: list[str]) -> int:
    ticked = _ticked(answer)
    return sum(1 << bit for bit, box in enumerate(boxes) if box in ticked)


def has_known_boxes(answer: str, boxes: list[str]) -> bool:
    """Whether an answer such as "1,3" ticks only some of `boxes`."""
    return bool(boxes) and _ticked(answer) <= set(boxes)
