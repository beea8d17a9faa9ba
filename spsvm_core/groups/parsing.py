"""The text of a groups file, told by its content, as groups of names that are not yet matched."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from spsvm_core.documents import GROUPS
from spsvm_core.errors import InputError
from spsvm_core.groups.group_set import Group, GroupSet
from spsvm_core.groups.matching import folded, pasted_names
from spsvm_core.groups.writing import FORMULA
from spsvm_core.wording import listed, quoted

OWN_FORM = "SP-SVM Explorer's JSON"
_COLUMN_HEADING = re.compile(
    r"(column|feature|variable|member|gene|probe|symbol)s?([ _.-]?(name|id|symbol))?"
)
_GROUP_HEADING = re.compile(
    r"(group|pathway|(gene[ _.-]?)?set|gs|term|module|cluster|category|block)s?([ _.-]?(name|id))?"
)
FORMS = (
    "Give JSON, a table with the headings 'column' and 'group' or with a group in each column, "
    "a GMT or GMX file, or one name a line."
)


@dataclass(frozen=True)
class Parsed:
    form: str
    groups: list[Group]  # names may repeat
    options: GroupSet = field(default_factory=GroupSet)  # the marks on columns and the rules, without groups
    notes: tuple[str, ...] = ()


def parse_groups(text: str, title: str, columns: Sequence[str]) -> Parsed:
    """``columns``, which may be empty, settle what the file leaves open. A plain list is named ``title``."""
    known = {folded(column) for column in columns}
    lines = [line for line in re.split(r"\r\n|\r|\n", text) if line.strip()]
    if not lines:
        raise InputError(f"The groups file is empty. {FORMS}")
    if re.match(r'\s*(\{\s*["}]|\[\s*["{])', text):
        return _from_json(text, title)

    lines = [line for line in lines if not _is_comment(line, known)]
    if (in_columns := _from_columns(lines, known)) is not None:
        return in_columns
    delimiter = next((mark for mark in "\t;," if 2 * sum(mark in line for line in lines) > len(lines)), None)
    if delimiter is None or 2 * sum(folded(line) in known for line in lines) > len(lines):
        return _from_list(lines, title, columns, known)
    try:
        rows = [
            row
            for row in (
                row_cells(row) for row in csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter)
            )
            if row
        ]
    except csv.Error:
        raise InputError(f"The groups file has a quotation mark that is never closed. {FORMS}") from None
    if not rows:
        raise InputError(f"The groups file holds no names. {FORMS}")

    if (sides := _headed_sides(rows[0], known)) is not None:
        return _from_pairs(rows[1:], *sides)
    if len(rows) == 1 and (delimiter != "\t" or folded(rows[0][0]) in known):
        return _from_list(lines, title, columns, known)
    if max(map(len, rows)) <= 2:
        return _from_unheaded_pairs(rows, known)
    if delimiter == "\t":
        return _from_gmt([[cell.strip() for cell in line.split("\t")] for line in lines], known)
    raise InputError(
        f"The groups file has more than two fields a line, and no headings to tell them by. {FORMS}"
    )


def _is_comment(line: str, known: set[str]) -> bool:
    return line.startswith("#") and not re.search(r"[\t,;]", line) and folded(line) not in known


def row_cells(row: list[str]) -> list[str]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return [cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell for cell in cells]


def _from_list(lines: list[str], title: str, columns: Sequence[str], known: set[str]) -> Parsed:
    names = pasted_names("\n".join(lines), columns)
    if names and _COLUMN_HEADING.fullmatch(folded(names[0])) and folded(names[0]) not in known:
        names = names[1:]
    return Parsed("a plain list", [Group(title, tuple(names))])


def _headed_sides(first: list[str], known: set[str]) -> tuple[int, int] | None:
    """Which fields hold the column and the group, if this row is a header that says so."""
    headings = [folded(cell) for cell in first]
    for member, heading in enumerate(headings):
        for group, other in enumerate(headings):
            # A gene set can be called 'set' and hold 'gene'; only a header has no member after it.
            is_header = len(headings) == 2 or known.isdisjoint(headings[2:])
            if is_header and _COLUMN_HEADING.fullmatch(heading) and _GROUP_HEADING.fullmatch(other):
                return member, group
    return None


def _from_columns(lines: list[str], known: set[str]) -> Parsed | None:
    """If a set stands in each column under its name, as in GMX. GMT has no members in its first fields."""
    delimiter = next((mark for mark in "\t;," if lines[1:] and mark in lines[0]), None)
    try:
        names, *rows = (
            (row_cells(row) for row in csv.reader(lines, delimiter=delimiter)) if delimiter else [[]]
        )
    except csv.Error:
        return None
    if len(names) < 2 or max(map(len, rows), default=0) > len(names) or _headed_sides(names, known):
        return None
    columns = [[row[place] if place < len(row) else "" for row in rows] for place in range(len(names))]
    matching = [not known.isdisjoint(map(folded, column)) for column in columns]
    named = sum(folded(name) in known for name in names)
    described = bool(rows and rows[0]) and all(re.fullmatch(r"(?i)na|https?:.*", cell) for cell in rows[0])
    by_members = sum(matching) > 1 and (2 * named < len(names) if matching[0] else matching[1] and not named)
    if not by_members and not (described and rows[1:] and not named):
        return None
    described |= known.isdisjoint(map(folded, rows[0])) and any(" " in cell for cell in rows[0])
    groups = [
        Group(
            name,
            tuple(filter(None, column[described:])),
            column[0] * (described and folded(column[0]) != "na"),
        )
        for name, column in zip(names, columns, strict=True)
        if name
    ]
    return Parsed("a table with a group in each column", groups)


def _from_unheaded_pairs(rows: list[list[str]], known: set[str]) -> Parsed:
    sides = [{folded(row[side]) for row in rows if len(row) > side} for side in (0, 1)]
    first, second = ((len(names & known), len(names)) for names in sides)
    member = 0 if first >= second else 1
    parsed = _from_pairs(rows, member, 1 - member)
    side = ("first", "second")[member]
    note = f"The {side} field of each line was taken as the column, and the other as its group."
    return replace(parsed, notes=(note, *parsed.notes))


def _from_pairs(rows: list[list[str]], member: int, group: int) -> Parsed:
    members: dict[str, list[str]] = {}
    loose = []
    for row in rows:
        column, name = (row[side] if side < len(row) else "" for side in (member, group))
        if column and name:
            members.setdefault(name, []).append(column)
        elif column:
            loose.append(column)
    notes = (f"Listed without a group: {listed(loose)}.",) if loose else ()
    return Parsed("a two-column table", list(GroupSet.from_mapping(members).groups), notes=notes)


def _from_gmt(rows: list[list[str]], known: set[str]) -> Parsed:
    rows = [row for row in rows if any(row)]
    if nameless := [row for row in rows if not row[0]]:
        raise InputError(
            f"The gene set that holds {listed(filter(None, nameless[0]), 3)} has no name. Give it one."
        )
    descriptions = [folded(row[1]) for row in rows if len(row) > 1 and folded(row[1]) != folded(row[0])]
    if 2 * sum(text in known and text != "na" for text in descriptions) > len(rows):
        note = "The second field names columns, so it was read as a member and not as a description."
        return Parsed(
            "GMT gene sets", [Group(row[0], tuple(filter(None, row[1:]))) for row in rows], notes=(note,)
        )
    groups = []
    for name, *rest in rows:
        note = rest[0] if rest and folded(rest[0]) != "na" else ""
        groups.append(Group(name, tuple(filter(None, rest[1:])), note))
    return Parsed("GMT gene sets", groups)


class _Object(dict[str, Any]):
    """A JSON object that remembers its repeated keys, of which a plain one keeps only the last."""

    def __init__(self, pairs: list[tuple[str, Any]]) -> None:
        super().__init__(pairs)
        self.pairs = pairs


def _from_json(text: str, title: str) -> Parsed:
    try:
        stored = json.loads(text, object_pairs_hook=_Object)
    except (ValueError, RecursionError) as error:
        raise InputError(f"The groups file is not valid JSON: {error}. Mend it or export it again.") from None
    if isinstance(stored, list):
        return Parsed("a plain list", [Group(title, _names(stored, "The list"))])
    if not isinstance(stored.get("format"), str):
        return Parsed(
            "JSON", [Group(name, _names(value, f"Group {quoted(name)}")) for name, value in stored.pairs]
        )
    if stored["format"] != GROUPS.name:
        raise InputError(
            f"This JSON file is of the format {quoted(stored['format'])}, and holds no groups. {FORMS}"
        )
    settings = _checked(GROUPS.upgraded(stored), GroupSet())
    groups = [Group(**_checked(group, Group())) for group in settings.pop("groups", ())]
    return Parsed(OWN_FORM, groups, GroupSet(**settings))


def _names(value: Any, what: str) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(name, str) for name in value):
        raise InputError(f"{what} must be a list of column names in quotation marks, and never of positions.")
    return tuple(value)


def _checked(stored: Any, default: Group | GroupSet) -> dict[str, Any]:
    """The fields of a stored object, each being of its default's type."""
    if not isinstance(stored, dict):
        raise InputError("Each entry of 'groups' must be an object with a name and members.")
    allowed = [field.name for field in fields(default)]
    for key, value in stored.items():
        if key not in allowed:
            raise InputError(
                f"The groups file has the unknown field {quoted(key)}. There are {listed(allowed, 8)}."
            )
        kind = type(getattr(default, key))
        if key == "prices":
            if not isinstance(value, dict):
                raise InputError("In the groups file, 'prices' must map each column's name to its price.")
        elif kind is tuple and key != "groups":
            _names(value, quoted(key))
        elif key != "price" and not isinstance(value, list if kind is tuple else kind):
            wanted = {tuple: "a list", bool: "true or false", str: "text"}[kind]
            raise InputError(f"In the groups file, {quoted(key)} must be {wanted}.")
    return stored


def merge_repeated(groups: Iterable[Group]) -> tuple[tuple[Group, ...], tuple[str, ...]]:
    """Groups of one name made one, and the names that were repeated."""
    first: dict[str, Group] = {}
    members: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for group in groups:
        first.setdefault(group.name, group)
        members.setdefault(group.name, []).extend(group.members)
        counts[group.name] += 1
    merged = tuple(replace(group, members=tuple(members[name])) for name, group in first.items())
    return merged, tuple(name for name, count in counts.items() if count > 1)
