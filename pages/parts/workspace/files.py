"""Uploads, which are kept so that they can be read again in another way."""

import io
from dataclasses import dataclass, field
from typing import Any

from spsvm_core.memory import release_freed_memory
from spsvm_core.tables import Table, read_table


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

    def size(self) -> int:
        return sum(
            len(file.data) for file in (self.source, self.labels, self.test) if isinstance(file, Upload)
        )
