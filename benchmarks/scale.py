"""Time and memory of the whole 5-fold view on large tables, and how they grow."""

import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, expect

from benchmarks.markdown import markdown_table
from spsvm_core.analysis.exploration import plan_exploration
from spsvm_core.analysis.settings import Analysis
from spsvm_core.analysis.setup import set_up
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.runtime.plan import execute
from spsvm_core.tables import Table, make_dataset
from tests.support import dashboard
from tests.support.samples import simulated_table

GROWTH = (((2_000, 30), (20_000, 30)), ((100, 2_000), (100, 20_000)))


def _in_the_dashboard(browser: Browser, path: Path) -> tuple[str, ...]:
    with dashboard.running_server() as server:
        page = dashboard.new_page(browser)
        page.goto(f"{server.url}/data")
        server.wait_until_quiet()
        dashboard.upload(page, path)
        began, first, settled, answer, peak = time.monotonic(), None, None, None, 0
        dashboard.go_to(page, "Explore")
        while answer is None or page.get_by_test_id("stProgress").count():
            if first is None and page.get_by_test_id("nu-slider").count():
                first = time.monotonic() - began
            # The button comes once the length is settled and the sentence has its figure.
            if answer is None and page.locator(".live-marks button", has_text="Simplest").count():
                answer = time.monotonic() - began
            if settled is None and (answer or page.get_by_text("That length is settled").count()):
                settled = time.monotonic() - began
            peak = max(peak, server.memory())
            page.wait_for_timeout(250)
        whole = time.monotonic() - began
        expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
        expect(page.get_by_text("could not be proved optimal")).to_have_count(0)
        page.context.close()
    waits = (f"{waited:.1f} s" for waited in (first, settled, answer))
    return *waits, f"{whole:.0f} s", f"{peak / 1e9:.2f} GB"


def _cost(rows: int, columns: int) -> np.ndarray:
    """CPU seconds, and then the peak of traced memory in a run of its own, since tracing slows it."""
    dataset = make_dataset(Table.from_frame(simulated_table(rows, columns)))
    began = time.process_time()
    execute(plan_exploration(dataset, set_up(dataset, Analysis())))
    seconds = time.process_time() - began
    tracemalloc.start()
    execute(plan_exploration(dataset, set_up(dataset, Analysis())))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return np.array([seconds, peak])


def run(data_dir: Path | None) -> str:
    with tempfile.TemporaryDirectory() as name, dashboard.chromium() as browser:
        wide, adult = Path(name) / "wide.parquet", Path(name) / "adult.csv"
        simulated_table(200, 20_000).to_parquet(wide)
        pd.read_csv(DATASETS_DIR / "adult.csv.gz").drop(columns="split").to_csv(adult, index=False)
        files = {"Simulated, dense, 200 × 20,000": wide, "Adult, all 48,842 rows": adult}
        if data_dir is not None:
            files["Dexter, sparse, 300 × 20,000"] = data_dir / "dexter_train.svm.gz"
        views = [(title, *_in_the_dashboard(browser, path)) for title, path in files.items()]
    growth = []
    _cost(100, 10)  # the first run pays for imports
    for small, large in GROWTH:
        ratios = _cost(*large) / _cost(*small)
        growth.append(("{:,} × {:,} → {:,} × {:,}".format(*small, *large), *(f"{r:.1f}×" for r in ratios)))
    header = "Table", "First model", "The list", "Its error", "Whole view", "Peak memory"
    return "\n\n".join(
        [
            markdown_table(header, views),
            markdown_table(("Simulated table", "CPU time", "Peak traced memory"), growth),
        ]
    )
