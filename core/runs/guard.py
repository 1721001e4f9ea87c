"""Watching a worker, so that a job which outgrows a limit is stopped and the server lives."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from core.config import MEGABYTE, config

_NEARLY_FULL = 0.95  # Of the memory. The rest is what a worker can take between two looks.
_SECONDS_BETWEEN_DISK_LOOKS = 2
_LOW_PRIORITY = 10
_workers: set[int] = set()  # The process ids of all that are being watched.


class Guard:
    def __init__(self, pid: int, workspace: Path | None) -> None:
        self._limits, self._pid, self._workspace = config(), pid, workspace
        self._started = self._disk_seen = time.monotonic()

    def __enter__(self) -> Self:
        _workers.add(self._pid)
        return self

    def __exit__(self, *_: object) -> None:
        _workers.remove(self._pid)

    def breach(self) -> str | None:
        """Why the job must end now, if it must."""
        limits = self._limits
        if 0 < limits.max_job_minutes < self._minutes():
            return (
                f"The job was stopped at this host's limit of {limits.max_job_minutes:g} minutes. "
                "Resume it, or try fewer models or epochs."
            )
        if limits.max_job_mb and _megabytes(self._pid) > limits.max_job_mb:
            return (
                f"The job was stopped at this host's limit of {limits.max_job_mb:,} MB of memory. "
                "Try less data or a smaller model."
            )
        if limits.hosted and self._is_crowding_the_server():
            return "The job was stopped because the server's memory was nearly full. Try it again."
        if self._has_filled_its_workspace():
            return (
                f"The job was stopped at the workspace's limit of {limits.max_workspace_mb:,} MB. "
                "Download and delete some runs, and then resume it."
            )
        return None

    def _minutes(self) -> float:
        return (time.monotonic() - self._started) / 60

    def _is_crowding_the_server(self) -> bool:
        """Of two jobs at once, the larger goes."""
        workers = {pid: _megabytes(pid) for pid in _workers.copy()}
        in_all = _megabytes(os.getpid()) + sum(workers.values())
        is_full = in_all > _NEARLY_FULL * self._limits.memory_mb
        return is_full and max(workers, key=workers.__getitem__) == self._pid

    def _has_filled_its_workspace(self) -> bool:
        now, limit = time.monotonic(), self._limits.max_workspace_mb
        if not limit or not self._workspace or now - self._disk_seen < _SECONDS_BETWEEN_DISK_LOOKS:
            return False
        self._disk_seen = now
        return megabytes_in(self._workspace) > limit


def give_way_to_the_server() -> None:
    """Called by a worker: pages get the processor first, and the kernel kills us first."""
    if hasattr(os, "nice"):
        os.nice(_LOW_PRIORITY)
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def megabytes_in(folder: Path) -> float:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # A draft that has just been renamed.
                total += os.lstat(os.path.join(parent, name)).st_size
    return total / MEGABYTE


def _megabytes(pid: int) -> float:
    """Without the libraries' own pages, which the system can drop and read again."""
    with suppress(psutil.Error):
        memory = psutil.Process(pid).memory_info()
        return float(memory.rss - getattr(memory, "shared", 0)) / MEGABYTE
    return 0
