"""The dashboard's bounded pool of workers, shared fairly among its users, and its cache of results."""

import logging
import math
import pickle
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, wait
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from joblib import cpu_count

from spsvm_core.errors import InputError
from spsvm_core.memory import release_freed_memory
from spsvm_core.runtime.job import Job
from spsvm_core.runtime.pace import Pace
from spsvm_core.runtime.worker import WORKER_DIED, ProcessWorker

if TYPE_CHECKING:
    from spsvm_core.runtime.plan import Plan

T = TypeVar("T")
MAX_CORES = 6
CACHE_BYTES = 256 * 2**20
CACHE_ENTRIES = 64
JOBS_PER_WORKER = 4
TASKS_TOGETHER = 12
SLOW_SLICE_SECONDS = 2.0
GRACE_SECONDS = 1.0  # a cancelled slice gets this long to end before its process is killed
PATIENCE_SECONDS = 1.0  # a job is given this long before a worker is started for its sake
IDLE_SECONDS = 30.0  # after which a worker is let go, since each holds about 150 MB
LAST_IDLE_SECONDS = 600.0  # the last one stays longer, since a new one takes seconds to start


@dataclass(eq=False)
class _OpenTask:
    job: Job[Any]
    index: int
    number: int | None = None  # by which its worker knows it, once it has started


@dataclass(eq=False)
class _Slot:
    """A place for a worker, and the tasks that it holds."""

    state: Literal["empty", "starting", "ready"] = "empty"
    worker: ProcessWorker | None = None
    worked_at: float = 0.0
    tasks: list[_OpenTask] = field(default_factory=list)

    def jobs(self) -> set[Job[Any]]:
        return {task.job for task in self.tasks}

    def is_slow(self) -> bool:
        return any(task.job.slow for task in self.tasks)


