"""How long a newcomer waits: from `make run` to Home, and from a sample's button to its result."""

import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import print_header, print_row
from benchmarks.server import Server, served

SAMPLES = (
    "Wikipedia",
    "news stories",
    "support tickets",
    "two catalogues",
    "a help centre",
    "the news",
    "product titles",
    "dates",
)


@contextmanager
def opened(command: list[str], page: Page, heading: str, home: Path) -> Iterator[Server]:
    """Starts a server and prints the time until the page shows its heading."""
    started = time.perf_counter()
    with served(command, home) as server:
        page.goto(server.url, wait_until="commit")
        page.get_by_text(heading).first.wait_for()
        print_row(f"From starting the server to “{heading}”", time.perf_counter() - started)
        yield server


def main() -> None:
    print_header("Wait", "Seconds")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        bare = Path(folder) / "bare.py"
        bare.write_text("import streamlit as st\nst.title('An empty Streamlit app')\n")
        with opened(
            [sys.executable, "-m", "streamlit", "run", str(bare)], page, "An empty", bare.parent
        ):
            pass
        with opened(["make", "run"], page, "Try on Wikipedia", bare.parent) as server:
            maps = [m.path for child in server.family() for m in child.memory_maps()]
            print_row("torch is loaded for Home", any("libtorch" in path for path in maps))
            home = page.url
            for sample in SAMPLES:
                page.goto(home)
                page.get_by_role("button", name=f"Try on {sample}").click()
                started = time.perf_counter()
                page.get_by_role("heading", name="Take away").wait_for()
                page.get_by_role("button", name="Cancel").wait_for(state="detached")
                print_row(f"All models' results on {sample}", time.perf_counter() - started)


if __name__ == "__main__":
    main()
