"""CLS, the labels that go with a GCT file. It has no IDs, and so goes by position."""

import re
from dataclasses import replace

import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.tables.options import AmbiguousInput
from spsvm_core.tables.table import Table
from spsvm_core.wording import quoted


def is_cls(data: bytes) -> bool:
    return bool(re.match(rb"\s*(\d+[ \t]+\d+[ \t]+1|#numeric)\s*[\r\n]#", data))


def read_cls(data: bytes, name: str, order: str | None) -> Table:
    sizes, names, *rest = (line for line in data.decode().splitlines() if line.strip())
    classes, labels, notes = names.lstrip("#").split(), " ".join(rest).split(), []
    if "#numeric" in sizes:
        labels = " ".join(rest[:1]).split()
    elif len(labels) != int(sizes.split()[0]):
        raise InputError(
            f"The CLS file states {sizes.split()[0]} samples but has {len(labels):,} labels. Mend it."
        )
    elif not set(labels) <= set(classes):
        symbols = _symbols(labels, classes, order)
        if len(symbols) != len(classes):
            raise InputError(f"The CLS file names {len(classes)} classes but uses {len(symbols)}. Mend it.")
        meaning = dict(zip(symbols, classes, strict=True))
        labels = [meaning[label] for label in labels]
        notes.append(f"Read {', '.join(f'{symbol} as {quoted(word)}' for symbol, word in meaning.items())}.")
    table = Table.from_frame(pd.DataFrame({"label": labels}), name)
    return replace(table, notes=tuple(notes), hints={"by position": "label"})


def _symbols(labels: list[str], classes: list[str], order: str | None) -> list[str]:
    """What stands for each class. GenePattern counts the names from 0, and GSEA takes them as they appear."""
    appearing, numbers = list(dict.fromkeys(labels)), [str(number) for number in range(len(classes))]
    if not set(labels) <= set(numbers) or order == "appearance":
        return appearing
    if order is None and len(appearing) == len(numbers) and appearing != numbers:
        place = next(place for place, symbol in enumerate(appearing) if symbol != numbers[place])
        symbol = appearing[place]
        raise AmbiguousInput(
            f"Which class is {symbol} in this CLS file? Its labels do not first appear in order from 0.",
            "cls_names",
            {
                "number": f"{symbol} is {quoted(classes[int(symbol)])}, as GenePattern reads it",
                "appearance": f"{symbol} is {quoted(classes[place])}, as GSEA reads it",
            },
        )
    return numbers
