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
PATIENCE_MS = 90_000
QUIET_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


@dataclass
class Server:
    url: str
    process: psutil.Process
    log: Path

    def workers(self) -> list[psutil.Process]:
        return [child for child in self.process.children() if "LokyProcess" in " ".join(child.cmdline())]


@contextmanager
def running_server(*arguments: str) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, (Path(folder) / "server.log").open("w") as log:
        command = [sys.executable, "-m", "spsvm_core.cli", *arguments, "--no-browser", f"--port={port}"]
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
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
def chromium() -> Iterator[Browser]:
    """The one named by $CHROMIUM, or on the PATH, or else Playwright's own."""
    found = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or next(found, None), args=QUIET_FLAGS
        )
        yield browser
        browser.close()


def new_page(browser: Browser, theme: str = "light") -> Page:
    """A tab in a browser profile of its own."""
    context = browser.new_context(viewport=VIEWPORT, color_scheme=theme)
    context.set_default_timeout(PATIENCE_MS)
    return context.new_page()


def go_to(page: Page, title: str) -> None:
    """Switch page as a user does, by the sidebar."""
    page.get_by_test_id("stSidebarNavLink").filter(has_text=title).click()
    expect(page).to_have_title(f"{title} · SP-SVM Explorer")


def wait_until_idle(page: Page) -> None:
    """The script has run, and no job of this page's is running."""
    page.wait_for_function(
        """() => {
            const busy = !document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
                || !document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
                || document.querySelector('[data-testid=stProgress], .live-chart:not([data-drawn])');
            if (busy) window.idleSince = undefined;
            else window.idleSince ??= performance.now();
            const idle = !busy && performance.now() - window.idleSince > 300;
            if (idle) window.idleSince = undefined;
            return idle;
        }""",
        polling=50,
    )
