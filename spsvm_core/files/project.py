"""The project file: an analysis and the pages' settings, with the table or its checksum."""

import io
import json
import lzma
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from spsvm_core.analysis.comparison import Comparison
from spsvm_core.analysis.result import Result
from spsvm_core.analysis.settings import Analysis, validated
from spsvm_core.documents import (
    PROJECT,
    PROJECT_MEMBER,
    Record,
    damaged,
    document_bytes,
    kind_of,
    kind_of_file,
    read_document,
    wrong_kind,
)
from spsvm_core.errors import InputError
from spsvm_core.examples import EXAMPLES
from spsvm_core.files.files import write_whole
from spsvm_core.reading import read_table, sources, table_from_bytes, table_to_bytes
from spsvm_core.tables import ReadOptions, Table, limits
from spsvm_core.wording import quoted

EXTENSION = ".spsvm"
TABLE_MEMBER = "table.parquet"
# What pages keep beside the analysis, by its key in the workspace's state. A page checks its own dict.
PAGE_SETTINGS: dict[str, type] = {"comparison": Comparison, "radius": dict, "looks": dict}
_ZIP_FAULTS = (zipfile.BadZipFile, OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError)


class TableRecord(Record):
    name: str
    checksum: str
    rows: int
    columns: int
    included: bool
    example: str | None
    origin: dict[str, Any]  # the files that it was read from, and the reader's options


class ProjectRecord(Record):
    table: TableRecord
    analysis: dict[str, Any]
    pages: dict[str, Any]


@dataclass(frozen=True, eq=False)
class Project:
    """Its public part is `analysis` and `table`, which is None if it was left out and is not at hand."""

    analysis: Analysis
    table: Table | None
    about: TableRecord
    pages: dict[str, Any] = field(default_factory=dict)

    @property
    def example(self) -> str | None:
        """The bundled example that the table is, if it is one."""
        example = EXAMPLES.get(self.about.example or "")
        return example.key if example and self.table is example.load() else None

    @property
    def options(self) -> dict[str, Any]:
        """How the table was read."""
        return {name: value for name, value in self.about.origin.items() if name in asdict(ReadOptions())}

    def matches(self, table: Table) -> bool:
        return table.fingerprint == self.about.checksum

    def complete(self, remedy: str) -> "Project":
        """Itself, if its table is at hand."""
        if self.table is None:
            raise InputError(
                f"The project was saved without its data, and no unchanged {quoted(self.about.name)} lies "
                f"beside it. {remedy}"
            )
        return self

    def with_table(self, table: Table) -> "Project":
        if not self.matches(table):
            about, files = self.about, self.about.origin
            joined = [
                f"the {role} file {quoted(files[role])}" for role in ("labels", "test") if files.get(role)
            ]
            raise InputError(
                f"{quoted(table.name)} ({table.n_rows:,} × {len(table.columns):,}) is not the table that the "
                f"project was saved with: the checksums differ. Give {quoted(about.name)} ({about.rows:,} × "
                f"{about.columns:,}) as it was then{', with ' + ' and '.join(joined) if joined else ''}."
            )
        return replace(self, table=table)


def example_key(table: Table) -> str | None:
    """Which bundled example a table is, without loading the others."""
    namesakes = (example for example in EXAMPLES.values() if example.title == table.name)
    return next((e.key for e in namesakes if e.load().fingerprint == table.fingerprint), None)


def is_project(data: bytes) -> bool:
    """Whether a file's content is a project's."""
    if kind_of(data) == PROJECT:
        return True
    with suppress(*_ZIP_FAULTS):  # unpacked and zipped again, in another order
        return data.startswith(b"PK") and PROJECT_MEMBER in zipfile.ZipFile(io.BytesIO(data)).namelist()
    return False


def is_project_file(path: str | Path) -> bool:
    """By its extension, or else by how it starts."""
    return Path(path).suffix == EXTENSION or kind_of_file(path) == PROJECT


