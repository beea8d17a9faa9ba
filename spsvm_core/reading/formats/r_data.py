"""R's .rds and .RData → a block of cells, if they hold a data frame or a matrix.

The `rdata` package parses the file. Only the table is converted, so that a model or a function that was saved
beside it does not matter.
"""

import codecs
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from spsvm_core.errors import InputError
from spsvm_core.reading.formats.columnar import block_of_columns, damage_reported
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Block
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import listed, quoted, unknown

_START = re.compile(rb"^(RDX[23]\n)?X\n(?=\0\0\0[\2\3])|^(RDA[23]\r?\n)?A\r?\n(?=[23]\r?\n\d{6}\r?\n)")
# Types with no content, which models hold and the parser does not know: base namespace and unbound value.
_EMPTY_TYPES = ("250 is not a valid", "252 is not a valid")
_VECTORS = ("LGL", "INT", "REAL", "STR")
_LATIN1, _UTF8 = 1 << 2, 1 << 3  # among a string's flags
_STRING_HEADERS = (0x40009, 0x8009, 0x4009)  # of ASCII, UTF-8 and Latin-1 text
_INTEGER64_NA = np.iinfo(np.int64).min
_REMEDY = "In R, save the table alone with saveRDS(), after as.data.frame() or as.matrix(assay()) if need be."


def is_r_data(data: bytes) -> bool:
    return bool(_START.match(data))


def _is_ascii(data: bytes) -> bool:
    return data.startswith((b"A", b"RDA"))


def read_r_data(data: bytes, options: ReadOptions, notes: list[str]) -> Block:
    _check_strings(data)
    parsed = _parse(data)
    encoding = options.encoding or parsed.extra.encoding or "utf-8"
    try:
        codecs.lookup(encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"There is no text encoding {quoted(encoding)}. Name another, such as utf-8."
        ) from None
    tables = {name: node for name, node in _members(parsed.object, encoding) if _size(node)}
    if not tables:
        raise InputError(f"The R file holds no data frame or matrix. {_REMEDY}")
    name = max(tables, key=lambda name: _size(tables[name]))
    if len(tables) > 1:
        name = options.sheet or name
        if name not in tables:
            raise unknown("table", name, list(tables))
        notes.append(f"Read {quoted(name)}, of {listed(tables)}. Name another as the sheet.")
    with damage_reported("R file", pa.ArrowInvalid, pa.ArrowIndexError):
        columns = [*_row_names(tables[name], encoding), *_columns(tables[name], "", encoding)]
    return block_of_columns(columns, options, notes)


def _check_strings(data: bytes) -> None:
    headers = (b"\n%d" % header if _is_ascii(data) else header.to_bytes(4) for header in _STRING_HEADERS)
    if (count := sum(map(data.count, headers))) > limits.R_STRINGS:
        raise InputError(
            f"The R file has {count:,} cells of text and the limit is {limits.R_STRINGS:,}. "
            "Make those columns factors, or save the table as CSV or Parquet."
        )


