"""A server on 127.0.0.1, for the benchmarks that use the app in Chromium."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

ROOT = Path(__file__).parents[1]
HOSTED = [sys.executable, "-m", "streamlit", "run", "app.py"]


class Server(NamedTuple):
    url: str
    process: psutil.Popen

    def family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [*self.process.children(recursive=True), self.process]
        return []

    def megabytes(self) -> float:
        """A page that several processes share is counted once, as a container counts it."""
        total = 0
        for process in self.family():
            with suppress(psutil.Error):
                total += process.memory_full_info().pss
        return total / 1e6

    def kill(self) -> None:
        for process in self.family():
            with suppress(psutil.Error):
                process.kill()


@contextmanager
def served(command: Sequence[str], home: Path, **settings: object) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = os.environ | {
        "STREAMLIT_SERVER_PORT": str(port),
        "STREAMLIT_SERVER_ADDRESS": "127.0.0.1",
        "STREAMLIT_SERVER_HEADLESS": "true",
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "false",
    }
    for name, value in ({"prepare_samples": False} | settings | {"home": home}).items():
        environment[f"WORDBENCH_{name.upper()}"] = str(value)
    process = psutil.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.DEVNULL)
    server = Server(f"http://127.0.0.1:{port}", process)
    try:
        while not _listens(port):
            time.sleep(0.02)
        yield server
    finally:
        server.kill()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
