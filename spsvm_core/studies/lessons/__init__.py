"""The lessons of the Learn page: what each computes, draws and says."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from spsvm_core.runtime.plan import Plan
from spsvm_core.studies.lessons import (
    budget,
    classes,
    grouping,
    leakage,
    margin,
    noise,
    places,
    stretch,
    taps,
    twins,
)
from spsvm_core.studies.lessons.lesson import Lesson, Setting

_IN_ORDER = (margin, noise, budget, twins, grouping, classes, stretch, leakage, taps, places)
LESSONS: dict[int, Lesson] = {number: module.LESSON for number, module in enumerate(_IN_ORDER, 1)}


def _solve(number: int, setting: Setting) -> Iterator[dict[str, Any]]:
    yield LESSONS[number].view(setting).to_plain()


def plan_lesson(number: int, setting: Setting) -> Plan[dict[str, Any] | None]:
    """Its result is the live view, ready for the browser, or None until that is solved."""
    return Plan([partial(_solve, number, setting)], lambda items: next(iter(items[0]), None), total=1)
