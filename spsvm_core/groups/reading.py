"""Reading a groups file against a table's columns, with a report of what matched."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from spsvm_core.errors import InputError
from spsvm_core.groups.group_set import GroupSet
from spsvm_core.groups.matching import Matches, match_names
from spsvm_core.groups.parsing import FORMS, OWN_FORM, Parsed, merge_repeated, parse_groups
from spsvm_core.reading.formats.workbooks import read_workbook, sheet_names
from spsvm_core.reading.sources import Source, decode, is_workbook, load
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted, listed, quoted

OVERLAP_RULE = (
    "Each group has its own copy of a shared column, and the column is in the model when any selected "
    "group holds it."
)


@dataclass(frozen=True)
class Import:
    """A groups file, matched to a table."""

    group_set: GroupSet  # with the table's own spellings, and without the names that it lacks
    as_written: GroupSet
    matches: Matches
    has_options: bool  # whether the file can hold marks and options, as only the product's own JSON does
    notes: tuple[str, ...]  # the report in plain text; the first is a summary


def read_groups(source: Source, columns: Iterable[str] | None = None) -> GroupSet:
    """Read JSON, GMT or GMX gene sets, a plain list, or a table or workbook of groups, by its content.

    With ``columns``, names take the spelling of the column that they match, regardless of case. Those that
    match none are left out, and if nothing matches at all, `InputError` shows some names from each side.
    """
    return _read(source, ())[0] if columns is None else import_groups(source, list(columns)).group_set


def import_groups(source: Source, columns: Sequence[str], unused: Sequence[str] = ()) -> Import:
    """`read_groups` with its report. ``unused`` are the table's columns that are not features at present."""
    features = set(columns)
    candidates = list(dict.fromkeys((*columns, *unused)))
    written, form, remarks = _read(source, candidates)
    names = written.mentioned()
    matches = match_names(names, candidates, repeats=form != OWN_FORM)
    if names and features.isdisjoint(matches.columns.values()):
        raise InputError(
            f"No name in the groups file, read as {form}, is a feature of the table. "
            f"The file has {listed(names)}; "
            f"the table has {listed(columns)}. Both must use the same kind of name."
        )

    matched = [replace(group, members=matches.of(group.members)) for group in written.groups]
    pairs = list(zip(written.groups, matched, strict=True))
    group_set = replace(
        written,
        groups=tuple(new for old, new in pairs if new.members or not old.members),
        always_keep=matches.of(written.always_keep),
        excluded=matches.of(written.excluded),
        prices=tuple((column, price) for name, price in written.prices for column in matches.of([name])),
    )
    holders = {column: groups for column, groups in group_set.memberships().items() if column in features}
    notes = [
        f"Read {counted(len(group_set.groups), 'group')} from {form}, holding {len(holders):,} of the "
        f"{counted(len(columns), 'feature')}.",
        *remarks,
        *matches.notes(),
    ]
    if partly := [
        f"{quoted(old.name)} {sum(name in matches.columns for name in old.members)} of {len(old.members)}"
        for old, new in pairs
        if new.members and not matches.unknown.keys().isdisjoint(old.members)
    ]:
        more = f" and {len(partly) - 5:,} more" if len(partly) > 5 else ""
        notes.append(f"Groups that matched in part: {', '.join(partly[:5])}{more}.")
    if lost := [old.name for old, new in pairs if old.members and not new.members]:
        notes.append(f"Groups with no match were left out: {listed(lost)}.")
    if idle := [column for column in matches.of(names) if column not in features]:
        notes.append(f"In the table, but not features, and so taking no part: {listed(idle)}.")
    if shared := [column for column, groups in holders.items() if len(groups) > 1]:
        notes.append(f"Groups share {counted(len(shared), 'column')}: {listed(shared)}. {OVERLAP_RULE}")
    return Import(group_set, written, matches, form == OWN_FORM, tuple(notes))


def sheet_text(workbook: bytes, sheet: str | None = None) -> str:
    """With tabs between the cells."""
    grid = read_workbook(workbook, ReadOptions(sheet=sheet), percents=False, notes=[])[0]
    rows = (grid.row(row) for row in range(len(grid.lengths)))
    return "\n".join("\t".join(" ".join(cell.split()) for cell in row) for row in rows)


def _from_workbook(content: bytes, title: str, columns: Sequence[str]) -> Parsed:
    """Each sheet is read as a file would be. Where there are several, a list is named after its sheet."""
    sheets, parts, faults = sheet_names(content), list[Parsed](), dict[str, InputError]()
    for sheet in sheets:
        try:
            parts.append(parse_groups(sheet_text(content, sheet), sheet if sheets[1:] else title, columns))
        except InputError as fault:
            faults[sheet] = fault
    if not parts:
        raise next(iter(faults.values()), InputError(f"The workbook has no sheets. {FORMS}"))
    notes = [note for part in parts for note in part.notes]
    if faults:
        notes.append(f"Found no groups in the sheet {listed(faults)}.")
    return Parsed("a workbook", [group for part in parts for group in part.groups], notes=tuple(notes))


def _text(content: bytes) -> str:
    if content.lstrip().startswith((b"{", b"[")):  # `decode` is for tables, and refuses JSON
        with suppress(UnicodeError):
            return content.decode()
    try:
        return decode(content)[0]
    except InputError:
        raise InputError(f"The groups file is not text, or is damaged. {FORMS}") from None


def _read(source: Source, columns: Sequence[str]) -> tuple[GroupSet, str, list[str]]:
    name, content = load(source)
    title = "Imported list" if isinstance(source, bytes) else Path(name).name.split(".")[0].strip()
    title = title or "Imported list"
    parsed = (
        _from_workbook(content, title, columns)
        if is_workbook(content)
        else parse_groups(_text(content), title, columns)
    )
    groups, repeated = merge_repeated(parsed.groups)
    group_set = replace(parsed.options, groups=groups)
    if parsed.form != OWN_FORM and not group_set.mentioned():
        raise InputError(
            f"The groups file, read as {parsed.form}, names no columns. Check that it is the right one."
        )
    notes = list(parsed.notes)
    if repeated:
        notes.append(f"Groups that had the same name were merged: {listed(repeated)}.")
    return group_set, parsed.form, notes
