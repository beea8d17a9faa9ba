"""One plan's items on disk, for the next start. The file is plain JSON, and nothing in it is ever run."""

import dataclasses
import gzip
import hashlib
import json
import platform
import sys
import zlib
from base64 import b64decode, b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

_PACKAGE = Path(__file__).resolve().parents[1]
_SUFFIX = ".items.json.gz"
# Only the records of these parts are made from a file.
_RECORD_HOMES = tuple(f"spsvm_core.{part}." for part in ("analysis", "geometry", "selection", "validation"))


def code_digest(package: Path = _PACKAGE) -> str:
    """Of our source, of Python, and of which libraries were installed when."""
    digest = hashlib.sha256(f"{sys.version} {platform.machine()}".encode())
    for source in sorted(package.rglob("*.py")):
        digest.update(f"\0{source.relative_to(package)}\0".encode() + source.read_bytes())
    for folder in sorted(set(sys.path)):
        for library in sorted(Path(folder).glob("*.*-info")):
            digest.update(f"\0{library.name} {library.stat().st_mtime_ns}".encode())
    return digest.hexdigest()


class StoredItems:
    """Whatever is missing, stale, damaged or cannot be written is simply solved again."""

    def __init__(self, folder: Path) -> None:
        self._code = code_digest()
        self._path = folder / f"{self._code[:32]}{_SUFFIX}"

    def may_hold_any(self) -> bool:
        with suppress(OSError):
            return self._path.is_file()
        return False

    def load(self, key: str) -> list[list[Any]] | None:
        with suppress(OSError, EOFError, zlib.error, ValueError, TypeError, LookupError, RecursionError):
            stored = json.loads(gzip.decompress(self._path.read_bytes()), object_hook=_restored)
            if stored["key"] == key:
                return stored["items"]
        return None

    def save(self, key: str, items: list[list[Any]]) -> None:
        """gzip's checksum tells a file that was cut short, or that two servers wrote at once."""
        with suppress(OSError):
            if code_digest() != self._code:  # a worker may have loaded either version
                return
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            for old in self._path.parent.glob(f"*{_SUFFIX}"):
                old.unlink()
            self._path.write_bytes(
                gzip.compress(json.dumps({"key": key, "items": _plain(items)}).encode(), 1)
            )


def _field_names(kind: Any) -> list[str]:
    if dataclasses.is_dataclass(kind):
        return [field.name for field in dataclasses.fields(kind) if field.init]
    if issubclass(kind, tuple) and hasattr(kind, "_fields"):
        return list(kind._fields)
    raise TypeError(f"{kind} is not a record.")


def _plain(value: Any) -> Any:
    kind = type(value)
    if value is None or kind in (bool, int, float, str):
        return value
    if kind is list:
        return [_plain(part) for part in value]
    if kind in (tuple, dict, frozenset):
        return {kind.__name__: _plain(list(value.items() if kind is dict else value))}
    if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "biuf":
        shape = value.shape if kind is np.ndarray else None
        return {"array": [value.dtype.str, shape, b64encode(value.tobytes()).decode()]}
    parts = [_plain(getattr(value, name)) for name in _field_names(kind)]
    return {"record": [kind.__module__, kind.__name__, parts]}


def _restored(stored: dict[str, Any]) -> Any:
    match stored:
        case {"tuple": parts}:
            return tuple(parts)
        case {"frozenset": parts}:
            return frozenset(parts)
        case {"dict": pairs}:
            return dict(pairs)
        case {"array": [dtype, shape, data]}:
            numbers = np.frombuffer(bytearray(b64decode(data)), dtype)
            return numbers[0] if shape is None else numbers.reshape(shape)
        case {"record": [str(module), name, parts]}:
            kind = vars(sys.modules[module])[name]
            if not (isinstance(kind, type) and kind.__module__.startswith(_RECORD_HOMES)):
                raise TypeError(f"{name} is not a part of a result.")
            return kind(**dict(zip(_field_names(kind), parts, strict=True)))
    return stored