def _parse(data: bytes) -> Any:
    from rdata.parser import DEFAULT_ALTREP_MAP, _ascii, _xdr

    base: Any = _ascii.ParserASCII if _is_ascii(data) else _xdr.ParserXDR

    class Parser(base):
        def parse_R_object(self, *arguments: Any, **settings: Any) -> Any:
            try:
                return super().parse_R_object(*arguments, **settings)
            except ValueError as error:
                if not str(error).startswith(_EMPTY_TYPES):
                    raise
                return None

    sequences = {
        name: partial(_within_limits, expand, [0]) if name.startswith(b"compact") else expand
        for name, expand in DEFAULT_ALTREP_MAP.items()
    }
    parser = Parser(_START.sub(b"", data, count=1), expand_altrep=True, altrep_constructor_dict=sequences)
    with damage_reported("R file", IndexError, ValueError, AssertionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about parts of functions
        try:
            return parser.parse_all()
        except (NotImplementedError, KeyError, RecursionError) as error:
            raise InputError(f"The R file holds a kind of object that cannot be read. {_REMEDY}") from error


def _within_limits(expand: Any, total: list[int], state: Any) -> Any:
    """R stores 1:1e9 as three numbers."""
    total[0] += int(state.value[0])
    limits.check_shape(int(state.value[0]), 1)
    limits.check_unpacked(8 * total[0])
    return expand(state)


def _kind(node: Any) -> str:
    return "NILVALUE" if node is None else node.info.type.name


def _pairs(node: Any) -> Iterator[tuple[str, Any]]:
    """The entries of a linked list: a workspace, or an object's attributes."""
    while _kind(node) == "LIST":
        symbol = node.tag and (node.tag.referenced_object or node.tag)
        if _kind(symbol) == "SYM":
            yield _text(symbol.value, "utf-8") or "", node.value[0]
        node = node.value[1]


def _attribute(node: Any, name: str) -> Any:
    return node and dict(_pairs(node.attributes)).get(name)


def _text(string: Any, encoding: str) -> str | None:
    """`encoding` is that of text which does not state its own."""
    if _kind(string) != "CHAR" or string.value is None:
        return None
    flags = string.info.gp
    return string.value.decode(
        "utf-8" if flags & _UTF8 else "latin-1" if flags & _LATIN1 else encoding, "replace"
    )


def _strings(node: Any, encoding: str = "utf-8") -> list[str | None]:
    return [_text(string, encoding) for string in node.value] if _kind(node) == "STR" else []


def _is_frame(node: Any) -> bool:
    return _kind(node) == "VEC" and "data.frame" in _strings(_attribute(node, "class"))


def _is_matrix(node: Any) -> bool:
    dim = _attribute(node, "dim")
    return _kind(node) in _VECTORS and _kind(dim) == "INT" and len(dim.value) == 2


def _size(node: Any) -> int:
    """The cells of a data frame or a matrix; 0 for anything else."""
    if _is_frame(node):
        return sum(len(column.value) for column in node.value if _kind(column) in _VECTORS)
    return len(node.value) if _is_matrix(node) else 0


def _members(node: Any, encoding: str) -> list[tuple[str, Any]]:
    """The objects of a workspace or a list, or else the one object."""
    if _kind(node) == "LIST":
        return list(_pairs(node))
    return _named(node, encoding) if _kind(node) == "VEC" and not _is_frame(node) else [("", node)]


def _named(node: Any, encoding: str) -> list[tuple[str, Any]]:
    names = _strings(_attribute(node, "names"), encoding) or range(1, len(node.value) + 1)
    return [(str(name or ""), member) for name, member in zip(names, node.value, strict=False)]


def _dimnames(matrix: Any, axis: int, encoding: str) -> list[str | None]:
    names = _attribute(matrix, "dimnames")
    return _strings(names.value[axis], encoding) if _kind(names) == "VEC" else []


def _row_names(table: Any, encoding: str) -> list[tuple[str, pa.Array]]:
    """As a first column with no name, if they are text."""
    names = _strings(_attribute(table, "row.names"), encoding) or _dimnames(table, 0, encoding)
    return [("", pa.array(names, pa.large_string()))] if names else []


def _columns(node: Any, name: str, encoding: str) -> Iterator[tuple[str, pa.Array]]:
    """A column may itself be a matrix, as after scale(), or a data frame."""
    prefix = f"{name}." if name else ""
    if _is_frame(node):
        for part, column in _named(node, encoding):
            yield from _columns(column, prefix + part, encoding)
    elif _is_matrix(node):
        n_rows, width = map(int, _attribute(node, "dim").value)
        limits.check_shape(n_rows, width)
        values, parts = _vector(node, encoding), _dimnames(node, 1, encoding)
        for place in range(width):
            title = f"{prefix or 'column_'}{place + 1}" if len(parts) != width else f"{prefix}{parts[place]}"
            yield name if name and width == 1 else title, values.slice(place * n_rows, n_rows)
    else:
        yield name, _vector(node, encoding)


def _vector(node: Any, encoding: str) -> pa.Array:
    kind, classes = _kind(node), _strings(_attribute(node, "class"))
    if kind not in _VECTORS:
        return pa.array([], pa.list_(pa.null()))  # skipped, with a note
    if kind == "STR":
        return pa.array(_strings(node, encoding), pa.large_string())
    values, missing = np.ma.getdata(node.value), np.ma.getmaskarray(node.value)
    if "factor" in classes:
        levels = pa.array(
            [level or "" for level in _strings(_attribute(node, "levels"), encoding)], pa.string()
        )
        codes = pa.array(values - 1, mask=missing)
        return pa.DictionaryArray.from_arrays(codes, levels, ordered="ordered" in classes)
    if "integer64" in classes:  # whole numbers in the bits of doubles
        return pa.array(values.view(np.int64), mask=values.view(np.int64) == _INTEGER64_NA)
    if "Date" in classes or "POSIXct" in classes:
        missing = missing | ~np.isfinite(values)
        whole = np.where(missing, 0, values).astype(np.int64)
        return pa.array(whole.astype("datetime64[D]" if "Date" in classes else "datetime64[s]"), mask=missing)
    return pa.array(values, mask=missing)
