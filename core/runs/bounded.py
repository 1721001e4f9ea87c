"""Holding the server's own work, such as previews, questions and apply, to a job's limits.

Files that could outgrow the limits inside one library call are handled by another process, which
can be killed. The rest is watched where it runs, and interrupted.
"""

import ctypes
import io
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from core.config import config
from core.errors import InputError
from core.files.kinds import may_unpack
from core.files.source import files_at
from core.runs import guard
from core.runs.jobs import death, python_process

Result = TypeVar("Result")

_POLL_SECONDS = 0.1
_LIGHT_BYTES = 250_000
_NEARLY_FULL = 0.93  # Just under a job's own mark, so that a page gives way before a training run.
_GROWN_MB = 50  # A page that has added less than this is not what fills the memory.
_ORDER, _ANSWER = "order.pickle", "answer.pickle"
_processes = threading.Semaphore(2)


def within_limits(work: Callable[[], Result], files: Sequence[Path]) -> Result:
    """Do some work on these files. The work and its result must be fit to pickle."""
    if not _has_limits() or _are_light(files):
        with watched():
            return work()
    with _processes, tempfile.TemporaryDirectory() as folder:
        (Path(folder) / _ORDER).write_bytes(pickle.dumps(work))
        _supervise(Path(folder))
        with (Path(folder) / _ANSWER).open("rb") as file:
            answer: Result | InputError = pickle.load(file)
    if isinstance(answer, InputError):
        raise answer
    return answer


def _has_limits() -> bool:
    limits = config()
    return limits.hosted or bool(limits.max_job_mb or limits.max_job_minutes)


def _are_light(paths: Sequence[Path]) -> bool:
    """Return whether the files are small and plain, and so cannot unpack to any size."""
    files = [file for path in paths for _, file in files_at(path)]
    if sum(file.stat().st_size for file in files) > _LIGHT_BYTES:
        return False
    return not any(may_unpack(file.read_bytes()) for file in files)


def _supervise(folder: Path) -> None:
    with (
        python_process("core.runs.bounded", str(folder)) as process,
        guard.Guard(process.pid, None) as watch,
    ):
        try:
            while process.poll() is None:
                if cause := watch.excess():
                    raise _stopped(cause)
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        finally:
            process.kill()
    if process.returncode:
        raise InputError("This request", "it could not be finished", death(process.returncode))


def _stopped(cause: str) -> InputError:
    remedy = "Try less at a time, or run Wordbench on your own machine."
    return InputError("This request", f"it was stopped {cause}", remedy)


class _Interruption(BaseException):
    """Raised in a watched thread. No library catches it by mistake, as it is no Exception."""


@dataclass
class _Watch:
    started: float = field(default_factory=time.monotonic)
    megabytes_before: float = field(default_factory=lambda: guard.megabytes(os.getpid()))
    thread: int = field(default_factory=threading.get_ident)
    is_over: threading.Event = field(default_factory=threading.Event)
    deciding: threading.Lock = field(default_factory=threading.Lock)
    cause: str | None = None

    def keep(self) -> None:
        while not self.is_over.wait(_POLL_SECONDS):
            if cause := self._excess():
                self.cause = cause
                self.started, self.megabytes_before = time.monotonic(), guard.megabytes(os.getpid())
                with self.deciding:
                    if not self.is_over.is_set():
                        raise_in = ctypes.pythonapi.PyThreadState_SetAsyncExc
                        raise_in(ctypes.c_ulong(self.thread), ctypes.py_object(_Interruption))

    def _excess(self) -> str | None:
        grown = guard.megabytes(os.getpid()) - self.megabytes_before
        if grown > _GROWN_MB and guard.is_memory_past(_NEARLY_FULL):
            return guard.CROWDED
        return guard.past_a_limit(time.monotonic() - self.started, grown)


_this_thread = threading.local()


@contextmanager
def watched() -> Iterator[None]:
    """Refuse the block's work once it passes a job's time, or adds a job's memory to the server."""
    outer: _Watch | None = getattr(_this_thread, "watch", None)
    if outer is None and not _has_limits():
        yield
        return
    watch = _this_thread.watch = outer or _Watch()
    try:
        try:
            if outer is None:
                threading.Thread(target=watch.keep, daemon=True).start()
            yield
        finally:
            if outer is None:
                _this_thread.watch = None
                with watch.deciding:
                    watch.is_over.set()
    except _Interruption:
        if outer is None:  # It may have come in the middle of the lines above.
            _this_thread.watch = None
            watch.is_over.set()
        raise _stopped(str(watch.cause)) from None


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Send an open temporary file, which ends with this process, as its bytes."""
        # On Windows it comes in a wrapper.
        if not isinstance(value, io.BufferedRandom | tempfile._TemporaryFileWrapper):
            return NotImplemented
        value.seek(0)
        return io.BytesIO, (value.read(),)


def _answer(folder: Path) -> None:
    try:
        answer = pickle.loads((folder / _ORDER).read_bytes())()
    except InputError as refusal:
        answer = refusal
    except Exception as error:
        traceback.print_exc()  # Into the server's log.
        cause = f"it failed ({type(error).__name__}: {error})"
        answer = InputError("This request", cause, "The server's log has more.")
    with (folder / _ANSWER).open("wb") as file:
        _Pickler(file).dump(answer)


if __name__ == "__main__":
    guard.exit_when_orphaned()
    guard.give_way_to_the_server()
    _answer(Path(sys.argv[1]))
    sys.stderr.flush()
    os._exit(0)  # Unloading the libraries would take another second.
