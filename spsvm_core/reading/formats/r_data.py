"""R's .rds and .RData → a block of cells, if they hold a data frame or a matrix."""

import re
import warnings
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from spsvm_core.errors import InputError
from spsvm_core.reading.formats.columnar import block_of_frame, damage_reported
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed, quoted, unknown


def is_r_data(data: bytes) -> bool:
    return bool(re.match(rb"(RDX[23]\n)?X\n\x00\x00\x00[\x02\x03]", data))


def read_r_data(data: bytes, options: ReadOptions, notes: list[str]) -> Block:
    import rdata

    sequences = {
        name: partial(_within_limits, expand, [0]) if name.startswith(b"compact") else expand
        for name, expand in rdata.parser.DEFAULT_ALTREP_MAP.items()
    }
    classes: dict[Any, Any] = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "Date": partial(_times, "D"),
        "POSIXct": partial(_times, "s"),
    }
    extension = ".rda" if data.startswith(b"RDX") else ".rds"
    with damage_reported("R file"), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of each class that it reads as its plainer parent, such as a tibble
        parsed = rdata.parser.parse_data(data, altrep_constructor_dict=sequences, extension=extension)
        try:
            content = rdata.conversion.convert(parsed, classes, default_encoding=options.encoding or "utf-8")
        except NotImplementedError:
            content = None
        objects = content if isinstance(content, dict) else {"": content}
        tables = {str(name): one for name, one in objects.items() if getattr(one, "ndim", 0) == 2}
        if not tables:
            raise InputError(
                "The R file holds no data frame or matrix. In R, take the table out of the object, as with "
                "as.data.frame() or as.matrix(assay()), and save that with saveRDS()."
            )
        name = max(tables, key=lambda name: tables[name].size)
        if len(tables) > 1:
            if (name := options.sheet or name) not in tables:
                raise unknown("table", name, list(tables))
            notes.append(f"Read {quoted(name)}, of {listed(tables)}. Name another as the sheet.")
        return block_of_frame(_frame(tables[name]), options, notes)


def _within_limits(expand: Any, total: list[int], state: Any) -> Any:
    """R stores 1:1e9 as three numbers."""
    total[0] += int(state.value[0])
    limits.check_shape(int(state.value[0]), 1)
    limits.check_unpacked(8 * total[0])
    return expand(state)


def _times(unit: Any, values: Any, attributes: Any) -> Any:
    return pd.to_datetime(np.ma.filled(np.ma.asarray(values, float), np.nan), unit=unit).astype("str").array


def _frame(table: Any) -> pd.DataFrame:
    if isinstance(table, pd.DataFrame):
        return table
    limits.check_shape(*table.shape)
    frame = table.to_pandas() if hasattr(table, "to_pandas") else pd.DataFrame(table)
    return frame.rename(columns=lambda name: name if isinstance(name, str) else f"column_{name + 1}")
