"""An analysis as the settings of an address, and back. Every setting takes part, by its own name."""

import json
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import is_dataclass
from typing import Any

from spsvm_core.analysis.settings import COST_RANGE, Analysis
from spsvm_core.errors import InputError
from spsvm_core.groups import GroupSet

LONGEST_VALUE = 600  # characters; servers and mail programs cut long addresses


def settings_of(analysis: Analysis) -> dict[str, Any]:
    """The table of all that an address can hold."""
    settings: dict[str, Any] = {}
    for name, part in vars(analysis).items():
        if isinstance(part, GroupSet):
            settings["prices"] = {}  # `texts_of` knows which prices the groups' name already implies
        else:
            settings |= vars(part) if is_dataclass(part) else {name: part}
    return settings


def as_text(value: Any) -> str:
    if isinstance(value, bool | tuple | list | dict) or is_dataclass(value):
        return json.dumps(value, separators=(",", ":"), ensure_ascii=False, default=vars)
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def texts_of(analysis: Analysis, presets: Mapping[str, GroupSet]) -> tuple[dict[str, str], list[str]]:
    """The settings that differ from the defaults, and the names of those that do not fit in an address."""
    # Whoever opens a link has the curve in sight, unless the link says how its position came about.
    is_placed = any(value is not None for value in analysis.choice.position)
    usual = settings_of(Analysis(chosen_by="eye" if is_placed else analysis.choice.chosen_by))
    usual["refine"] = analysis.model.refines_by_default
    texts = {name: as_text(value) for name, value in settings_of(analysis).items() if value != usual[name]}
    groups, known = analysis.groups, {**presets, "": GroupSet()}
    prices = groups.price_list()
    if groups not in known.values():
        groups = next((other for other in known.values() if other.with_prices(prices) == groups), groups)
        texts |= {"prices": as_text(prices)} if groups in known.values() else {}
    left_out = [name for name, text in texts.items() if len(text) > LONGEST_VALUE]
    if groups not in known.values():
        left_out.insert(0, "groups")
    elif preset := next(name for name in known if known[name] == groups):
        texts = {"groups": preset} | texts
    return {name: text for name, text in texts.items() if name not in left_out}, left_out


def analysis_of(
    texts: Mapping[str, str],
    presets: Mapping[str, GroupSet],
    base: Analysis,
    fits: Callable[[Analysis], bool] = bool,
) -> tuple[Analysis, list[str]]:
    """`base` with the settings in `texts`, and the names of those whose values cannot be used."""
    analysis, waiting = base, [name for name in ("groups", *settings_of(base)) if name in texts]
    for _ in range(2):  # one setting may be allowed only once another is set
        refused = []
        for name in waiting:
            if (changed := _with_setting(analysis, name, texts[name], presets)) and fits(changed):
                analysis = changed
            else:
                refused.append(name)
        waiting = refused
    if analysis.choice.position != base.choice.position and (
        "chosen_by" not in texts or "chosen_by" in waiting
    ):
        analysis = analysis.replace(chosen_by="eye")
    return analysis, waiting


def _with_setting(
    analysis: Analysis, name: str, text: str, presets: Mapping[str, GroupSet]
) -> Analysis | None:
    if name == "groups":
        return analysis.replace(groups=presets[text]) if text in presets else None
    readings: list[Any] = [text]
    with suppress(ValueError, RecursionError):
        readings.append(value := json.loads(text))
        is_count = type(settings_of(Analysis())[name]) is int
        if (
            isinstance(value, int | float)
            and not (0 if is_count else -COST_RANGE[1]) <= value <= COST_RANGE[1]
        ):
            return None
    # 'order=false' switches a guess off, and names no column.
    for reading in reversed(readings) if text == "false" else readings:
        with suppress(InputError):
            return analysis.replace(**{name: reading})
    return None


def spelling(name: str, page_names: Collection[str]) -> str:
    """Where a page has a setting of the same name, the analysis's gives way."""
    return f"analysis.{name}" if name in page_names else name
