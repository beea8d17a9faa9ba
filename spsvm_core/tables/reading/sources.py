"""A path, bytes or an open file → unpacked bytes → text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from charset_normalizer import from_bytes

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
# UTF-32 first: its little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CODE_PAGES = [f"cp{page}" for page in (1250, 1251, 1252, 1253, 1254, 1255, 1256, 874, 932, 949, 950)]
_OTHER_FORMATS = {
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "a picture",
    rb"\x80[\x02-\x05]": "a Python pickle, which is never opened because it can run code",
    rb"\x89HDF": "an HDF5 file",
    rb"RD[AX]\d\n|X\n\x00\x00": "an R data file",
    rb"SQLite format": "an SQLite database",
    rb"MATLAB \d\.\d MAT": "a MATLAB file",
    rb"\x93NUMPY": "a NumPy array",
    rb"(?s).{257}ustar[\x00 ]": "a tar archive",
    rb"(?i)\s*<(\?xml|!doctype|html[ >]|table[ >])": "a web page or XML",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[': "JSON",
}
_REMEDY = "Save the table as CSV, Excel or Parquet."


class Unpacked(NamedTuple):
    name: str
    data: bytes
    members: tuple[str, ...] = ()  # of a zip that offered a choice
    member: str | None = None


def load(source: Source, name: str | None = None) -> tuple[str, bytes]:
    """The name and the unpacked content of a file."""
    return unpack(*fetch(source, name))[:2]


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
    guessed = encoding is None
    encoding = encoding or _wide_encoding(data) or "utf-8"
    try:
        text = data.decode(encoding)
    except LookupError as error:
        raise InputError(f"There is no text encoding {quoted(encoding)}. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        if not guessed or encoding != "utf-8":
            raise InputError(
                f"The file is not whole {encoding} text: it is cut short, or in another encoding. "
                "Save it again as UTF-8."
            ) from error
        _refuse_binary(data[:65536].decode("latin-1"))
        text, encoding = _decode_code_page(data)
    text = text.replace("\ufeff", "").rstrip("\x1a")
    _refuse_binary(text)
    return text, encoding


def _wide_encoding(data: bytes) -> str | None:
    marked = next((encoding for mark, encoding in _MARKS.items() if data.startswith(mark)), None)
    head = data[:4096]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if marked is None and max(even, odd) > len(head) / 4 and min(even, odd) < len(head) / 100:
        return "utf-16-le" if odd > even else "utf-16-be"
    return marked


def _refuse_binary(text: str) -> None:
    head = text[:65536]
    if len(re.findall(r"[\x00-\x08\x0e-\x1b]", head)) > max(2, len(head) / 100):
        raise InputError(f"This is a binary file, not a table. {_REMEDY}")
    if (position := text.find("\x00")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise InputError(f"Line {line:,} holds binary data, so the file is damaged. Save it again.")


def _decode_code_page(data: bytes) -> tuple[str, str]:
    runs = re.findall(rb"[\x80-\xff]+", data[: 2**22])
    if sum("\ufffd" not in run.decode(errors="replace") for run in runs) > len(runs) / 2:
        # Rows from a Windows program were added to a UTF-8 file.
        text = data.decode(errors="surrogateescape")
        repaired = re.sub("[\udc80-\udcff]", lambda m: _western(bytes([ord(m[0]) - 0xDC00])), text)
        return repaired, "utf-8 mixed with cp1252"
    # Lone accents among ASCII tell a detector too little; whole words in another script tell it enough.
    if sum(len(run) > 2 for run in runs) > len(runs) / 3:
        words = re.findall(rb"[A-Za-z]*[\x80-\xff][\x40-\xff]*", data[: 2**20])
        match = from_bytes(b" ".join(words[:2000]), cp_isolation=[*_CODE_PAGES, "gb18030"]).best()
        if match is not None:
            return data.decode(match.encoding, errors="replace"), match.encoding
    return _western(data), "cp1252"


def _western(data: bytes) -> str:
    return data.decode("cp1252", errors="replace")
