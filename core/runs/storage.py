"""A host's limits on the disk: for one workspace, and for all of them together."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from core.config import MEGABYTE, config
from core.errors import InputError

_BLOCK = 4096  # Bytes. The smallest file takes as much of the disk.
_KEPT_FREE_MB = 200  # So that people's decisions can still be saved.


def megabytes_of(size: int) -> float:
    return max(size, _BLOCK) / MEGABYTE


def megabytes_in(folder: Path) -> float:
    total = 0.0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):  # A draft that has just been renamed.
                file = os.lstat(os.path.join(parent, name))
                total += megabytes_of(file.st_size // max(file.st_nlink, 1))  # Samples are shared.
    return total


def is_server_full(more_megabytes: float = 0) -> bool:
    home, limit = config().home.absolute(), config().max_disk_mb
    if not limit:
        return False
    free = shutil.disk_usage(next(filter(Path.exists, (home, *home.parents)))).free / MEGABYTE
    return free - more_megabytes < _KEPT_FREE_MB or megabytes_in(home) + more_megabytes > limit


def check_room(workspace: Path, more_megabytes: float = 0) -> None:
    limit = config().max_workspace_mb
    if limit and megabytes_in(workspace) + more_megabytes > limit:
        cause = f"it would pass its limit of {limit:,} MB"
        remedy = "On the Runs page, download and delete the runs that you no longer need."
        raise InputError("Your workspace", cause, remedy)
    if is_server_full(more_megabytes):
        cause = f"it has no room left, under its limit of {config().max_disk_mb:,} MB for everyone"
        remedy = "Delete runs that you no longer need, try later, or use your own machine."
        raise InputError("This server's disk", cause, remedy)
