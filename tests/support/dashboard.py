"""A real server on loopback and a real Chromium, for the browser tests and benchmarks."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
from playwright.sync_api import Browser, Page, expect, sync_playwright

VIEWPORT = {"width": 1280, "height": 720}
PHONE = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
PATIENCE_MS = 90_000
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    # Blocks every other host. Playwright's own interception would also switch the cache off.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--no-proxy-server",
]


@dataclass
class Server:
    url: str
    process: psutil.Process
    log: Path

    def workers(self) -> list[psutil.Process]:
        """They come and go."""
        found = []
        for child in self.process.children():
            with suppress(psutil.NoSuchProcess):
                found += [child] if "LokyProcess" in " ".join(child.cmdline()) else []
        return found

    def worker_seconds(self) -> float:
        """Those that have gone included."""
        living = sum(sum(worker.cpu_times()[:2]) for worker in self.workers())
        return living + sum(self.process.cpu_times()[2:4])

    def busy_workers(self) -> bool:
        """Whether the workers use over a tenth of a core in the next 0.2 s."""
        try:
            before = self.worker_seconds()
            time.sleep(0.2)
            return abs(self.worker_seconds() - before) > 0.02
        except psutil.NoSuchProcess:
            return True

    def _is_busy(self) -> bool:
        before = sum(self.process.cpu_times()[:2])
        return self.busy_workers() or sum(self.process.cpu_times()[:2]) - before > 0.02

    def wait_until_quiet(self) -> None:
        deadline = time.monotonic() + PATIENCE_MS / 1000
        # The port opens before the server has loaded the solvers, and imports must not count as solving.
        while any(self._is_busy() for _ in range(5)):
            if time.monotonic() > deadline:
                raise TimeoutError(f"The server did not go quiet:\n{self.log.read_text()}")
            time.sleep(0.1)

    def memory(self) -> int:
        """Bytes held by the server and its workers; where the system tells, shared pages count once."""
        usages = [own.memory_full_info() for own in [self.process, *self.process.children()]]
        return sum(getattr(usage, "pss", usage.rss) for usage in usages)


@contextmanager
def running_server(*arguments: str, data_folder: str | None = None) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "server.log").open("w") as log:
        command = [sys.executable, "-m", "spsvm_core.cli", *arguments, "--no-browser", f"--port={port}"]
        environment = {"SPSVM_DATA_DIR": data_folder or folder}
        process = psutil.Popen(
            command, cwd=folder, env=os.environ | environment, stdout=log, stderr=subprocess.STDOUT
        )
        try:
            deadline = time.monotonic() + PATIENCE_MS / 1000
            while not _is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", process, Path(log.name))
        finally:
            with suppress(psutil.NoSuchProcess):
                for own in [*process.children(recursive=True), process]:
                    with suppress(psutil.NoSuchProcess):
                        own.kill()
            process.wait()


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """The one named by $CHROMIUM, or on the PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or next(found, None), args=[*QUIET_FLAGS, *flags]
        )
        yield browser
        browser.close()


def new_page(browser: Browser, theme: str = "light", **device: object) -> Page:
    """A tab in a browser profile of its own."""
    context = browser.new_context(color_scheme=theme, **{"viewport": VIEWPORT} | device)
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def go_to(page: Page, title: str) -> None:
    """Switch page as a user does, by the sidebar."""
    page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
    expect(page).to_have_title(f"{title} · SP-SVM Explorer")


def wait_until_idle(page: Page) -> None:
    """The script has run, all is drawn, and no job of this page's is running."""
    page.wait_for_function(
        """() => {
            const busy = !document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
                || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
                || document.querySelector('[data-testid=stProgress]')
                || [...document.querySelectorAll(
                    ':is(.live-chart, .still-chart):not([data-drawn]), .stSkeleton, [data-testid=stSkeleton]'
                )].some((undrawn) => undrawn.checkVisibility());
            if (busy) window.idleSince = undefined;
            else window.idleSince ??= performance.now();
            const idle = !busy && performance.now() - window.idleSince > 300;
            if (idle) window.idleSince = undefined;
            return idle;
        }""",
        polling=50,
    )


def slider_points(page: Page, test_id: str = "nu-slider") -> list[tuple[float, float]]:
    """Where on the screen each step of a live view's slider lies."""
    slider = page.get_by_test_id(test_id)
    box, last = slider.bounding_box(), int(slider.get_attribute("max") or 0)
    assert box is not None
    thumb = 16
    left, width, middle = box["x"] + thumb / 2, box["width"] - thumb, box["y"] + box["height"] / 2
    return [(left + width * step / max(last, 1), middle) for step in range(last + 1)]


def upload(page: Page, path: Path) -> None:
    go_to(page, "Data")
    page.locator("input[type=file]").first.set_input_files(path)
    expect(page.locator(".data-heading")).to_contain_text(path.name)
    wait_until_idle(page)


def overflowing(page: Page, selector: str) -> list[str]:
    """The texts of a live view, and of the elements that `selector` finds, that their boxes cut."""
    return page.locator(f"{selector}, .live-sentence, .live-value, .live-caption, .live-title").evaluate_all(
        """(all) => all
            .filter((e) => e.scrollWidth > e.clientWidth + 1 || e.scrollHeight > e.clientHeight + 5)
            .map((e) => e.textContent)"""
    )
