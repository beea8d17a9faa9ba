"""One tab's work. It outlives page switches and refreshes, which Streamlit's own state does not."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import asdict, dataclass, field, fields, replace
from secrets import token_hex
from typing import Any, ClassVar, Self, TypeVar

from pages.parts.workspace.files import Files
from pages.parts.workspace.saved import SavedAnalyses
from spsvm_core.analysis.planner import Planner
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import Setup, set_up, suited_to
from spsvm_core.analysis.tuning import edited
from spsvm_core.examples import EXAMPLES
from spsvm_core.files.project import Project
from spsvm_core.groups import GroupSet
from spsvm_core.memory import release_freed_memory
from spsvm_core.tables import Dataset, Table
from spsvm_core.tables.label import task_for
from spsvm_core.tasks import Task

T = TypeVar("T")
Memos = dict[str, list[tuple[object, Any]]]  # keys and values by name, the least recently used first
Parser = Callable[[str], Any]
SETUPS_KEPT = 6
SHARED_KEPT = 16
RECENT_KEPT = 10
RECENT_BYTES = 2**29
_SHARED_MEMOS: Memos = {}


class PageState:
    """The base of each page's dataclass. It belongs to the open table, unless it says otherwise."""

    outlives_table: ClassVar[bool] = False
    link_parsers: ClassVar[Mapping[str, Parser]] = {}  # the fields that the page's address holds
    project_key: ClassVar[str | None] = None  # under which a project stores it

    @classmethod
    def initial(cls, workspace: "Workspace") -> Self:
        return cls()

    @classmethod
    def of(cls, workspace: "Workspace") -> Self:
        states = workspace.lasting_pages if cls.outlives_table else workspace.pages
        return states.get(cls) or states.setdefault(cls, cls.initial(workspace))

    def update(self, **changes: Any) -> None:
        vars(self).update(changes)

    def link_values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.link_parsers}

    def follow_link(self, values: Mapping[str, Any]) -> None:
        self.update(**values)

    def stored(self) -> Any:
        """What a project holds of it, or None while it is as it started."""
        return None if self == type(self)() else asdict(self)  # type: ignore[call-overload]

    def size(self) -> int:
        """Roughly, in bytes, if it holds anything large."""
        return 0


@dataclass(eq=False)
class Work:
    """A table, and all that has been done with it."""

    table: Table
    analysis: Analysis = field(default_factory=Analysis)
    example: str | None = None
    files: Files | None = None  # the uploads that it was read from
    from_lesson: bool = False
    project_pages: Mapping[str, Any] = field(default_factory=dict)  # what the pages' states start from
    pages: dict[type, Any] = field(default_factory=dict)
    id: str = field(default_factory=lambda: token_hex(8))
    saved_as: object = None  # what was last saved of it

    @staticmethod
    def of_example(key: str) -> "Work":
        return Work(EXAMPLES[key].load(), Analysis(groups=EXAMPLES[key].starting_groups), key)

    @staticmethod
    def of_project(project: Project) -> "Work":
        assert project.table is not None
        return Work(project.table, project.analysis, project.example, project_pages=project.pages)

    @property
    def title(self) -> str:
        return self.table.name if self.example is None else EXAMPLES[self.example].title

    @property
    def task(self) -> type[Task]:
        return task_for(self.table, self.analysis.roles_in(self.table))

    def has_own_settings(self) -> bool:
        return self.analysis != Analysis()

    def is_users_own(self) -> bool:
        """Whether the user would miss it."""
        return not self.from_lesson and (self.example is None or self.has_own_settings())

    def stored_pages(self) -> dict[str, Any]:
        """The pages' part of a project."""
        states = {state.project_key: state.stored() for state in self.pages.values() if state.project_key}
        return {key: stored for key, stored in {**self.project_pages, **states}.items() if stored is not None}

    def new_version(self, table: Table, analysis: Analysis, files: Files) -> "Work":
        """Work on much the same table, for which the pages stay as they are."""
        if analysis.search.tuned and table.fingerprint != self.table.fingerprint:
            analysis = analysis.replace(changed_since=True)
        analysis = suited_to(analysis, table)
        return replace(
            self.copy(), table=table, analysis=analysis, files=files, example=None, from_lesson=False
        )

    def is_same_as(self, other: "Work") -> bool:
        mine, theirs = ((w.table.fingerprint, w.title, w.analysis, w.project_pages) for w in (self, other))
        return mine == theirs

    def copy(self) -> "Work":
        """Work that starts as this is now, and goes its own way."""
        parts = {
            part.name: getattr(self, part.name)
            for part in fields(Work)
            if part.name not in ("id", "saved_as")
        }
        return replace(Work(**parts), pages={kind: copy(state) for kind, state in self.pages.items()})

    def size(self) -> int:
        """Roughly, in bytes: the table, the dataset made of it, its uploads and what the pages keep."""
        table = self.table
        cells = (
            0 if self.example else table.frame.size + (0 if table.matrix is None else 2 * table.matrix.nnz)
        )
        return 16 * cells + sum(held.size() for held in (self.files, *self.pages.values()) if held)


