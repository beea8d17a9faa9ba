"""A new version of a table keeps all that still applies to it, and is told what does not."""

from collections.abc import Mapping
from dataclasses import asdict, replace

from pages.parts.workspace.files import LABELS_OPTIONS, Files, Upload
from pages.parts.workspace.state import Work, Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.groups.editing import absent_names, rename_columns
from spsvm_core.groups.matching import counterparts
from spsvm_core.reading.reader import sheets_of
from spsvm_core.tables import ReadOptions, Roles, Table, make_dataset
from spsvm_core.tables.roles import SINGLE_ROLES, complete_roles, roles_within, with_new_names
from spsvm_core.wording import listed, quoted

# The options that say what cells mean. The others describe one file's layout.
_OF_VALUES = ("missing", "not_missing", "below_limit", "date_parts", *LABELS_OPTIONS)
_FILES_OMITTED = ((), ("test",), ("labels",), ("test", "labels"))
_OPTION_TITLES = {
    "missing": "the missing-value markers",
    "not_missing": "the values that are not missing",
    "below_limit": "the rule for values below a limit",
    "labels_sheet": "the sheet of labels",
    "join_on": "the column to join by",
    "cls_names": "the order of the class names",
    "date_parts": "the parts of the dates",
    "keep_totals": "the rows of totals",
    "skip_rows": "the lines to skip",
    "samples_in": "the direction of the samples",
    "decimal": "the decimal mark",
    "long": "the columns of the long table",
}


def is_version_of(table: Table, other: Table) -> bool:
    shared = len(counterparts(other.columns, table.columns))
    return shared > max(len(table.columns), len(other.columns)) / 2


def _candidates(workspace: Workspace) -> list[Work]:
    """The latest of the user's own work on each table of this tab, and then whatever is open."""
    works = [work for work in (workspace, *workspace.recent) if work.is_users_own()] + [workspace]
    latest: dict[str, Work] = {}
    for work in works:
        latest.setdefault(work.table.fingerprint, work)
    return list(latest.values())


def earlier_work(workspace: Workspace, table: Table) -> Work | None:
    """The latest of the tab's work that `table` is a new version of."""
    return next((work for work in _candidates(workspace) if is_version_of(table, work.table)), None)


def files_of(work: Work) -> Files:
    """A table from the command line or a project stands in for its file."""
    options = {name: value for name, value in work.table.origin.items() if name in asdict(ReadOptions())}
    return work.files or Files(work.table, options=options)


def problem_with(table: Table, roles: Roles) -> str | None:
    try:
        make_dataset(table, roles)
    except InputError as error:
        return str(error)
    return None


def read_as_before(upload: Upload, workspace: Workspace) -> tuple[Files, Table | InputError]:
    """With the options and files of the work that it is a new version of; else with none."""
    plain = Files(upload).attempt()
    for work in _candidates(workspace):
        if found := _read_like(work, upload, plain):
            return found
    return Files(upload), plain


def _read_like(
    work: Work, upload: Upload, plain: Table | InputError
) -> tuple[Files, Table | InputError] | None:
    """With as many of the work's options and files as make it most like the work's table, if any do."""
    whole, old = replace(files_of(work), source=upload), work.table
    for option in ("sheet",) if whole.labels else ("sheet", "labels_sheet"):
        if (sheet := whole.options.get(option)) and sheet not in sheets_of(upload.data):
            whole = whole.without(option)

    def likeness(table: Table | InputError) -> int:
        if isinstance(table, InputError) or not is_version_of(table, old):
            return 0
        pairs = counterparts(old.columns, table.columns).items()
        return sum(old.kinds[before] == table.kinds[now] for before, now in pairs)

    if not whole.additions():
        return (whole, plain) if likeness(plain) else None
    is_unrelated = isinstance(plain, Table) and not counterparts(old.columns, plain.columns)
    if is_unrelated and set(whole.options) <= set(_OF_VALUES) and not whole.labels:
        return None
    for omitted in _FILES_OMITTED:
        tries = [(files, files.attempt(work.analysis.roles.ignored)) for files in _layouts(whole, omitted)]
        if tries and likeness((best := max(tries, key=lambda tried: likeness(tried[1])))[1]):
            return best
    return None


