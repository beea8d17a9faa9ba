"""One server under a class's load: many tabs, a heavy job, cancelling, and many changes of setting."""

import time
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Browser, Page, expect

from benchmarks.markdown import markdown_table
from tests.support import dashboard
from tests.support.dashboard import Server

TABS = 20
CHANGES = 200
HEAVY = "?example=digits&folds=50"
Row = tuple[str, str]


def _solved(page: Page) -> None:
    expect(page.locator(".live-view[data-complete=true]")).to_be_visible()
    expect(page.get_by_test_id("stProgress")).to_have_count(0)


def _class_of_twenty(server: Server, browser: Browser) -> list[Row]:
    def worker_seconds_for(tabs: int, seed: int) -> float:
        before, pages = server.worker_seconds(), [dashboard.new_page(browser) for _ in range(tabs)]
        for page in pages:
            page.goto(f"{server.url}/?example=spambase&seed={seed}", wait_until="commit")
        for page in pages:
            _solved(page)
        spent = server.worker_seconds() - before
        for page in pages:
            page.context.close()
        return spent

    ratio = worker_seconds_for(TABS, 1) / worker_seconds_for(1, 2)
    return [
        (
            f"Solving for {TABS} tabs on one example, against one tab",
            f"{ratio:.1f}×, on {len(server.workers())} workers",
        )
    ]


def _heavy_job(server: Server, browser: Browser) -> list[Row]:
    def start_heavy() -> Page:
        page = dashboard.new_page(browser)
        page.goto(f"{server.url}/{HEAVY}")
        expect(page.get_by_test_id("nu-slider")).to_be_visible()
        return page

    def light_seconds(seed: int) -> float:
        page, began = dashboard.new_page(browser), time.monotonic()
        page.goto(f"{server.url}/?example=wdbc&seed={seed}")
        _solved(page)
        page.context.close()
        return time.monotonic() - began

    def seconds_until_free(stop: Callable[[], None]) -> str:
        stop()
        began = time.monotonic()
        while server.busy_workers():
            pass
        return f"{time.monotonic() - began:.1f} s"

    alone, heavy = light_seconds(1), start_heavy()
    rows = [("A fresh Wdbc view beside a heavy job, against alone", f"{light_seconds(2) / alone:.1f}×")]
    rows.append(
        ("Workers idle after Cancel", seconds_until_free(heavy.get_by_role("button", name="Cancel").click))
    )
    heavy.context.close()
    server.wait_until_quiet()
    rows.append(("Workers idle after the tab closes", seconds_until_free(start_heavy().context.close)))
    return rows


def _many_changes(server: Server, browser: Browser) -> list[Row]:
    page, sizes = dashboard.new_page(browser), []
    page.goto(f"{server.url}/?example=wdbc&refine=true&view=method")
    cost = page.get_by_role("spinbutton", name="Error penalty C")
    for change in range(1, CHANGES + 1):
        cost.fill(value := f"{5 + change / 16:g}")
        cost.press("Enter")
        page.wait_for_url(f"**C={value}&*")
        _solved(page)
        if change % (CHANGES // 4) == 0:
            sizes.append(f"{server.memory() / 1e6:.0f}")
    page.context.close()
    return [(f"Memory after each {CHANGES // 4} of {CHANGES} changes of C", f"{', '.join(sizes)} MB")]


def run(data_dir: Path | None) -> str:
    rows = []
    with dashboard.running_server() as server, dashboard.chromium() as browser:
        for trial in (_class_of_twenty, _heavy_job, _many_changes):
            server.wait_until_quiet()
            rows += trial(server, browser)
    return markdown_table(("What", "Measured"), rows)