@dataclass(eq=False)
class Workspace(Work):
    """The open work, and what the tab keeps beside it."""

    recent: list[Work] = field(default_factory=list)  # the latest first
    lasting_pages: dict[type, Any] = field(default_factory=dict)
    start_error: str | None = None  # why the file named on the command line is not open
    store: SavedAnalyses | None = None  # if the server has one user
    is_seen: bool = False  # until it is, the work that it started with is no loss
    _memos: Memos = field(default_factory=dict)

    def open(self, work: Work, *, remember: bool = True) -> None:
        """The one way to change the table. The pages' states leave with the old one, and return with it."""
        self.save()
        if remember:
            self._add_recent(Work(**{part.name: getattr(self, part.name) for part in fields(Work)}))
        if twin := next((other for other in self.recent if other.is_same_as(work)), None):
            self.recent.remove(twin)
            work = replace(work, pages=work.pages or twin.pages, files=work.files or twin.files, id=twin.id)
        vars(self).update(vars(work), _memos={})

    def remember(self) -> None:
        """Before one click replaces many settings."""
        if self.has_own_settings():
            self._add_recent(self.copy())

    def _add_recent(self, work: Work) -> None:
        recent = [work, *(other for other in self.recent if not other.is_same_as(work))]

        def worth(other: Work) -> tuple[bool, ...]:
            has_settings, is_own = other.has_own_settings(), other.example is None and not other.from_lesson
            has_groups = bool(other.analysis.groups.mentioned()) and not other.from_lesson
            return has_groups, is_own and has_settings, is_own, has_settings

        def size() -> int:
            return sum({id(other.table): other.size() for other in recent}.values())

        # What is easiest to make again goes first, so that no run of wrong uploads pushes real work out.
        while len(recent) > RECENT_KEPT or (len(recent) > 2 and size() > RECENT_BYTES):
            recent.remove(min(reversed(recent), key=worth))
        self.recent = recent

    def save(self) -> None:
        if self.store is None or self.from_lesson:
            return
        pages = self.stored_pages()
        if self.saved_as != (self.analysis, pages) and ("looks" in pages or self._needs_saving()):
            self.store.save(self.table, self.files, self.id, self.analysis, pages)
        self.saved_as = self.analysis, pages

    def _needs_saving(self) -> bool:
        """An example does only for groups of the user's own, since its link holds the rest."""
        if self.example is not None:
            return self.analysis.groups not in (GroupSet(), *EXAMPLES[self.example].presets.values())
        return self.has_own_settings() or bool(self.files and self.files.additions())

    def update(self, **settings: Any) -> None:
        """Change the analysis: `update(groups=...)`, or by a setting's own name, `update(norm=1)`."""
        changed = edited(self.analysis, **settings)
        if changed.roles.label != self.analysis.roles.label:
            changed = changed.replace(goal={}, horizon=None)  # they were about the old label
        self.analysis = changed if changed.roles == self.analysis.roles else suited_to(changed, self.table)
        self.save()

    def memo(
        self, name: str, make: Callable[[], T], key: object = None, *, kept: int = 1, shared: bool = False
    ) -> T:
        """`make()`, worked out again only for another table, other roles or another `key`.

        If it is `shared`, all the tabs that have the same example open get one value, and must not change it.
        """
        memos, kept = (_SHARED_MEMOS, SHARED_KEPT) if shared and self.example else (self._memos, kept)
        key = self.table.fingerprint, self.analysis.roles, key
        entry = next((entry for entry in memos.get(name, ()) if entry[0] == key), None) or (key, make())
        memos[name] = [*(other for other in memos.get(name, ()) if other is not entry), entry][-kept:]
        return entry[1]

    def dataset(self) -> Dataset:
        analysis = self.analysis
        key = analysis.roles_in(self.table)
        return self.memo("dataset", lambda: analysis.dataset(self.table), key, shared=True)

    def setup(self, analysis: Analysis) -> Setup:
        """For this table under `analysis`, whose roles must be the workspace's own."""

        def make() -> Setup:
            setup = set_up(self.dataset(), analysis)
            release_freed_memory()
            return setup

        return self.memo("setup", make, analysis.of_path(), kept=SETUPS_KEPT)

    def planner(self, analysis: Analysis | None = None) -> Planner:
        """The plans for `analysis`, or else for the workspace's own."""
        analysis = analysis or self.analysis
        return Planner(self.dataset(), self.setup(analysis), analysis)

    def size(self) -> int:
        return super().size() + sum(work.size() for work in self.recent)
