"""An opened run: what pages, the command line and the Python interface work with."""

from __future__ import annotations

import hashlib
import re
import shutil
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from core.catalogue import TaskSpec
from core.errors import InputError, unknown_choice
from core.files.atomic import write_text
from core.remarks import Remarks
from core.runs.jobs import Job
from core.runs.manifest import MANIFEST, Manifest, cut_short, editing, read_manifest
from core.runs.standing import up_to_date
from core.runs.trained import StoredModel
from core.task import Answer, Task
from core.tasks import task_spec

if TYPE_CHECKING:
    from core.files.applied import Applied

_NUMBERED_COLUMN = re.compile(r"column \d+")  # It says nothing about another file's columns.


class Run:
    """The run as it stood when it was opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.job = Job(folder)
        self.manifest = read_manifest(folder)
        if self.manifest.is_active and not self.job.is_alive():
            self.manifest = _interrupted(read_manifest(folder))  # It may just have finished.
        whole = folder.resolve()
        for name, size in self.manifest.files.items():
            if not (file := (whole / name).resolve()).is_relative_to(whole):
                raise leaves_folder(folder.name, name)
            if not file.is_file() or file.stat().st_size != size:
                raise cut_short(folder.name, name)
        self.manifest = up_to_date(folder, self.manifest)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def can_resume(self) -> bool:
        return self.manifest.status in ("failed", "cancelled") and self.job.has_order()

    @property
    def spec(self) -> TaskSpec:
        return task_spec(self.manifest.task)

    @cached_property
    def task(self) -> Task:
        task: Task = self.spec.load()(self.spec.settings.filled(self.manifest.settings))
        return task

    def trained(self, model: str | None = None) -> StoredModel:
        """The named model, or the best."""
        if self.manifest.best is None:
            cause = f"no model of this run has finished (it is {self.manifest.status})"
            raise InputError(self.manifest.name, cause, "Wait for one, or train again.")
        if model is not None and model not in self.manifest.models:
            raise unknown_choice(self.manifest.name, "finished model", model, self.manifest.models)
        return StoredModel(self.folder, self.manifest, self.spec.model(model or self.manifest.best))

    def unfit(self, model: str | None = None) -> str | None:
        """Why the named model, or the best, is not fit to use, if anything shows that."""
        return self.task.unfit(self.trained(model))

    def judged_manifest(self) -> Manifest:
        """The manifest, with the best model's fitness judged by today's rules and answers."""
        is_finished = self.manifest.models and not self.manifest.is_active
        return self.manifest.with_unfit(self.unfit()) if is_finished else self.manifest

    def ask(self, text: str, model: str | None = None) -> Answer:
        return self.task.ask(self.trained(model), text)

    def apply(
        self,
        files: tuple[Path, ...],
        remarks: Remarks,
        model: str | None = None,
        values: Mapping[str, object] | None = None,
    ) -> Applied:
        """`values` are settings for these files, which need not be saved as the first were."""
        stored = {
            name: value
            for name, value in self.manifest.settings.items()
            if name not in self.spec.settings.how_saved()
            and not _NUMBERED_COLUMN.fullmatch(str(value))
        }
        task: Task = self.spec.load()(self.spec.settings.filled({**stored, **(values or {})}))
        return task.apply(self.trained(model), files, remarks)

    def check_output(self, to: Path, inputs: Sequence[Path] = ()) -> None:
        """Refuse to write over the run's own files, those it learnt from, or other `inputs`."""
        from core.files.write import overwrites_input, refuse_overwriting

        refuse_overwriting(to, inputs)
        if not to.is_file():
            return
        stored = (self.folder / name for name in (MANIFEST, *self.manifest.files))
        if self._was_trained_on(to):
            raise overwrites_input(to)
        if any(to.samefile(file) for file in chain(stored, self.folder.glob("*.jsonl"))):
            raise InputError(to.name, "it is a part of the run", "Name another file.")

    def _was_trained_on(self, file: Path) -> bool:
        """The manifest knows its inputs by their contents, wherever they have been moved."""
        size = file.stat().st_size
        if not (digests := {known.sha256 for known in self.manifest.inputs if known.bytes == size}):
            return False
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() in digests

    def export(self, to: Path, model: str | None = None, file_format: str | None = None) -> None:
        self.check_output(to)
        suffix = to.suffix.lower()
        is_page = suffix in {".html", ".htm"}
        if is_page and file_format not in (None, "html"):
            cause = f"a page holds the report, not the format “{file_format}”"
            raise InputError(to.name, cause, "Give it another ending, or leave the format out.")
        if is_page or file_format == "html":
            from core.runs.report import write_run_report

            write_run_report(self.trained(model), self.task, to)
        elif file_format == "methods":
            from core.runs.report import methods

            write_text(to, methods(self.trained(model)) + "\n")
        elif suffix == ".zip":
            from core.runs.archive import pack

            pack(self.folder, self.manifest, to)
        else:
            self.task.export(self.trained(model), to, file_format)

    def rename(self, name: str) -> None:
        with editing(self.folder) as manifest:
            manifest.name = " ".join(name.split())[:120] or manifest.name

    def delete(self) -> None:
        jobs = [Job(self.folder, path.name) for path in self.job.folder.parent.glob("*/")]
        for job in jobs:
            job.cancel()
        for job in jobs:
            job.wait()
        shutil.rmtree(self.folder)


def _interrupted(manifest: Manifest) -> Manifest:
    if manifest.is_active:
        manifest.status = "failed"
        manifest.error = "Wordbench was stopped before the job had finished."
    return manifest


def leaves_folder(run_name: str, path: str) -> InputError:
    cause = f"it has a path that leaves its folder ({path})"
    return InputError(run_name, cause, "Use a run just as Wordbench saved it.")


def apply_with_remarks(
    folder: Path, model: str, files: tuple[Path, ...], values: Mapping[str, object]
) -> tuple[Applied, Remarks]:
    """Apply a run's model, in a form that can be handed to another process."""
    remarks = Remarks()
    return Run(folder).apply(files, remarks, model, values), remarks
