"""Running a command as a user would, and watching its time and memory."""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

import psutil

DATA = Path(os.environ.get("WORDBENCH_DATA", Path(__file__).parents[2] / "shared" / "data"))
WORDBENCH = [sys.executable, "-m", "core"]
RUNS = range(3)  # Of which a time is the median.
_SECONDS_BETWEEN_LOOKS, _LOOKS_FOR_CHILDREN = 0.05, 5


@dataclass(frozen=True)
class Measured:
    seconds: float
    processor_seconds: float  # Summed over its threads.
    megabytes: float  # The peak, summed over the command and its children.
    output: str
    errors: str


def measure(command: Sequence[object], exit_code: int = 0, cap_mb: int = 0) -> Measured:
    """Past `cap_mb`, Linux gives none of the command's processes any more memory."""
    with (
        tempfile.TemporaryFile("w+") as output,
        tempfile.TemporaryFile("w+") as errors,
        tempfile.TemporaryDirectory() as home,  # So that no earlier run's states are cached.
    ):
        environment = {"WORDBENCH_HOME": home} | os.environ
        started, used, peak = time.perf_counter(), _processor_seconds(), 0
        process = psutil.Popen(
            list(map(str, command)), stdout=output, stderr=errors, env=environment
        )
        if cap_mb:
            process.rlimit(psutil.RLIMIT_DATA, (cap_mb * 10**6,) * 2)
        for look in count():
            with suppress(psutil.Error):
                if look % _LOOKS_FOR_CHILDREN == 0:  # Finding them would slow the command down.
                    family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            with suppress(psutil.TimeoutExpired):
                process.wait(_SECONDS_BETWEEN_LOOKS)
                break
        seconds = time.perf_counter() - started
        output.seek(0)
        errors.seek(0)
        if process.returncode != exit_code:
            raise RuntimeError(errors.read())
        used = _processor_seconds() - used
        return Measured(seconds, used, peak / 1e6, output.read(), errors.read())


def _processor_seconds() -> float:
    """Return the processor time of the commands that have ended."""
    return os.times().children_user + os.times().children_system


def train(run: Path, *arguments: object, **values: object) -> tuple[Measured, dict[str, Any]]:
    """Return the training command's cost, and its run's manifest."""
    assignments = [part for name, value in values.items() for part in ("--set", f"{name}={value}")]
    measured = measure([*WORDBENCH, *arguments, "--out", run, *assignments])
    return measured, json.loads((run / "manifest.json").read_bytes())


def train_watched(
    model: str, run: Path, *arguments: object, **values: object
) -> tuple[float, Measured, dict[str, Any]]:
    """Also return the seconds until a model of the run could be used."""
    with ThreadPoolExecutor() as pool:
        started, training = time.perf_counter(), pool.submit(train, run, *arguments, **values)
        while not (run / model).exists() and not training.done():
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        return time.perf_counter() - started, *training.result()


def run_parts(parts: Mapping[str, Callable[[Path], None]]) -> None:
    """Run the parts that the command line names, or all, each with a scratch folder."""
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


def print_row(*cells: object) -> None:
    """Print the cells as a line of a Markdown table."""
    shown = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(shown), "|", flush=True)


def print_header(*titles: str) -> None:
    print()
    print_row(*titles)
    print("|" + "---|" * len(titles))
