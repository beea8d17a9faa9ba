import os
import signal
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from spsvm_core import InputError
from spsvm_core.runtime import pool as pool_module
from spsvm_core.runtime.plan import Plan
from spsvm_core.runtime.pool import Pool
from spsvm_core.runtime.worker import ProcessWorker
from tests.support.native import block_in_native_code


@pytest.fixture(scope="module")
def pool():
    running = Pool(cores=1, cache_bytes=10_000)
    yield running
    running.close()


def plan_of(name, *tasks):
    return Plan(tasks, lambda items: items, total=3 * len(tasks), together=True, inputs=name)


def until(condition):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished(job):
    until(lambda: job.state != "running")
    return job


def stuck_task():
    """Tells its process, and then holds it as a long solve does. Local, so that it is pickled by value."""

    def task():
        time.sleep(0.15)
        yield os.getpid()
        block_in_native_code()

    return task


def process_of(job):
    until(lambda: job.result()[0])
    return psutil.Process(job.result()[0][0])


def test_a_result_is_shared_and_cached(pool):
    plan = plan_of("shared", partial(iter, [1, 2, 3]), partial(iter, [4]))
    job = finished(pool.request(plan, "a"))
    assert (job.state, job.progress, job.result()) == ("done", 1, [[1, 2, 3], [4]])
    assert pool.request(plan_of("shared", pytest.fail), "b") is job


def test_the_cache_is_bounded(pool):
    def result_of(number):
        return finished(pool.request(plan_of(number, partial(iter, [bytes(4000)])), "a"))

    first, _, last = map(result_of, range(3))
    assert result_of(2) is last
    assert result_of(0) is not first


def test_a_heavy_job_leaves_room_and_ends_with_its_last_owner(pool):
    heavy = pool.request(plan_of("heavy", stuck_task()), "a")
    assert pool.request(plan_of("heavy", pytest.fail), "b") is heavy
    process = process_of(heavy)
    until(lambda: heavy.slow)
    assert finished(pool.request(plan_of("light", partial(iter, [1])), "c")).result() == [[1]]
    pool.release(heavy, "a")
    assert heavy.state == "running"
    pool.release(heavy, "b")
    until(lambda: not process.is_running())
    assert (heavy.state, heavy.result()[0]) == ("cancelled", [process.pid])


def test_a_killed_worker_gives_a_message_and_a_retry_works(pool):
    job = pool.request(plan_of("killed", stuck_task()), "a")
    process_of(job).kill()
    assert (finished(job).state, job.error) == ("failed", pool_module.WORKER_DIED)
    assert finished(pool.request(plan_of("killed", partial(iter, [1])), "a")).result() == [[1]]


def test_a_job_that_shared_a_cancelled_job_s_worker_loses_and_repeats_nothing(pool):
    def counting():
        for number in range(12):
            time.sleep(0.11)
            yield number

    others = [pool.request(plan_of(("count", i), counting), "a") for i in range(2)]
    until(lambda: all(job.result()[0] for job in others))
    stuck = pool.request(plan_of("stuck", stuck_task()), "b")
    process_of(stuck)
    time.sleep(0.4)
    pool.release(stuck, "b")
    assert [finished(job).result() for job in others] == [[list(range(12))]] * 2


def workers():
    with suppress(psutil.NoSuchProcess):
        return {child.pid for child in psutil.Process().children() if "Loky" in " ".join(child.cmdline())}
    return workers()


def test_workers_come_for_long_work_and_go_when_idle(monkeypatch, tmp_path):
    monkeypatch.setattr(pool_module, "IDLE_SECONDS", 0.1)

    def waiting():
        for number in range(100_000):
            if (tmp_path / "go").exists() and number >= 3:
                return
            time.sleep(0.05)
            yield number, os.getpid()

    others, own = workers(), Pool(cores=2)
    try:
        assert workers() <= others
        finished(own.request(plan_of("short", partial(iter, [1])), "a"))
        assert len(workers() - others) == 1

        job = own.request(Plan([waiting] * 2, list, 200_000, together=True, inputs="long"), "a")
        until(lambda: len({task[-1][1] for task in job.result() if task}) == 2)
        until(lambda: " left" in (job.pace.estimate() or ""))
        (tmp_path / "go").touch()
        for task in finished(job).result():
            assert [number for number, _ in task] == list(range(len(task)))

        until(lambda: len(workers() - others) == 1)
        monkeypatch.setattr(pool_module, "LAST_IDLE_SECONDS", 0)
        own.expect_work()
        until(lambda: workers() <= others)
    finally:
        own.close()


def test_heavy_work_is_awaited_with_a_worker_for_each_core():
    others, own = workers(), Pool(cores=2)
    try:
        own.expect_work(after=60, is_heavy=True)
        until(lambda: len(workers() - others) == 2)
    finally:
        own.close()


def test_adopted_items_need_no_solving(pool):
    plan = plan_of("adopted", pytest.fail)
    pool.adopt(plan, [[1, 2]])
    assert pool.request(plan, "a").result() == [[1, 2]]


def test_bad_input_in_a_task_is_its_message(pool):
    def refuse():
        raise InputError("No such column.")

    assert finished(pool.request(plan_of("bad", refuse), "a")).error == "No such column."


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_a_worker_ignores_ctrl_c_from_its_start():
    def task():
        yield os.getpid()

    before, worker = set(psutil.Process().children()), ProcessWorker()
    try:
        new = set(psutil.Process().children()) - before
        (process,) = [child for child in new if "tracker" not in " ".join(child.cmdline())]
        for _ in range(2):  # as it imports, and as it waits
            process.send_signal(signal.SIGINT)
            assert worker.start(task)[1].result()[0] == [process.pid]
    finally:
        worker.kill()