def project_bytes(
    table: Table,
    analysis: Analysis,
    *,
    data: bool = True,
    pages: Mapping[str, Any] | None = None,
    origin: Mapping[str, Any] | None = None,
) -> bytes:
    """The project file. Without `data` it holds the table's checksum alone.

    `pages` has the keys of PAGE_SETTINGS. `origin` replaces the table's record of how it was read.
    """
    about = TableRecord(
        name=table.name,
        checksum=table.fingerprint,
        rows=table.n_rows,
        columns=len(table.columns),
        included=data,
        example=example_key(table),
        origin=dict(origin or table.origin),
    )
    settings = {name: v if isinstance(v, dict) else asdict(v) for name, v in (pages or {}).items()}
    record = ProjectRecord(table=about, analysis=json.loads(analysis.to_json()), pages=settings)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        # ZipInfo has a fixed date, so the same work gives the same bytes.
        document = document_bytes(PROJECT, record)
        archive.writestr(zipfile.ZipInfo(PROJECT_MEMBER), document, zipfile.ZIP_DEFLATED)
        if data:
            archive.writestr(zipfile.ZipInfo(TABLE_MEMBER), table_to_bytes(table))
    return packed.getvalue()


def save_project(result: Result, path: str | Path, *, data: bool = True) -> None:
    """Write the analysis in what `run` returned, with its table or, without `data`, the table's checksum."""
    write_whole({path: project_bytes(result.table, result.analysis, data=data)})


def load_project(source: sources.Source) -> Project:
    """Read a project file from a path, bytes or a binary file.

    If the data were left out, the table is looked for among the examples and beside the file.
    """
    data = _content(source)
    if not is_project(data):
        raise wrong_kind(data, PROJECT)
    document = _member(data, PROJECT_MEMBER) if data.startswith(b"PK") else data
    record = read_document(document, PROJECT, ProjectRecord)
    try:
        analysis = Analysis.from_json(json.dumps(record.analysis))
        pages = {name: validated(kind, record.pages[name], name) for name, kind in _stored_pages(record)}
        project = Project(analysis, None, record.table, pages)
        validated(ReadOptions, project.options, "table.origin")
    except InputError as error:
        raise InputError(f"The project file is damaged, or comes from a newer release. {error}") from None
    example = EXAMPLES.get(record.table.example or "")
    table = table_from_bytes(_member(data, TABLE_MEMBER)) if record.table.included else None
    if table is not None and not project.matches(table):
        raise damaged(PROJECT, "its table does not match the checksum")
    if example is not None and project.matches(example.load()):
        table = example.load()
    if table is None and isinstance(source, str | Path):
        table = _table_beside(project, Path(source).expanduser().parent)
    return replace(project, table=table)


def _content(source: sources.Source) -> bytes:
    # A project can outgrow the compressed file that its table came from, and so the limit on those.
    if isinstance(source, str | Path) and is_project_file(source):
        with suppress(OSError):
            limits.check_unpacked(Path(source).expanduser().stat().st_size)
            return Path(source).expanduser().read_bytes()
    return sources.fetch(source)[1]


def _stored_pages(record: ProjectRecord) -> list[tuple[str, type]]:
    return [(name, kind) for name, kind in PAGE_SETTINGS.items() if name in record.pages]


def _member(data: bytes, name: str) -> bytes:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = archive.getinfo(name).file_size
            limits.check_unpacked(size)
            with archive.open(name) as stream:
                return stream.read(size + 1)
    except InputError:
        raise
    except KeyError:
        raise damaged(PROJECT, f"{name} is missing from it") from None
    except _ZIP_FAULTS:
        raise damaged(PROJECT, "it is cut short, or some of its bytes have changed") from None


def _table_beside(project: Project, folder: Path) -> Table | None:
    names = {role: project.about.origin.get(role) for role in ("source", "labels", "test")}
    # Only the last part of a name, so that a project cannot point outside its folder.
    paths: dict[str, Any] = {role: folder / PureWindowsPath(str(n)).name for role, n in names.items() if n}
    if "source" not in paths or not all(path.is_file() for path in paths.values()):
        return None
    with suppress(InputError):
        return project.with_table(
            read_table(**paths, ignore=project.analysis.roles.ignored, **project.options)
        ).table
    return None
