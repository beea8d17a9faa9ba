"""Groups as files: the product's own JSON, a two-column table, GMT, and a plain list."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass

from spsvm_core.documents import GROUPS
from spsvm_core.errors import InputError
from spsvm_core.groups.group_set import GroupSet
from spsvm_core.wording import listed

# A spreadsheet would run such a cell. It is written after an apostrophe, which reading takes off again.
FORMULA = re.compile(r"'*[=+\-@\t\r]")


def to_json(group_set: GroupSet) -> str:
    content = asdict(group_set) | {"prices": dict(group_set.prices)}
    return json.dumps(GROUPS.header | content, indent=2, ensure_ascii=False) + "\n"


def spreadsheet_text(rows: Iterable[Iterable[str]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([f"'{cell}" if FORMULA.match(cell) else cell for cell in row] for row in rows)
    return "\ufeff" + text.getvalue()  # the mark tells Excel that this is UTF-8


def to_table(group_set: GroupSet) -> str:
    pairs = ((member, group.name) for group in group_set.groups for member in group.members)
    return spreadsheet_text([("column", "group"), *pairs])


def to_gmt(group_set: GroupSet) -> str:
    _require_one_line([*group_set.names, *group_set.memberships()])
    rows = ((g.name, " ".join(g.note.split()) or "na", *g.members) for g in group_set.groups if g.members)
    return "".join("\t".join(row) + "\n" for row in rows)


def to_list(group_set: GroupSet) -> str:
    _require_one_line(group_set.memberships())
    return "".join(f"{member}\n" for member in group_set.memberships())


def _require_one_line(names: Iterable[str]) -> None:
    if broken := [name for name in names if re.search(r"[\t\r\n]", name)]:
        raise InputError(f"This format cannot hold the tab or line break in {listed(broken)}. Use JSON.")


@dataclass(frozen=True)
class FileFormat:
    title: str
    holds: str
    extension: str
    write: Callable[[GroupSet], str]


FILE_FORMATS = (
    FileFormat("JSON", "Everything: groups, notes, marks, prices and options.", "json", to_json),
    FileFormat(
        "Two-column table", "One row for each column and its group, for a spreadsheet.", "csv", to_table
    ),
    FileFormat("GMT gene sets", "One line a group, with its note, for GSEA and the like.", "gmt", to_gmt),
    FileFormat("Plain list", "The names of the grouped columns, one a line.", "txt", to_list),
)
