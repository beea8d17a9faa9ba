"""The command solves in copies of its own process.

A native solver call holds the GIL, and Python acts on Ctrl-C only after it. The command so stays free to
stop, and to print what it has. A copy costs no imports, and shares the table.
"""

import ctypes
import multiprocessing
import os
import signal
import time
import traceback
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from multiprocessing.connection import Connection, wait
from typing import Any

from spsvm_core.errors import InputError
from spsvm_core.runtime.interrupts import ctrl_c_held_back

REPORT_SECONDS = 0.2
_PR_SET_PDEATHSIG = 1
Task = Callable[[], Iterator[Any]]


def run_forked(
    tasks: Sequence[Task], n_processes: int, on_items: Callable[[int], None]
) -> Iterator[list[Any]]:
    """Each task's items, in the tasks' order. `on_items` hears often how many have arrived in all."""
    context = multiprocessing.get_context("fork")
    waiting, processes = deque(range(len(tasks))), []
    items: dict[int, list[Any]] = {index: [] for index in waiting}
    working: dict[Any, int] = {}
    count = 0

    def hand_on(pipe: Connection) -> None:
        if waiting:
            working[pipe] = waiting.popleft()
            pipe.send(working[pipe])

    try:
        for _ in range(min(n_processes, len(tasks))):
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(tasks, theirs, os.getpid()))
            with ctrl_c_held_back(), theirs:
                process.start()
                processes.append((process, ours))
            hand_on(ours)
        for index in range(len(tasks)):
            while index in working.values():
                pipe: Any
                for pipe in wait(list(working), REPORT_SECONDS):
                    arrived, ended = _receive(pipe)
                    items[working[pipe]] += arrived
                    count += len(arrived)
                    if ended:
                        del working[pipe]
                        hand_on(pipe)
                on_items(count)
            yield items.pop(index)
    finally:
        for process, _ in processes:
            process.kill()
        for process, pipe in processes:
            process.join()
            pipe.close()


def _receive(pipe: Connection) -> tuple[list[Any], bool]:
    try:
        message = pipe.recv()
    except (EOFError, OSError):
        raise InputError(
            "The process that was solving this stopped, perhaps for lack of memory. "
            "Use fewer rows, columns or jobs."
        ) from None
    if isinstance(message, Exception):
        raise message
    return message


def _work(tasks: Sequence[Task], pipe: Connection, parent_id: int) -> None:
    # A command that is killed outright cannot end its copies.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL))
    while os.getppid() == parent_id:
        task, items, sent_at = tasks[pipe.recv()], [], 0.0
        try:
            for item in task():
                items.append(item)
                if time.monotonic() - sent_at > REPORT_SECONDS:
                    pipe.send((items, False))
                    items, sent_at = [], time.monotonic()
            pipe.send((items, True))
        except Exception as error:
            error.add_note(traceback.format_exc())
            pipe.send(error)
