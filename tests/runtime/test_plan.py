import os
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from spsvm_core import InputError
from spsvm_core.importing import OWNS_PROCESS
from spsvm_core.runtime.plan import run_tasks

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="the command forks only on Linux"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]
STUCK_COMMAND = """
import os, sys
from spsvm_core.analysis import exploration
from spsvm_core.cli.main import main
from tests.support.native import block_in_native_code

def stuck(*_, **__):
    os.write(1, f"{os.getpid()}\\n".encode())
    block_in_native_code()

exploration.fit_path = stuck
sys.exit(main())
"""


@pytest.fixture
def in_the_command():
    before = OWNS_PROCESS.set(True)
    yield
    OWNS_PROCESS.reset(before)


def test_items_come_in_the_tasks_order_from_as_many_processes_as_asked(in_the_command):
    def task(number):
        time.sleep(0.1 * (number == 0))
        yield from (number, os.getpid())

    counts = []
    found = run_tasks([partial(task, n) for n in range(5)], 2, on_items=counts.append)
    numbers, ids = zip(*found, strict=True)
    assert numbers == (0, 1, 2, 3, 4) and len(set(ids) - {os.getpid()}) == 2
    assert counts == sorted(counts) and counts[-1] == 10
    assert not any(map(psutil.pid_exists, ids))


def test_a_refusal_and_a_killed_process_each_give_a_message(in_the_command):
    def refuse():
        raise InputError("No such column.")

    with pytest.raises(InputError, match="No such column"):
        list(run_tasks([refuse], 1))
    with pytest.raises(InputError, match="lack of memory"):
        list(run_tasks([lambda: os.kill(os.getpid(), signal.SIGKILL)], 1))


def test_ctrl_c_stops_the_command_inside_a_native_call():
    command = subprocess.Popen(
        [sys.executable, "-c", STUCK_COMMAND, "fit", "datasets/wdbc.csv.gz", "--keep=2"],
        cwd=Path(__file__).parents[2],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        solver = int(command.stdout.readline())
        time.sleep(0.2)
        os.killpg(command.pid, signal.SIGINT)
        said = command.communicate(timeout=60)[1]
    finally:
        command.kill()
    assert (command.returncode, said.splitlines()[-1]) == (130, "spsvm: cancelled.")
    assert "Traceback" not in said
    assert not psutil.pid_exists(solver)
