"""What the commands show in the terminal besides their results."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from spsvm_core.runtime.pace import WORTH_TELLING_SECONDS, Pace, progress_text


@contextmanager
def terminal_progress(doing: str) -> Iterator[Callable[[float], None]]:
    """Yields a function of the fraction done, which keeps one line up to date where a person is watching.

    A log gets a single line, and only of work that has proved long.
    """
    pace, is_logged = Pace(), False

    def show(fraction: float) -> None:
        nonlocal is_logged
        pace.note(fraction)
        text = progress_text(doing, fraction, pace)
        if sys.stderr.isatty():
            print(f"\r{text} (Ctrl-C cancels)\033[K", end="", file=sys.stderr, flush=True)
        elif not is_logged and min(pace.elapsed, pace.seconds_left() or 0) > WORTH_TELLING_SECONDS / 2:
            print(text, file=sys.stderr, flush=True)
            is_logged = True

    show(0)
    try:
        yield show
    finally:
        if sys.stderr.isatty():
            print("\r\033[K", end="", file=sys.stderr, flush=True)


def printable(text: str) -> str:
    """A name from a file must not steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
