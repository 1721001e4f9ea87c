"""Starting and resuming a training run, in the same way from a page, a terminal or Python."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from core.config import config
from core.data.journal import JOURNAL, Journal
from core.errors import InputError
from core.files.atomic import writing
from core.runs.jobs import Job, JobExit
from core.runs.manifest import Manifest, editing, read_manifest, write_manifest
from core.runs.progress import Progress
from core.runs.queue import training_queue
from core.runs.request import Request
from core.runs.run import StoredRun
from core.tasks.contract import Inputs
from core.tasks.results import Continuable

Watch = Callable[[Progress], None]

_TABLES = ".tables"  # Among the jobs' folders.


def enqueue(request: Request, folder: Path, name: str) -> None:
    """Train in the background."""
    request.check()
    job = Job(folder)
    training_queue.submit(job, lambda: _prepare(job, request, name))


def train_now(request: Request, folder: Path, watch: Watch, scratch: Path | None = None) -> None:
    """Train and wait. A refusal before any model has finished leaves the disk as it was. Inputs
    that lie in `scratch` move into the run until it is done, so that it can be resumed."""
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
    _prepare(job, request, folder.name, scratch)
    if not (refusal := _run(job, watch).refusal):
        return
    if not read_manifest(folder).models:
        shutil.rmtree(folder)
        folder.mkdir()
        for path in created:
            if not any(path.iterdir()):
                path.rmdir()
    raise InputError(*refusal)


def enqueue_again(run: StoredRun) -> None:
    job = Job(run.folder)
    training_queue.submit(job, lambda: _reopen(job))


def resume_now(run: StoredRun, watch: Watch) -> None:
    config()
    _reopen(job := Job(run.folder.resolve()))
    if refusal := _run(job, watch).refusal:
        raise InputError(*refusal)


def _run(job: Job, watch: Watch) -> JobExit:
    if (ending := job.run(watch)).status == "done":
        shutil.rmtree(job.folder.parent / _TABLES, ignore_errors=True)
    return ending


def _prepare(job: Job, request: Request, name: str, scratch: Path | None = None) -> None:
    chosen = list(request.models or request.earlier_models)
    manifest = Manifest(name=name, task=request.task, chosen=chosen, given=request.given())
    try:
        request = _with_its_own_tables(request.with_absolute_paths(), job, scratch)
        job.prepare(_with_its_own_journal(request, job))
        write_manifest(job.run_folder, manifest)
    except InputError:
        job.release()
        shutil.rmtree(job.folder.parent, ignore_errors=True)
        with suppress(OSError):
            job.run_folder.rmdir()
        raise


def _with_its_own_tables(request: Request, job: Job, scratch: Path | None) -> Request:
    def moved(path: Path) -> Path:
        if path.parent != scratch:
            return path
        with writing(path.name):
            (kept := job.folder.parent / _TABLES).mkdir(parents=True, exist_ok=True)
            return Path(shutil.move(path, kept))

    roles = {role: list(map(moved, paths)) for role, paths in request.inputs.by_role().items()}
    return request.model_copy(update={"inputs": Inputs(**roles)})


def _with_its_own_journal(request: Request, job: Job) -> Request:
    """Copy the earlier run's journal, which may grow or be deleted before this run reads it."""
    earlier = StoredRun(request.earlier_run) if request.earlier_run else None
    is_whole = earlier and earlier.manifest.models and earlier.manifest.has_texts
    results = earlier.results() if earlier and is_whole else None
    entries = results.entries_for_next_run() if isinstance(results, Continuable) else ()
    if not request.inputs.journal and not entries:
        return request
    copy = (job.folder.parent / JOURNAL).absolute()
    with writing(JOURNAL):
        job.folder.mkdir(parents=True, exist_ok=True)
        for journal in request.inputs.journal:
            shutil.copyfile(journal, copy)
    Journal(copy).append(entries)
    inputs = request.inputs.model_copy(update={"journal": (copy,)})
    return request.model_copy(update={"inputs": inputs})


def _reopen(job: Job) -> None:
    if not (run := StoredRun(job.run_folder)).can_resume:
        if run.manifest.is_active or run.manifest.status == "done":
            remedy = "Wait for it." if run.manifest.is_active else "There is nothing to resume."
            raise InputError(run.manifest.name, f"it is {run.manifest.status}", remedy)
        cause = "it is a copy, without the request and the files that its training had"
        raise InputError(run.manifest.name, cause, "Resume the original, or train again.")
    job.reopen()
    try:
        with editing(job.run_folder) as manifest:
            manifest.status, manifest.error = "queued", None
    except InputError:
        job.release()
        raise
