"""What each cell of text is, taken alone: a number in some spelling, a missing-value marker, or text.

All the cells of a file sit in one flat array, so the cost does not depend on the table's shape.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from spsvm_core.tables.missing_codes import is_code

# Forms. From WHOLE on they are numbers. The last two, 1.234 and 1,234, hold their value as a decimal.
EMPTY, MARKER, TEXT, UNSTATED_LOW, WHOLE, POINT, COMMA, POINT_OR_THOUSANDS, COMMA_OR_THOUSANDS = range(9)
# Flags. CODE is a whole number that arithmetic would spoil: 007, or more digits than a float holds.
BELOW, ABOVE, SIGN, GROUPED, CODE, MINUS_LAST = (1 << bit for bit in range(6))

# In lower case. The second set is missing only among numbers: elsewhere it may well be a category.
ALWAYS_MISSING = frozenset(
    {"?", ".", "na", "n/a", "n.a.", "n.a", "nan", "-nan", "null", "<na>", "nat", "\\n", "(blank)"}
    | {"#n/a", "#na", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "#nv"}
)
MISSING_NUMBER = frozenset(
    {"-", "--", "---", "–", "—", "..", "...", "*", "none", "nil", "missing", "unknown", "not available"}
    | {"nd", "n.d.", "n/d", "not done", "not measured", "undetermined", "tbd"}
)
_TAGGED_MISSING = frozenset(f".{tag}" for tag in "abcdefghijklmnopqrstuvwxyz_")  # of Stata and SAS
_MARKERS = pa.array(sorted(ALWAYS_MISSING | MISSING_NUMBER | _TAGGED_MISSING), pa.large_string())
_LIMIT = r"(l?lo[dq]|m?dl|ql|(the )?(detection )?limit( of detection)?)"
_LOW = (
    rf"^((<=?|≤|below)\s*{_LIMIT}|l?lo[dq]|bdl|bld|blq|bql|blo[dq]|(not |un|non-?)detect(ed|able)?|oor ?<)$"
)
_SIMPLE = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
SIGNS = r"[%‰$€£¥₹₩₽₺₪¢]|(?:us|r|a|c)\$|usd|eur|gbp|chf|jpy|cad|aud|kr\.?|zł"
_CURRENCIES = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "jpy": "¥", "kr.": "kr", "％": "%"}
_SPACES = " \u00a0\u202f\u2009'’"
_MAYBE_NUMBER = rf"^([-+−–<>=≤≥(). ,\d０-９．，－％e{_SPACES}]|{SIGNS})+$|^[-+]?(inf|infinity|∞)$"
_DECORATED = re.compile(
    rf"'?(?P<bound>[<>]=?|[≤≥])?\s*(?P<before>{SIGNS})?\s*(?P<open>\()?(?P<minus>[-+])?\s*(?P<inside>{SIGNS})?\s*"
    rf"(?P<digits>[0-9.,](?:[0-9.,{_SPACES}]*[0-9])?)(?P<power>e[-+]?[0-9]+)?(?P<last>-)?"
    rf"\s*(?P<after>{SIGNS})?(?(open)\))"
)
_GROUPINGS = (
    (re.compile(r"([1-9]\d{0,2}(?:,\d\d)*(?:,\d{3})+)(?:\.(\d+))?"), POINT),
    (re.compile(r"([1-9]\d{0,2}(?:\.\d{3})+)(?:,(\d+))?"), COMMA),
    (re.compile(rf"([1-9]\d{{0,2}}(?:[{_SPACES}]\d{{3}})+)(?:[.,](\d+))?"), WHOLE),
)
_PLAIN = str.maketrans("０１２３４５６７８９．，－％−–", "0123456789.,-%--") | {ord("∞"): "inf"}
_LONGEST_NUMBER = 60
_SLICE = 2**18
_SHAPE = bytes.maketrans(b"23456789", b"1" * 8)


@dataclass(frozen=True)
class Cells:
    """Parallel flat arrays. The last cell is an extra empty one, so index -1 pads short rows."""

    text: pa.Array  # null where the file stores a number as a number
    values: np.ndarray
    forms: np.ndarray
    flags: np.ndarray

    @classmethod
    def joined(cls, parts: Sequence["Cells"]) -> "Cells":
        """One after another, without the extra cells between them."""
        ends = [len(part.text) - 1 for part in parts[:-1]] + [len(parts[-1].text)]

        def pieces(name: str) -> list:
            return [getattr(part, name)[:end] for part, end in zip(parts, ends, strict=True)]

        arrays = (np.concatenate(pieces(name)) for name in ("values", "forms", "flags"))
        return cls(pa.concat_arrays(pieces("text")), *arrays)

    def take(self, index: np.ndarray) -> pa.Array:
        places = np.where(index < 0, len(self.text) - 1, index).ravel()
        text = self.text.take(places)
        if not text.null_count:
            return text
        numbers = pa.array(self.values[places], from_pandas=True).cast(pa.large_string())
        return pc.coalesce(text, numbers).fill_null("")

    def strings(self, index: np.ndarray) -> list[str]:
        return self.take(index).to_pylist()

    def matching(self, index: np.ndarray, pattern: str) -> np.ndarray:
        """For each of these cells, whether it holds the regular expression."""
        return _matches(self.take(index), pattern).reshape(index.shape)

    def extended(self, strings: Sequence[str]) -> tuple["Cells", np.ndarray]:
        """With more cells, and where those are."""
        new = parse_cells([pa.array(strings, pa.large_string())])
        return Cells.joined([self, new]), len(self.text) - 1 + np.arange(len(strings))


def gathered(part: np.ndarray, index: np.ndarray) -> np.ndarray:
    """`part[index]`, column by column in memory as a frame is. A few rows at a time stay in the cache."""
    if index.strides[0] < index.strides[1]:
        return part.take(index.T).T
    found, step = np.empty(index.shape, part.dtype, order="F"), max(64, 2**15 // max(1, index.shape[1]))
    for start in range(0, len(index), step):
        found[start : start + step] = part.take(index[start : start + step])
    return found


def sign_unit(text: str) -> str:
    """One name for the spellings of a currency."""
    return _CURRENCIES.get(text.lower(), text)


def parse_cells(chunks: Iterable[pa.Array], missing: Iterable[str] = ()) -> Cells:
    """Trim and classify cells. `missing` lists the user's markers; its numbers wait for `drop_codes`."""
    texts = (chunk.cast(pa.large_string()).fill_null("") for chunk in chunks)
    trimmed = [_trimmed(text[at : at + _SLICE]) for text in texts for at in range(0, len(text), _SLICE)]
    text = pa.concat_arrays([*trimmed, pa.array([""], pa.large_string())])
    del trimmed
    size = len(text)
    cells = Cells(text, np.full(size, np.nan), np.zeros(size, np.uint8), np.zeros(size, np.uint8))
    for start in range(0, size, _SLICE):
        part = slice(start, start + _SLICE)
        _classify(text[part], cells.values[part], cells.forms[part], cells.flags[part])
    if own := [marker for marker in missing if not is_code(marker)]:
        marked = _mask(pc.is_in(text, pa.array(own, pa.large_string()))) & (cells.forms != EMPTY)
        cells.values[marked], cells.forms[marked], cells.flags[marked] = np.nan, MARKER, 0
    return cells


