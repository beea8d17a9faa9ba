"""Decide, column by column, what a block's cells are, and make a frame of numbers and categories."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from spsvm_core.tables import cells as c
from spsvm_core.tables.column_format import PLAIN, ColumnFormat
from spsvm_core.tables.grid import Block, Expected
from spsvm_core.tables.missing_codes import by_column, drop_codes
from spsvm_core.tables.names import names_an_id
from spsvm_core.tables.options import AmbiguousInput, ReadOptions, Undo
from spsvm_core.tables.quantities import FEWEST_QUANTITIES, has_suffix
from spsvm_core.wording import counted, listed, quoted

# Up to this share of stray words, a column of measurements is still one.
_MOST_STRAY = 0.2
# With this few different values, "1, 2, 3+" is a set of categories.
_FEW_VALUES = 6
_SAMPLE = 500
_WORDS_SEEN = 20
_ID_COLUMNS = 3  # an ID stands among the first columns
_FEWEST_COUNTS = 10
_PLACES = frozenset(
    {"EU", "APAC", "EMEA", "LATAM", "SA", "AF", "OC", "US", "USA", "UK", "GB", "DE", "FR", "ZA"}
)


@dataclass
class Typed:
    frame: pd.DataFrame
    notes: list[str]
    lows: dict[str, float] = field(default_factory=dict)  # what stands for "<LOD" in a column
    decimal: str | None = None
    formats: dict[str, ColumnFormat] = field(default_factory=dict)  # of the columns that show one
    undo: Undo = field(default_factory=dict)


def low_value(lowest: np.ndarray, rule: str = "half") -> np.ndarray:
    """What stands for a value below a limit. Halving a limit that is not positive would raise it."""
    if rule == "missing":
        return np.full_like(lowest, np.nan)
    return np.where(lowest > 0, lowest / 2, lowest) if rule == "half" else lowest


def type_columns(
    block: Block,
    names: list[str],
    options: ReadOptions,
    expected: Expected = Expected(),  # noqa: B008
    force: bool = False,
    scaled: np.ndarray | None = None,
) -> Typed:
    """The body of `block` as a frame with these column names.

    `force` makes every column a number. `scaled` then marks the cells (rows × columns) that had a multiplier
    such as 'M', where 1.234 is in no doubt.
    """
    typed = Typed(pd.DataFrame(), [], formats=dict(block.formats), undo=dict(block.undo))
    is_number = np.ones(len(names), bool) if force else _find_numbers(block, names, expected.types)
    for column, found in _signs(block, is_number).items():
        if len(found) > 1:
            is_number[column] = force  # dollars beside euros stay text
        else:
            typed.formats[names[column]] = typed.formats.get(names[column], PLAIN).changed(unit=found.pop())
    labels = np.array(names, dtype=object)
    numbers = _Numbers(block, _columns(block.body, is_number), labels[is_number], options, expected, typed)
    if scaled is not None:
        numbers.forms[scaled & (numbers.forms > c.COMMA)] = c.WHOLE
    frame = pd.DataFrame(numbers.read(), columns=pd.Index(labels[is_number], dtype="str"), copy=False)
    if not is_number.all():
        texts = _categories(block.cells, block.body[:, ~is_number], labels[~is_number], options, typed.notes)
        # Text mostly stands before and after the numbers, which then need no copy.
        before = int(is_number.argmax())
        frame = pd.concat([texts.iloc[:, :before], frame, texts.iloc[:, before:]], axis=1)[names]
    typed.frame = frame
    return typed


def _signs(block: Block, is_number: np.ndarray) -> dict[int, set[str]]:
    """The percent and currency signs of each numeric column that has any."""
    if not (block.cells.flags & c.SIGN).any():
        return {}
    rows, columns = np.nonzero((c.gathered(block.cells.flags, block.body) & c.SIGN > 0) & is_number)
    signs = block.cells.take(block.body[rows, columns]).to_pandas().str.extract(f"(?i)(％|{c.SIGNS})")[0]
    found = defaultdict(set)
    for column, sign in pd.DataFrame({"column": columns, "sign": signs}).drop_duplicates().to_numpy():
        found[column].add(c.sign_unit(sign.lower()))
    return found


def _columns(index: np.ndarray, marked: np.ndarray) -> np.ndarray:
    """Without a copy, if they are neighbours."""
    places = np.flatnonzero(marked)
    return (
        index[:, places[0] : places[-1] + 1]
        if len(places) and (np.diff(places) == 1).all()
        else index[:, places]
    )


def _forms_and_flags(cells: c.Cells, index: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    forms = c.gathered(cells.forms, index)
    return forms, c.gathered(cells.flags, index) if cells.flags.any() else np.zeros_like(forms)


def _find_numbers(block: Block, names: list[str], expected_types: Mapping[str, str]) -> np.ndarray:
    """For each column, whether it is read as numbers."""
    cells, index, types = block.cells, block.body, {**block.types, **expected_types}
    forms, flags = _forms_and_flags(cells, index)
    measured = (forms >= c.WHOLE) & (flags & (c.BELOW | c.ABOVE) == 0)
    n_measured, n_text = (part.sum(axis=0, dtype=np.int32) for part in (measured, forms == c.TEXT))
    fractional = np.asarray((forms > c.WHOLE).any(axis=0))
    is_number = (n_measured > 0) | (forms <= c.MARKER).all(axis=0)
    is_number &= fractional | ~(flags & c.CODE).any(axis=0)
    mixed = np.flatnonzero(is_number & ((n_text > 0) | (flags & (c.ABOVE | c.MINUS_LAST)).any(axis=0)))
    values = np.sort(np.where(measured[:, mixed], cells.values[index[:, mixed]], np.nan), axis=0)
    distinct = (np.diff(values, axis=0) > 0).sum(axis=0) + 1
    varied = (distinct > _FEW_VALUES) | (distinct == n_measured[mixed]) | (fractional[mixed] & (distinct > 2))
    few_words = n_text[mixed] <= _MOST_STRAY * (n_text + n_measured)[mixed]
    for i in np.flatnonzero(~few_words & (distinct > 2 * _FEW_VALUES)):
        # One word many times over, such as "Filtered", is the file's own marker.
        column = mixed[i]
        few_words[i] = len(cells.take(index[forms[:, column] == c.TEXT, column]).unique()) <= 2
    is_number[mixed] = varied & few_words
    for i in np.flatnonzero(is_number[mixed] & (n_text[mixed] > 0)):
        # '$1.2K' among '$950' is no stray word: as text, the column is converted whole.
        column = mixed[i]
        if distinct[i] >= FEWEST_QUANTITIES or names[column] in types:
            words = cells.strings(index[forms[:, column] == c.TEXT, column][:_WORDS_SEEN])
            is_number[column] = not all(map(has_suffix, words))
    for column in np.flatnonzero(is_number[:_ID_COLUMNS]).tolist():
        is_number[column] = not _holds_ids(block, column, names[column], fractional[column] or n_text[column])
    for column, name in enumerate(names if types else ()):
        if name in types:
            is_number[column] = types[name] != "category" and (is_number[column] or not n_text[column])
    return is_number


def _holds_ids(block: Block, column: int, name: str, is_irregular: bool) -> bool:
    """Whether numbers would spoil it: 1.10 and 1.1 are different IDs, and so are the wells 1E2 and 10E1."""
    if column > 0 and not names_an_id(name):
        return False
    head = block.body[:_SAMPLE, column]
    wells = block.cells.matching(head, r"^\d+E\d+$")
    if names_an_id(name):
        return bool(is_irregular or wells.any())
    return bool(wells.all()) and len(block.cells.take(head).unique()) == len(head) >= _FEW_VALUES


class _Numbers:
    """The steps from the cells of the numeric columns to their values, each with its note."""

    def __init__(
        self,
        block: Block,
        index: np.ndarray,
        names: np.ndarray,
        options: ReadOptions,
        expected: Expected,
        out: Typed,
    ) -> None:
        self.cells, self.index, self.names = block.cells, index, names
        self.typed, self.options, self.expected, self.out = block.typed, options, expected, out
        self.values = c.gathered(block.cells.values, index)
        self.forms, self.flags = _forms_and_flags(block.cells, index)

    def read(self) -> np.ndarray:
        self._settle_separators()
        self._note(self.flags & c.SIGN > 0, "Dropped the percent or currency sign from {cells} in {columns}")
        self._note(self.flags & c.MINUS_LAST > 0, "Read a minus sign after the number in {columns}")
        self._note(self.forms == c.MARKER, "Read {spellings} as missing: {cells} in {columns}", example=False)
        stray = "Read {spellings} as missing, being text among numbers: {cells} in {columns}"
        self._note(self.forms == c.TEXT, stray, example=False)
        self._drop_codes()
        self._fill_limits()
        return self.values

    def _note(self, where: np.ndarray, pattern: str, example: bool = True) -> None:
        if not where.any():
            return
        spellings = self.cells.take(self.index[where][:10_000]).unique().to_pylist()
        text = pattern.format(
            cells=counted(int(where.sum()), "cell"),
            columns=listed(self.names[where.any(axis=0)]),
            spellings=listed(spellings),
        )
        if example:
            text += f" ({quoted(spellings[0])} is {self.values[where][0]:.10g})"
        self.out.notes.append(text + ".")

    def _settle_separators(self) -> None:
        """1,234 follows the unmistakable numbers of its column, or else of the file, or else of training."""
        point_doubt = (self.forms == c.POINT_OR_THOUSANDS) & (not self.typed)
        comma_doubt = self.forms == c.COMMA_OR_THOUSANDS
        point, comma = (self.forms == c.POINT).any(axis=0), (self.forms == c.COMMA).any(axis=0)
        has_point_doubt, has_comma_doubt = point_doubt.any(axis=0), comma_doubt.any(axis=0)
        if self.options.decimal:
            by_comma = np.full(len(point), self.options.decimal == "comma")
            by_point = ~by_comma
        else:
            point &= not self.typed
            silent = ~point & ~comma
            by_comma = (comma & ~point) | (silent & comma.any() & ~point.any())
            by_point = (point & ~comma) | (silent & point.any() & ~comma.any())
            for column in np.flatnonzero(silent & has_comma_doubt):
                if self.out.formats.get(self.names[column], PLAIN).unit in ("$", "£"):
                    by_comma[column], by_point[column] = False, True  # no such price has three decimals
            for column in np.flatnonzero(~by_comma & ~by_point & (has_point_doubt | has_comma_doubt)):
                mark = self._likely_mark(self.names[column], has_comma_doubt[column])
                by_comma[column], by_point[column] = mark == "comma", mark == "point"
            unsettled = ~by_comma & ~by_point
            european = comma.any() or (self.options.delimiter == "semicolon" and not point.any())
            european |= not point.any() and self._look_like_counts(has_point_doubt)
            # Where commas and points are both typed as decimals, neither is taken for thousands.
            both = has_point_doubt & has_comma_doubt
            self._ask(comma_doubt & (both | (unsettled & silent)))
            self._ask(
                point_doubt
                & ((unsettled & silent & european) | (by_comma & self._has_stray_commas(point_doubt, comma)))
            )
        if not (by_comma.any() or comma.any() or has_comma_doubt.any() or self.flags.any()):
            self.out.decimal = "point" if point.any() else None
            return
        thousands = (point_doubt & by_comma) | (comma_doubt & by_point)
        self._record_marks(by_point & has_comma_doubt, by_comma & thousands.any(axis=0))
        if thousands.any():
            self.values[thousands] = np.round(self.values[thousands] * 1000)
        decimal_commas = ((self.forms == c.COMMA) | comma_doubt) & ~thousands
        self.out.decimal = "comma" if decimal_commas.any() else "point" if point.any() else None
        self._note(decimal_commas, "Read commas as decimal marks in {columns}")
        self._note(thousands | (self.flags & c.GROUPED > 0), "Read thousands separators in {columns}")

    def _likely_mark(self, name: str, has_commas: bool) -> str | None:
        """That of training, unless it would make thousands among small numbers."""
        form = self.expected.formats.get(name, PLAIN)
        makes_thousands = form.decimal == ("point" if has_commas else "comma")
        is_small = form.range is not None and max(map(abs, form.range)) < 100
        return None if makes_thousands and is_small else form.decimal

    def _record_marks(self, by_point: np.ndarray, by_comma: np.ndarray) -> None:
        for mark, columns in (("point", by_point), ("comma", by_comma)):
            for name in self.names[columns]:
                self.out.formats[name] = self.out.formats.get(name, PLAIN).changed(decimal=mark)

    def _look_like_counts(self, columns: np.ndarray) -> bool:
        """Many whole numbers, all under 1000, among 1.234s. Decimals would have other lengths too."""
        whole = np.unique(np.abs(self.values[:, columns][self.forms[:, columns] == c.WHOLE]))
        return len(whole) >= _FEWEST_COUNTS and bool(whole[-1] < 1000)

    def _has_stray_commas(self, doubt: np.ndarray, comma: np.ndarray) -> np.ndarray:
        """Columns of 1.234s in which a stray 1,5 is too little to make thousands of them all."""
        return comma & (comma.any() and doubt.sum(axis=0) > 4 * (self.forms == c.COMMA).sum(axis=0))

    def _ask(self, doubt: np.ndarray) -> None:
        if not doubt.any():
            return
        row, column = np.unravel_index(doubt.argmax(), doubt.shape)
        (cell,) = self.cells.strings(self.index[row, [column]])
        value = self.values[row, column]
        small, large = f"{value:g}", f"{value * 1000:.0f}"
        point, comma = (large, small) if "," in cell else (small, large)
        raise AmbiguousInput(
            f"Is {quoted(cell)} in the column {quoted(self.names[column])} {small} or {large}?",
            "decimal",
            {
                "point": f"it is {point}: decimals follow a point",
                "comma": f"it is {comma}: decimals follow a comma",
            },
        )

    def _drop_codes(self) -> None:
        bounded = self.flags & (c.BELOW | c.ABOVE) > 0
        limits = self.values[bounded]
        self.values[bounded] = np.nan  # '>999' is no code
        dropped = drop_codes(self.values, self.names.tolist(), self.options, guess=not self.expected.is_new)
        self.values[bounded] = limits
        self.out.notes += dropped.notes
        self.out.undo |= dropped.undo
        self.out.formats = dropped.added_to(self.out.formats)

    def _fill_limits(self) -> None:
        rule = self.options.below_limit
        stated, unstated = self.flags & c.BELOW > 0, self.forms == c.UNSTATED_LOW
        columns = np.flatnonzero(unstated.any(axis=0))
        if not len(columns) and not self.flags.any():
            return
        least = np.fmin.reduce(self.values[:, columns], axis=0, initial=np.nan)
        # Strictly below every measurement, so that these cells can be found again by their value.
        lowest = np.minimum(low_value(least, rule), np.nextafter(least, -np.inf))
        lowest = np.array(
            [self.expected.lows.get(name, low) for name, low in zip(self.names[columns], lowest, strict=True)]
        )
        self.values[stated] = low_value(self.values[stated], rule)
        self.values[:, columns] = np.where(unstated[:, columns], lowest, self.values[:, columns])
        self.out.lows = {
            n: float(v) for n, v in zip(self.names[columns], lowest, strict=True) if np.isfinite(v)
        }
        how = {"half": "low, at half the limit", "limit": "low, at the limit", "missing": "missing"}[rule]
        if unstated.any() and rule != "missing":
            how += " (if none is stated, the column's lowest number is the limit)"
        below = "Counted values below a detection limit as " + how + ": {spellings}, {cells} in {columns}"
        self._note(stated | unstated, below, example=False)
        self._note(self.flags & c.ABOVE > 0, "Set values above a limit to that limit: {cells} in {columns}")


def _categories(
    cells: c.Cells, index: np.ndarray, names: np.ndarray, options: ReadOptions, notes: list[str]
) -> pd.DataFrame:
    encoded = cells.take(index.T).dictionary_encode()
    levels = pd.Index(encoded.dictionary.to_pandas(), dtype="str")
    order = levels.argsort()
    levels = levels[order]
    codes = _inverse(order)[encoded.indices.to_numpy()].reshape(len(names), -1)
    marker = levels.str.lower().isin(c.ALWAYS_MISSING) & ~levels.isin(options.not_missing)
    marker |= levels.isin(options.missing)
    blank = np.asarray(levels == "")
    doubtful = np.asarray(levels == "NA") & marker & ("NA" not in options.missing)
    columns, dtypes = {}, dict[bytes, pd.CategoricalDtype]()
    places, marked, spellings = [], [], set[int]()
    own, spared = (by_column(markers, names) for markers in (options.missing, options.not_missing))
    for name, column in zip(names, codes, strict=True):
        used, positions = _distinct(column, len(levels))
        missing = marker[used] & ~blank[used]
        if name in own or name in spared:
            missing = (missing | levels[used].isin(own.get(name, ()))) & ~levels[used].isin(
                spared.get(name, ())
            )
        if doubtful[used].any() and _holds_places(name, levels[used]):
            missing &= ~doubtful[used]
            places.append(name)
        if missing.any():
            marked.append(name)
            spellings.update(used[missing])
        real = ~missing & ~blank[used]
        if (key := used[real].tobytes()) not in dtypes:
            dtypes[key] = pd.CategoricalDtype(levels[used[real]])
        renumbered = np.where(real, real.cumsum() - 1, -1)
        columns[name] = pd.Categorical.from_codes(renumbered[positions], dtype=dtypes[key], validate=False)
    if marked:
        notes.append(f"Read {listed(levels[sorted(spellings)])} as missing in {listed(marked)}.")
    if places:
        notes.append(f"Kept 'NA' as a category in {listed(places)}, where it looks like a place.")
    return pd.DataFrame(columns, copy=False)


def _inverse(order: np.ndarray) -> np.ndarray:
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    return places


def _distinct(codes: np.ndarray, n_levels: int) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` with its inverse, but without sorting a long column."""
    if n_levels > 4 * len(codes):
        return np.unique(codes, return_inverse=True)
    is_used = np.bincount(codes, minlength=n_levels) > 0
    return np.flatnonzero(is_used), (is_used.cumsum() - 1)[codes]


def _holds_places(name: str, levels: pd.Index) -> bool:
    """Whether NA is North America or Namibia."""
    if len(levels) > 300:
        return False
    codes = sum(level.isupper() and 1 < len(level) < 6 for level in levels) > max(1, len(levels) / 2)
    named = re.search(r"(?i)region|country|continent|market|territory", name)
    return bool(codes and (named or not _PLACES.isdisjoint(levels)))
