"""Starting a training run, in the same way from a page, the command line or Python."""

import shutil
from collections.abc import Callable
from pathlib import Path

from core.errors import InputError
from core.runs.jobs import Job, training_queue
from core.runs.manifest import Manifest, write_manifest
from core.runs.progress import Progress
from core.runs.request import Request


def enqueue(request: Request, folder: Path, name: str) -> None:
    """Train in the background."""
    request.check()
    job = Job(folder)
    training_queue.submit(job, lambda: _prepare(job, request, name))


def train_now(request: Request, folder: Path, watch: Callable[[Progress], None]) -> None:
    """Train and wait. A refusal leaves the disk as it was."""
    request.check()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(str(folder), "it already exists", "Name a new folder for the run.")
    folder = folder.resolve()
    for paths in request.inputs.by_role().values():
        if holder := next((path for path in paths if folder.is_relative_to(path.resolve())), None):
            cause = f"the run would be written inside its own input, {holder.name}"
            raise InputError(folder.name, cause, "Name a folder outside it.")
    created = [path for path in (folder, *folder.parents) if not path.exists()]

    job = Job(folder)
    _prepare(job, request, folder.name)
    outcome = job.run(watch)
    if outcome.refusal:
        shutil.rmtree(folder)
        folder.mkdir()
        for path in created:
            if not any(path.iterdir()):
                path.rmdir()
        raise InputError(*outcome.refusal)


def _prepare(job: Job, request: Request, name: str) -> None:
    try:
        job.folder.mkdir(parents=True)
    except OSError as error:
        cause = f"it cannot be created ({error.strerror})"
        raise InputError(str(job.run_folder), cause, "Choose another folder.") from None
    job.prepare(request)
    chosen = list(request.models or request.earlier_models)
    manifest = Manifest(name=name, task=request.task, chosen=chosen, given=request.given())
    write_manifest(job.run_folder, manifest)
