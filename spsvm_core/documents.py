"""All versioned JSON: its formats and their upgrades, and what is said of a file that cannot be used."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from spsvm_core import __version__
from spsvm_core.errors import InputError

Content = dict[str, Any]


@dataclass(frozen=True)
class Format:
    name: str
    noun: str
    use: str = ""  # for someone who gave it in the wrong place
    source: str = "Save one on the Export page or with 'spsvm fit'."
    # The first turns the content of version 1 into that of version 2, and so on. To add one is to bump.
    upgrades: tuple[Callable[[Content], Content], ...] = ()

    @property
    def version(self) -> int:
        return len(self.upgrades) + 1

    @property
    def header(self) -> Content:
        return {"format": self.name, "version": self.version}

    def upgraded(self, stored: Content) -> Content:
        """The content of any version as the present one has it, without the header."""
        found: Any = stored.get("version")
        if type(found) not in (int, float) or found < 1 or found % 1:
            raise damaged(self, "it does not say which version it is")
        if found > self.version:
            raise InputError(
                f"The {self.noun} comes from a newer SP-SVM Explorer: it has version {found}, and this "
                f"release reads up to version {self.version}. Upgrade to open it."
            )
        content = {name: value for name, value in stored.items() if name not in _HEADER}
        for upgrade in self.upgrades[int(found) - 1 :]:
            content = upgrade(content)
        return content


def _part(content: Content, name: str) -> Content:
    """Empty if it is missing or malformed, which is reported once the file is validated."""
    part = content.get(name)
    return part if isinstance(part, dict) else {}


def _model_settings_3(model: Content) -> Content:
    """Until version 3 refining was off unless named, there were no pairs, and topping up had no "off"."""
    effects = model.get("effects", "auto")
    return {
        "refine": model.get("refine", False),
        "effects": "curved" if effects == "auto" else effects,
        "top_up": model.get("top_up") or None,
    }


# A threshold that was stored with no positive class went by a guess of its own. Settings come without their
# table, so their upgrade names the class in these words, and `formerly_ordered` finds it in the table.
FORMER_GUESS = "as guessed before version 0.2"
_FORMER_POSITIVE = (
    r"case|yes|y|true|t|pos(itive)?|\+|malignant|tumou?r|cancer|diseased?|mut(ant)?|spam|[>≥].*"
)
_FORMER_NEGATIVE = (
    r"control|ctrl|normal|healthy|benign|no|false|neg(ative)?|-|wt|wild.?type|(non|not ).*|[<≤].*"
)


def formerly_ordered(classes: list[str]) -> list[str]:
    """With the positive one of two last."""

    def rank(name: str) -> int:
        return bool(re.fullmatch(_FORMER_POSITIVE, name.lower())) - bool(
            re.fullmatch(_FORMER_NEGATIVE, name.lower())
        )

    return sorted(classes, key=rank) if len(classes) == 2 else classes


def _settings_3(content: Content) -> Content:
    """A setting may stand in its part or under its own name, which wins."""
    given = _part(content, "roles") | _part(content, "model") | _part(content, "choice") | content
    if given.get("score_threshold") and given.get("positive") is None:
        content = content | {"positive": FORMER_GUESS}
    return content | _model_settings_3(given) | {"rule": given.get("rule", "one-se")}


def _model_3(content: Content) -> Content:
    """Until version 3 a file had the fields of both tasks, and one with an interval was a regression."""
    label, interval = dict(_part(content, "label")), _part(content, "interval")
    logged = label.pop("logged", False)
    common = {name: value for name, value in content.items() if name != "interval"}
    common |= {"label": label, "pairs": [], "tolerance": 0.5}
    with suppress(TypeError, LookupError):  # which validation reports
        numbers = [column["name"] for column in content["columns"] if column["type"] == "number"]
        common["formats"] = {name: {"completes_years": False} for name in numbers}
    curves = content.get("curves")
    for curve in curves if isinstance(curves, list) else ():
        if isinstance(curve, dict):
            curve["tails"] = None
    if not interval:
        return {"task": "classification", "calibration": None} | common
    for name in ("classes", "threshold", "calibration"):
        common.pop(name, None)
    interval = interval | {"scores": [0.0], "spreads": [1.0]}
    return common | {
        "task": "regression",
        "logged": logged,
        "lowest": None,
        "highest": None,
        "interval": interval,
    }


def _project_3(content: Content) -> Content:
    """The analysis has a version of its own, but the two settings pinned on the Compare page do not."""
    pins = _part(_part(content, "pages"), "comparison").get("pins")
    for pin in pins if isinstance(pins, list) else ():
        if isinstance(pin, dict) and (model := _part(pin, "model")):
            model |= _model_settings_3(model)
    return content


SETTINGS = Format(
    "spsvm-analysis",
    "settings file",
    "Give it to 'spsvm fit --settings'.",
    upgrades=(dict, _settings_3),
)
GROUPS = Format("spsvm-groups", "group file", "Import it on the Groups page.", upgrades=(dict,))
MODEL = Format(
    "spsvm-model",
    "model file",
    "Use it to predict, on the Export page or with 'spsvm predict'.",
    upgrades=(lambda content: content | {"curves": []}, _model_3),
)
PROJECT = Format(
    "spsvm-project",
    "project file",
    "Open it on the Export page, or give it to 'spsvm fit'.",
    upgrades=(dict, _project_3),
)
REPORT = Format("spsvm-report", "report", "Open it in a browser.")
REPRODUCTION = Format(
    "spsvm-reproduction",
    "reproduction file",
    "Give it to 'spsvm reproduce --output' to print or resume it.",
    "Give another --output.",
)
# These two stand inside a model file and a project.
PREPROCESSING = Format(
    "spsvm-preprocessing", "stored preprocessing", upgrades=(lambda content: content | {"blanks": []},)
)
TABLE = Format(
    "spsvm-table",
    "stored table",
    upgrades=(lambda about: about | {"unused": {}, "joined": []}, lambda about: about | {"formats": {}}),
)
PROJECT_MEMBER = f"{PROJECT.name}.json"

_FILES = {kind.name: kind for kind in (SETTINGS, GROUPS, MODEL, PROJECT, REPORT, REPRODUCTION)}
_HEADER = ("format", "version", "written_by")
_HEAD = 4096
_MOST_LISTS = 2_000_000
_MOST_VALUES = 10_000_000
_NAME_IN_A_ZIP = 30  # where the first member's name starts


class Record(BaseModel):
    """A part of a stored file. Nothing is converted or passed over on the way in."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True, defer_build=True)