class Pool:
    """A job uses at most `cores` workers, and there may be one more, so a heavy job leaves room for others.

    Workers start when they are needed, and go when they are idle.
    """

    def __init__(self, cores: int | None = None, cache_bytes: int = CACHE_BYTES) -> None:
        self._cores = cores or min(cpu_count(), MAX_CORES)
        self._cache_bytes = cache_bytes
        self._changed = threading.Condition()
        self._running: dict[Hashable, Job[Any]] = {}
        self._done: OrderedDict[Hashable, Job[Any]] = OrderedDict()
        self._closed = False
        self._start_seconds = 0.0  # how long the latest worker took to start
        self._expected_from = self._expected_until = self._heavy_until = 0.0
        self._slots = [_Slot() for _ in range(self._cores + 1)]
        self._threads = [threading.Thread(target=self._serve, args=(x,), daemon=True) for x in self._slots]
        for thread in self._threads:
            thread.start()

    def expect_work(self, after: float = 0.0, is_heavy: bool = False) -> None:
        """Have one worker ready for a while. If there is none, it starts `after` these seconds.

        For heavy work there is one for each core at once, which stays as long as an idle worker does.
        """
        with self._changed:
            now = time.monotonic()
            if is_heavy:
                self._heavy_until = now + IDLE_SECONDS
            if now > self._expected_until:
                self._expected_from = now + after
            self._expected_until = now + after + LAST_IDLE_SECONDS
            self._changed.notify_all()

    def adopt(self, plan: "Plan[Any]", items: list[list[Any]]) -> None:
        """Cache the result of items that were solved earlier."""
        self._store(Job(plan), plan.combine(items))

    def request(
        self, plan: "Plan[T]", owner: Hashable, on_items: Callable[[list[list[Any]]], None] | None = None
    ) -> Job[T]:
        """The job for the plan's key: cached, running or new. A new one gives `on_items` all its items."""
        key = plan.key
        with self._changed:
            if job := self._join(key, owner):
                return job
            job = Job(plan)
            if not plan.tasks:
                job.finish(plan.combine([]))
                return job
            job.owners.add(owner)
            job.on_items = on_items
            self._running[key] = job
            self.expect_work()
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

    def _ready(self) -> list[_Slot]:
        return [slot for slot in self._slots if slot.state == "ready"]

    def _workers_for(self, job: Job[Any]) -> int:
        """Several only if it goes on well after they have started. Its first steps mislead as to that."""
        if job.pace is None or job.pace.elapsed < max(PATIENCE_SECONDS, self._start_seconds / 2):
            return time.monotonic() - job.asked_at > PATIENCE_SECONDS
        left = job.pace.seconds_left()
        return min(self._cores, job.unfinished) if left is None or left > self._start_seconds else 1

    def _lacks_a_worker(self) -> bool:
        now = time.monotonic()
        is_expected = self._expected_from <= now < self._expected_until
        expected = self._cores if now < self._heavy_until else is_expected
        wanted = max(sum(map(self._workers_for, self._running.values())), bool(self._running), expected)
        return sum(slot.state != "empty" for slot in self._slots) < wanted

    def _is_spare(self, slot: _Slot) -> bool:
        now = time.monotonic()
        is_expected = now < self._heavy_until or (len(self._ready()) == 1 and now < self._expected_until)
        return not self._running and not is_expected and now - slot.worked_at > IDLE_SECONDS

    def _share(self, job: Job[Any]) -> int:
        """How many of a job's tasks one worker holds."""
        at_once = min(len(job.items), TASKS_TOGETHER) if job.plan and job.plan.together else 1
        return math.ceil(at_once / min(self._cores, len(self._ready())))

    def _hand_over(self, slot: _Slot) -> None:
        """To a worker that came late. It redoes their items so far, which pays only early in a job."""
        if all(other.tasks for other in self._ready()):
            return
        for job in slot.jobs():
            surplus = [task for task in slot.tasks if task.job is job][self._share(job) :]
            if surplus and job.progress < 0.5:
                job.waiting.extendleft(task.index for task in surplus)
                self._drop(slot, surplus)

    def _may_open(self, slot: _Slot, job: Job[Any]) -> bool:
        if not job.waiting or job.plan is None:
            return False
        if held := sum(task.job is job for task in slot.tasks):
            return held < self._share(job)
        slots_used = sum(job in other.jobs() for other in self._slots)
        if not slot.tasks:
            return slots_used < self._cores
        # Share a worker only when none is free, and then not behind long solves if that can be helped.
        if slots_used or len(slot.jobs()) >= JOBS_PER_WORKER or not all(x.tasks for x in self._ready()):
            return False
        return not slot.is_slow() or all(other.is_slow() for other in self._ready())

    def _next_task(self, slot: _Slot) -> _OpenTask | None:
        if stale := [task for task in slot.tasks if task.job.state != "running"]:
            self._drop(slot, stale)
        self._hand_over(slot)
        jobs = [job for job in self._running.values() if job in slot.jobs() or self._may_open(slot, job)]
        if not jobs:
            return None
        job = min(jobs, key=lambda job: job.seconds)  # the least served first, so that short jobs stay short
        if self._may_open(slot, job):
            slot.tasks.append(_OpenTask(job, job.waiting.popleft()))
            self._changed.notify_all()
            return slot.tasks[-1]
        return min((task for task in slot.tasks if task.job is job), key=lambda t: len(job.items[t.index]))

    def _drop(self, slot: _Slot, tasks: list[_OpenTask]) -> None:
        assert slot.worker is not None
        slot.worker.forget([task.number for task in tasks if task.number is not None])
        slot.tasks = [task for task in slot.tasks if task not in tasks]
        self._changed.notify_all()

    def _serve(self, slot: _Slot) -> None:
        while not self._closed:
            self._start_when_needed(slot)
            while slot.state == "ready" and self._serve_once(slot):
                pass
            self._end_worker(slot)

    def _pause(self) -> None:
        """Until something changes, or the time alone may have changed what is needed."""
        is_still = time.monotonic() > self._expected_until and not self._ready()
        self._changed.wait(0.2 if self._running else None if is_still else 1.0)

    def _start_when_needed(self, slot: _Slot) -> None:
        with self._changed:
            while not self._closed and not self._lacks_a_worker():
                self._pause()
            if self._closed:
                return
            slot.state = "starting"
        began = time.monotonic()
        try:
            slot.worker = ProcessWorker()
            while not wait([slot.worker.ready], timeout=0.1).done:
                if self._closed:
                    return
            slot.worker.ready.result()
        except (BrokenExecutor, OSError):
            with self._changed:
                self._expected_until = 0.0
                for job in [] if self._ready() else list(self._running.values()):
                    self._fail(job, WORKER_DIED)
            time.sleep(PATIENCE_SECONDS)  # or it would be tried again without a break
            return
        with self._changed:
            slot.state, slot.worked_at = "ready", time.monotonic()
            self._start_seconds = slot.worked_at - began
        release_freed_memory()

    def _serve_once(self, slot: _Slot) -> bool:
        """Whether the worker is to stay."""
        with self._changed:
            while not self._closed and (task := self._next_task(slot)) is None:
                if self._is_spare(slot):
                    slot.state = "empty"
                    return False
                self._pause()
            if self._closed or task is None:
                return False
        try:
            self._run_slice(slot, task)
        except BrokenExecutor:
            self._fail(task.job, WORKER_DIED)
            return False
        except InputError as error:
            self._fail(task.job, str(error))
        except MemoryError:
            self._fail(task.job, "This needs more memory than is free. Use fewer rows, columns or folds.")
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            self._fail(task.job, f"Solving failed ({type(error).__name__}: {error}). Try other settings.")
        slot.worked_at = time.monotonic()
        return True

    def _run_slice(self, slot: _Slot, task: _OpenTask) -> None:
        job, began = task.job, time.monotonic()
        plan = job.plan
        assert plan is not None and slot.worker is not None
        pace = job.pace = job.pace or Pace()
        if task.number is not None:
            future = slot.worker.advance(task.number)
        else:
            try:
                task.number, future = slot.worker.start(plan.tasks[task.index], len(job.items[task.index]))
            except BrokenExecutor:
                self._end_worker(slot)  # it died while idle, and nothing was lost
                return
        wanted_at = began
        while not wait([future], timeout=0.1).done:
            now = time.monotonic()
            job.slow = job.slow or now - began > SLOW_SLICE_SECONDS
            if job.state == "running":
                wanted_at = now
            elif self._closed or now - wanted_at > GRACE_SECONDS:
                self._end_worker(slot)
                return
        items, ended = future.result()
        with self._changed:
            job.items[task.index] += items
            pace.note(job.progress)
            job.seconds += time.monotonic() - began
            job.slow = time.monotonic() - began > SLOW_SLICE_SECONDS
            if not ended:
                return
            self._drop(slot, [task])
            job.unfinished -= 1
            if job.unfinished:
                return
        complete = job.items
        self._store(job, plan.combine(complete))
        if job.on_items is not None:
            job.on_items(complete)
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

    def _end_worker(self, slot: _Slot) -> None:
        """The tasks that the process held start again, and skip the items that they have sent."""
        if slot.worker is not None:
            slot.worker.kill()
        with self._changed:
            slot.state, slot.worker = "empty", None
            for task in slot.tasks:
                task.job.waiting.appendleft(task.index)
            slot.tasks = []
            self._changed.notify_all()
