"""Our versioned JSON: writing it readably, and saying if a file is damaged, of another kind or too new."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from spsvm_core import __version__
from spsvm_core.errors import InputError

SETTINGS = "spsvm-analysis"
GROUPS = "spsvm-groups"
MODEL = "spsvm-model"
PROJECT = "spsvm-project"
REPORT = "spsvm-report"
REPRODUCTION = "spsvm-reproduction"
PROJECT_MEMBER = f"{PROJECT}.json"

_NOUNS = {
    MODEL: "model file",
    PROJECT: "project file",
    REPORT: "report",
    REPRODUCTION: "reproduction file",
    SETTINGS: "settings file",
    GROUPS: "group file",
}
_USES = {
    MODEL: "Use it to predict, on the Export page or with 'spsvm predict'.",
    PROJECT: "Open it on the Export page, or give it to 'spsvm fit'.",
    REPORT: "Open it in a browser.",
    REPRODUCTION: "Give it to 'spsvm reproduce --output' to print or resume it.",
    SETTINGS: "Give it to 'spsvm fit --settings'.",
    GROUPS: "Import it on the Groups page.",
}
_HEAD = 4096
_NAME_IN_A_ZIP = 30  # where the first member's name starts


class Record(BaseModel):
    """A part of a stored file. Nothing is converted or passed over on the way in."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, frozen=True)


R = TypeVar("R", bound=Record)


def kind_of(data: bytes) -> str | None:
    """Which of our formats a file claims to be. It works on a file that is cut short."""
    if data.startswith(b"PK\x03\x04") and data.startswith(PROJECT_MEMBER.encode(), _NAME_IN_A_ZIP):
        return PROJECT
    if f'<meta name="format" content="{REPORT}">'.encode() in data[:_HEAD]:
        return REPORT
    is_json = re.match(rb'(\xef\xbb\xbf)?\s*\{\s*"', data)
    found = is_json and re.search(rb'\{\s*"format"\s*:\s*"([\w-]+)"', data[:_HEAD])
    return found[1].decode() if found and found[1].decode() in _NOUNS else None


def kind_of_file(path: str | Path) -> str | None:
    """From its first bytes, so that a large table is not read twice and a pipe is left alone."""
    with suppress(OSError):
        if (target := Path(path).expanduser()).is_file():
            with target.open("rb") as file:
                return kind_of(file.read(_HEAD))
    return None


def not_a_table(kind: str) -> InputError:
    return InputError(f"This is a {_NOUNS[kind]}, not a table. {_USES[kind]}")


def wrong_kind(data: bytes, wanted: str) -> InputError:
    noun = _NOUNS[wanted]
    if (kind := kind_of(data)) is not None and kind != wanted:
        return InputError(f"This is a {_NOUNS[kind]}, not a {noun}. {_USES[kind]}")
    if not data.strip():
        return damaged(wanted, "it is empty")
    if re.match(rb"\x80[\x02-\x05]", data):
        return InputError(
            f"This is a Python pickle, which is never opened as it can run code. Give a {noun}."
        )
    remedy = "Save one on the Export page or with 'spsvm fit'."
    if wanted == REPRODUCTION:
        remedy = "Give another --output."
    return InputError(f"This is not a {noun} of SP-SVM Explorer. {remedy}")


def damaged(kind: str, cause: object) -> InputError:
    return InputError(f"The {_NOUNS[kind]} is damaged: {cause}. Use another copy, or save it again.")


def read_document(data: bytes, kind: str, version: int, record: type[R]) -> R:
    try:
        content = json.loads(data, parse_constant=int)  # which refuses NaN and Infinity
    except (ValueError, RecursionError):
        if kind_of(data) == kind and not data.startswith(b"PK"):
            raise damaged(kind, "it is cut short, or is no longer valid JSON") from None
        raise wrong_kind(data, kind) from None
    if not isinstance(content, dict) or content.pop("format", None) != kind:
        raise wrong_kind(data, kind)
    found = content.pop("version", None)
    if type(found) is not int or found < 1:
        raise damaged(kind, "it does not say which version it is")
    if found > version:
        raise InputError(
            f"The {_NOUNS[kind]} comes from a newer SP-SVM Explorer: it has version {found}, and this "
            f"release reads up to version {version}. Upgrade to open it."
        )
    content.pop("written_by", None)
    try:
        return record.model_validate(content)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        cause = first["msg"].removeprefix("Value error, ")
        raise damaged(kind, f"at {where!r}, {cause[:1].lower()}{cause[1:]}" if where else cause) from None


def document_bytes(kind: str, version: int, record: Record) -> bytes:
    header = {"format": kind, "version": version, "written_by": __version__}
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
