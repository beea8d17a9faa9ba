"""How large a table may be. Each limit is checked before the memory for it is taken."""

from spsvm_core.errors import InputError

FILE_BYTES = 200 * 2**20
UNPACKED_BYTES = 2**30
ROWS = 2_000_000
COLUMNS = 200_000
CELLS = 100_000_000
R_STRINGS = 1_000_000  # the R parser makes a Python object of each


def check_shape(rows: int, columns: int, *, dense: bool = True) -> None:
    """Refuses a table that is over the limits. A sparse one may have any number of cells."""
    sizes = [(rows, ROWS, "rows"), (columns, COLUMNS, "columns"), (rows * columns * dense, CELLS, "cells")]
    for size, limit, unit in sizes:
        if size > limit:
            raise InputError(f"The table has {size:,} {unit} and the limit is {limit:,}. Use a part of it.")


def check_unpacked(size: int) -> None:
    """Refuses a file that unpacks to `size` bytes, if that is over the limit."""
    if size > UNPACKED_BYTES:
        raise InputError(
            f"Unpacked, the file is over the limit of {UNPACKED_BYTES / 2**30:g} GB. Use a part of the table."
        )
