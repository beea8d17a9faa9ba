"""Find the table in a grid: skip titles, comments and blanks, find the header, refuse ragged rows."""

from collections.abc import Collection

import numpy as np

from spsvm_core.errors import InputError
from spsvm_core.reading.headers import (
    MOST_HEADER_ROWS,
    SAMPLE_ROWS,
    has_header,
    joined_names,
    numeric_columns,
)
from spsvm_core.tables import limits
from spsvm_core.tables.cells import EMPTY, TEXT, WHOLE, Cells
from spsvm_core.tables.grid import Block, Grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import counted, quoted

_MOST_JOINED_ROWS = 3


class _Rows:
    """The rows of a grid that hold anything, with their measurements."""

    def __init__(self, grid: Grid) -> None:
        self.cells = grid.cells
        starts, bounds = grid.starts, np.column_stack([grid.starts, grid.starts + grid.lengths]).ravel()
        filled = np.add.reduceat(grid.cells.forms != EMPTY, bounds, dtype=np.int32)[::2]
        if not filled.any():
            raise InputError("The file is empty. Choose a file that holds a table.")
        self.is_filled = kept = filled > 0
        self.starts, self.lengths = starts[kept].astype(np.int32), grid.lengths[kept]
        self.filled, self.lines = filled[kept], grid.lines[kept]
        self.first = grid.cells.take(self.starts).to_pandas()
        self.after_gap = np.diff(self.lines, prepend=self.lines[0] - 1) > 1
        self.unit = "row" if grid.typed else "line"
        self.trimmed = np.zeros(len(self.lengths), bool)  # of their last, empty cells

    def index(self, rows: np.ndarray, width: int) -> np.ndarray:
        limits.check_shape(len(rows) - 1, width - 1)
        columns = np.arange(width, dtype=np.int32)
        index = self.starts[rows, None] + columns
        if (self.lengths[rows] < width).any():
            index[columns >= self.lengths[rows, None]] = -1
        return index

    def drop_first_cell(self, row: int) -> None:
        self.starts[row] += 1
        self.lengths[row] -= 1
        self.filled[row] -= 1

    def skipped(self, rows: np.ndarray, where: str) -> str:
        row = rows[0]
        text = " ".join(self.cells.strings(self.starts[row] + np.arange(min(self.lengths[row], 20)))).strip()
        first = f"{self.unit} {self.lines[row]:,}: {quoted(text)}"
        return f"Skipped {counted(len(rows), self.unit)} {where} ({first})."

    def ragged(self, row: int, width: int) -> InputError:
        return InputError(
            f"Line {self.lines[row]:,} has {counted(int(self.lengths[row]), 'field')}, but the table has "
            f"{counted(width, 'column')}. Mend that line, or save the file again if it was cut short."
        )


def find_table(grid: Grid, options: ReadOptions, known: Collection[str], notes: list[str]) -> Block:
    """`known` holds names that the caller expects among the columns."""
    rows = _Rows(grid)
    kept, width = _without_comments(rows, notes)
    width = (_trimmed_width(rows, kept, width, notes) if grid.tabbed else 0) or width
    top = 0 if options.skip_rows is not None else _count_titles(rows, kept, width)
    names: list[str] = []
    if options.header is not False:
        top, last, names = _header_rows(rows, kept, top, width, grid.merged_lines, known)
        kept = np.delete(kept, range(top, last))
    titles, kept = kept[:top], _without_footer(rows, kept[top:], width, notes)
    index = _cells_in_columns(rows, kept, width, options, notes)
    header = True if names else options.header
    if header is None:
        header = bool(index[0, 0] < 0) or has_header(grid.cells, index, known)
    # A full line above a table that has no header is its header, of the wrong length.
    wrong = len(titles) and rows.filled[titles[-1]] >= max(2, width / 2) and not header
    if wrong and options.header is None and not rows.after_gap[kept[0]]:
        raise rows.ragged(titles[-1], width)
    if len(titles):
        notes.append(rows.skipped(titles, "above the table"))
    if header:
        index = _without_repeated_header(rows, kept, index, notes)
    if len(index) <= header:
        raise InputError("The file has a header but no rows of data. Check that it was saved whole.")
    used = np.flatnonzero(_in_use(grid.cells, index))
    cells, blank_rows = grid.cells, _blank_rows(grid, rows.is_filled, index, header).tolist()
    if names:
        cells, index[0] = cells.extended(names)
        example = max((names[column] for column in used), key=lambda name: len(name.split()))
        notes.append(f"Joined the rows of the header into names such as {quoted(example)}.")
    index = index if len(used) == index.shape[1] else index[:, used]
    return Block(cells, index, header, grid.typed, used, blank_rows=blank_rows)


