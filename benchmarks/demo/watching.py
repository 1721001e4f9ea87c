"""A browser, and a watch on a server's memory."""

import shutil
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.server import Server


@dataclass
class Peak:
    megabytes: float = 0


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


def newcomer(browser: Browser) -> Page:
    """Open a page in a new profile, which has cached nothing."""
    page = browser.new_context(viewport={"width": 1280, "height": 1100}).new_page()
    page.set_default_timeout(600_000)
    return page


@contextmanager
def peak_of(server: Server) -> Iterator[Peak]:
    peak, is_over = Peak(), threading.Event()

    def watch() -> None:
        while not is_over.wait(0.5):
            peak.megabytes = max(peak.megabytes, server.megabytes())

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield peak
    finally:
        is_over.set()
