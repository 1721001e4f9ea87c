"""How a process of ours manages its memory."""

import atexit
import ctypes
import gc
import sys

# By default Arrow has an allocator of its own, and GNU's has a heap for each thread. None of those
# can use what another has freed.
SHARED_HEAP = {"ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}

_NEW_OBJECTS = 100_000  # Python's own threshold is 700.


def collect_garbage_seldom() -> None:
    """Spare the collector its walks through the libraries, as they load and at the exit. This is
    for our own processes: a program that imports Wordbench is left alone."""
    gc.set_threshold(_NEW_OBJECTS)
    atexit.register(gc.freeze)


def release_freed_memory() -> None:
    """Give the system back what Arrow's allocator and GNU's keep for later, after a large step."""
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)