def _header_rows(
    rows: _Rows, kept: np.ndarray, top: int, width: int, merged_lines: Collection[int], known: Collection[str]
) -> tuple[int, int, list[str]]:
    """The first and last rows, among `kept`, of a header of several rows around `top`, and its joined names.

    Without such a header, both are `top` and there are no names.
    """
    for height in range(2, _MOST_JOINED_ROWS + 1):
        for first in range(max(0, top - height + 1), top + 1):
            head, body = kept[first : first + height], kept[first + height :][:SAMPLE_ROWS]
            if not len(body) or rows.after_gap[head[1:]].any() or (rows.lengths[head] != width).any():
                continue
            is_merged = rows.lines[head[0]] in merged_lines
            index = rows.index(head, width)
            if names := joined_names(rows.cells, index, rows.index(body, width), is_merged, known):
                return first, first + height - 1, names
    return top, top, []


def _in_use(cells: Cells, index: np.ndarray) -> np.ndarray:
    """For each column, whether it holds anything. The first rows mostly tell."""
    used = (cells.forms[index[:2]] != EMPTY).any(axis=0)
    used[~used] = (cells.forms[index[:, ~used]] != EMPTY).any(axis=0)
    return used


def _commonest(values: np.ndarray) -> int:
    """The commonest value; of equally common ones, the largest."""
    distinct, counts = np.unique(values, return_counts=True)
    return int(distinct[::-1][counts[::-1].argmax()])


def _filled_width(present: np.ndarray) -> int:
    """The width without the empty columns on the right."""
    return present.shape[1] - int(np.flip(present.any(axis=0)).argmax())


def _without_comments(rows: _Rows, notes: list[str]) -> tuple[np.ndarray, int]:
    """The other rows, and their usual length. '#id,a,b' is a header and '#12,3.4,5' a sample."""
    marked = rows.first.str.startswith(tuple("#/`!%")).to_numpy(bool, copy=True)
    marked[marked] = rows.first[marked].str.match(r"#|//|```|!\w+_|%( |$)").to_numpy(bool)
    plain = ~marked if not marked.all() else marked
    several = plain & (rows.filled > 1)
    width = _commonest(rows.lengths[several if several.sum() > plain.sum() / 4 else plain])
    # Some programs write the header as the last comment. The next row is then data, and has numbers.
    top = int(plain.argmax())
    top_has_numbers = (rows.cells.forms[rows.index(np.array([top]), width)] >= WHOLE).any()
    last_before_data = (np.arange(len(marked)) == top - 1) & top_has_numbers
    if last_before_data.any() and rows.first[top - 1] == "#" and rows.lengths[top - 1] == width + 1:
        rows.drop_first_cell(top - 1)
    full = (rows.lengths == width) & (rows.filled > min(1, width - 1))
    comment, starts = marked & ~full, rows.first[marked].str
    comment[marked] |= starts.match(r"#( |$)|##|//").to_numpy(bool) & ~last_before_data[marked]
    comment[marked] |= starts.startswith("!").to_numpy(bool)
    if comment.all():
        raise InputError("The file holds only comments. Choose a file that holds a table.")
    if comment.any():
        notes.append(rows.skipped(np.flatnonzero(comment), "of comments"))
    doubtful = np.flatnonzero(marked & ~comment & (np.arange(len(marked)) > plain.argmax()))
    if 0 < len(doubtful) < len(marked) / 2 and not rows.first[doubtful[0]].startswith("#N"):
        notes.append(
            f"Kept {counted(len(doubtful), 'full row')} that may be commented out, "
            f"first at {rows.unit} {rows.lines[doubtful[0]]:,}. Delete them from the file if so."
        )
    return np.flatnonzero(~comment), width


