"""Long work as independent tasks that report as they go, and how the library and the command run it."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from joblib import Parallel, delayed
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from spsvm_core.errors import InputError

T = TypeVar("T")
Task = Callable[[], Iterator[Any]]
CONNECT_SECONDS = 10


@dataclass(frozen=True, eq=False)
class Plan(Generic[T]):
    # Picklable (a partial of a module-level generator function) and deterministic: a task may be rerun.
    tasks: Sequence[Task]
    # Makes the result from the items of each task. It is also called on the way, with shorter lists.
    combine: Callable[[list[list[Any]]], T]
    total: int  # how many items to expect, for the progress bar
    together: bool = False  # advance the tasks side by side, not one after another; costs memory


@contextmanager
def quiet_solvers() -> Iterator[None]:
    """Each fit's gap travels in its result, and is reported once from there."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        yield


def _drain(task: Task) -> list[Any]:
    # One BLAS thread everywhere, so that rounding does not depend on n_jobs.
    with threadpool_limits(1), quiet_solvers():
        return list(task())


def execute(
    plan: Plan[T],
    *,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, list[list[Any]]], None] | None = None,
) -> T:
    """Run through joblib, or on the Dask cluster at `scheduler`.

    After each task, `progress` gets the fraction done and the items so far, as `plan.combine` takes them.
    """
    items: list[list[Any]] = [[] for _ in plan.tasks]
    with ExitStack() as stack:
        if scheduler is None:
            results = Parallel(n_jobs=n_jobs, return_as="generator")(delayed(_drain)(t) for t in plan.tasks)
        else:
            results = _on_cluster(stack.enter_context(_dask_client(scheduler)), plan.tasks)
        for index, result in enumerate(results):
            items[index] = result
            if progress is not None:
                progress((index + 1) / len(items), items)
    return plan.combine(items)


def _on_cluster(client: Any, tasks: Sequence[Task]) -> Iterator[list[Any]]:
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
