"""Long work on a page: it runs in the shared pool, shows its progress, and can be cancelled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from pages.parts.server.application import pool
from pages.parts.shell import explained_errors
from pages.parts.widgets.text import literal
from spsvm_core.runtime.job import Job
from spsvm_core.runtime.pace import progress_text
from spsvm_core.runtime.plan import Plan

T = TypeVar("T")
POLL_SECONDS = 0.35
HEAVY_BYTES = 2**20
EXPLORATION = "exploration"  # the slot of the current model's path, so that all the pages share one job


@dataclass(eq=False)
class _Slots:
    """A tab's jobs by name. A new job in a slot supersedes the old one."""

    jobs: dict[str, Job[Any]] = field(default_factory=dict)
    stopped: set[str] = field(default_factory=set)

    def clear(self, slot: str) -> None:
        self.stopped.discard(slot)
        if job := self.jobs.pop(slot, None):
            pool().release(job, (self, slot))

    def stop(self, slot: str) -> None:
        """Cancel, but keep what has arrived."""
        if slot in self.jobs:
            self.stopped.add(slot)
            pool().release(self.jobs[slot], (self, slot))

    def clear_all(self) -> None:
        for slot in list(self.jobs):
            self.clear(slot)


@st.cache_resource(scope="session", on_release=_Slots.clear_all, show_spinner=False)
def _slots() -> _Slots:
    return _Slots()


def expect_file(size: int) -> None:
    """A large table will need every core, and a worker takes as long to start as the file does to read."""
    pool().expect_work(is_heavy=size > HEAVY_BYTES)


def request(slot: str, plan: Plan[T]) -> Job[T]:
    """Start the work, unless it is running or done."""
    slots = _slots()
    job = slots.jobs.get(slot)
    if job is None or job.key != plan.key:
        slots.clear(slot)
        job = slots.jobs[slot] = pool().request(plan, (slots, slot))
    return job


def peek(slot: str, plan: Plan[T]) -> T | None:
    """The result, if it is complete."""
    job = request(slot, plan)
    return job.result() if job.state == "done" else None


def wait(slot: str, plan: Plan[T] | None, draw_partial: Callable[[T], None] = lambda _: None) -> T | None:
    """The complete result. Until there is one, show the progress; the page reruns at the end."""
    if plan is None:
        abandon(slot)
        return None
    if (result := peek(slot, plan)) is None:
        follow(slot, plan, lambda partial, finished: None if finished else draw_partial(partial))
        if peek(slot, plan) is not None:
            st.rerun()  # it ended just now, perhaps before the polling began
    return result


def abandon(slot: str) -> None:
    """Cancel a slot's job and forget it."""
    _slots().clear(slot)


def follow(slot: str, plan: Plan[T], draw: Callable[[T, bool], None], *, floating: bool = False) -> None:
    """Call `draw(result, finished)` in a fragment, again and again as the result fills in.

    With `floating`, the progress bar stands at the top right of the page and takes no room.
    """
    job = request(slot, plan)

    def is_running() -> bool:
        return job.state == "running" and slot not in _slots().stopped

    was_running = is_running()

    @st.fragment(run_every=POLL_SECONDS if was_running else None)
    def body() -> None:
        if was_running != is_running() or _slots().jobs.get(slot) is not job:
            st.rerun()  # only a whole run starts or ends the polling
        finished = job.state == "done"
        # Both places are always there, so that what `draw` shows keeps its position and its state.
        status = st.container(key="floating-progress") if floating else st.container()
        failure = st.container()
        with explained_errors():
            if was_running:
                row = status.container(horizontal=True, vertical_alignment="center")
                row.progress(job.progress, progress_text(job.doing, job.progress, job.pace))
                row.button("Cancel", key=f"{slot}-cancel", on_click=_slots().stop, args=(slot,))
            elif not finished:
                if job.error:
                    failure.error(literal(job.error), icon=":material/error:")
                row = status.container(horizontal=True, vertical_alignment="center")
                row.caption(f"Stopped at {job.progress:.0%}.")
                row.button("Try again", key=f"{slot}-retry", on_click=abandon, args=(slot,))
            draw(job.result(), finished)

    body()
