"""The dashboard's bounded pool of workers, shared fairly among its users, and its cache of results."""

import itertools
import logging
import math
import pickle
import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from concurrent.futures import BrokenExecutor, wait
from dataclasses import dataclass, field
from typing import Any, TypeVar

from joblib import cpu_count

from spsvm_core.errors import InputError
from spsvm_core.execution.job import Job
from spsvm_core.execution.plan import Plan
from spsvm_core.execution.worker import Worker
from spsvm_core.memory import release_freed_memory

T = TypeVar("T")
MAX_CORES = 6
CACHE_BYTES = 256 * 2**20
CACHE_ENTRIES = 64
JOBS_PER_WORKER = 4
TASKS_TOGETHER = 12
SLOW_SLICE_SECONDS = 2.0
GRACE_SECONDS = 1.0  # a cancelled slice gets this long to end before its process is killed
WORKER_DIED = "The process that was solving this stopped, perhaps for lack of memory. Try again."


@dataclass(eq=False)
class _OpenTask:
    job: Job[Any]
    index: int
    number: int
    started: bool = False


@dataclass(eq=False)
class _Lane:
    """A worker and the tasks that it holds."""

    worker: Worker = field(default_factory=Worker)
    tasks: list[_OpenTask] = field(default_factory=list)

    def jobs(self) -> set[Job[Any]]:
        return {task.job for task in self.tasks}

    def is_slow(self) -> bool:
        return any(task.job.slow for task in self.tasks)


