"""Numbers that stand for a missing value: those that the user lists, and those that can be nothing else."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from spsvm_core.tables.column_format import PLAIN, ColumnFormat
from spsvm_core.tables.options import ReadOptions, Undo
from spsvm_core.wording import counted, listed, quoted

_LONG_CODES = [
    *(10**digits - less for digits in range(3, 10) for less in (1, 2, 3, 4)),  # 999, 998, ...
    *(int(digit * length) for digit in "78" for length in range(3, 8)),
    *(999.9, 999.99, 9999.9, 9999.99),
]
# Such a number is a code if it lies far from the rest of its column.
CODES = [*_LONG_CODES, *(-code for code in (*_LONG_CODES, 99, 99.9, 99.99, 999.25, 32767, 32768))]
# These are one in any column where nothing else is negative.
_SENTINELS = (-999.0, -9999.0, -99999.0)
# And these, or a round hundred below zero, if they also recur.
_SHORT_CODES = (-7.0, -8.0, -9.0, -77.0, -88.0, -97.0, -98.0)
_DOUBTFUL_IF_RECURRING = (77, 88, 96, 97, 98)  # a lone 88 is as likely a true value
_CODE_GAP = 3  # a doubtful code is this many times further from 0 than any true value
_RECURRING = 3
_FEWEST_VALUES = 5  # to tell what is far from them
_FEW_KINDS = 6
_FEW_COLUMNS = 100  # among thousands of genes, some will reach 999 by chance


def is_code(marker: str) -> bool:
    """Whether a marker is a number, and so matches it in any spelling."""
    return bool(re.fullmatch(r"-?(0|[1-9][0-9]*)(\.[0-9]{1,2})?", marker))


def code_text(code: float) -> str:
    """A missing-value code as a person would type it."""
    return f"{code:.15g}"


def in_column(name: str, marker: str) -> str:
    """The marker that counts in one column only, as `missing` and `not_missing` take it."""
    return f"{name}={marker}"


def by_column(markers: Iterable[str], names: Collection[str]) -> dict[str, list[str]]:
    """The markers such as 'pain=99', under their columns."""
    found = defaultdict(list)
    for marker in markers:
        name, sign, value = marker.rpartition("=")
        if sign and name.strip() in names:
            found[name.strip()].append(value.strip())
    return dict(found)


def codes_among(markers: Iterable[str], name: str | None = None) -> list[float]:
    """The numbers that count in every column, and in the column `name`."""
    markers = list(markers)
    own = by_column(markers, [name]).get(name, []) if name else []
    return [float(marker) for marker in (*markers, *own) if is_code(marker)]


@dataclass
class Dropped:
    codes: dict[str, list[float]] = field(default_factory=dict)  # of each column
    notes: list[str] = field(default_factory=list)
    undo: Undo = field(default_factory=dict)

    def added_to(self, formats: Mapping[str, ColumnFormat]) -> dict[str, ColumnFormat]:
        changed = dict(formats)
        for name, codes in self.codes.items():
            form = formats.get(name, PLAIN)
            changed[name] = form.changed(missing=[*form.missing, *codes])
        return changed


def drop_codes(values: np.ndarray, names: Sequence[str], options: ReadOptions, guess: bool) -> Dropped:
    """Put NaN for the codes among `values` (rows × columns), in place.

    Without `guess`, as for a few new rows, only the user's codes and the sentinels count.
    """
    dropped = Dropped()
    _drop_listed(values, names, options, dropped)
    lows, highs = (extreme.reduce(values, axis=0, initial=np.nan) for extreme in (np.fmin, np.fmax))
    suspects = np.flatnonzero(_may_be_code(lows) | np.isin(highs, CODES)).tolist()
    found = {column: _codes_of(values[:, column], len(names), (), guess) for column in suspects}
    # A code that is sure in one column needs less proof in the others.
    if shared := {code for codes in found.values() for code in codes}:
        found = {column: _codes_of(values[:, column], len(names), shared, guess) for column in suspects}
    guessed = {}
    for column, codes in found.items():
        kept = codes_among(options.not_missing, names[column])
        if codes := [code for code in codes if code not in kept]:
            guessed[column] = codes
    _drop_guessed(values, names, guessed, dropped)
    return dropped


def _drop_listed(values: np.ndarray, names: Sequence[str], options: ReadOptions, dropped: Dropped) -> None:
    everywhere, own = codes_among(options.missing), by_column(options.missing, names)
    if not everywhere and not own:
        return
    marked = np.isin(values, everywhere)
    spared = by_column(options.not_missing, names)
    for name in own.keys() | spared.keys():
        column = names.index(name)
        codes = {*everywhere, *codes_among(own.get(name, ()))} - {*codes_among(spared.get(name, ()))}
        marked[:, column] = np.isin(values[:, column], list(codes))
    if marked.any():
        found = listed(map(code_text, np.unique(values[marked])))
        columns = listed(names[column] for column in np.flatnonzero(marked.any(axis=0)).tolist())
        dropped.notes.append(f"Read {found} as missing: {counted(int(marked.sum()), 'cell')} in {columns}.")
        values[marked] = np.nan


def _drop_guessed(
    values: np.ndarray, names: Sequence[str], guessed: Mapping[int, list[float]], dropped: Dropped
) -> None:
    """There is a note for each code, so that one can be taken back alone."""
    for code in sorted({code for codes in guessed.values() for code in codes}):
        columns, count = [], 0
        for column in (column for column, codes in guessed.items() if code in codes):
            marked = values[:, column] == code
            values[marked, column] = np.nan
            count += int(marked.sum())
            columns.append(names[column])
            dropped.codes.setdefault(names[column], []).append(code)
        note = (
            f"Read {quoted(code_text(code))} as missing, since it looks like a code and lies apart from the "
            f"other values: {counted(count, 'cell')} in {listed(columns)}."
        )
        markers = [in_column(name, code_text(code)) for name in columns]
        dropped.notes.append(note)
        dropped.undo[note] = {"not_missing": (code_text(code),) if len(columns) > 1 else tuple(markers)}


def _may_be_code(values: np.ndarray) -> np.ndarray:
    is_round = (values < 0) & np.isfinite(values) & (np.round(values, -2) == values)
    return np.isin(values, (*CODES, *_SHORT_CODES, -1)) | is_round


def _codes_of(column: np.ndarray, n_columns: int, shared: Collection[float], guess: bool) -> list[float]:
    distinct, counts = np.unique(column[np.isfinite(column)], return_counts=True)
    if not guess:
        negative = distinct[distinct < 0]
        return negative.tolist() if np.isin(negative, _SENTINELS).all() else []
    suspect = _may_be_code(distinct)
    rest, n_rest = distinct[~suspect], counts[~suspect].sum()
    has_negatives, is_varied = bool((rest < 0).any()), len(rest) > _FEW_KINDS
    # A tariff of 19, 99 and 999 has no code.
    can_tell = len(rest) > 1 and n_rest >= _FEWEST_VALUES and np.mean(np.floor(rest) % 10 == 9) <= 0.5

    def is_sure(code: float, count: int) -> bool:
        recurs = count >= _RECURRING or code in shared
        if code in _SENTINELS and not has_negatives:
            return True
        if not can_tell or (n_columns > _FEW_COLUMNS and not recurs):
            return False
        if code == -1:  # beside a 0 it may be the next step down
            return recurs and is_varied and rest[0] >= 1
        if code < 0 and not has_negatives and recurs:
            return code in CODES or code in _SHORT_CODES or is_varied
        if code not in CODES and not (recurs and code <= -100 and is_varied):
            return False
        return _is_apart(code, rest[0], rest[-1], 2 if recurs and is_varied else 5)

    pairs = zip(distinct[suspect].tolist(), counts[suspect].tolist(), strict=True)
    return [code for code, count in pairs if is_sure(code, count)]


def _is_apart(code: float, low: float, high: float, widths: float) -> bool:
    """Outside the range, by that many times its width and by half the code's own size."""
    gap = max(low - code, code - high)
    return bool(gap > max(widths * (high - low), abs(code) / 2))


