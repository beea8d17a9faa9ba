"""Writing a file whole or not at all."""

import os
import re
import secrets
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from spsvm_core.errors import InputError
from spsvm_core.wording import quoted

_LONGEST_STEM = 60


def file_stem(table_name: str) -> str:
    """What to call the files that are made from a table."""
    stem = re.sub(r"(\.[A-Za-z][A-Za-z0-9]{0,7}){1,2}$", "", table_name)
    return re.sub(r"[\W_]+", "-", stem)[:_LONGEST_STEM].strip("-") or "table"


def _cannot_write(path: str | Path, cause: str | None) -> InputError:
    return InputError(f"Cannot write {quoted(path, 200)}: {cause}. Choose another place.")


def require_writable(path: str | Path, *, folder: bool = False) -> None:
    """Refuse a hopeless path before the long work whose result would go there."""
    target = Path(path).expanduser()
    try:
        if target.exists() and target.is_dir() != folder:
            raise _cannot_write(path, "it is not a folder" if folder else "it is a folder")
        if not target.parent.is_dir():
            raise _cannot_write(path, "its folder does not exist")
        if not os.access(target if target.exists() else target.parent, os.W_OK):
            raise _cannot_write(path, "permission is denied")
        if target.is_file():
            _require_unlocked(target)
    except OSError as error:
        raise _cannot_write(path, error.strerror) from None


def _require_unlocked(file: Path) -> None:
    """On Windows a file that Excel has open is writable by its permissions, and yet cannot be replaced."""
    try:
        file.open("r+b").close()
    except PermissionError:
        raise InputError(
            f"Cannot write {quoted(file, 200)}: another program, such as Excel, has it open. Close it there."
        ) from None


def require_outputs(outputs: Sequence[str | Path], inputs: Sequence[str | None]) -> None:
    """Refuse, before any work, a path that cannot be written or that would cost the user a file."""
    seen = set()
    for output in outputs:
        require_writable(output)
        path = Path(output).expanduser().resolve()
        if path in seen:
            raise InputError(f"Two outputs are both called {quoted(output, 200)}. Give each its own name.")
        seen.add(path)
        for given in filter(None, inputs):
            with suppress(OSError):
                if path.is_file() and path.samefile(Path(given).expanduser()):
                    raise InputError(
                        f"Writing {quoted(output, 200)} would replace an input. Choose another name."
                    )


def write_whole(contents: Mapping[str | Path, bytes]) -> None:
    """Each is written beside its path, and none takes its place until all are complete."""
    drafts: dict[str | Path, tuple[Path, Path]] = {}
    try:
        for path, data in contents.items():
            require_writable(path)
            target = Path(path).expanduser()
            if target.exists() and not target.is_file():  # a pipe or a device, which must not be replaced
                target.write_bytes(data)
                continue
            target = target.resolve()
            draft = target.with_name(f".spsvm-{secrets.token_hex(6)}.part")
            drafts[path] = draft, target
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
        for path in drafts:
            draft, target = drafts[path]
            draft.replace(target)
    except OSError as error:
        raise _cannot_write(path, error.strerror) from None
    finally:
        for draft, _ in drafts.values():
            with suppress(OSError):
                draft.unlink()


def make_folder(path: str | Path) -> Path:
    """The folder, which is made if need be. Its parent must exist."""
    require_writable(path, folder=True)
    folder = Path(path).expanduser()
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise _cannot_write(path, error.strerror) from None
    return folder
