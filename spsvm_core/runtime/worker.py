"""One worker process, which holds running tasks and advances them a slice of time at a go."""

import contextlib
import itertools
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from importlib import import_module
from typing import TYPE_CHECKING, Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from spsvm_core.importing import lasting_objects
from spsvm_core.memory import release_freed_memory
from spsvm_core.runtime.interrupts import children_ignore_ctrl_c

if TYPE_CHECKING:  # the server starts a worker before it loads the solvers itself
    from spsvm_core.runtime.plan import PlanTask

SLICE_SECONDS = 0.1
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_running: dict[int, Iterator[Any]] = {}  # lives in the worker process


def _exit_with(parent: psutil.Process) -> None:
    while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
        time.sleep(1)
    os._exit(0)


def _start(parent_id: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # for Windows, where no mask is inherited
    # A server that is killed outright cannot end its workers.
    threading.Thread(target=_exit_with, args=(psutil.Process(parent_id),), daemon=True).start()
    # loky takes a process that has grown for a leak, and replaces it, with the tasks that it holds.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    with lasting_objects():
        import_module("spsvm_core.analysis.exploration")


def _advance(number: int, task: "PlanTask | None", skip: int) -> tuple[list[Any], bool]:
    from spsvm_core.runtime.plan import quiet_solvers

    items = []
    until = time.monotonic() + SLICE_SECONDS
    with quiet_solvers():
        if task is not None:
            _running[number] = itertools.islice(task(), skip, None)
        for item in _running[number]:
            items.append(item)
            if time.monotonic() >= until:
                return items, False
    return items, True


def _forget(numbers: list[int]) -> None:
    for number in numbers:
        _running.pop(number, None)
    release_freed_memory()


class Worker:
    """A process, since the solvers hold the GIL; loky's, since the standard pools rerun the app's script."""

    def __init__(self) -> None:
        self._executor = ProcessPoolExecutor(1, initializer=_start, initargs=(os.getpid(),), env=_ONE_THREAD)
        with children_ignore_ctrl_c():
            self.ready = self._executor.submit(_forget, [])  # done when the imports are

    def advance(self, number: int, task: "PlanTask | None", skip: int) -> "Future[tuple[list[Any], bool]]":
        """More items of task `number`, and whether it ended. Given `task`, starts it past `skip` items."""
        return self._executor.submit(_advance, number, task, skip)

    def forget(self, numbers: list[int]) -> None:
        with contextlib.suppress(RuntimeError):  # a dead process holds nothing
            self._executor.submit(_forget, numbers)

    def kill(self) -> None:
        self._executor.shutdown(wait=True, kill_workers=True)