def _trimmed_width(rows: _Rows, kept: np.ndarray, usual: int, notes: list[str]) -> int:
    """The header's width, if shorter rows have only lost the tabs at their ends; else 0."""
    table = kept[np.argmax(rows.lengths[kept] >= usual) :]
    width, body = int(rows.lengths[table[0]]), table[1:]
    short = body[(rows.lengths[body] < width) & (rows.filled[body] > 1)]
    # A last line alone was rather cut short, and a program that trims one line trims them all.
    if not len(short) or short[0] == kept[-1] or rows.lengths[body].max() != width:
        return 0
    if (rows.cells.forms[rows.starts[body] + rows.lengths[body] - 1] == EMPTY).any():
        return 0
    numeric = numeric_columns(rows.cells.forms[rows.index(body[rows.lengths[body] == width], width)])
    forms = rows.cells.forms[rows.index(short, width)]
    if np.where(numeric, forms == TEXT, forms > WHOLE).any():  # a cell is missing further left
        return 0
    rows.trimmed[short] = True
    notes.append(
        f"Read the cells that are absent at the end of {counted(len(short), 'line')} as missing, "
        f"first at line {rows.lines[short[0]]:,}."
    )
    return width


def _count_titles(rows: _Rows, kept: np.ndarray, width: int) -> int:
    """How many rows stand above the first that is as wide and as full as the table."""
    head = kept[:SAMPLE_ROWS]
    forms = rows.cells.forms[rows.index(head, width)]
    usual = np.quantile(rows.filled[head], 0.75, method="higher")
    fits = (rows.lengths[head] >= _filled_width(forms != EMPTY) - 1) & (rows.filled[head] <= width)
    full = rows.filled[head] > 0.6 * usual
    unnamed_first = (forms[:, 0] == EMPTY) & (rows.filled[head] >= usual - 1)
    has_numbers = (forms >= WHOLE).sum(axis=1) > 1
    candidates = np.flatnonzero(fits & (full | unnamed_first | (has_numbers & (rows.lengths[head] == width))))
    if not len(candidates):
        return 0
    # A title may be as wide as the table. The header is then a later row of words: fuller, or after a gap.
    top = candidates[0]
    numeric = numeric_columns(forms[top + 1 :])
    for row in candidates[1:MOST_HEADER_ROWS]:
        if not numeric.any() or (forms[row, numeric] != TEXT).mean() > 0.2:
            break
        names = rows.cells.strings(rows.index(head[[row]], width))
        above = rows.cells.strings(rows.index(head[[top]], width))
        richer = len(set(names) - {""}) > len(set(above) - {""}) + unnamed_first[top]
        if richer or (rows.after_gap[head[row]] and len(set(names)) >= len(set(above))):
            top = row
    return int(top)


def _without_footer(rows: _Rows, kept: np.ndarray, width: int, notes: list[str]) -> np.ndarray:
    """Drop closing remarks: nearly empty last rows that follow a gap or read like a sentence."""
    usual = np.median(rows.filled[kept])
    end = len(kept)
    while end > 2 and rows.filled[kept[end - 1]] <= max(1, min(3, usual / 3)) < usual:
        end -= 1
    for start in range(end, len(kept)):
        row = kept[start]
        set_apart = rows.after_gap[row] and not rows.after_gap[kept[start - 1]]
        sentence = rows.filled[row] == 1 and " " in rows.first[row] and " " not in rows.first[kept[start - 1]]
        if width > 1 and (set_apart or sentence):
            notes.append(rows.skipped(kept[start:], "below the table"))
            return kept[:start]
    return kept


