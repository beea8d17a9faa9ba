"""Long work as independent tasks that report as they go, and how the library and the command run it."""

import hashlib
import math
import pickle
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from joblib import effective_n_jobs

from spsvm_core.errors import InputError
from spsvm_core.importing import OWNS_PROCESS
from spsvm_core.runtime.worker import WORKER_DIED, PlanTask, ProcessWorker, Slice, Worker
from spsvm_core.tables import Dataset

T = TypeVar("T")
CONNECT_SECONDS = 10
REPORT_SECONDS = 0.2
SPARE_SECONDS = 300
_spare: list[ProcessWorker] = []
_inherited: list[PlanTask] = []  # a fork finds its tasks here, so the table is not copied
_DIGESTS: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Plan(Generic[T]):
    tasks: Sequence[PlanTask]
    # Makes the result from the items of each task. It is also called on the way, with shorter lists.
    combine: Callable[[list[list[Any]]], T]
    total: int  # how many items to expect, for the progress bar
    together: bool = False  # advance the tasks side by side, not one after another; costs memory
    doing: str = "Solving"
    inputs: Any = None  # all that the result depends on, if that is not just the tasks

    @cached_property
    def key(self) -> str:
        """Made from the work itself, so that no setting can be forgotten."""
        datasets = {Dataset: lambda dataset: (str, (_dataset_digest(dataset),))}
        return _digest(self.tasks if self.inputs is None else self.inputs, datasets)


def _digest(value: Any, stand_ins: Any) -> str:
    digest = hashlib.sha256()
    pickler = pickle.Pickler(SimpleNamespace(write=digest.update), pickle.HIGHEST_PROTOCOL)
    pickler.dispatch_table = stand_ins
    pickler.fast = True  # no memo, which would tell equal values from identical ones
    pickler.dump(value)
    return digest.hexdigest()


def _dataset_digest(dataset: Dataset) -> str:
    if dataset not in _DIGESTS:
        _DIGESTS[dataset] = _digest(dataset, {})
    return _DIGESTS[dataset]


def execute(
    plan: Plan[T],
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
    so_far: Callable[[T], None] | None = None,
) -> T:
    """Run a plan to its end, in `n_jobs` processes or on the Dask cluster at `scheduler`.

    `progress` often gets the fraction done. After each task, `so_far` gets the result as it stands.
    """
    items: list[list[Any]] = [[] for _ in plan.tasks]
    done = 0.0

    def report(fraction: float) -> None:
        nonlocal done
        done = max(done, min(fraction, 1.0))
        if progress is not None:
            progress(done)

    running = run_tasks(plan.tasks, n_jobs, scheduler, lambda count: report(count / max(plan.total, 1)))
    with closing(running):
        for index, found in enumerate(running):
            items[index] = found
            report((index + 1) / len(items))
            if so_far is not None:
                so_far(plan.combine(items))
    return plan.combine(items)


def run_tasks(
    tasks: Sequence[PlanTask],
    n_jobs: int | None,
    scheduler: str | None = None,
    on_items: Callable[[int], None] = lambda count: None,
) -> Generator[list[Any], None, None]:
    """Each task's items, in the tasks' order. `on_items` often hears how many have arrived in all."""
    count = min(effective_n_jobs(n_jobs), len(tasks))
    if scheduler is not None:
        with _dask_client(scheduler) as client:
            # The cluster does the queueing, and might put a task's next slice on another machine.
            worker = Worker(client.get_executor(pure=False), slice_seconds=math.inf)
            yield from _run_on([worker] * len(tasks), tasks, on_items)
    elif OWNS_PROCESS.get() and sys.platform == "linux":
        # The command forks even for one job, to stay free to act on Ctrl-C. Elsewhere a fork is not safe.
        _inherited[:] = tasks
        forks = [ProcessWorker(fork=True) for _ in range(count)]
        try:
            yield from _run_on(forks, [partial(_inherited_task, i) for i in range(len(tasks))], on_items)
        finally:
            for fork in forks:
                fork.kill()
    elif count > 1:
        with _processes(count) as workers:
            yield from _run_on(workers, tasks, on_items)
    else:
        yield from _run_on([Worker()], tasks, on_items)


def _run_on(
    workers: Sequence[Worker], tasks: Sequence[PlanTask], on_items: Callable[[int], None]
) -> Iterator[list[Any]]:
    free, waiting = list(workers), deque(enumerate(tasks))
    items: list[list[Any]] = [[] for _ in tasks]
    ended: set[int] = set()
    slices: dict[Future[Slice], tuple[Worker, int, int]] = {}  # its worker, its task, and that task's number
    try:
        for wanted in range(len(tasks)):
            while wanted not in ended:
                while free and waiting:
                    worker, (index, task) = free.pop(), waiting.popleft()
                    number, first = worker.start(task)
                    slices[first] = worker, index, number
                for future in wait(slices, REPORT_SECONDS, FIRST_COMPLETED).done:
                    worker, index, number = slices.pop(future)
                    arrived, has_ended = future.result()
                    items[index] += arrived
                    if has_ended:
                        ended.add(index)
                        free.append(worker)
                    else:
                        slices[worker.advance(number)] = worker, index, number
                on_items(sum(map(len, items)))
            yield items[wanted]
    except BrokenExecutor:
        raise InputError(WORKER_DIED) from None
    finally:
        for worker, _, number in slices.values():
            worker.forget([number])


def _inherited_task(index: int) -> Iterator[Any]:
    return _inherited[index]()


@contextmanager
def _processes(count: int) -> Iterator[list[ProcessWorker]]:
    """They take seconds to start, so those that finish their work are kept for the next plan."""
    workers = [_spare.pop() if _spare else ProcessWorker(idle_seconds=SPARE_SECONDS) for _ in range(count)]
    try:
        yield workers
    except BaseException:
        for worker in workers:
            worker.kill()
        raise
    _spare.extend(workers)


@contextmanager
def _dask_client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A Dask cluster needs the optional extra 'cluster'. Install the package with [cluster]."
        ) from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {address!r} ({error}). Start one, or check the address."
        ) from None
    with client:
        try:
            if not client.ncores():  # a task wakes a cluster that scales on demand
                client.submit(int, pure=False).result(CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"No worker of the Dask cluster took a task in {CONNECT_SECONDS} s. Start one, or try again."
            ) from None
        yield client
