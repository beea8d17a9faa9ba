"""What each cell of text is, taken alone: a number in some spelling, a missing-value marker, or text.

All the cells of a file sit in one flat array, so the cost does not depend on the table's shape.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Forms. From WHOLE on they are numbers. The last two, 1.234 and 1,234, hold their value as a decimal.
EMPTY, MARKER, TEXT, UNSTATED_LOW, WHOLE, POINT, COMMA, POINT_OR_THOUSANDS, COMMA_OR_THOUSANDS = range(9)
# Flags. CODE is a whole number that arithmetic would spoil: 007, or more digits than a float holds.
BELOW, ABOVE, SIGN, GROUPED, CODE = (1 << bit for bit in range(5))

# In lower case. The second set is missing only among numbers: elsewhere it may well be a category.
ALWAYS_MISSING = frozenset(
    {"?", ".", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "<na>", "nat", "\\n", "(blank)"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
)
_MISSING_NUMBER = frozenset(
    {"-", "--", "---", "–", "—", "..", "...", "*", "none", "nil", "missing", "unknown", "not available"}
    | {"nd", "n.d.", "n/d", "not done", "not measured", "undetermined", "tbd"}
)
_MARKERS = pa.array(sorted(ALWAYS_MISSING | _MISSING_NUMBER), pa.large_string())
_LIMIT = r"(l?lo[dq]|m?dl|ql|(the )?(detection )?limit( of detection)?)"
_LOW = (
    rf"^((<=?|≤|below)\s*{_LIMIT}|l?lo[dq]|bdl|bld|blq|bql|blo[dq]|(not |un|non-?)detect(ed|able)?|oor ?<)$"
)
_SIMPLE = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_SIGNS = r"[%‰$€£¥₹₩₽₺₪¢]|(?:us|r|a|c)\$|usd|eur|gbp|chf|jpy|cad|aud|kr\.?|zł"
_SPACES = " \u00a0\u202f\u2009'’"
_MAYBE_NUMBER = rf"^([-+−–<>=≤≥(). ,\d０-９．，－％e{_SPACES}]|{_SIGNS})+$|^[-+]?(inf|infinity|∞)$"
_DECORATED = re.compile(
    rf"'?(?P<bound>[<>]=?|[≤≥])?\s*(?P<before>{_SIGNS})?\s*(?P<open>\()?(?P<minus>[-+])?\s*(?P<inside>{_SIGNS})?\s*"
    rf"(?P<digits>[0-9.,](?:[0-9.,{_SPACES}]*[0-9])?)(?P<power>e[-+]?[0-9]+)?\s*(?P<after>{_SIGNS})?(?(open)\))"
)
_GROUPINGS = (
    (re.compile(r"([1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.(\d+))?"), POINT),
    (re.compile(r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?"), COMMA),
    (re.compile(rf"([1-9]\d{{0,2}}(?:[{_SPACES}]\d{{3}})+)(?:[.,](\d+))?"), WHOLE),
)
_PLAIN = str.maketrans("０１２３４５６７８９．，－％−–", "0123456789.,-%--") | {ord("∞"): "inf"}
_LONGEST_NUMBER = 60
_SLICE = 2**20


@dataclass(frozen=True)
class Cells:
    """Parallel flat arrays. The last cell is an extra empty one, so index -1 pads short rows."""

    text: pa.Array
    values: np.ndarray
    forms: np.ndarray
    flags: np.ndarray

    def take(self, index: np.ndarray) -> pa.Array:
        return self.text.take(np.ravel(index) % len(self.text))

    def strings(self, index: np.ndarray) -> list[str]:
        return self.take(index).to_pylist()


def parse_cells(chunks: Iterable[pa.Array], missing: Iterable[str] = ()) -> Cells:
    """Trim and classify cells. `missing` lists the user's own markers."""
    trimmed = [pc.utf8_trim_whitespace(chunk.cast(pa.large_string()).fill_null("")) for chunk in chunks]
    text = pa.concat_arrays([*trimmed, pa.array([""], pa.large_string())])
    del trimmed
    size = len(text)
    cells = Cells(text, np.full(size, np.nan), np.zeros(size, np.uint8), np.zeros(size, np.uint8))
    for start in range(0, size, _SLICE):
        part = slice(start, start + _SLICE)
        _classify(text[part], cells.values[part], cells.forms[part], cells.flags[part])
    if own := list(missing):
        marked = _mask(pc.is_in(text, pa.array(own, pa.large_string()))) & (cells.forms != EMPTY)
        cells.values[marked], cells.forms[marked], cells.flags[marked] = np.nan, MARKER, 0
    return cells


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return _mask(pc.match_substring_regex(text, pattern))


