"""What the Data page works on. New files replace the work only once a model could be fitted to them."""

import io
from dataclasses import dataclass, field, replace
from typing import Any

from pages.parts.workspace.state import Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.memory import release_freed_memory
from spsvm_core.tables import AmbiguousInput, Dataset, Roles, Table, make_dataset, read_table
from spsvm_core.tables.roles import complete_roles, roles_within


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)

    def open(self) -> io.BytesIO:
        file = io.BytesIO(self.data)
        file.name = self.name
        return file


@dataclass(frozen=True, eq=False)
class Files:
    """All that `read_table` is given. A table that was not uploaded here stands in for its file."""

    source: Upload | Table
    labels: Upload | None = None
    test: Upload | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def read(self) -> Table:
        source, labels, test = (
            file.open() if isinstance(file, Upload) else file
            for file in (self.source, self.labels, self.test)
        )
        assert source is not None
        table = read_table(source, labels=labels, test=test, **self.options)
        release_freed_memory()
        return table


@dataclass(eq=False)
class Draft:
    """Files that cannot be used yet: either they cannot be read, or their table needs other roles."""

    files: Files
    problem: str
    doubt: tuple[str, dict[str, str]] | None = None  # the option that would settle it, and its choices
    table: Table | None = None
    analysis: Analysis = field(default_factory=Analysis)
    is_new: bool = True  # and not the open table, read in another way


@dataclass(frozen=True, eq=False)
class Work:
    table: Table
    analysis: Analysis
    example: str | None
    files: Files


@dataclass(eq=False)
class Intake:
    workspace: Workspace
    open_table: Table
    open_files: Files  # that it was read from
    draft: Draft | None = None
    previous: Work | None = None
    news: str | None = None  # what the last upload kept
    uploads: int = 0  # keys the upload boxes, which empty when it changes

    @property
    def files(self) -> Files:
        return self.open_files if self.draft is None else self.draft.files

    @property
    def size(self) -> int:
        """Roughly, in bytes: the uploads that are kept for reading again, and the tables set aside."""
        aside = [held for held in (self.draft, self.previous) if held is not None]
        kept = [self.open_files, *(held.files for held in aside)]
        uploads = {
            id(u): len(u.data) for f in kept for u in (f.source, f.labels, f.test) if isinstance(u, Upload)
        }
        return sum(uploads.values()) + sum(8 * held.table.frame.size for held in aside if held.table)

    def catch_up(self) -> None:
        """Links and other pages open tables too."""
        if self.open_table is not self.workspace.table:
            self.open_table, self.open_files = self.workspace.table, Files(self.workspace.table)
            self.draft = self.news = None

    @property
    def waiting(self) -> Draft | None:
        """The draft, if it has a table to show in place of the open one."""
        return self.draft if self.draft is not None and self.draft.table is not None else None

    @property
    def table(self) -> Table:
        return (self.draft and self.draft.table) or self.workspace.table

    @property
    def roles(self) -> Roles:
        """With the label named, so that what is said about its classes stays with it."""
        roles = (self.waiting or self.workspace).analysis.roles
        return (
            roles
            if roles.label is not None
            else replace(roles, label=complete_roles(self.table, roles).label)
        )

    def dataset(self) -> Dataset | InputError:
        if self.waiting:
            return InputError(self.waiting.problem)
        try:
            return self.workspace.dataset()
        except InputError as error:
            return error

    def set_roles(self, roles: Roles) -> None:
        if (draft := self.waiting) and draft.table:
            self._offer(draft.files, draft.table, draft.analysis.replace(roles=roles), draft.is_new)
        else:
            self.workspace.update(roles=roles)

    def change_roles(self, **changes: Any) -> None:
        self.set_roles(replace(self.roles, **changes))

    def upload(self, upload: Upload) -> None:
        """A new version of the open table gets the same files of labels and test rows."""
        old = self.open_files
        if old.labels or old.test:
            files = Files(upload, old.labels, old.test)
            try:
                table = files.read()
            except InputError:
                pass
            else:
                if _same_columns(table, self.workspace.table):
                    self._offer(files, table, self._carried(table), is_new=True)
                    return
        self._read(Files(upload), is_new=True)

    def change_files(self, **changes: Any) -> None:
        self._read(replace(self.files, **changes), is_new=self.draft is not None and self.draft.is_new)

    def change_options(self, **changes: Any) -> None:
        """None restores the guess."""
        options = self.files.options | changes
        self.change_files(options={name: value for name, value in options.items() if value is not None})

    def _read(self, files: Files, is_new: bool) -> None:
        try:
            table = files.read()
        except AmbiguousInput as doubt:
            self.draft = Draft(files, doubt.question, (doubt.option, doubt.choices), is_new=is_new)
        except InputError as error:
            self.draft = Draft(files, str(error), is_new=is_new)
        except MemoryError:
            self.draft = Draft(files, "It needs more memory than is free. Use a part of it.", is_new=is_new)
        else:
            self._offer(files, table, self._carried(table, is_new), is_new)

    def _carried(self, table: Table, is_new: bool = True) -> Analysis:
        """A new version of the table keeps all settings, and another table any groups that fit."""
        old = self.workspace.analysis
        if not is_new or _same_columns(table, self.workspace.table):
            roles = roles_within(table, old.roles)
            if _problem(table, roles) is not None:
                roles = replace(roles, positive=None, merged=(), dropped=())
            return old.replace(roles=roles)
        fits = any(name in table.kinds for name in old.groups.mentioned())
        return Analysis(groups=old.groups) if fits else Analysis()

    def _offer(self, files: Files, table: Table, analysis: Analysis, is_new: bool) -> None:
        if (problem := _problem(table, analysis.roles)) is not None:
            self.draft = Draft(files, problem, None, table, analysis, is_new)
            return
        if is_new:
            self.remember()
        self._open(Work(table, analysis, None, files))
        if is_new and analysis.groups.mentioned():
            self.news = "Your groups were kept from the previous table."

    def open_example(self, key: str) -> None:
        self.remember()
        self.workspace.open_example(key)
        self.catch_up()
        self.discard()

    def discard(self) -> None:
        self.draft = None

    def go_back(self) -> None:
        if (work := self.previous) is not None:
            self.previous = None
            self.remember()
            self._open(work)

    def remember(self) -> None:
        """An example that is as it came is no loss."""
        now = self.workspace
        if now.example is None or now.analysis != Analysis():
            self.previous = Work(now.table, now.analysis, now.example, self.open_files)

    def _open(self, work: Work) -> None:
        self.workspace.open(work.table, work.analysis, work.example)
        self.open_table, self.open_files, self.draft, self.news = work.table, work.files, None, None


def _same_columns(table: Table, other: Table) -> bool:
    shared = len(table.kinds.keys() & other.kinds.keys())
    return shared > max(len(table.columns), len(other.columns)) / 2


def _problem(table: Table, roles: Roles) -> str | None:
    try:
        make_dataset(table, roles)
    except InputError as error:
        return str(error)
    return None


def intake_of(workspace: Workspace) -> Intake:
    if "data" not in workspace.state:
        workspace.state["data"] = Intake(workspace, workspace.table, Files(workspace.table))
    workspace.state["data"].catch_up()
    return workspace.state["data"]
