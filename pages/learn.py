"""Learn: short lessons, each one question and one slider."""

import contextlib
import time
from typing import Any

import streamlit as st

from pages.parts.learn import layout
from pages.parts.learn.state import follow_link
from pages.parts.widgets.live import live_view
from pages.parts.workspace import jobs
from pages.parts.workspace.session import current
from spsvm_core.studies.lessons import LESSONS, margin, plan_lesson

# A lesson is usually solved within this, and so replaces the last with no progress bar in between.
PATIENCE_SECONDS = 2.0

workspace = current()
state = follow_link(workspace)
number, knob = state.number, state.mode.knob


def move_slider(index: int) -> None:
    state.values[number, knob] = knob.values[index]


def move_points(classes: Any) -> None:
    with contextlib.suppress(ValueError):  # the last good points are then drawn again
        state.points = margin.checked_points(classes)


plan = plan_lesson(number, state.setting)
job = jobs.request("lesson", plan)
deadline = time.monotonic() + PATIENCE_SECONDS
while job.state == "running" and time.monotonic() < deadline:
    time.sleep(0.01)

layout.show_heading(workspace, state)
layout.show_prompt(state)
if job.state == "done" and (view := job.result()):
    index = knob.values.index(state.value)
    live_view(view, key=f"learn-view-{number}", index=index, on_move=move_slider, on_edit=move_points)
    if number + 1 in LESSONS:
        jobs.request("next lesson", plan_lesson(number + 1, state.setting_of(number + 1)))
else:
    jobs.follow("lesson", plan, lambda view, finished: st.rerun() if finished else None)
