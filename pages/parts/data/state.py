"""What the Data page works on. New files replace the work only once a model could be fitted to them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from secrets import token_hex
from typing import Any, Literal, Self

from pages.parts.data import versions
from pages.parts.workspace.files import LABELS_OPTIONS, Files, Upload
from pages.parts.workspace.state import PageState, Work, Workspace
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.tables import Dataset, Roles, Table
from spsvm_core.tables.label import task_for
from spsvm_core.tables.roles import column_roles, complete_roles, roles_within, with_role
from spsvm_core.tasks import Task
from spsvm_core.tasks.classification import Classification

Part = Literal["source", "labels", "test", "options"]


@dataclass(frozen=True, eq=False)
class Draft:
    """A table that has been read, and is shown in place of the open one until a model could be fitted."""

    files: Files
    table: Table
    analysis: Analysis
    is_new: bool  # and not the open table, read in another way
    notes: Sequence[str] = ()
    problem: str = ""


@dataclass(frozen=True, eq=False)
class Refusal:
    """Files that cannot be read. They are kept so that the controls can mend them."""

    files: Files
    error: InputError
    part: Part  # the one to blame


@dataclass(eq=False)
class DataState(PageState):
    workspace: Workspace
    draft: Draft | None = None
    refusal: Refusal | None = None
    notes: Sequence[str] = ()  # what the last change of files kept and lost
    old_label: str | None = None  # just left out, as another column took its place
    upload_key: str = field(default_factory=token_hex)  # the upload boxes empty when it changes
    column_query: str = ""
    design_was_open: bool = False
    normalise_query: str = ""
    choosing_log: bool = False
    log_query: tuple[str, tuple[str, ...], Sequence[str]] = ("", (), ())  # with what it found, and notes

    @classmethod
    def initial(cls, workspace: Workspace) -> Self:
        return cls(workspace)

    def size(self) -> int:
        return sum(3 * held.files.size() for held in (self.draft, self.refusal) if held)

    @property
    def table(self) -> Table:
        return (self.draft or self.workspace).table

    @property
    def table_files(self) -> Files:
        """Those that the table on the page was read from."""
        return (self.draft or self.workspace).files or Files(self.table)

    @property
    def files(self) -> Files:
        """As the user last asked for them."""
        return self.table_files if self.refusal is None else self.refusal.files

    def refused(self, part: Part) -> bool:
        return self.refusal is not None and self.refusal.part == part

    @property
    def roles(self) -> Roles:
        """With the label named, so that what is said about its classes stays with it."""
        roles = (self.draft or self.workspace).analysis.roles
        return replace(roles, label=roles.label or complete_roles(self.table, roles).label)

    @property
    def task(self) -> type[Task]:
        return task_for(self.table, (self.draft or self.workspace).analysis.roles_in(self.table))

    @property
    def has_classes(self) -> bool:
        return issubclass(self.task, Classification)

    def dataset(self) -> Dataset | InputError:
        try:
            return InputError(self.draft.problem) if self.draft else self.workspace.dataset()
        except InputError as error:
            return error

    def set_roles(self, roles: Roles) -> None:
        """A label that gives way to another is left out, since it often gives the new one away."""
        old, self.old_label = self.roles.label, None
        if old and old not in roles.features and column_roles(self.table, roles)[old] == "feature":
            roles, self.old_label = with_role(roles, [old], "ignored"), old
        if self.draft is None:
            self.workspace.update(roles=roles)
        else:
            self._open_if_usable(replace(self.draft, analysis=self.draft.analysis.replace(roles=roles)))

    def change_roles(self, **changes: Any) -> None:
        self.set_roles(replace(self.roles, **changes))

    def upload(self, upload: Upload) -> None:
        self.discard()
        files, table = versions.read_as_before(upload, self.workspace)
        if isinstance(table, InputError):
            self.refusal = Refusal(files, table, "source")
            return
        refusal = None
        if earlier := versions.earlier_work(self.workspace, table):
            old_files, roles = versions.files_of(earlier), earlier.analysis.roles
            # A file that no longer fits stays at hand, with the reason and the means to mend it.
            for part in ("test", "labels"):
                if (upload := getattr(old_files, part)) is not getattr(files, part):
                    wanted = files.changed(**{part: upload})
                    if isinstance(error := wanted.attempt(roles.ignored), InputError):
                        refusal = Refusal(wanted, error, part)
        self._take(files, table, is_new=True, refusal=refusal)

    def change_files(self, **changes: Any) -> None:
        """Give a file of `labels` or `test` rows, or a reading option. None takes one away."""
        earlier, part = self.refusal, _part_changed(changes)
        wanted = self.files.changed(**changes)
        is_new_source = self.refused("source")
        table = wanted.attempt(self.roles.ignored)
        if isinstance(table, Table):
            self._take(wanted, table, is_new_source or (self.draft is not None and self.draft.is_new))
        elif earlier is None or is_new_source or earlier.part == part != "options":
            self.refusal = Refusal(wanted, table, "source" if is_new_source else part)
        else:  # what was refused before must not stand in the way of this change
            self.refusal = None
            self.change_files(**changes)
            state = DataState.of(self.workspace)
            if state.refusal is None and earlier.part != "options":
                state.refusal = Refusal(wanted, table, earlier.part)

    def ignore_and_retry(self, columns: Sequence[str]) -> None:
        """For a test file that lacks these columns."""
        test = self.files.test
        self.set_roles(with_role(self.roles, columns, "ignored"))
        DataState.of(self.workspace).change_files(test=test)

    def discard(self) -> None:
        self.draft = self.refusal = None

    def cancel(self) -> None:
        """One step back: the refusal, or else the draft."""
        self.draft, self.refusal = self.draft if self.refusal else None, None

    def _take(self, files: Files, table: Table, is_new: bool, refusal: Refusal | None = None) -> None:
        workspace, notes = self.workspace, []
        is_same_file = not is_new and versions.is_version_of(table, workspace.table)
        version_of = workspace if is_same_file else versions.earlier_work(workspace, table)
        earlier = version_of if is_new else workspace
        old_table, old = (earlier or workspace).table, (earlier or workspace).analysis
        if self.draft is not None and version_of is None:
            # Go on from what has been said about the draft.
            draft = self.draft.analysis
            analysis = draft.replace(
                roles=versions.with_usable_classes(table, roles_within(table, draft.roles))
            )
        elif earlier is not None:
            if self.draft is not None:
                old = old.replace(roles=with_role(old.roles, self.draft.analysis.roles.ignored, "ignored"))
            same_labels = is_new or files.labels is self.table_files.labels
            analysis = versions.analysis_within(table, old_table, old, keep_label=same_labels)
            if is_new and earlier.example is None:
                notes.append(versions.reading_note(versions.files_of(earlier), old_table, files))
            notes += versions.lost_settings(table, analysis, old_table, old)
        elif any(name in table.kinds for name in old.groups.mentioned()):
            analysis = Analysis(groups=old.groups)
            notes.append("Your groups were kept from the previous table.")
        else:
            analysis = Analysis()
        self.refusal, self.old_label = refusal, None
        self._open_if_usable(Draft(files, table, analysis, is_new, notes))

    def _open_if_usable(self, draft: Draft) -> None:
        if problem := versions.problem_with(draft.table, draft.analysis.roles):
            self.draft = replace(draft, problem=problem)
            return
        workspace, refusal = self.workspace, self.refusal
        self.discard()
        earlier = versions.earlier_work(workspace, draft.table) if draft.is_new else workspace
        if earlier is None:
            work = Work(draft.table, draft.analysis, files=draft.files)
        else:
            work = earlier.new_version(draft.table, draft.analysis, draft.files)
        notes = [*draft.notes, *(() if earlier is workspace else versions.set_aside_notes(workspace))]
        # An option can be set back by its control, unless a setting or a file went with it.
        old = self.table_files
        keeps_files = old.labels in (None, draft.files.labels) and old.test in (None, draft.files.test)
        is_loss = draft.is_new or draft.analysis != workspace.analysis or not keeps_files
        workspace.open(work if is_loss else replace(work, id=workspace.id), remember=is_loss)
        DataState.of(workspace).update(refusal=refusal, notes=notes, old_label=self.old_label)


def _part_changed(changes: dict[str, Any]) -> Part:
    if "test" in changes:
        return "test"
    return "options" if changes.keys().isdisjoint(("labels", *LABELS_OPTIONS)) else "labels"