def codes_beyond(values: np.ndarray, span: Sequence[float], known: Collection[float] = ()) -> list[float]:
    """Those of `values` that are codes in a column whose true values lie within `span`.

    `known` holds the codes of the file's other columns.
    """
    low, high = span
    suspects = np.unique(values[np.isin(values, [*CODES, *known])]).tolist()
    return [
        code
        for code in suspects
        if (code < 0 <= low and code in known) or _is_apart(code, low, high, 2 if code in known else 5)
    ]


def doubtful_codes(values: np.ndarray) -> list[tuple[int, float]]:
    """The columns of `values` (rows × columns) in which a usual code lies far from all else, each with it.

    These are for the user to decide: `drop_codes` has taken those that are sure.
    """
    found = []
    for sign, codes, extreme in (
        (1, [*_DOUBTFUL_IF_RECURRING, 99, *_LONG_CODES], np.fmax),
        (-1, [*_SHORT_CODES, -99, *_SENTINELS], np.fmin),
    ):
        ends = extreme.reduce(values, axis=0)
        for column in np.flatnonzero(np.isin(ends, codes)):
            cells, code = values[:, column], ends[column]
            far = sign * cells * _CODE_GAP >= sign * code
            rest = cells[~far & ~np.isnan(cells)]
            # Among thousands of genes, a few values will be 999 or -9 by chance.
            times = np.count_nonzero(cells == code)
            enough = times > (1 if abs(code) > 900 else 3) or values.shape[1] <= _FEW_COLUMNS
            enough &= times > 1 or code not in _DOUBTFUL_IF_RECURRING
            if len(rest) > times and np.isin(cells[far], codes).all() and enough:
                found += [(int(column), float(one)) for one in np.unique(cells[far])]
    return sorted(found)
