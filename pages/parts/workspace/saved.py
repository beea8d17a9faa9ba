"""Analyses saved in the user's data folder, so that a restart loses none. No row of a table goes there."""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from pages.parts.workspace.files import Files
from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.files.files import write_whole
from spsvm_core.files.project import EXTENSION, is_project, load_project, project_bytes
from spsvm_core.locations import FOLDER_VARIABLE
from spsvm_core.tables import Table

MOST_OF_A_TABLE = 5
MOST_FILES = 200
MOST_BYTES = 50 * 2**20
_KEY_LENGTH = 16


@dataclass(frozen=True, eq=False)
class Saved:
    analysis: Analysis
    time: datetime
    checksum: str  # of the table, as it was read
    pages: Mapping[str, Any] = field(default_factory=dict)
    options: Mapping[str, Any] = field(default_factory=dict)  # of the reader
    file_names: Mapping[str, str] = field(default_factory=dict)  # by "source", "labels" and "test"


def _read(path: Path, status: os.stat_result) -> Saved:
    """A project without its data, or a settings file that is named by its table's checksum."""
    data, time = path.read_bytes(), datetime.fromtimestamp(status.st_mtime)
    if not is_project(data):
        return Saved(Analysis.from_json(data), time, path.name.partition("-")[0])
    project = load_project(data)
    about = project.about
    roles: tuple[str, ...] = ("source", "labels", "test")
    names = {role: about.origin[role] for role in roles if role in about.origin}
    return Saved(project.analysis, time, about.checksum, project.pages, project.options, names)


@dataclass
class SavedAnalyses:
    """Each file is named by three keys: the table's file, the table as it was read, and the work.

    Either of the first two finds it again. The last keeps new work from overwriting what is still on offer.
    """

    folder: Path
    error: str | None = None  # why the last one could not be saved

    @classmethod
    def of_user(cls) -> "SavedAnalyses":
        home = os.environ.get(FOLDER_VARIABLE) or user_data_path("spsvm-explorer", appauthor=False)
        return cls(Path(home) / "analyses")

    @property
    def is_on(self) -> bool:
        return not os.path.exists(self.folder / "off")  # noqa: PTH110, as it must not raise

    def switch(self, on: bool) -> None:
        try:
            self._make_folder()
            (self.folder / "off").unlink(missing_ok=True) if on else (self.folder / "off").touch()
        except OSError as error:
            raise InputError(
                f"Cannot write in {self.folder}: {error.strerror}. Check its permissions."
            ) from None

    def save(
        self, table: Table, files: Files | None, work_id: str, analysis: Analysis, pages: Mapping[str, Any]
    ) -> None:
        if not self.is_on:
            return
        keys = _keys(table, files)
        # The name tells which hold groups, which are the last to be deleted.
        ending = "-groups" * bool(analysis.groups.mentioned()) + EXTENSION
        path = self.folder / f"{'-'.join(keys)}-{work_id}{ending}"
        origin = None if files is None else files.origin()
        content = project_bytes(table, analysis, data=False, pages=pages, origin=origin)
        try:
            self._make_folder()
            write_whole({path: content})
            for earlier, _ in self._files(work_id):
                if earlier != path:
                    earlier.unlink(missing_ok=True)
            self._trim(path, keys)
            self.error = None
        except (OSError, InputError) as error:
            self.error = str(error)

    def of_table(self, table: Table, files: Files | None = None, but_for: str | None = None) -> list[Saved]:
        """Those with groups first, and then the latest. `but_for` is the id of a work to leave out."""
        found = self._files(*_keys(table, files))
        return list(self._readable([file for file in found if not but_for or but_for not in file[0].name]))

    def latest(self) -> Saved | None:
        return next(self._readable(sorted(self._files(), key=lambda file: -file[1].st_mtime_ns)), None)

    def _readable(self, files: list[tuple[Path, os.stat_result]]) -> Iterator[Saved]:
        for file in files if self.is_on else ():
            with suppress(OSError, InputError):
                yield _read(*file)

    def count(self) -> int:
        return len(self._files())

    def clear(self) -> None:
        for path, _ in self._files():
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                self.error = str(error)

    def _make_folder(self) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)

    def _files(self, *keys: str) -> list[tuple[Path, os.stat_result]]:
        """All, or those whose names hold one of `keys`."""
        files = []
        with suppress(OSError):
            for path in self.folder.iterdir():
                if path.suffix in (EXTENSION, ".json") and any(key in path.name for key in keys or [""]):
                    with suppress(OSError):  # another tab has just deleted it
                        files.append((path, path.stat()))
        return sorted(files, key=lambda file: (not file[0].stem.endswith("-groups"), -file[1].st_mtime_ns))

    def _trim(self, newest: Path, keys: tuple[str, str]) -> None:
        for files, most in ((self._files(*keys), MOST_OF_A_TABLE), (self._files(), MOST_FILES)):
            total = newest.stat().st_size
            others = (file for file in files if file[0] != newest and file[0].exists())
            for place, (path, status) in enumerate(others, 2):
                if place > most or (total := total + status.st_size) > MOST_BYTES:
                    path.unlink(missing_ok=True)


def _keys(table: Table, files: Files | None) -> tuple[str, str]:
    source = table if files is None else files.source
    return source.fingerprint[:_KEY_LENGTH], table.fingerprint[:_KEY_LENGTH]