def number_cells(numbers: np.ndarray) -> Cells:
    """Of a format that stores numbers as numbers. NaN is an empty cell."""
    values = np.append(numbers, np.nan)
    is_empty = np.isnan(values)
    values[is_empty] = np.nan  # R's NA is another NaN, on which arithmetic warns
    forms = np.where(np.floor(values) == values, np.uint8(WHOLE), np.uint8(POINT))
    forms[is_empty] = EMPTY
    return Cells(pa.nulls(len(values), pa.large_string()), values, forms, np.zeros(len(values), np.uint8))


def _content(text: pa.Array) -> tuple[pa.Buffer, np.ndarray]:
    """The bytes of all the cells, and where each starts in their buffer."""
    _, starts, content = text.buffers()
    offsets = np.frombuffer(starts, np.int64)[text.offset : text.offset + len(text) + 1]
    return (content or pa.py_buffer(b""))[offsets[0] : offsets[-1]], offsets


def _trimmed(text: pa.Array) -> pa.Array:
    content = np.frombuffer(_content(text)[0], np.int8)  # signed, so all but ASCII is negative
    return pc.utf8_trim_whitespace(text) if content.min(initial=127) <= ord(" ") else text


def _mask(flags: pa.Array) -> np.ndarray:
    return flags.to_numpy(zero_copy_only=False)


def _matches(text: pa.Array, pattern: str) -> np.ndarray:
    return _mask(pc.match_substring_regex(text, pattern))


def _classify(text: pa.Array, values: np.ndarray, forms: np.ndarray, flags: np.ndarray) -> None:
    shapes, which = _shapes(text)
    simple, comma, fraction = (_matches(shapes, pattern) for pattern in (_SIMPLE, ",", "[.,]"))
    doubtful = _matches(shapes, r"^[+-]?1\d{0,2}[.,]\d{3}$")
    form = np.where(fraction, np.where(doubtful, POINT_OR_THOUSANDS, POINT) + comma, WHOLE).astype(np.uint8)
    flag = (CODE * _matches(shapes, r"^(0\d+|\d{16,})$")).astype(np.uint8)
    _, form[~simple], flag[~simple] = _other_cells(shapes.filter(~simple))
    forms[:] = form.take(which)
    if flag.any():
        flags[:] = flag.take(which)
    plain = forms >= WHOLE
    if (decorated := ~simple & (form >= WHOLE)).any():
        places = np.flatnonzero(decorated.take(which))
        encoded, plain[places] = text.take(places).dictionary_encode(), False
        values[places] = _other_cells(encoded.dictionary)[0][encoded.indices.to_numpy()]
    numbers = text.filter(plain)
    if (comma & simple).any():
        numbers = pc.replace_substring(numbers, ",", ".")
    if _matches(shapes, r"^\+").any():
        numbers = pc.utf8_ltrim(numbers, "+")
    values[plain] = numbers.cast(pa.float64()).to_numpy()


def _shapes(text: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """With 1 for every digit but 0, a million numbers have few spellings. Those, and which each cell has."""
    content, offsets = _content(text)
    buffers = offsets - offsets[0], content.to_pybytes().translate(_SHAPE)
    encoded = pa.LargeStringArray.from_buffers(len(text), *map(pa.py_buffer, buffers)).dictionary_encode()
    return encoded.dictionary, encoded.indices.to_numpy()


def _other_cells(distinct: pa.Array) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    lower = pc.utf8_lower(distinct)
    values, flags = np.full(len(lower), np.nan), np.zeros(len(lower), np.uint8)
    forms = np.where(_mask(pc.is_in(lower, _MARKERS)), MARKER, TEXT)
    forms[_matches(lower, _LOW)], forms[_matches(lower, "^$")] = UNSTATED_LOW, EMPTY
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
    if parts["last"]:
        if parts["minus"] or parts["open"] or parts["bound"]:
            return None
        flags |= MINUS_LAST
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
    return -value if parts["open"] or parts["last"] or parts["minus"] == "-" else value, form, flags
