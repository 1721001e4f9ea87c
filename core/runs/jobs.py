"""A job is a worker process and a folder of its state, so any page or process can follow it."""

import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from core.compute.device import BRIEF_SPINNING
from core.compute.memory import SHARED_HEAP, release_freed_memory
from core.config import config
from core.errors import InputError
from core.files.atomic import write_working_file, writing
from core.runs.guard import Guard
from core.runs.manifest import JOBS, editing
from core.runs.progress import Progress, read_progress

TRAINING = "training"
LOCAL = "local"  # The workspace of someone on their own machine.
STATE_CACHE = "encoder-states.sqlite"
_POLL_SECONDS = 0.1
# Room that is set aside, and given up so that even on a full disk the run can say why it ended.
_RESERVE, _RESERVE_BYTES = "reserve", 256_000


class JobExit(BaseModel):
    status: Literal["done", "cancelled", "failed", "refused"]
    message: str = ""
    refusal: tuple[str, str, str] | None = None  # An InputError's subject, cause and remedy.


class Job:
    def __init__(self, run_folder: Path, name: str = TRAINING) -> None:
        self.run_folder, self.name = run_folder, name
        self.folder = run_folder / JOBS / name
        self.request_file = self.folder / "order.json"
        # Held by the process that watches over the job, so a crash releases it.
        self._alive = FileLock(run_folder / JOBS / f"{name}.lock", thread_local=False)

    @property
    def workspace(self) -> Path | None:
        folder = self.run_folder.parent.parent
        return folder if folder.is_relative_to(config().home) else None

    @property
    def state_cache(self) -> Path:
        """Visitors share no cache, or the wait would tell one of them what another had uploaded."""
        return (self.workspace or config().home / LOCAL) / STATE_CACHE

    def prepare(self, request: BaseModel) -> None:
        with self._claimed():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.mkdir()
            write_working_file(self.request_file, request.model_dump_json())

    def reopen(self) -> None:
        """Claim the job again, keeping its request and checkpoints but not how it ended."""
        with self._claimed():
            for name in ("outcome.json", "progress.json", "cancel", "stop"):
                (self.folder / name).unlink(missing_ok=True)

    @contextmanager
    def _claimed(self) -> Iterator[None]:
        try:
            with writing("The run's folder"):
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                self._acquire()
                yield
                (self.folder / _RESERVE).write_bytes(os.urandom(_RESERVE_BYTES))
        except InputError:
            self.release()
            raise

    def _acquire(self) -> None:
        try:
            self._alive.acquire(timeout=2)
        except Timeout:
            raise InputError("This job", "it is already running", "Wait for it.") from None

    def release(self) -> None:
        self._alive.release()

    def has_request(self) -> bool:
        return self.request_file.exists()

    def checkpoints(self, name: str = "") -> Path:
        return self.folder / "checkpoints" / name

    def request(self) -> dict[str, object]:
        return dict(json.loads(self.request_file.read_bytes()))

    def is_alive(self) -> bool:
        if not self.folder.exists():
            return False
        try:
            # The wait tells a holder from another page that is asking the same question.
            with FileLock(self._alive.lock_file).acquire(timeout=0.02, poll_interval=0.005):
                return False
        except Timeout:
            return True

    def progress(self) -> Progress:
        return read_progress(self.folder)

    def exit(self) -> JobExit | None:
        with suppress(OSError, ValueError):
            return JobExit.model_validate_json((self.folder / "outcome.json").read_bytes())
        return None

    def record(self, ending: JobExit) -> None:
        (self.folder / _RESERVE).unlink(missing_ok=True)
        write_working_file(self.folder / "outcome.json", ending.model_dump_json())

    def cancel(self) -> None:
        with suppress(FileNotFoundError):
            (self.folder / "cancel").touch()

    def stop(self) -> None:
        """End the training, but keep the model that is being trained."""
        with suppress(FileNotFoundError):
            (self.folder / "stop").touch()

    def is_stopped(self) -> bool:
        return (self.folder / "stop").exists()

    def is_cancelled(self) -> bool:
        return (self.folder / "cancel").exists() or not self.folder.exists()

    def wait(self) -> None:
        while self.is_alive():
            time.sleep(_POLL_SECONDS / 2)

    def run(self, watch: Callable[[Progress], None] = lambda progress: None) -> JobExit:
        """Start the worker and see it to its end."""
        ending = JobExit(status="cancelled")
        try:
            if not self.is_cancelled():
                ending = self._supervise(watch)
        except OSError as error:
            ending = JobExit(status="failed", message=f"The job could not start: {error}.")
        except InputError as refusal:  # A host's settings have been changed for the worse.
            ending = JobExit(status="failed", message=str(refusal))
        finally:
            with suppress(OSError, InputError):  # The run may have been deleted meanwhile.
                self._conclude(ending)
            self.release()
        return ending

    def _supervise(self, watch: Callable[[Progress], None]) -> JobExit:
        if config().hosted:
            release_freed_memory()
        with (
            (self.folder / "log.txt").open("wb") as log,
            python_process("core.runs.worker", str(self.run_folder), self.name, log=log) as worker,
            Guard(worker.pid, self.workspace) as guard,
        ):
            try:
                while not self.is_cancelled():
                    with suppress(subprocess.TimeoutExpired):
                        exit_code = worker.wait(_POLL_SECONDS)
                        return self.exit() or JobExit(status="failed", message=death(exit_code))
                    if breach := guard.breach():
                        return JobExit(status="failed", message=breach)
                    watch(self.progress())
            finally:
                worker.kill()
        return self.exit() or JobExit(status="cancelled")

    def clear_drafts(self) -> None:
        """Delete what a killed worker had half written."""
        for draft in [*self.run_folder.glob(".draft-*"), *self.run_folder.glob("*/.draft-*")]:
            shutil.rmtree(draft, ignore_errors=True)

    def _conclude(self, ending: JobExit) -> None:
        self.record(ending)
        if self.name == TRAINING:
            self.clear_drafts()
            with editing(self.run_folder) as manifest:
                manifest.status = "failed" if ending.status == "refused" else ending.status
                manifest.error = ending.message or None


def python_process(
    module: str, *arguments: str, log: IO[bytes] | None = None
) -> "subprocess.Popen[bytes]":
    """Start one of our modules, with a pipe by which it can tell that this process has died."""
    # -P keeps a folder called `core` in the user's directory from standing in for ours.
    command = [sys.executable, "-P", "-m", module, *arguments]
    paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    environment = BRIEF_SPINNING | SHARED_HEAP | os.environ
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment)


def death(exit_code: int) -> str:
    if exit_code == -9:
        return (
            "The system stopped the job, most likely because memory ran out. "
            "Try less data or a smaller model."
        )
    return f"The job ended unexpectedly, with exit code {exit_code}. Try it again."
