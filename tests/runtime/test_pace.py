import pytest

from spsvm_core.runtime.pace import Pace, progress_text


def after(marks, now=None):
    times = [0]
    pace = Pace(lambda: times[-1])
    for time, fraction in marks:
        times.append(time)
        pace.note(fraction)
    times.append(now or times[-1])
    return pace


@pytest.mark.parametrize(
    ("marks", "now", "text"),
    [
        ([(1, 0.01)], 1, None),  # too early to tell
        ([(2, 0.25), (4, 0.5)], 4, None),  # 8 s in all
        ([(2, 0.1), (4, 0.2)], 4, "about 20 seconds left"),
        ([(2, 0.1), (4, 0.2)], 6, "about 15 seconds left"),
        ([(1, 0.5), (31, 0.6), (61, 0.7)], 61, "about 2 minutes left"),  # by the dearer steps
        ([(1, 0.9)], 40, "about 40 seconds left"),  # overdue
        ([(144, 0.02)], 144, "about 2 hours left"),
        ([(12, 0.001)], 14, "about 15 seconds so far"),
    ],
)
def test_only_long_work_gets_an_estimate(marks, now, text):
    assert progress_text("Solving", 0.2, after(marks, now)) == "Solving: 20%" + (f", {text}" if text else "")
