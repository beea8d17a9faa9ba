"""CLS, the labels that go with a GCT file. It has no IDs, and so goes by position."""

import re
from dataclasses import replace

import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.table import Table
from spsvm_core.wording import quoted


def is_cls(data: bytes) -> bool:
    return bool(re.match(rb"\s*(\d+[ \t]+\d+[ \t]+1|#numeric)\s*[\r\n]#", data))


def read_cls(data: bytes, name: str) -> Table:
    sizes, names, *rest = (line for line in data.decode().splitlines() if line.strip())
    classes, labels, notes = names.lstrip("#").split(), " ".join(rest).split(), []
    if "#numeric" in sizes:
        labels = " ".join(rest[:1]).split()
    elif len(labels) != int(sizes.split()[0]):
        raise InputError(
            f"The CLS file states {sizes.split()[0]} samples but has {len(labels):,} labels. Mend it."
        )
    elif not set(labels) <= set(classes):
        # Numbers count the named classes from 0. Other symbols stand for them in order of appearance.
        numbers = [str(number) for number in range(len(classes))]
        symbols = numbers if set(labels) <= set(numbers) else list(dict.fromkeys(labels))
        if len(symbols) != len(classes):
            raise InputError(f"The CLS file names {len(classes)} classes but uses {len(symbols)}. Mend it.")
        meaning = dict(zip(symbols, classes, strict=True))
        labels = [meaning[label] for label in labels]
        notes.append(f"Read {', '.join(f'{symbol} as {quoted(word)}' for symbol, word in meaning.items())}.")
    table = Table.from_frame(pd.DataFrame({"label": labels}), name)
    return replace(table, notes=tuple(notes), hints={"by position": "label"})