R = TypeVar("R", bound=Record)


def kind_of(data: bytes) -> Format | None:
    """Which of our formats a file claims to be. It works on a file that is cut short."""
    if data.startswith(b"PK\x03\x04") and data.startswith(PROJECT_MEMBER.encode(), _NAME_IN_A_ZIP):
        return PROJECT
    if f'<meta name="format" content="{REPORT.name}">'.encode() in data[:_HEAD]:
        return REPORT
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', data)
    found = is_json and re.search(rb'\{\s*"format"\s*:\s*"([\w-]+)"', data[:_HEAD])
    return _FILES.get(found[1].decode()) if found else None


def kind_of_file(path: str | Path) -> Format | None:
    """From its first bytes, so that a large table is not read twice and a pipe is left alone."""
    with suppress(OSError):
        if (target := Path(path).expanduser()).is_file():
            with target.open("rb") as file:
                return kind_of(file.read(_HEAD))
    return None


def not_a_table(kind: Format) -> InputError:
    """The error for a stored file that was given in a table's place."""
    return InputError(f"This is a {kind.noun}, not a table. {kind.use}")


def wrong_kind(data: bytes, wanted: Format) -> InputError:
    """The error for `data` that is no file of the `wanted` kind, naming what it is."""
    noun = wanted.noun
    if (kind := kind_of(data)) is not None and kind != wanted:
        return InputError(f"This is a {kind.noun}, not a {noun}. {kind.use}")
    if not data.strip():
        return damaged(wanted, "it is empty")
    if re.match(rb"\x80[\x02-\x05]", data):
        return InputError(
            f"This is a Python pickle, which is never opened as it can run code. Give a {noun}."
        )
    return InputError(f"This is not a {noun} of SP-SVM Explorer. {wanted.source}")


def damaged(kind: Format, cause: object) -> InputError:
    """The error for a file of this kind that cannot be read, with the `cause` in words."""
    return InputError(f"The {kind.noun} is damaged: {cause}. Use another copy, or save it again.")


def check_size(data: bytes, kind: Format) -> None:
    """Parsing takes a minute and gigabytes for the largest upload, so first count what it would build."""
    if len(data) < _MOST_LISTS:
        return
    if kind in (MODEL, PROJECT) and kind.name.encode() not in data:
        raise wrong_kind(data, kind)
    # Only a kernel model, which holds its training rows, can have more values than that.
    is_long = data.count(b",") > _MOST_VALUES and not (kind == MODEL and b'"gamma"' in data)
    if is_long or data.count(b"[") + data.count(b"{") > _MOST_LISTS:
        raise InputError(
            f"This file has far too many entries to be a {kind.noun}. Check that it is the right one."
        )


def read_document(data: bytes, kind: Format, record: type[R]) -> R:
    """The `record` in some JSON of this kind, upgraded from whichever version wrote it."""
    check_size(data, kind)
    try:
        content = json.loads(data, parse_constant=int)  # which refuses NaN and Infinity
    except (ValueError, RecursionError):
        if kind_of(data) == kind and not data.startswith(b"PK"):
            raise damaged(kind, "it is cut short, or is no longer valid JSON") from None
        raise wrong_kind(data, kind) from None
    if not isinstance(content, dict) or content.get("format") != kind.name:
        raise wrong_kind(data, kind)
    try:
        return record.model_validate(kind.upgraded(content))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise damaged(kind, f"at {where!r}, {cause[:1].lower()}{cause[1:]}" if where else cause) from None


def document_bytes(kind: Format, record: Record) -> bytes:
    """A record as readable JSON, under the header of its kind's current version."""
    header = kind.header | {"written_by": __version__}
    return (_readable(header | record.model_dump(mode="json")) + "\n").encode()


def _readable(value: Any, indent: str = "") -> str:
    """Indented JSON in which a list of numbers or names takes one line."""
    deeper = indent + "  "
    if isinstance(value, dict) and value:
        lines = [f"{deeper}{_readable(name)}: {_readable(entry, deeper)}" for name, entry in value.items()]
        return "{\n" + ",\n".join(lines) + f"\n{indent}}}"
    if isinstance(value, list) and any(isinstance(entry, dict | list) for entry in value):
        return "[\n" + ",\n".join(deeper + _readable(entry, deeper) for entry in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
