"""How many processor cores there are, and how to share them with other programs."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_SECONDS_BETWEEN_LOOKS = 0.25
_BUSY_CORES = 0.5  # Less than this is the pages' polling, and the system's housekeeping.
_ENOUGH_FOR_A_TEAM = 1 << 17  # Torch works on smaller tensors in one thread.


def all_cores() -> int:
    """The cores that this process may use, given its affinity and its container's CPU quota."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def sharing_the_cores() -> Iterator[None]:
    """While other programs need the cores, torch's threads sleep as they wait for each other.

    Spinning is faster on an idle machine. On a busy one it takes the core from the very thread that
    is awaited. The count of threads stays, and so the results do not depend on the load.
    """
    import torch

    if torch.get_num_threads() == 1:
        yield
        return
    is_over = threading.Event()
    watcher = threading.Thread(target=_watch, args=[is_over], name="sharing the cores")
    watcher.start()
    try:
        yield
    finally:
        is_over.set()
        watcher.join()


def _watch(is_over: threading.Event) -> None:
    def hold_an_idle_team() -> None:
        import torch

        # GNU OpenMP all but stops spinning while it has more threads than there are processors.
        # Each thread that uses it gets a team, which lasts as long as that thread.
        torch.ones(_ENOUGH_FOR_A_TEAM, device="cpu")
        while _is_busy(is_over):
            pass

    while not is_over.is_set():
        if _is_busy(is_over):
            holder = threading.Thread(target=hold_an_idle_team, name="idle team")
            holder.start()
            holder.join()


def _is_busy(is_over: threading.Event) -> bool:
    """Watch the other programs for a moment, unless the work ends first."""
    started, before = time.monotonic(), _seconds_of_others()
    if is_over.wait(_SECONDS_BETWEEN_LOOKS):
        return False
    return _seconds_of_others() - before > _BUSY_CORES * (time.monotonic() - started)


def _seconds_of_others() -> float:
    times = psutil.cpu_times()
    return float(times.user + times.system + getattr(times, "nice", 0)) - time.process_time()
