"""What the Data page works on. New files replace the work only once a model could be fitted to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any, Self

from pages.parts.workspace.files import Files, Upload
from pages.parts.workspace.state import PageState, Work, Workspace, starting_analysis
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.tables import AmbiguousInput, Dataset, Roles, Table, make_dataset
from spsvm_core.tables.roles import complete_roles, roles_within


@dataclass(eq=False)
class Draft:
    """Files that cannot be used yet: either they cannot be read, or their table needs other roles."""

    files: Files
    problem: str
    question: tuple[str, dict[str, str]] | None = None  # the option that would settle it, and its choices
    table: Table | None = None
    analysis: Analysis = field(default_factory=Analysis)
    is_new: bool = True  # and not the open table, read in another way


@dataclass(eq=False)
class DataState(PageState):
    workspace: Workspace
    draft: Draft | None = None
    kept_note: str | None = None  # what the last upload kept
    upload_key: str = field(default_factory=token_hex)  # the upload boxes empty when it changes
    column_query: str = ""
    choosing_log: bool = False
    log_query: tuple[str, tuple[str, ...], Sequence[str]] = ("", (), ())  # with what it found, and notes

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        return cls(workspace)

    @property
    def open_files(self) -> Files:
        return self.workspace.files or Files(self.workspace.table)

    @property
    def files(self) -> Files:
        return self.open_files if self.draft is None else self.draft.files

    def size(self) -> int:
        return 0 if self.draft is None else 3 * self.draft.files.size()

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
        return replace(roles, label=roles.label or complete_roles(self.table, roles).label)

    def dataset(self) -> Dataset | InputError:
        if self.waiting:
            return InputError(self.waiting.problem)
        try:
            return self.workspace.dataset()
        except InputError as error:
            return error

    def set_roles(self, roles: Roles) -> None:
        if (draft := self.waiting) and draft.table:
            self._open_if_usable(draft.files, draft.table, draft.analysis.replace(roles=roles), draft.is_new)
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
                    self._open_if_usable(files, table, self._analysis_for(table), is_new=True)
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
            self._open_if_usable(files, table, self._analysis_for(table, is_new), is_new)

    def _analysis_for(self, table: Table, is_new: bool = True) -> Analysis:
        """A new version of the table keeps all settings, and another table any groups that fit."""
        old = self.workspace.analysis
        if not is_new or _same_columns(table, self.workspace.table):
            roles = roles_within(table, old.roles)
            if _problem(table, roles) is not None:
                roles = replace(roles, positive=None, merged=(), dropped=())
            return old.replace(roles=roles)
        fits = any(name in table.kinds for name in old.groups.mentioned())
        return starting_analysis().replace(groups=old.groups) if fits else starting_analysis()

    def _open_if_usable(self, files: Files, table: Table, analysis: Analysis, is_new: bool) -> None:
        if (problem := _problem(table, analysis.roles)) is not None:
            self.draft = Draft(files, problem, None, table, analysis, is_new)
            return
        self.discard()
        workspace = self.workspace
        is_version = not is_new or _same_columns(table, workspace.table)
        work = (
            workspace.new_version(table, analysis, files)
            if is_version
            else Work(table, analysis, files=files)
        )
        workspace.open(work, remember=is_new)
        kept = is_new and analysis.groups.mentioned()
        DataState.of(workspace).kept_note = "Your groups were kept from the previous table." if kept else None

    def discard(self) -> None:
        self.draft = None


def _same_columns(table: Table, other: Table) -> bool:
    shared = len(table.kinds.keys() & other.kinds.keys())
    return shared > max(len(table.columns), len(other.columns)) / 2


def _problem(table: Table, roles: Roles) -> str | None:
    try:
        make_dataset(table, roles)
    except InputError as error:
        return str(error)
    return None
