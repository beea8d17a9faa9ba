"""What a person at the dashboard waits for, in Chromium."""

import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import Browser, Page, expect

from benchmarks.markdown import markdown_table
from spsvm_core.locations import DATASETS_DIR
from spsvm_core.studies.lessons import LESSONS
from tests.support import dashboard
from tests.support.samples import simulated_table

# From the input event to the first task after the frame that shows it.
WATCH_PAINTS = """() => {
    window.paints = [];
    addEventListener('input', (event) => requestAnimationFrame(() => {
        const channel = new MessageChannel();
        channel.port1.onmessage = () => window.paints.push(performance.now() - event.timeStamp);
        channel.port2.postMessage(0);
    }), true);
}"""
# The tab notes the time itself, since it answers late while it draws the charts below the fold.
WATCH_CURVES = """{
    window.curves = {};
    setInterval(() => {
        if (!document.querySelector('.live-chart[data-drawn] .js-plotly-plot')?.data[1].y.length) return;
        const title = document.querySelector('h1')?.textContent;
        requestAnimationFrame(() => setTimeout(() => (window.curves[title] ??= Date.now() / 1000)));
    }, 10);
}"""
CURVE_TIME = "(title) => Object.entries(window.curves).find(([shown]) => shown.includes(title))?.[1]"
HAS_LESSON = "(number) => document.querySelector(`.st-key-learn-view-${number} .live-chart[data-drawn]`)"


def _drag(page: Page) -> str:
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    dashboard.wait_until_idle(page)
    page.evaluate(WATCH_PAINTS)
    points = dashboard.slider_points(page)
    page.mouse.move(*points[0])
    page.mouse.down()
    for point in (points + points[::-1]) * 2:
        page.mouse.move(*point)
        page.wait_for_timeout(20)
    page.mouse.up()
    median, high = np.percentile(page.evaluate("window.paints"), [50, 95])
    return f"{median:.0f} ms, {high:.0f} ms"


def watched_page(browser: Browser) -> Page:
    page = dashboard.new_page(browser)
    page.add_init_script(WATCH_CURVES)
    return page


def curve_painted_at(page: Page, title: str) -> float:
    return page.wait_for_function(CURVE_TIME, arg=title, polling=20).json_value()


def _seconds_to_curve(page: Page, title: str, since: float) -> str:
    return f"{curve_painted_at(page, title) - since:.1f} s"


def _first_curve(page: Page, path: Path) -> str:
    dashboard.upload(page, path)
    began = time.time()
    dashboard.go_to(page, "Explore")
    waited = _seconds_to_curve(page, path.name.split(".")[0], began)
    dashboard.wait_until_idle(page)
    return waited


def _slowest_lesson(page: Page) -> str:
    seconds = []
    for number in LESSONS:
        began = time.time()
        if number == 1:
            dashboard.go_to(page, "Learn")
        else:
            page.get_by_role("button", name="Next").click()
        page.wait_for_function(HAS_LESSON, arg=number, polling=20)
        seconds.append(time.time() - began)
    return f"{max(seconds):.1f} s"


def run(data_dir: Path | None) -> str:
    rows = []
    with dashboard.running_server() as server, dashboard.chromium() as browser:
        server.wait_until_quiet()
        page = watched_page(browser)
        began = time.time()
        page.goto(server.url, wait_until="commit")
        rows.append(
            (
                "Landing example drawn, from the request, with an empty browser cache",
                "3 s",
                _seconds_to_curve(page, "Wdbc", began),
            )
        )
        rows.append(("Input to paint on Wdbc: median, 95th percentile", "16 ms, 50 ms", _drag(page)))
        rows.append(("First curve on Spambase", "2 s", _first_curve(page, DATASETS_DIR / "spambase.csv.gz")))
        if data_dir is not None:
            rows.append(
                ("First curve on Golub", "2 s", _first_curve(page, data_dir / "golub_leukemia.csv.gz"))
            )
        with tempfile.TemporaryDirectory() as folder:
            simulated_table(100, 20_000).to_parquet(path := Path(folder) / "wide.parquet")
            _first_curve(page, path)
        rows.append(("Input to paint on a simulated 100 × 20,000", "16 ms, 50 ms", _drag(page)))
        rows.append(("The slowest lesson, from the click to its chart", "2 s", _slowest_lesson(page)))
    return markdown_table(("What", "Target", "Measured"), rows)