def _cells_in_columns(
    rows: _Rows, kept: np.ndarray, width: int, options: ReadOptions, notes: list[str]
) -> np.ndarray:
    """The index of the table's cells (rows × `width`). A row with too few or too many is refused."""
    lengths = rows.lengths[kept]
    if len(kept) == 2 and lengths[0] > lengths[1]:
        width = int(lengths[0])
    index = rows.index(kept, width)
    needed = _filled_width(_in_use(rows.cells, index)[None])
    bad, long = (lengths < needed) & ~rows.trimmed[kept], lengths > width
    bad[long] = (rows.cells.forms[index[long]] != EMPTY).sum(axis=1) < rows.filled[kept[long]]
    one_short = lengths[0] == width - 1 == needed - 1 and len(kept) > 1 and options.header is not False
    if one_short:
        shifted = np.vstack([np.roll(index[0], 1), index[1:SAMPLE_ROWS]])
        row_names = rows.first[kept[1:]]
        if row_names.nunique() > 0.9 * len(row_names) or (rows.cells.forms[index[1:, 0]] == TEXT).all():
            is_number = rows.cells.forms[index[:2, :-1]] >= WHOLE
            cut_short = is_number[0].any() and (is_number[0] == is_number[1]).all() and not is_number[0, 0]
            bad[0] = cut_short or not has_header(rows.cells, shifted[:, 1:], ())
        if not bad[0]:
            index[0] = shifted[0]
            notes.append("The header is one field short, as R writes it: each row's first field is its name.")
    if bad[0] and len(kept) > 1 and lengths[0] > width:
        raise rows.ragged(kept[1], int(lengths[0]))
    if bad.any():
        row = kept[bad.argmax()]
        raise rows.ragged(row, int(needed if rows.lengths[row] != needed else lengths.max()))
    return index


def _without_repeated_header(
    rows: _Rows, kept: np.ndarray, index: np.ndarray, notes: list[str]
) -> np.ndarray:
    if index.shape[1] < 2:
        return index
    names = rows.cells.strings(index[0])
    alike = (rows.first == rows.first[kept[0]]).to_numpy()[kept]
    alike[alike] = (rows.cells.forms[index[alike]] == rows.cells.forms[index[0]]).all(axis=1)
    suspects = np.flatnonzero(alike)[1:SAMPLE_ROWS]
    repeats = [row for row in suspects if rows.cells.strings(index[row]) == names]
    if not repeats:
        return index
    notes.append(rows.skipped(kept[repeats], "repeating the header"))
    return np.delete(index, repeats, axis=0)


def _blank_rows(grid: Grid, is_filled: np.ndarray, index: np.ndarray, header: bool) -> np.ndarray:
    """Where each blank row of the table stands among the cells, so that predictions line up with the file."""
    rows = np.searchsorted(grid.starts, index[:, -1].clip(index[:, 0]), side="right") - 1
    # Beside a title or a closing remark, a blank row only sets that apart.
    first = rows[0] if header or is_filled[: rows[0]].any() else 0
    last = rows[-1] if is_filled[rows[-1] + 1 :].any() else len(is_filled) - 1
    starts, lines = grid.starts[first : last + 1], grid.lines[first : last + 1]
    lengths = grid.lengths[rows[int(header) :]]
    blank = starts[~is_filled[first : last + 1] & (grid.lengths[first : last + 1] >= lengths.min())]
    gaps = np.diff(lines) - 1
    is_double_spaced = len(gaps) > 2 and gaps.all()
    if lengths.max() == 1 and not is_double_spaced:  # with one column, an empty line is a row
        blank = np.sort(np.r_[blank, starts[1:].repeat(gaps)])
    return blank
