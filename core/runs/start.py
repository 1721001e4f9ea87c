"""Starting and resuming a training run, in the same way from a page, a terminal or Python."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from core.config import config
from core.errors import InputError
from core.files.atomic import writing
from core.files.journal import JOURNAL, Journal
from core.runs.jobs import Job
from core.runs.manifest import Manifest, editing, read_manifest, write_manifest
from core.runs.progress import Progress
from core.runs.queue import training_queue
from core.runs.request import Request
from core.runs.run import Run
from core.task import Trained

Watch = Callable[[Progress], None]


def enqueue(request: Request, folder: Path, name: str) -> None:
    """Train in the background."""
    request.check()
    job = Job(folder)
    training_queue.submit(job, lambda: _prepare(job, request, name))


def train_now(request: Request, folder: Path, watch: Watch) -> None:
    """Train and wait. A refusal before any model has finished leaves the disk as it was."""
    config()  # Refuses a setting that cannot be read, before there is a folder.
    request.check()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(str(folder), "it already exists", "Name a new folder for the run.")
    folder = folder.resolve()
    for path in request.paths():
        if folder.is_relative_to(path.resolve()):
            cause = f"the run would be written inside its own input, {path.name}"
            raise InputError(folder.name, cause, "Name a folder outside it.")
    created = [path for path in (folder, *folder.parents) if not path.exists()]

    job = Job(folder)
    _prepare(job, request, folder.name)
    if not (refusal := job.run(watch).refusal):
        return
    if not read_manifest(folder).models:
        shutil.rmtree(folder)
        folder.mkdir()
        for path in created:
            if not any(path.iterdir()):
                path.rmdir()
    raise InputError(*refusal)


def enqueue_again(run: Run) -> None:
    job = Job(run.folder)
    training_queue.submit(job, lambda: _reopen(job))


def resume_now(run: Run, watch: Watch) -> None:
    config()
    _reopen(job := Job(run.folder.resolve()))
    if refusal := job.run(watch).refusal:
        raise InputError(*refusal)


def _prepare(job: Job, request: Request, name: str) -> None:
    chosen = list(request.models or request.earlier_models)
    manifest = Manifest(name=name, task=request.task, chosen=chosen, given=request.given())
    try:
        job.prepare(_with_its_own_journal(request.from_any_folder(), job))
        write_manifest(job.run_folder, manifest)
    except InputError:
        job.release()
        shutil.rmtree(job.folder.parent, ignore_errors=True)
        with suppress(OSError):
            job.run_folder.rmdir()
        raise


@runtime_checkable
class HandsOn(Protocol):
    """A task whose next run needs more of an earlier run than its journal."""

    def handed_on(self, trained: Trained) -> list[dict[str, Any]]:
        """Return further entries for the journal that the next run reads."""


def _with_its_own_journal(request: Request, job: Job) -> Request:
    """The earlier run's may grow, or be deleted, before this one starts or resumes."""
    handed_on = _handed_on(Run(request.earlier_run)) if request.earlier_run else []
    if not request.inputs.journal and not handed_on:
        return request
    copy = (job.folder.parent / JOURNAL).absolute()
    with writing(JOURNAL):
        job.folder.mkdir(parents=True, exist_ok=True)
        for journal in request.inputs.journal:
            shutil.copyfile(journal, copy)
    Journal(copy).append(handed_on)
    return request.model_copy(update={"inputs": replace(request.inputs, journal=(copy,))})


def _handed_on(run: Run) -> list[dict[str, Any]]:
    if run.manifest.models and isinstance(run.task, HandsOn):
        return run.task.handed_on(run.trained())
    return []


def _reopen(job: Job) -> None:
    if not (run := Run(job.run_folder)).can_resume:
        if run.manifest.is_active or run.manifest.status == "done":
            remedy = "Wait for it." if run.manifest.is_active else "There is nothing to resume."
            raise InputError(run.manifest.name, f"it is {run.manifest.status}", remedy)
        cause = "it is a copy, without the order and the files that its training had"
        raise InputError(run.manifest.name, cause, "Resume the original, or train again.")
    job.reopen()
    try:
        with editing(job.run_folder) as manifest:
            manifest.status, manifest.error = "queued", None
    except InputError:
        job.release()
        raise
