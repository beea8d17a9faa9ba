"""A result as the short Python script that reproduces it."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

from spsvm_core import __version__
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import Analysis
from spsvm_core.files.files import file_stem, write_whole
from spsvm_core.files.project import EXTENSION, example_key
from spsvm_core.tables import Roles, Table

_WIDTH = 100


def _changed(value: Any) -> Any:
    """A setting's plain form, without the fields that are at their defaults."""
    if is_dataclass(value):
        given = ((field, getattr(value, field.name)) for field in fields(value))
        return {field.name: _changed(entry) for field, entry in given if entry != field.default}
    return [_changed(entry) for entry in value] if isinstance(value, tuple) else value


def _arguments(analysis: Analysis) -> dict[str, Any]:
    """Each setting by its own name, unless two parts of the analysis share that name."""
    parts = {field.name: field.default for field in fields(analysis) if is_dataclass(field.default)}
    del parts["groups"]
    names = [field.name for part in parts.values() for field in fields(part)]
    arguments: dict[str, Any] = {}
    for name, value in _changed(analysis).items():
        flat = name in parts and all(names.count(setting) == 1 for setting in value)
        arguments |= value if flat else {name: value}
    if analysis.model.refine == analysis.model.refines_by_default:
        arguments.pop("refine", None)
    groups = analysis.groups
    if (prices := groups.price_list()) and groups.with_prices(prices) == groups:
        del arguments["groups"]
        arguments |= {"groups": bare} if (bare := _changed(groups.with_prices(None))) else {}
        arguments["prices"] = prices
    return arguments


def _literal(value: Any, indent: str) -> str:
    """Source for a plain value. Names are only ever string literals, with whatever is unprintable escaped."""
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False) if value.isprintable() else repr(value)
    deeper = indent + "    "
    if isinstance(value, dict):
        entries = [f"{_literal(name, deeper)}: {_literal(entry, deeper)}" for name, entry in value.items()]
        return _bracketed("{", entries, "}", indent)
    if isinstance(value, list):
        entries = [_literal(entry, deeper) for entry in value]
        return _bracketed("[", entries, "]", indent, pack=all(isinstance(entry, str) for entry in value))
    return repr(value)


def _bracketed(opening: str, entries: list[str], closing: str, indent: str, pack: bool = False) -> str:
    whole = opening + ", ".join(entries) + closing
    if "\n" not in whole and len(indent) + len(whole) <= _WIDTH - 12:
        return whole
    lines: list[str] = []
    for entry in entries:
        if pack and lines and len(lines[-1]) + len(entry) < _WIDTH - 1:
            lines[-1] += f" {entry},"
        else:
            lines.append(f"{indent}    {entry},")
    return "\n".join([opening, *lines, indent + closing])


def _call(function: str, *positional: Any, **keywords: Any) -> str:
    entries = [_literal(value, "    ") for value in positional]
    entries += [f"{name}={_literal(_changed(value), '    ')}" for name, value in keywords.items()]
    return _bracketed(f"{function}(", entries, ")", "")


def script_text(table: Table, analysis: Analysis, roles: Roles) -> str:
    """The label and event of `roles` are written out even if they were guessed. No script draws a curve."""
    event = roles.event or analysis.roles.event
    analysis = analysis.replace(label=roles.label, event=event, learning_curve=False)
    if (example := example_key(table)) is not None:
        reader, reading = "load_example", [f"table = {_call('load_example', example)}"]
    elif not table.origin:
        reader, name = "load_project", file_stem(table.name) + EXTENSION
        reading = [
            "# The table did not come straight from files. Save the project, with its data, in this folder."
        ]
        reading.append(f"table = {_call(reader, name)}.table")
    else:
        options = dict(table.origin)
        source = options.pop("source")
        reader = "read_table"
        reading = ["# Run this in the table's folder, or put its path here."]
        reading.append(f"table = {_call(reader, source, **options)}")
    lines = [
        f"# Written by SP-SVM Explorer {__version__}.",
        f"from spsvm_core import Analysis, {reader}, run",
        "",
        *reading,
        f"analysis = {_call('Analysis', **_arguments(analysis))}",
        "result = run(table, analysis)",
        "",
        'print("Selected:", result.selected)',
        "print(result.verdict)",
    ]
    if analysis.checks.permutations:
        lines.append('print("Permutation test: p =", result.to_dict()["p_value"])')
    if analysis.checks.resamples:
        lines.append('print("Share of resamples:", result.to_dict()["selection_frequencies"])')
    return "\n".join(lines) + "\n"


def script_bytes(result: Result) -> bytes:
    """A Python script that repeats the result."""
    return script_text(result.table, result.analysis, result.dataset.roles).encode()


def save_script(result: Result, path: str | Path) -> None:
    """Write the Python script that reproduces what `run` returned."""
    write_whole({path: script_bytes(result)})
