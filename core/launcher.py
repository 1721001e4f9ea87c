"""Serving the app to one person, on this machine alone."""

import os
import runpy
import sys
from pathlib import Path


def app_file() -> Path:
    """The wheel carries the app inside the package; a checkout has it beside the package."""
    package = Path(__file__).parent
    packaged = package / "_app" / "app.py"
    return packaged if packaged.exists() else package.parent / "app.py"


def serve(port: int | None, open_browser: bool) -> None:
    os.environ["WORDBENCH_HOSTED"] = "false"
    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    if port is not None:
        flags.append(f"--server.port={port}")
    if not open_browser:
        flags.append("--server.headless=true")
    sys.argv = ["streamlit", "run", str(app_file()), *flags]
    runpy.run_module("streamlit", run_name="__main__")