def _classify(text: pa.Array, values: np.ndarray, forms: np.ndarray, flags: np.ndarray) -> None:
    simple = _matches(text, _SIMPLE)
    values[simple], forms[simple], flags[simple] = _simple_numbers(text.filter(simple))
    rest = ~simple & (pc.binary_length(text).to_numpy() > 0)
    if rest.any():
        encoded = text.filter(rest).dictionary_encode()
        codes = encoded.indices.to_numpy()
        values[rest], forms[rest], flags[rest] = (part[codes] for part in _other_cells(encoded.dictionary))


def _simple_numbers(text: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    comma = _mask(pc.match_substring(text, ","))
    if comma.any():
        text = pc.replace_substring(text, ",", ".")
    values = pc.utf8_ltrim(text, "+").cast(pa.float64()).to_numpy()
    fraction = _mask(pc.match_substring(text, "."))
    doubtful = _matches(text, r"^[+-]?[1-9]\d{0,2}\.\d{3}$")
    forms = np.where(fraction, np.where(doubtful, POINT_OR_THOUSANDS, POINT) + comma, WHOLE)
    flags = np.zeros(len(text), np.uint8)
    flags[~fraction] = CODE * _matches(text.filter(~fraction), r"^(0\d+|\d{16,})$")
    return values, forms, flags


def _other_cells(distinct: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lower = pc.utf8_lower(distinct)
    values, flags = np.full(len(lower), np.nan), np.zeros(len(lower), np.uint8)
    forms = np.where(_mask(pc.is_in(lower, _MARKERS)), MARKER, TEXT)
    forms[_matches(lower, _LOW)] = UNSTATED_LOW
    short = pc.utf8_length(lower).to_numpy() <= _LONGEST_NUMBER
    maybe = np.flatnonzero((forms == TEXT) & short & _matches(lower, _MAYBE_NUMBER))
    for position, cell in zip(maybe, lower.take(maybe).to_pylist(), strict=True):
        if number := _decorated_number(cell):
            values[position], forms[position], flags[position] = number
    return values, forms, flags


def _decorated_number(cell: str) -> tuple[float, int, int] | None:
    """The value, form and flags of such as '$1,234.50', '(12)', '7,5 %' or '<0.01'."""
    cell = cell.translate(_PLAIN)
    if re.fullmatch(r"[-+]?inf(inity)?", cell):
        return float(cell), WHOLE, 0
    if not (parts := _DECORATED.fullmatch(cell)):
        return None
    digits = parts["digits"]
    flags = SIGN if parts["before"] or parts["inside"] or parts["after"] else 0
    if parts["bound"]:
        flags |= BELOW if parts["bound"][0] in "<≤" else ABOVE
    if digits.isdigit():
        form = WHOLE
    elif re.fullmatch(r"\d*[.,]\d+", digits):
        doubtful = re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits) and not parts["power"]
        form = (POINT_OR_THOUSANDS if doubtful else POINT) + ("," in digits)
        digits = digits.replace(",", ".")
    else:
        for pattern, form in _GROUPINGS:  # noqa: B007
            if grouped := pattern.fullmatch(digits):
                break
        else:
            return None
        digits = re.sub(r"\D", "", grouped[1]) + "." + (grouped[2] or "")
        flags |= GROUPED
    value = float(digits + (parts["power"] or ""))
    return -value if parts["open"] or parts["minus"] == "-" else value, form, flags
