"""Weka's ARFF, dense and sparse. SciPy's reader knows neither sparse rows nor string attributes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy

from spsvm_core.errors import InputError
from spsvm_core.frames import SparseMatrix
from spsvm_core.tables import limits
from spsvm_core.tables.grid import Block, make_grid
from spsvm_core.tables.options import ReadOptions
from spsvm_core.wording import quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_FIELD = re.compile(rf"\s*((?:\d+\s+)?(?:{_QUOTED})|[^,]*)\s*,")
# A percent sign straight after a digit is taken for part of the value.
_COMMENT = re.compile(rf"({_QUOTED}|\d%)|%.*")
_WEIGHT = re.compile(r"[,\s]\{\s*[\d.]+\s*\}$")


class Attribute(NamedTuple):
    name: str
    type: str  # "number" or "category"
    default: str  # what a sparse row means by leaving it out


class Arff(NamedTuple):
    block: Block
    last: str  # the class, by convention
    matrix: SparseMatrix | None = None
    matrix_columns: tuple[str, ...] = ()


def is_arff(data: bytes) -> bool:
    return bool(re.match(rb"(?:\s|%[^\r\n]*+)*+@(relation|attribute)\s", data, re.IGNORECASE))


def read_arff(data: bytes, options: ReadOptions) -> Arff:
    numbered = enumerate((_without_comment(line.decode()).strip() for line in data.splitlines()), 1)
    lines = ((number, line) for number, line in numbered if line)
    attributes = _attributes(lines)
    rows = list(lines)
    if not attributes or not rows:
        raise InputError("The ARFF file has no attributes or no rows after @data. It may be cut short.")
    if weighted := next((number for number, line in rows if line[-1] == "}" and _WEIGHT.search(line)), None):
        raise InputError(
            f"Line {weighted:,} ends in an instance weight, which cannot be used. Remove the weights."
        )
    is_sparse = rows[0][1].startswith("{")
    limits.check_shape(len(rows), len(attributes), dense=not is_sparse)
    last = attributes[-1].name
    if not is_sparse:
        return Arff(_block(attributes, (_dense_row(*row, attributes) for row in rows), options), last)
    in_matrix = [i for i, attribute in enumerate(attributes[:-1]) if attribute.type == "number"]
    others = sorted(set(range(len(attributes))) - set(in_matrix))
    limits.check_shape(len(rows), len(others))
    dense, indices, values, ends = [], list[int](), [], [0]
    for number, line in rows:
        entries = _sparse_row(number, line, len(attributes))
        dense.append((number, [entries.pop(i, attributes[i].default) for i in others]))
        try:
            values += [np.nan if value == "?" else float(value) for value in entries.values()]
        except ValueError:
            raise _bad_line(number, "has text where a number is declared") from None
        indices += entries
        ends.append(len(indices))
    matrix = scipy.sparse.csr_matrix((values, indices, ends), shape=(len(rows), len(attributes)), dtype=float)
    block = _block([attributes[i] for i in others], iter(dense), options)
    return Arff(
        block, last, matrix[:, in_matrix].sorted_indices(), tuple(attributes[i].name for i in in_matrix)
    )


def _without_comment(line: str) -> str:
    return _COMMENT.sub(lambda found: found[1] or "", line) if "%" in line else line


def _bad_line(number: int, fault: str) -> InputError:
    return InputError(f"Line {number:,} {fault}. Mend it, or save the file again if it was cut short.")


def _attributes(lines: Iterator[tuple[int, str]]) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    for number, line in lines:
        if line.lower().startswith("@data"):
            break
        if match := _ATTRIBUTE.match(line):
            name, kind = _unquote(match[1]), match[2]
            if name in attributes or not name:
                raise _bad_line(number, f"declares {quoted(name)}, which is not a new name")
            if kind.startswith("{"):
                attributes[name] = Attribute(name, "category", _unquote(_fields(kind.strip("{}"))[0]))
            elif kind.lower().startswith(("numeric", "real", "integer")):
                attributes[name] = Attribute(name, "number", "0")
            elif kind.lower().startswith(("string", "date")):
                attributes[name] = Attribute(name, "category", "")
            else:
                raise _bad_line(number, f"declares the type {quoted(kind)}, which cannot be used")
    return list(attributes.values())


def _fields(line: str) -> list[str]:
    return _FIELD.findall(line + ",") if "'" in line or '"' in line else line.split(",")


def _unquote(field: str) -> str:
    field = field.strip()
    if len(field) > 1 and field[0] == field[-1] and field[0] in "'\"":
        return re.sub(r"\\(.)", r"\1", field[1:-1]).strip()
    return field


def _dense_row(number: int, line: str, attributes: list[Attribute]) -> tuple[int, list[str]]:
    if line.startswith("{"):
        entries = _sparse_row(number, line, len(attributes))
        return number, [entries.get(i, attribute.default) for i, attribute in enumerate(attributes)]
    fields = _fields(line.rstrip(",")) if "," in line else re.findall(rf"{_QUOTED}|\S+", line)
    if len(fields) != len(attributes):
        raise _bad_line(number, f"has {len(fields):,} values for {len(attributes):,} attributes")
    return number, [_unquote(field) for field in fields]


def _sparse_row(number: int, line: str, width: int) -> dict[int, str]:
    try:
        pairs = (field.split(None, 1) for field in _fields(line[1:-1]) if field.strip())
        entries = {int(index): _unquote(value) for index, value in pairs}
        if line[0] + line[-1] == "{}" and all(0 <= index < width for index in entries):
            return entries
    except ValueError:
        pass
    raise _bad_line(number, "is not a sparse row such as {0 1.5, 3 yes}")


def _block(attributes: list[Attribute], rows: Iterator[tuple[int, list[str]]], options: ReadOptions) -> Block:
    def with_header() -> Iterator[tuple[int, list[str]]]:
        yield 0, [attribute.name for attribute in attributes]
        yield from rows

    grid = make_grid(with_header(), options.missing)
    index = np.arange(grid.lengths.sum(), dtype=np.int32).reshape(-1, len(attributes))
    return Block(grid.cells, index, True, True, types={a.name: a.type for a in attributes})