class Pool:
    """A job uses at most `cores` workers, and there is one more, so a heavy job leaves room for others."""

    def __init__(self, cores: int | None = None, cache_bytes: int = CACHE_BYTES) -> None:
        self._cores = cores or min(cpu_count(), MAX_CORES)
        self._cache_bytes = cache_bytes
        self._changed = threading.Condition()
        self._running: dict[Hashable, Job[Any]] = {}
        self._done: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        self._numbers = itertools.count()
        self._closed = False
        self._lanes = [_Lane() for _ in range(self._cores + 1)]
        self._threads = [threading.Thread(target=self._serve, args=(x,), daemon=True) for x in self._lanes]
        for thread in self._threads:
            thread.start()

    def request(self, plan: Plan[T], owner: Hashable) -> Job[T]:
        """The job for the plan's key: cached, running or new."""
        key = plan.key
        with self._changed:
            if job := self._join(key, owner):
                return job
            job = Job(plan)
            if not plan.tasks:
                job.finish(plan.combine([]))
                return job
            job.owners.add(owner)
            self._running[key] = job
            self._changed.notify_all()
            return job

    def release(self, job: Job[Any], owner: Hashable) -> None:
        """A job is cancelled when the last of those who asked for it lets go."""
        with self._changed:
            job.owners.discard(owner)
            if not job.owners and job.state == "running":
                job.state = "cancelled"
                self._retire(job)

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in list(self._running.values()):
                job.state = "cancelled"
                self._retire(job)
            self._changed.notify_all()
        for thread in self._threads:
            thread.join()

    def _join(self, key: Hashable, owner: Hashable) -> Job[Any] | None:
        if key in self._done:
            self._done.move_to_end(key)
            return self._done[key]
        if job := self._running.get(key):
            job.owners.add(owner)
        return job

    def _retire(self, job: Job[Any]) -> None:
        if self._running.get(job.key) is job:
            del self._running[job.key]
        self._changed.notify_all()

    def _may_open(self, lane: _Lane, job: Job[Any]) -> bool:
        if not job.waiting or job.plan is None:
            return False
        held = sum(task.job is job for task in lane.tasks)
        if held:
            at_once = min(len(job.items), TASKS_TOGETHER) if job.plan.together else 1
            return held < math.ceil(at_once / self._cores)
        lanes_used = sum(job in other.jobs() for other in self._lanes)
        if not lane.tasks:
            return lanes_used < self._cores
        # Share a worker only when none is free, and then not behind long solves if that can be helped.
        if lanes_used or len(lane.jobs()) >= JOBS_PER_WORKER or not all(x.tasks for x in self._lanes):
            return False
        return not lane.is_slow() or all(other.is_slow() for other in self._lanes)

    def _next_task(self, lane: _Lane) -> _OpenTask | None:
        if stale := [task for task in lane.tasks if task.job.state != "running"]:
            self._drop(lane, stale)
        jobs = [job for job in self._running.values() if job in lane.jobs() or self._may_open(lane, job)]
        if not jobs:
            return None
        job = min(jobs, key=lambda job: job.seconds)  # the least served first, so that short jobs stay short
        if self._may_open(lane, job):
            lane.tasks.append(_OpenTask(job, job.waiting.popleft(), next(self._numbers)))
            self._changed.notify_all()
            return lane.tasks[-1]
        return min((task for task in lane.tasks if task.job is job), key=lambda t: len(job.items[t.index]))

    def _drop(self, lane: _Lane, tasks: list[_OpenTask]) -> None:
        lane.worker.forget([task.number for task in tasks])
        lane.tasks = [task for task in lane.tasks if task not in tasks]
        self._changed.notify_all()

    def _serve(self, lane: _Lane) -> None:
        while self._serve_once(lane):
            pass
        lane.worker.kill()

    def _serve_once(self, lane: _Lane) -> bool:
        with self._changed:
            while not self._closed and (task := self._next_task(lane)) is None:
                self._changed.wait()
            if self._closed or task is None:
                return False
        try:
            self._run_slice(lane, task)
        except BrokenExecutor:
            self._fail(task.job, WORKER_DIED)
            self._replace_worker(lane)
        except InputError as error:
            self._fail(task.job, str(error))
        except MemoryError:
            self._fail(task.job, "This needs more memory than is free. Use fewer rows, columns or folds.")
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self._fail(task.job, f"Solving failed ({type(error).__name__}: {error}). Try other settings.")
        return True

    def _run_slice(self, lane: _Lane, task: _OpenTask) -> None:
        job, began = task.job, time.monotonic()
        plan = job.plan
        assert plan is not None
        arguments = task.number, None if task.started else plan.tasks[task.index], len(job.items[task.index])
        try:
            future = lane.worker.advance(*arguments)
        except BrokenExecutor:
            if task.started:
                raise
            self._replace_worker(lane)  # it died while idle, and nothing was lost
            return
        task.started = True
        wanted_at = began
        while not wait([future], timeout=0.1).done:
            now = time.monotonic()
            job.slow = job.slow or now - began > SLOW_SLICE_SECONDS
            if job.state == "running":
                wanted_at = now
            elif now - wanted_at > GRACE_SECONDS:
                self._replace_worker(lane)
                return
        items, ended = future.result()
        with self._changed:
            job.items[task.index] += items
            job.seconds += time.monotonic() - began
            job.slow = time.monotonic() - began > SLOW_SLICE_SECONDS
            if not ended:
                return
            self._drop(lane, [task])
            job.unfinished -= 1
            if job.unfinished:
                return
        self._store(job, plan.combine(job.items))
        release_freed_memory()

    def _store(self, job: Job[T], result: T) -> None:
        job.size = len(pickle.dumps(result, protocol=pickle.HIGHEST_PROTOCOL))
        with self._changed:
            job.finish(result)
            self._retire(job)
            self._done[job.key] = job
            while len(self._done) > 1 and (
                len(self._done) > CACHE_ENTRIES
                or sum(x.size for x in self._done.values()) > self._cache_bytes
            ):
                self._done.popitem(last=False)

    def _fail(self, job: Job[Any], message: str) -> None:
        with self._changed:
            if job.state == "running":
                job.error, job.state = message, "failed"
                self._retire(job)

    def _replace_worker(self, lane: _Lane) -> None:
        """The other tasks that the process held start again, and skip the items that they have sent."""
        lane.worker.kill()
        if self._closed:
            return
        lane.worker = Worker()
        with self._changed:
            for task in lane.tasks:
                task.job.waiting.appendleft(task.index)
            lane.tasks = []
            self._changed.notify_all()
