"""Uploads, which are kept so that they can be read again in another way."""

import hashlib
import io
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.memory import release_freed_memory
from spsvm_core.reading import read_table
from spsvm_core.tables import Table

LABELS_OPTIONS = ("labels_sheet", "join_on", "cls_names")  # which come and go with the labels file
_EXTRA_FILES = ("labels", "test")


@dataclass(frozen=True)
class Upload:
    name: str
    data: bytes = field(repr=False)

    def open(self) -> io.BytesIO:
        file = io.BytesIO(self.data)
        file.name = self.name
        return file

    @cached_property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.data).hexdigest()


@dataclass(frozen=True, eq=False)
class Files:
    """All that `read_table` is given. A table that was not uploaded here stands in for its file."""

    source: Upload | Table
    labels: Upload | None = None
    test: Upload | None = None
    options: dict[str, Any] = field(default_factory=dict)

    def attempt(self, ignored: Collection[str] = ()) -> Table | InputError:
        """The table, or why it cannot be read. The test file may lack the `ignored` columns."""
        source, labels, test = (
            file.open() if isinstance(file, Upload) else file
            for file in (self.source, self.labels, self.test)
        )
        assert source is not None
        try:
            return read_table(source, labels=labels, test=test, ignore=ignored, **self.options)
        except InputError as error:
            error.__cause__ = error.__context__ = None  # their frames hold the half-read table
            return error.with_traceback(None)
        except MemoryError:
            return InputError("It needs more memory than is free. Use a part of it.")
        finally:
            release_freed_memory()

    def additions(self) -> list[str]:
        """The names of all that is given besides the source."""
        return [*(role for role in _EXTRA_FILES if getattr(self, role)), *self.options]

    def origin(self) -> dict[str, Any]:
        """The files' names and the options, as a table records them."""
        names = {role: file.name for role in ("source", *_EXTRA_FILES) if (file := getattr(self, role))}
        return names | self.options

    def changed(self, **changes: Any) -> "Files":
        """With other files of labels or test rows, or other options. None takes one away."""
        if "labels" in changes:
            changes = dict.fromkeys(LABELS_OPTIONS) | changes
        files = {role: changes.pop(role) for role in _EXTRA_FILES if role in changes}
        options = {name: value for name, value in (self.options | changes).items() if value is not None}
        return replace(self, **files, options=options)

    def without(self, *names: str) -> "Files":
        return self.changed(**dict.fromkeys(names))

    def size(self) -> int:
        return sum(
            len(file.data) for file in (self.source, self.labels, self.test) if isinstance(file, Upload)
        )
