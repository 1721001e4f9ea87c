"""How many processor cores there are, and how to share them with other programs."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

_SECONDS_BETWEEN_LOOKS = 0.25
_BUSY_CORES = 0.5  # Less than this is the pages' polling, and the system's housekeeping.
_ENOUGH_FOR_A_TEAM = 1 << 17  # Torch works on smaller tensors in one thread.


def all_cores() -> int:
    """Count the cores that this process may use, given its affinity and its container's quota."""
    from joblib import cpu_count

    return int(cpu_count())


@contextmanager
def sharing_the_cores() -> Iterator[None]:
    """While other programs need the cores, torch's threads sleep as they wait for each other.

    Spinning is faster on an idle machine. On a busy one it takes the core from the very thread that
    is awaited. The count of threads stays, and so the results do not depend on the load.
    """
    import torch

    if (threads := torch.get_num_threads()) == 1 or not hasattr(os, "sched_getaffinity"):
        yield
        return
    watcher = _Watcher(threads, os.sched_getaffinity(0))
    watcher.start()
    try:
        yield
    finally:
        watcher.is_over.set()
        watcher.join()


class _Watcher(threading.Thread):
    """GNU OpenMP all but stops spinning while it has more threads than there are processors.

    Each thread that uses it gets a team, which lasts as long as that thread does.
    """

    was_busy = False  # At the last look of any watcher, so that a short piece of work gains too.

    def __init__(self, threads: int, processors: set[int]) -> None:
        super().__init__(name="sharing the cores")
        self.is_over = threading.Event()
        self._processors = processors
        self._spare_cores = max(len(processors) - threads, 0)
        self._teams_needed = max((len(processors) - 1) // (threads - 1), 1)

    def run(self) -> None:
        while not self.is_over.is_set():
            if _Watcher.was_busy or self._is_busy():
                self._hold_teams_while_busy()

    def _hold_teams_while_busy(self) -> None:
        import torch

        def hold() -> None:
            torch.ones(_ENOUGH_FOR_A_TEAM, device="cpu")
            is_idle.wait()

        is_idle = threading.Event()
        holders = [
            threading.Thread(target=hold, name="idle team") for _ in range(self._teams_needed)
        ]
        try:
            for holder in holders:
                holder.start()
            while self._is_busy():
                pass
        finally:
            is_idle.set()
        for holder in holders:
            holder.join()

    def _is_busy(self) -> bool:
        """Watch the other programs for a moment, unless the work ends first."""
        started, before = time.monotonic(), self._seconds_of_others()
        if self.is_over.wait(_SECONDS_BETWEEN_LOOKS):
            return False
        cores = (self._seconds_of_others() - before) / (time.monotonic() - started)
        _Watcher.was_busy = cores > self._spare_cores + _BUSY_CORES
        return _Watcher.was_busy

    def _seconds_of_others(self) -> float:
        ours = [t for n, t in enumerate(psutil.cpu_times(percpu=True)) if n in self._processors]
        return float(sum(t.user + t.nice + t.system for t in ours)) - time.process_time()
