"""How long work will still take, judged by how it has gone so far."""

import math
import time
from bisect import bisect_right
from collections.abc import Callable

from spsvm_core.wording import counted

WORTH_TELLING_SECONDS = 10  # of the whole work
SETTLING_SECONDS = 2


class Pace:
    """It goes by the later half of the time spent, since steps get dearer along a path."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._marks = [(clock(), 0.0)]

    @property
    def elapsed(self) -> float:
        return self._clock() - self._marks[0][0]

    def note(self, fraction: float) -> None:
        if fraction > self._marks[-1][1]:
            self._marks.append((self._clock(), fraction))

    def seconds_left(self) -> float | None:
        """None until enough is done to go by."""
        (began, _), (latest, done) = self._marks[0], self._marks[-1]
        if done < 0.02 and len(self._marks) <= 4:
            return None
        middle = min(bisect_right(self._marks, ((began + latest) / 2, 1.0)), len(self._marks) - 1)
        since, done_then = self._marks[middle - 1]
        left, stalled = (1 - done) * (latest - since) / (done - done_then), self._clock() - latest
        # It counts down between steps, but a step that is overdue will not end just now.
        return max(left - stalled, stalled)

    def estimate(self) -> str | None:
        """Such as "about 20 seconds left". None for short work."""
        elapsed, left = self.elapsed, self.seconds_left()
        if elapsed < SETTLING_SECONDS or elapsed + (left or 0) < WORTH_TELLING_SECONDS:
            return None
        return f"{_rounded(elapsed)} so far" if left is None else f"{_rounded(left)} left"


def _rounded(seconds: float) -> str:
    if seconds <= 55:
        return f"about {5 * max(math.ceil(seconds / 5), 1)} seconds"
    if seconds < 90 * 60:
        return f"about {counted(round(seconds / 60), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"


def progress_text(doing: str, fraction: float, pace: Pace | None) -> str:
    """As in "Searching: 40%", with the time left once `pace` can tell."""
    estimate = pace and pace.estimate()
    return f"{doing}: {fraction:.0%}" + (f", {estimate}" if estimate else "")
