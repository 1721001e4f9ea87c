"""A job is a worker process and a folder of its state, so any page or process can follow it."""

import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout
from pydantic import BaseModel

from core.config import config
from core.errors import InputError
from core.runs.manifest import JOBS, editing
from core.runs.progress import Progress, read_progress

TRAINING = "training"
_POLL_SECONDS = 0.1


class Outcome(BaseModel):
    status: Literal["done", "cancelled", "failed", "refused"]
    message: str = ""
    refusal: tuple[str, str, str] | None = None  # An InputError's subject, cause and remedy.


class Job:
    def __init__(self, run_folder: Path, name: str = TRAINING) -> None:
        self.run_folder, self.name = run_folder, name
        self.folder = run_folder / JOBS / name
        # Held by the process that watches over the job, so a crash releases it.
        self._alive = FileLock(run_folder / JOBS / f"{name}.lock", thread_local=False)

    def prepare(self, order: BaseModel) -> None:
        self._alive.acquire(timeout=5)
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)
        (self.folder / "order.json").write_text(order.model_dump_json(), encoding="utf-8")

    def order(self) -> dict[str, object]:
        return dict(json.loads((self.folder / "order.json").read_bytes()))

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

    def outcome(self) -> Outcome | None:
        with suppress(OSError, ValueError):
            return Outcome.model_validate_json((self.folder / "outcome.json").read_bytes())
        return None

    def record(self, outcome: Outcome) -> None:
        (self.folder / "outcome.json").write_text(outcome.model_dump_json(), encoding="utf-8")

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

    def run(self, watch: Callable[[Progress], None] = lambda progress: None) -> Outcome:
        """Start the worker and see it to its end."""
        outcome = Outcome(status="cancelled")
        try:
            if not self.is_cancelled():
                outcome = self._supervise(watch)
        except OSError as error:
            outcome = Outcome(status="failed", message=f"The job could not start: {error}.")
        finally:
            with suppress(OSError, InputError):  # The run may have been deleted meanwhile.
                self._conclude(outcome)
            self._alive.release()
        return outcome

    def _supervise(self, watch: Callable[[Progress], None]) -> Outcome:
        # -P keeps a folder called `core` in the user's directory from standing in for ours.
        command = [sys.executable, "-P", "-m", "core.runs.worker", str(self.run_folder), self.name]
        paths = [str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
        # OpenMP's idle threads spin for long by default, fighting the browser for the cores.
        environment = (
            {"GOMP_SPINCOUNT": "10000"}
            | os.environ
            | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}
        )
        with (
            (self.folder / "log.txt").open("wb") as log,
            subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=log, stderr=log, env=environment
            ) as worker,
        ):
            try:
                while not self.is_cancelled():
                    with suppress(subprocess.TimeoutExpired):
                        exit_code = worker.wait(_POLL_SECONDS)
                        return self.outcome() or _death(exit_code)
                    watch(self.progress())
            finally:
                worker.kill()
        return self.outcome() or Outcome(status="cancelled")

    def _conclude(self, outcome: Outcome) -> None:
        self.record(outcome)
        if self.name == TRAINING:
            for draft in self.run_folder.glob(".draft-*"):
                shutil.rmtree(draft, ignore_errors=True)
            with editing(self.run_folder) as manifest:
                manifest.status = "failed" if outcome.status == "refused" else outcome.status
                manifest.error = outcome.message or None


def _death(exit_code: int) -> Outcome:
    if exit_code == -9:
        message = (
            "The system stopped the job, most likely because memory ran out. "
            "Try less data or a smaller model."
        )
    else:
        message = f"The job ended unexpectedly, with exit code {exit_code}. Try it again."
    return Outcome(status="failed", message=message)


class JobQueue:
    """Runs jobs one at a time, in order, since each one uses every core."""

    def __init__(self) -> None:
        self._jobs: list[Job] = []
        self._changed = threading.Condition()

    def submit(self, job: Job, prepare: Callable[[], None]) -> None:
        """`prepare` is called only if there is room, so a refusal leaves nothing behind."""
        with self._changed:
            if len(self._jobs) >= (limit := config().max_jobs):
                cause = f"it is full, at {limit} jobs"
                raise InputError("The job queue", cause, "Try again when one has finished.")
            prepare()
            self._jobs.append(job)
        threading.Thread(target=self._take_turn, args=[job], daemon=True).start()

    def jobs_ahead(self, job: Job) -> int:
        folders = [queued.folder for queued in self._jobs]
        return folders.index(job.folder) if job.folder in folders else 0

    def _take_turn(self, job: Job) -> None:
        with self._changed:
            while self._jobs[0] is not job and not job.is_cancelled():
                self._changed.wait(2 * _POLL_SECONDS)
        try:
            job.run()
        finally:
            with self._changed:
                self._jobs.remove(job)
                self._changed.notify_all()


training_queue = JobQueue()
view_queue = JobQueue()  # Its own line, so that a map never waits for an hour of training.
