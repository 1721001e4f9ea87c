"""How far a job has come: written by its worker, read by a page or the command line."""

import time
from pathlib import Path

from pydantic import BaseModel, ValidationError

from core.errors import InputError
from core.files.atomic import write_working_file
from core.model import Step

_FILE = "progress.json"
_MOST_POINTS = 400


class Progress(BaseModel):
    stage: str = "Starting"
    model: str | None = None
    device: str | None = None  # Known once the model has reported.
    done: float = 0
    seconds_left: float | None = None
    curve: list[Step] = []  # Of the model in training.


def read_progress(job_folder: Path) -> Progress:
    try:
        return Progress.model_validate_json((job_folder / _FILE).read_bytes())
    except (OSError, ValidationError):
        return Progress()


class ProgressWriter:
    def __init__(self, job_folder: Path) -> None:
        self._path = job_folder / _FILE
        self._estimates: dict[str, float] = {}  # Seconds, for the models still to finish.
        self._job_start = self._model_start = self._written = time.monotonic()
        self._first_report: tuple[float, float] | None = None
        self._has_pace = False
        self.progress = Progress()

    def expect(self, estimates: dict[str, float]) -> None:
        self._estimates = dict(estimates)

    def begin(self, stage: str, model: str | None = None) -> None:
        if model != self.progress.model:
            self._estimates.pop(self.progress.model or "", None)
            self._model_start = time.monotonic()
            self._first_report, self._has_pace, self.progress.curve = None, False, []
        self.progress.stage, self.progress.model = stage, model
        self._write()

    def report(self, step: Step, device: str) -> None:
        self.progress.device = device
        curve = self.progress.curve
        if step.loss is not None or step.validation_loss is not None:
            curve.append(step)
        if len(curve) > _MOST_POINTS:
            curve[:] = [s for n, s in enumerate(curve) if n % 2 or s.validation_loss is not None]
            del curve[:-_MOST_POINTS]
        now = time.monotonic()
        # The pace is taken from the first report on, since loading libraries is not training.
        began, done_then = self._first_report = self._first_report or (now, step.done)
        if self.progress.model and step.done > done_then + 0.03:
            left = (1 - step.done) * (now - began) / (step.done - done_then)
            self._estimates[self.progress.model] = now - self._model_start + left
            self._has_pace = True
        if now - self._written > 0.25 or step.done == 1:
            self._write()

    def _write(self) -> None:
        self._written = now = time.monotonic()
        if self._estimates:
            current = self._estimates.get(self.progress.model or "", 0)
            taken = now - self._model_start
            # One that has overrun its estimate, and not yet shown its pace, is not about to end.
            remaining = current - taken if self._has_pace else max(current - taken, taken / 2)
            left = sum(self._estimates.values()) - current + max(remaining, 0)
            spent = now - self._job_start
            self.progress.seconds_left = left
            self.progress.done = max(self.progress.done, min(0.99, spent / (spent + left)))
        try:
            write_working_file(self._path, self.progress.model_dump_json())
        except InputError:
            return  # The next report will do.
