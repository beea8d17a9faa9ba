"""The one way in which a task runs: a worker holds it, and advances it a slice of time at a go.

Workers differ only in their executor, which is this process, another one, or a Dask cluster.
"""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib import import_module
from multiprocessing import resource_tracker
from typing import Any

import psutil
from joblib.externals.loky import ProcessPoolExecutor, process_executor
from threadpoolctl import ThreadpoolController

from spsvm_core.importing import lasting_objects
from spsvm_core.memory import release_freed_memory

# Picklable (a partial of a module-level generator function) and deterministic: a task may be rerun.
PlanTask = Callable[[], Iterator[Any]]
Slice = tuple[list[Any], bool]  # more of a task's items, and whether it has ended
SLICE_SECONDS = 0.1
_SENDING_SECONDS = 0.5
WORKER_DIED = "The process that was solving this stopped, perhaps for lack of memory. Try again."
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_numbers = itertools.count()
_paused: dict[int, Iterator[Any]] = {}  # by number, in the process where the tasks run


class Worker:
    """On its own it works in this process, and a slice is done by the time that it is asked for."""

    def __init__(self, executor: Executor | None = None, slice_seconds: float = SLICE_SECONDS) -> None:
        self._executor, self._slice_seconds = executor or _ThisProcess(), slice_seconds

    def start(self, task: PlanTask, skip: int = 0) -> tuple[int, "Future[Slice]"]:
        """A number for the task, and its first slice after `skip` items."""
        number = next(_numbers)
        return number, self._submit(_advance, number, self._slice_seconds, task, skip)

    def advance(self, number: int) -> "Future[Slice]":
        return self._submit(_advance, number, self._slice_seconds)

    def forget(self, numbers: list[int]) -> None:
        """Drop tasks that have not ended."""
        with suppress(RuntimeError):  # a dead process holds nothing
            self._submit(_forget, numbers)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        self._latest = self._executor.submit(function, *arguments)
        return self._latest


class ProcessWorker(Worker):
    """A process can be killed inside a solver's native call, which holds the GIL and ignores Ctrl-C.

    It is loky's, since the standard pools rerun the user's script. A `fork` costs no imports and shares
    memory, but only a program that owns its process may make one. It ends after `idle_seconds` without work.
    """

    def __init__(self, fork: bool = False, idle_seconds: float | None = None) -> None:
        how = {"context": multiprocessing.get_context("fork")} if fork else {"env": _ONE_THREAD}
        self._process = ProcessPoolExecutor(
            1, initializer=_set_up_process, initargs=(os.getpid(),), timeout=idle_seconds, **how
        )
        super().__init__(self._process)
        with _children_ignore_ctrl_c(fork):
            self.ready = self._submit(_forget, [])  # done when the imports are

    def kill(self) -> None:
        # loky prints a traceback if it is stopped with a call that it has not yet sent.
        until = time.monotonic() + _SENDING_SECONDS
        while not (self._latest.running() or self._latest.done()) and time.monotonic() < until:
            time.sleep(0.001)
        self._process.shutdown(wait=True, kill_workers=True)


class _ThisProcess(Executor):
    def submit(self, function: Callable[..., Any], /, *args: Any, **keywords: Any) -> Future[Any]:
        future: Future[Any] = Future()
        future.set_result(function(*args, **keywords))
        return future


@contextmanager
def quiet_solvers() -> Iterator[None]:
    """Each fit's gap travels in its result, and is reported once from there."""
    from sklearn.exceptions import ConvergenceWarning  # the server starts a worker before it loads this

    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        yield


@lru_cache(maxsize=1)
def _numerical_libraries(n_modules: int) -> ThreadpoolController:
    """Finding them takes as long as a small fit, and only an import brings a new one."""
    return ThreadpoolController()


def one_thread() -> Any:
    """A context in which rounding does not depend on the number of cores."""
    return _numerical_libraries(len(sys.modules)).limit(limits=1)


def _advance(number: int, seconds: float, task: PlanTask | None = None, skip: int = 0) -> Slice:
    items, until = [], time.monotonic() + seconds
    with quiet_solvers(), one_thread():
        running = _paused.pop(number) if task is None else itertools.islice(task(), skip, None)
        for item in running:
            items.append(item)
            if time.monotonic() >= until:
                _paused[number] = running
                return items, False
    return items, True


def _forget(numbers: list[int]) -> None:
    for number in numbers:
        _paused.pop(number, None)
    release_freed_memory()


def _set_up_process(parent_id: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # for Windows, where no mask is inherited
    # A parent that is killed outright cannot end its workers.
    threading.Thread(target=_exit_with, args=(psutil.Process(parent_id),), daemon=True).start()
    # loky takes a process that has grown for a leak, and replaces it, with the tasks that it holds.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    with lasting_objects():
        import_module("spsvm_core.analysis.exploration")


def _exit_with(parent: psutil.Process) -> None:
    while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
        time.sleep(1)
    os._exit(0)


@contextmanager
def _children_ignore_ctrl_c(fork: bool) -> Iterator[None]:
    """Ctrl-C reaches every process of a terminal, even as it imports. Only ours should act on it."""
    if sys.platform == "win32":
        yield
        return
    if not fork:
        resource_tracker.ensure_running()  # starting it would lift the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
