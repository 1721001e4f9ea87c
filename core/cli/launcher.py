"""Serving the app to one person, on this machine alone."""

import os
import runpy
import sys
from pathlib import Path

from core.config import config

# A web page can point a name of its own at 127.0.0.1, and would then reach the server as its user.
LOCAL_HOSTS = ["localhost", "127.0.0.1", "::1"]


def app_file() -> Path:
    """Find app.py, which is inside the package in a wheel, and beside it in a checkout."""
    package = Path(__file__).parents[1]
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


def serve(port: int | None, open_browser: bool) -> None:
    os.environ["WORDBENCH_HOSTED"] = "false"
    config()  # Refuses a setting that cannot be read.
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    if not os.environ.get("STREAMLIT_SERVER_ALLOWED_HOSTS"):
        flags += [f"--server.allowedHosts={host}" for host in LOCAL_HOSTS]
    if port is not None:
        flags.append(f"--server.port={port}")
    if not open_browser:
        flags.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(app_file()), *flags]
    runpy.run_module("streamlit", run_name="__main__")
