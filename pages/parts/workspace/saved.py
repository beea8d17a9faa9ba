"""Analyses saved in the user's data folder, so that a restart loses none. No row of a table goes there."""

import os
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from platformdirs import user_data_path

from spsvm_core.analysis.settings import Analysis
from spsvm_core.errors import InputError
from spsvm_core.files.files import write_whole
from spsvm_core.locations import FOLDER_VARIABLE
from spsvm_core.tables import Table

MOST_OF_A_TABLE = 5
MOST_FILES = 200
MOST_BYTES = 50 * 2**20


@dataclass(frozen=True)
class Saved:
    analysis: Analysis
    time: datetime


@dataclass
class SavedAnalyses:
    """Settings files, each named by its table's checksum and by the work that wrote it.

    New work on a table so never overwrites what is still on offer for it.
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

    def save(self, table: Table, work_id: str, analysis: Analysis) -> None:
        if not self.is_on:
            return
        # The name tells which hold groups, which are the last to be deleted.
        path, other = (self.folder / f"{table.fingerprint}-{work_id}{end}.json" for end in ("", "-groups"))
        if analysis.groups.mentioned():
            path, other = other, path
        try:
            self._make_folder()
            write_whole({path: analysis.to_json().encode()})
            other.unlink(missing_ok=True)
            self._trim(path, table)
            self.error = None
        except (OSError, InputError) as error:
            self.error = str(error)

    def of_table(self, table: Table, but_for: str = "") -> list[Saved]:
        """Those with groups first, and then the latest. One that cannot be read is passed over."""
        found: dict[Analysis, Saved] = {}
        for path, status in self._files(table.fingerprint) if self.is_on else ():
            if not (but_for and but_for in path.name):
                with suppress(OSError, InputError):
                    analysis = Analysis.from_json(path.read_bytes())
                    found.setdefault(analysis, Saved(analysis, datetime.fromtimestamp(status.st_mtime)))
        return list(found.values())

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

    def _files(self, fingerprint: str = "") -> list[tuple[Path, os.stat_result]]:
        files = []
        with suppress(OSError):
            for path in self.folder.glob(f"{fingerprint}*.json"):
                with suppress(OSError):  # another tab has just deleted it
                    files.append((path, path.stat()))
        return sorted(files, key=lambda file: (not file[0].stem.endswith("-groups"), -file[1].st_mtime_ns))

    def _trim(self, newest: Path, table: Table) -> None:
        for fingerprint, most in ((table.fingerprint, MOST_OF_A_TABLE), ("", MOST_FILES)):
            total = newest.stat().st_size
            others = (file for file in self._files(fingerprint) if file[0] != newest)
            for place, (path, status) in enumerate(others, 2):
                if place > most or (total := total + status.st_size) > MOST_BYTES:
                    path.unlink(missing_ok=True)
