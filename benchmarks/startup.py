"""How long a newcomer waits: from `make run` to Home, and from a sample's button to its result."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import print_header, print_row

ROOT = Path(__file__).parents[1]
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
def served(command: list[str], page: Page, heading: str, folder: str) -> Iterator[psutil.Popen]:
    """Starts a server and prints the time until the page shows its heading."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {
        "WORDBENCH_HOME": folder,
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
        "STREAMLIT_SERVER_HEADLESS": "true",
    }
    started = time.perf_counter()
    server = psutil.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL)
    try:
        while not _listens(port):
            time.sleep(0.02)
        page.goto(f"http://127.0.0.1:{port}", wait_until="commit")
        page.get_by_text(heading).first.wait_for()
        print_row(f"From starting the server to “{heading}”", time.perf_counter() - started)
        yield server
    finally:
        for process in [*server.children(recursive=True), server]:
            process.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def main() -> None:
    print_header("Wait", "Seconds")
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(120_000)
        bare = Path(folder) / "bare.py"
        bare.write_text("import streamlit as st\nst.title('An empty Streamlit app')\n")
        with served(
            [sys.executable, "-m", "streamlit", "run", str(bare)], page, "An empty", folder
        ):
            pass
        with served(["make", "run"], page, "Try on Wikipedia", folder) as server:
            maps = [
                m.path for child in server.children(recursive=True) for m in child.memory_maps()
            ]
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
