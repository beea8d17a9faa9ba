"""Starting the dashboard and the command, in floors: the time that pandas and scikit-learn take to load."""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import median
from typing import NamedTuple

import pandas as pd
from playwright.sync_api import Browser

from benchmarks.browser import curve_painted_at, watched_page
from benchmarks.markdown import markdown_table
from spsvm_core.locations import DATASETS_DIR
from tests.support import dashboard

RUNS = 3
SPSVM = ("-m", "spsvm_core.cli")
UNTIL_IDLE_SECONDS = 4  # by when the server has started the worker that it keeps ready


class Cost(NamedTuple):
    clock: float
    cpu: float


def _median(costs: list[Cost]) -> Cost:
    return Cost(*map(median, zip(*costs, strict=True)))


def _python(*arguments: object) -> Cost:
    def cpu() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    began, spent = time.monotonic(), cpu()
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
    return Cost(time.monotonic() - began, cpu() - spent)


def _memory(server: dashboard.Server) -> int:
    """Resident bytes. A library's pages count once and in full, whichever other programs share them."""
    own, files = 0, Counter()
    for process in (server.process, *server.process.children()):
        maps = process.memory_maps()
        own += sum(part.anonymous for part in maps)
        files |= Counter({part.path: part.rss - part.anonymous for part in maps})
    return own + files.total()


def _start(browser: Browser, folder: Path, idle_bytes: list[int] | None = None) -> Cost:
    """To the first points of the error curve, in a tab whose cache is empty."""
    page = watched_page(browser)
    began = time.time()
    with page.context, dashboard.running_server(data_folder=str(folder)) as server:
        page.goto(server.url, wait_until="commit")
        waited = curve_painted_at(page, "Wdbc") - began
        cost = Cost(waited, sum(server.process.cpu_times()[:2]) + server.worker_seconds())
        dashboard.wait_until_idle(page)
        if idle_bytes is not None:
            time.sleep(UNTIL_IDLE_SECONDS)
            server.wait_until_quiet()
            idle_bytes.append(_memory(server))
    return cost


def run(data_dir: Path | None) -> str:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled already
    with tempfile.TemporaryDirectory() as name:
        folder, idle_bytes = Path(name), []
        table, model = folder / "small.csv", folder / "model.json"
        pd.read_csv(DATASETS_DIR / "wdbc.csv.gz").sample(100, random_state=0).to_csv(table, index=False)
        fit = (*SPSVM, "fit", table, "--keep", 3)
        _python(*fit, "--model", model)
        commands = [
            ("-c", "import pandas, sklearn.svm"),
            (*SPSVM, "predict", model, table),
            fit,
            (*fit, "--jobs", 2),
        ]
        # In turn, so that a change of load touches all alike.
        rounds = [[_python(*command) for command in commands] for _ in range(RUNS)]
        floor, predicting, alone, in_two = (_median(list(costs)) for costs in zip(*rounds, strict=True))
        with dashboard.chromium("--disable-gpu", "--disable-software-rasterizer") as browser:
            _start(browser, folder, idle_bytes)
            first = _start(browser, folder / "unused")
            later = _median([_start(browser, folder) for _ in range(RUNS)])

    def floors(cost: Cost) -> tuple[str, str]:
        return f"{cost.clock / floor.clock:.2f} floors", f"{cost.cpu / floor.cpu:.2f} floors"

    rows = [
        ("The floor", f"{floor.clock:.2f} s", f"{floor.cpu:.2f} s", ""),
        ("From `spsvm` to the drawn example", *floors(later), "2.5 floors"),
        ("… at the first start, with no stored result", *floors(first), "3 floors"),
        ("`spsvm predict` on 100 labelled rows", *floors(predicting), "0.6 floors"),
        ("`spsvm fit --keep 3` on them", *floors(alone), ""),
        ("… with `--jobs 2`", *floors(in_two), ""),
    ]
    memory = f"The idle server with its worker holds {idle_bytes[0] / 1e6:.0f} MB. The target is 500 MB."
    return f"{markdown_table(('Work', 'By the clock', 'CPU time', 'Target'), rows)}\n\n{memory}"
