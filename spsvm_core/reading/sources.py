"""A path, bytes or an open file → unpacked bytes → text."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import chardet

from spsvm_core import documents
from spsvm_core.errors import InputError
from spsvm_core.tables import limits
from spsvm_core.wording import quoted, unknown

Source = str | Path | bytes | IO[bytes]

_STREAMS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_MOST_LAYERS = 3
_ARCHIVE_FAULTS = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
)
# What spreadsheets save. Among all that the library knows, a short file is too often taken for a rare one.
# Not cp1250: offered it, chardet takes many Western European tables for it, and garbles their names.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030"),
    *(f"cp{page}" for page in (1251, 1252, 1253, 1254, 1255, 1256, 932, 949)),
)
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened because it can run code",
    rb"SQLite format": "an SQLite database",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"\x93NUMPY": "a NumPy array",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive",
    rb"(?i)\s*<(\?xml|!doctype|html[ >]|table[ >])": "a web page or XML",
    rb'\s*(\{\s*"|\[\s*([\[{"]|(-?[\d.]+|true|false|null)\s*,))': "JSON",
}
_REMEDY = "Save the table as CSV, Excel or Parquet."


class Unpacked(NamedTuple):
    name: str
    data: bytes
    members: tuple[str, ...] = ()  # of a zip that offered a choice
    member: str | None = None


def load(source: Source, name: str | None = None) -> tuple[str, bytes]:
    """The name and the unpacked content of a group file."""
    name, data = unpack(*fetch(source, name))[:2]
    if data[:1000].lstrip().startswith((b"{", b"[")):
        documents.check_size(data, documents.GROUPS)
    return name, data


def fetch(source: Source, name: str | None = None) -> tuple[str, bytes]:
    """The name and the content of a file, as it is."""
    if isinstance(source, str | Path):
        path = Path(source).expanduser()
        try:
            with path.open("rb") as file:
                _check_size(path.stat().st_size)
                return fetch(file, name or path.name)
        except OSError as error:
            raise InputError(
                f"Cannot open {quoted(source, 200)}: {error.strerror}. Check the path."
            ) from error
    if isinstance(source, bytes | bytearray | memoryview):
        data = bytes(source)
    else:
        if isinstance(source, io.BytesIO):
            source.seek(0)
        content: bytes | str = source.read(limits.FILE_BYTES + 1)
        data = content.encode() if isinstance(content, str) else content
        name = name or Path(str(getattr(source, "name", ""))).name
    _check_size(len(data))
    return name or "table", data


def _check_size(size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(
            f"The file is over the limit of {limits.FILE_BYTES / 2**20:g} MB. "
            "Compress it with gzip or zip, or use a part of the table."
        )


def is_workbook(data: bytes) -> bool:
    """Whether a file's content is an Excel or OpenDocument spreadsheet."""
    if not data.startswith(b"PK\x03\x04"):
        return data.startswith(b"\xd0\xcf\x11\xe0")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return not {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}.isdisjoint(archive.namelist())


def unpack(name: str, data: bytes, member: str | None = None) -> Unpacked:
    """Take off gzip, bzip2, xz and zip. Of several files in a zip, take `member` or the largest."""
    members: tuple[str, ...] = ()
    try:
        for _ in range(_MOST_LAYERS):
            opener = next((opener for magic, opener in _STREAMS.items() if re.match(magic, data)), None)
            if opener:
                data = _inflate(opener, data)
            elif data.startswith((b"PK\x03\x04", b"PK\x05\x06")) and not is_workbook(data):
                data, members, member = _unzip(data, member)
            else:
                return Unpacked(name, data, members, member if members else None)
    except InputError:
        raise
    except _ARCHIVE_FAULTS as error:
        raise InputError(
            "The compressed file is damaged, cut short or locked with a password. Save or download it again."
        ) from error
    raise InputError("The file is compressed several times over. Unpack it first.")


def _inflate(opener: Callable[..., Any], data: bytes) -> bytes:
    # A stream does not state its size truthfully, so it is measured before any of it is kept.
    size = 0
    with opener(io.BytesIO(data)) as stream:
        while block := stream.read(2**22):
            size += len(block)
            limits.check_unpacked(size)
    with opener(io.BytesIO(data)) as stream:
        return stream.read(size)


def _unzip(data: bytes, member: str | None) -> tuple[bytes, tuple[str, ...], str | None]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        sizes = {
            entry.filename: entry.file_size
            for entry in archive.infolist()
            if not entry.is_dir() and not PurePosixPath(entry.filename).name.startswith(".")
        }
        if not sizes:
            raise InputError("The zip file is empty. Choose a file that holds a table.")
        if "word/document.xml" in sizes:
            raise InputError(f"This is a Word document. {_REMEDY}")
        if len(sizes) == 1:
            chosen = next(iter(sizes))
        elif member is None:
            documents = r"(?i)readme|licen[cs]e|\.(pdf|docx?|md|names|html|png|jpe?g)$"
            chosen = member = max(sizes, key=lambda entry: (not re.search(documents, entry), sizes[entry]))
        elif member in sizes:
            chosen = member
        else:
            raise unknown("zipped file", member, list(sizes))
        limits.check_unpacked(sizes[chosen])
        with archive.open(chosen) as stream:
            return stream.read(sizes[chosen] + 1), tuple(sizes) if len(sizes) > 1 else (), member


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text of a file and the name of its encoding. Anything but text is refused."""
    for magic, what in _OTHER_FORMATS.items():
        if re.match(magic, data[:1024]):
            raise InputError(f"This is {what}. {_REMEDY}")
    if encoding is None:
        # Rows of plain numbers would drown the few lines that tell. Wide text has no lines of bytes.
        lines = () if b"\0" in data[:4096] or data.isascii() else io.BytesIO(data)
        telling = b"".join(line for line in lines if not line.isascii()) or data[:4096]
        found = chardet.detect(
            telling, max_bytes=len(data) + 1, include_encodings=_ENCODINGS, compat_names=False
        )
        encoding = "utf-8" if found["encoding"] in (None, "ascii", "utf-8-sig") else str(found["encoding"])
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f"There is no text encoding {quoted(encoding)}. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        _refuse_binary(data[:65536].decode(encoding, errors="replace"))
        raise InputError(
            f"The file is not whole {encoding} text: it is cut short, or in another encoding. "
            "Name its encoding (--encoding), or save it again as UTF-8."
        ) from error
    text = text.replace("\ufeff", "").rstrip("\x1a")
    _refuse_binary(text)
    return text, encoding


def _refuse_binary(text: str) -> None:
    head = text[:65536]
    if len(re.findall(r"[\x00-\x08\x0e-\x1b]", head)) > max(2, len(head) / 100):
        raise InputError(f"This is a binary file, not a table. {_REMEDY} If it is text, name its encoding.")
    if (position := text.find("\x00")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise InputError(f"Line {line:,} holds binary data, so the file is damaged. Save it again.")
