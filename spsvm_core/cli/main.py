"""The `spsvm` command."""

import argparse
import errno
import io
import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from importlib import import_module
from typing import NoReturn

from spsvm_core import __version__
from spsvm_core.errors import InputError
from spsvm_core.importing import OWNS_PROCESS, lasting_objects

# Each is a module here with `add_arguments(parser)` and `execute(args)`, imported only when it is named.
COMMANDS = {
    "fit": "select features and print the result",
    "predict": "apply a model file to new rows",
    "compare": "compare ν-SP-SVM with other methods on the same folds",
    "reproduce": "run an experiment of the papers and print it beside the published result",
}
BAD_INPUT = 2
INTERRUPTED = 130
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


def _parser(command: str | None) -> argparse.ArgumentParser:
    # No abbreviations: a flag added later would break the scripts that used them.
    if command is not None:
        does = COMMANDS[command]
        return _Parser(f"spsvm {command}", description=f"{does[0].upper()}{does[1:]}.", allow_abbrev=False)
    parser = _Parser(
        "spsvm",
        description="Open the SP-SVM Explorer dashboard.",
        epilog="other commands:\n"
        + "\n".join(f"  spsvm {name:<10} {text}" for name, text in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    return parser


def _print_any_letter() -> None:
    """Windows gives a pipe its code page, which has no ν and may lack the user's names."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")


def _is_closed_pipe(error: OSError) -> bool:
    """Windows calls it an invalid argument, as it does a bad path, which has a `filename`."""
    is_invalid = error.errno == errno.EINVAL and error.filename is None
    return error.errno == errno.EPIPE or (sys.platform == "win32" and is_invalid)


def _execute(command: str | None, words: list[str], owns_process: bool) -> None:
    OWNS_PROCESS.set(owns_process)
    if owns_process:
        os.environ["PYTHONSAFEPATH"] = "1"  # or a worker would import a statistics.py in the user's folder
    with lasting_objects() if owns_process else nullcontext():
        module = import_module(f"spsvm_core.cli.{command or 'serve'}")
    parser = _parser(command)
    module.add_arguments(parser)
    try:
        try:
            module.execute(parser.parse_args(words))
        finally:
            print(end="", flush=True)  # or a failure would come only as Python exits
    except OSError as error:
        if error.errno not in _NO_ROOM and not _is_closed_pipe(error):
            raise
        # What could not be written would be tried again on the way out.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if error.errno in _NO_ROOM:  # but a reader such as `head` is free to leave
            raise InputError(
                f"Cannot write the output: {error.strerror}. Make room, or send it elsewhere."
            ) from None


def main(argv: Sequence[str] | None = None) -> int:
    _print_any_letter()
    words = list(sys.argv[1:] if argv is None else argv)
    command = words.pop(0) if words and words[0] in COMMANDS else None
    try:
        _execute(command, words, owns_process=argv is None)
    except InputError as error:
        print(f"spsvm: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        print("\nspsvm: cancelled.", file=sys.stderr)
        return INTERRUPTED
    except MemoryError:
        print("spsvm: this needs more memory than is free. Use fewer rows or columns.", file=sys.stderr)
        return 1
    return 0