def _layouts(files: Files, omitted: tuple[str, ...]) -> list[Files]:
    """Without the `omitted` files, and with all of the old layout, all but one part of it, or none."""
    fewer = files.without(*omitted)
    if any(fewer.additions() == files.without(*set(omitted) - {name}).additions() for name in omitted):
        return []  # there is no such file, so this has been tried
    layout = tuple(name for name in files.options if name not in _OF_VALUES)
    return [fewer.without(*names) for names in dict.fromkeys([(), *zip(layout), layout])]


def _respelt(analysis: Analysis, names: Mapping[str, str]) -> Analysis:
    """`names` goes from the old columns to the new."""
    log, groups = analysis.preprocessing.log, analysis.groups
    panel = [name if name in groups.names else names.get(name, name) for name in analysis.model.panel]
    return analysis.replace(
        roles=with_new_names(analysis.roles, names),
        groups=rename_columns(groups, names),
        log=log if log == "all" else [names.get(name, name) for name in log],
        model=replace(analysis.model, panel=tuple(panel)),
        choice=analysis.choice,
    )


def _settled_roles(old_table: Table, old: Analysis, names: Mapping[str, str]) -> Roles:
    """With what was guessed, in the new table's spelling."""
    return with_new_names(complete_roles(old_table, roles_within(old_table, old.roles)), names)


def analysis_within(table: Table, old_table: Table, old: Analysis, *, keep_label: bool) -> Analysis:
    """`old` in the spelling of `table`, and without what it says of columns and classes that are gone."""
    names = counterparts(old_table.columns, table.columns)
    analysis, label = _respelt(old, names), _settled_roles(old_table, old, names).label
    roles = roles_within(table, analysis.roles)
    if keep_label and label in table.kinds and label != complete_roles(table, roles).label:
        roles = replace(roles, label=roles.label or label)  # a new column must not change the guess
    return analysis.replace(roles=with_usable_classes(table, roles))


def with_usable_classes(table: Table, roles: Roles) -> Roles:
    plain = replace(roles, positive=None, merged=(), dropped=())
    return (
        plain if plain != roles and problem_with(table, roles) and not problem_with(table, plain) else roles
    )


def reading_note(old_files: Files, old: Table, files: Files) -> str:
    """What became of the old table's options and files."""

    def title(name: str) -> str:
        if name in ("labels", "test"):
            return f"the {name} file {quoted(old.origin.get(name) or getattr(old_files, name).name)}"
        return _OPTION_TITLES.get(name, f"the {name.replace('_', ' ')}")

    before = dict.fromkeys(
        [*old_files.additions(), *(role for role in ("labels", "test") if role in old.origin)]
    )
    kept = ["your groups and settings", *(title(name) for name in before if name in files.additions())]
    lost = [title(name) for name in before if name not in files.additions()]
    note = f"This is a new version of {quoted(old.name)}. Kept: {', '.join(kept)}."
    return f"{note} Not kept: {', '.join(lost)}." if lost else note


def lost_settings(table: Table, analysis: Analysis, old_table: Table, old: Analysis) -> list[str]:
    """A sentence for each part of `old` that no longer applies."""
    names = counterparts(old_table.columns, table.columns)
    now, before = complete_roles(table, analysis.roles), _settled_roles(old_table, old, names)
    notes = [
        f"The {'ID' if role == 'id' else role} was {quoted(was)}, and "
        + (f"is now {quoted(name)}." if name else "now there is none.")
        for role in SINGLE_ROLES
        if (was := getattr(before, role)) and was != (name := getattr(now, role)) and role != "split"
    ]
    if (now.positive, now.merged, now.dropped) != (before.positive, before.merged, before.dropped):
        notes.append("The positive class and the classes that were merged or left out must be chosen again.")
    log = () if analysis.preprocessing.log == "all" else analysis.preprocessing.log
    named = [*before.ignored, *before.features, *before.numbers, *before.categories, *log]
    named += absent_names(analysis.groups, table.columns)
    if gone := [name for name in dict.fromkeys(named) if name in old_table.kinds and name not in table.kinds]:
        notes.append(f"Your settings or groups name {listed(gone)}, which this table lacks.")
        known = set(names.values())
        if new := [name for name in table.columns if name not in known]:
            notes.append(f"It has {listed(new)}, which the last one did not.")
    return notes


def set_aside_notes(work: Work) -> list[str]:
    """For when something else is opened in its place."""
    return [f"Your work on {quoted(work.title)} is set aside under Recent."] * work.is_users_own()
