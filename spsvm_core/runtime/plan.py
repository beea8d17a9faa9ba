"""Long work as independent tasks that report as they go, and how the library and the command run it."""

import hashlib
import pickle
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cached_property, partial
from types import SimpleNamespace
from typing import Any, Generic, TypeVar
from weakref import WeakKeyDictionary

from joblib import Parallel, delayed, effective_n_jobs
from sklearn.exceptions import ConvergenceWarning

from spsvm_core.errors import InputError
from spsvm_core.runtime.forked import run_forked
from spsvm_core.runtime.interrupts import MAY_FORK, children_ignore_ctrl_c
from spsvm_core.runtime.threads import one_thread
from spsvm_core.tables import Dataset

T = TypeVar("T")
PlanTask = Callable[[], Iterator[Any]]
CONNECT_SECONDS = 10
_DIGESTS: WeakKeyDictionary[Dataset, str] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Plan(Generic[T]):
    # Picklable (a partial of a module-level generator function) and deterministic: a task may be rerun.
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


@contextmanager
def quiet_solvers() -> Iterator[None]:
    """Each fit's gap travels in its result, and is reported once from there."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def _items_of(task: PlanTask) -> Iterator[Any]:
    with one_thread(), quiet_solvers():
        yield from task()


def _drain(task: PlanTask) -> list[Any]:
    return list(_items_of(task))


def run_tasks(
    tasks: Sequence[PlanTask], n_jobs: int | None, on_items: Callable[[int], None] = lambda _: None
) -> Generator[list[Any], None, None]:
    """Each task's items, in order. In the command, `on_items` hears how many have arrived meanwhile."""
    n_processes = effective_n_jobs(n_jobs)
    if MAY_FORK.get():
        yield from run_forked([partial(_items_of, task) for task in tasks], n_processes, on_items)
        return
    with nullcontext() if n_processes == 1 else children_ignore_ctrl_c():
        results = Parallel(n_jobs=n_jobs, return_as="generator")(map(delayed(_drain), tasks))
    yield from results


def execute(
    plan: Plan[T],
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float], None] | None = None,
    so_far: Callable[[T], None] | None = None,
) -> T:
    """Run through joblib, or on the Dask cluster at `scheduler`.

    After each task, `progress` gets the fraction done, and `so_far` the result as it stands.
    """
    items: list[list[Any]] = [[] for _ in plan.tasks]
    done = 0.0

    def report(fraction: float) -> None:
        nonlocal done
        done = max(done, min(fraction, 1.0))
        if progress is not None:
            progress(done)

    with ExitStack() as stack:
        results: Iterator[list[Any]]
        if scheduler is None:
            running = run_tasks(plan.tasks, n_jobs, lambda count: report(count / max(plan.total, 1)))
            results = stack.enter_context(closing(running))
        else:
            results = _on_cluster(stack.enter_context(_dask_client(scheduler)), plan.tasks)
        for index, result in enumerate(results):
            items[index] = result
            report((index + 1) / len(items))
            if so_far is not None:
                so_far(plan.combine(items))
    return plan.combine(items)


def _on_cluster(client: Any, tasks: Sequence[PlanTask]) -> Iterator[list[Any]]:
    # Not through joblib's Dask back end, which runs the work here when the cluster has a single core.
    try:
        if not client.ncores():
            client.submit(int, pure=False).result(CONNECT_SECONDS)  # wakes a cluster that scales on demand
    except TimeoutError:
        raise InputError(
            f"No worker of the Dask cluster took a task in {CONNECT_SECONDS} s. Start one, or try again."
        ) from None
    return (future.result() for future in client.map(_drain, tasks, pure=False))


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "A Dask cluster needs the optional extra 'cluster'. Install the package with [cluster]."
        ) from None
    try:
        return Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {address!r} ({error}). Start one, or check the address."
        ) from None
