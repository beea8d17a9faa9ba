"""GCT 1.2 and 1.3: a version, the sizes, and a feature in each row after any annotations."""

from dataclasses import replace

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.reading.locate import find_table
from spsvm_core.tables.grid import Block, Expected, Grid
from spsvm_core.tables.guesses import FACT
from spsvm_core.tables.options import ReadOptions


def find(grid: Grid, options: ReadOptions, expected: Expected, notes: list[str]) -> Block | None:
    if grid.row(0, 1) not in (["#1.2"], ["#1.3"]):
        return None
    sizes = " ".join(grid.row(1, 4)).split()
    if len(sizes) not in (2, 4) or not all(size.isdecimal() for size in sizes):
        return None
    n_features, n_samples, of_features, of_samples = map(int, [*sizes, "1", "0"][:4])
    block = find_table(grid.without([0, 1]), replace(options, header=True, skip_rows=0), (), notes)
    # An annotation column that is wholly empty has gone by now, so samples are known by their position.
    assert block.positions is not None
    block = block.with_columns((block.positions == 0) | (block.positions > of_features))
    found = len(block.body) - of_samples, block.index.shape[1] - 1
    if found != (n_features, n_samples):
        if found[0] < n_features or min(found) < 1:
            raise InputError(
                f"The GCT file states {n_features:,} features and {n_samples:,} samples, but holds "
                f"{max(found[0], 0):,} and {found[1]:,}. Mend its second line, or save the whole file again."
            )
        notes.append(
            f"The GCT file states {n_features:,} × {n_samples:,}, but holds {found[0]:,} × {found[1]:,}."
        )
    header, facts, values = np.split(block.index, [1, 1 + of_samples])
    facts = np.where(block.cells.matching(facts, r"^-666(\.0)?$"), -1, facts)
    notes.append("Read a GCT file, without its annotations of the features.")
    unused = dict.fromkeys(block.cells.strings(facts[:, 0]), FACT)
    return replace(block, index=np.vstack([header, values, facts]), unused=unused, samples_in="columns")
