"""Watching a worker, so that a job which outgrows a limit is stopped and the server lives."""

import os
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from core.config import MEGABYTE, config
from core.runs import storage

CROWDED = "because the server's memory was nearly full"

_NEARLY_FULL = 0.95  # Of the memory. The rest is what a worker can take between two looks.
_SECONDS_BETWEEN_DISK_LOOKS = 2
_LOW_PRIORITY = 10
_workers: set[int] = set()  # The process ids of all that are being watched.


class Guard:
    def __init__(self, pid: int, workspace: Path | None) -> None:
        self._pid, self._workspace = pid, workspace
        self._started = self._disk_seen = time.monotonic()

    def __enter__(self) -> Self:
        _workers.add(self._pid)
        return self

    def __exit__(self, *_: object) -> None:
        _workers.remove(self._pid)

    def breach(self) -> str | None:
        """Say why the job must end now and what to do about it, if it must."""
        if cause := self.excess():
            remedy = "Resume it, or try less data, a smaller model or fewer epochs."
            return f"The job was stopped {cause}. {remedy}"
        if cause := self._lack_of_room():
            return (
                f"The job was stopped {cause}. Download and delete some runs, and then resume it."
            )
        return None

    def excess(self) -> str | None:
        """Name the limit on time or memory that the worker has passed, if any."""
        cause = past_a_limit(time.monotonic() - self._started, megabytes(self._pid))
        if not cause and is_memory_past(_NEARLY_FULL):  # Of two jobs at once, the larger goes.
            return CROWDED if max(_workers.copy(), key=megabytes) == self._pid else None
        return cause

    def _lack_of_room(self) -> str | None:
        if not self._workspace or time.monotonic() - self._disk_seen < _SECONDS_BETWEEN_DISK_LOOKS:
            return None
        cause = None
        limit = config().max_workspace_mb
        if limit and storage.megabytes_in(self._workspace) > limit:
            cause = f"at the workspace's limit of {limit:,} MB"
        elif storage.is_server_full():
            cause = "because the server's disk was full"
        self._disk_seen = time.monotonic()
        return cause


def past_a_limit(seconds: float, megabytes_taken: float) -> str | None:
    limits = config()
    if 0 < limits.max_job_minutes < seconds / 60:
        return f"at this host's limit of {limits.max_job_minutes:g} minutes"
    if 0 < limits.max_job_mb < megabytes_taken:
        return f"at this host's limit of {limits.max_job_mb:,} MB of memory"
    return None


def is_memory_past(share: float) -> bool:
    """Return whether a host's server and workers hold more than this share of its memory."""
    limits, processes = config(), (os.getpid(), *_workers.copy())
    return limits.hosted and sum(map(megabytes, processes)) > share * limits.memory_mb


def megabytes(pid: int) -> float:
    """Measure a process's memory, without the libraries' pages, which the system can drop."""
    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return float(memory.rss - getattr(memory, "shared", 0)) / MEGABYTE
    return 0


def give_way_to_the_server() -> None:
    """Lower this worker's priority, so that pages run first and the kernel kills it first."""
    if hasattr(os, "nice"):
        os.nice(_LOW_PRIORITY)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def exit_when_orphaned() -> None:
    """Exit when standard input ends, which it does if the process that started this one dies."""
    # It is moved aside first: on Windows, loading a library waits for any read pending on it.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(pipe, 1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
