"""A run's folder, opened for pages, the command line and the Python interface."""

from __future__ import annotations

import hashlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from core.errors import InputError, Notices, unknown_choice
from core.files.atomic import write_text
from core.files.sections import Section
from core.runs.jobs import Job
from core.runs.manifest import MANIFEST, Manifest, cut_short, editing, leaves_folder, read_manifest
from core.runs.ranking import with_current_scores
from core.runs.reading import FolderStore
from core.tasks.catalogue import TASKS, task_spec
from core.tasks.results import Results, StandsAlone
from core.tasks.spec import TaskSpec

if TYPE_CHECKING:
    from core.files.applied import Applied

ResultsT = TypeVar("ResultsT", bound=Results)

_PAGES = ".html", ".htm"
_NUMBERED_COLUMN = re.compile(r"column \d+")  # It says nothing about another file's columns.


class StoredRun:
    """A stored run reads its manifest once, so it shows the run as it stood when opened."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.job = Job(folder)
        self.manifest = read_manifest(folder)
        if self.manifest.is_active and not self.job.is_alive():
            self.manifest = _interrupted(read_manifest(folder))  # It may just have finished.
        whole = os.path.join(os.path.realpath(folder), "")  # Path's methods would slow each query.
        for name, size in self.manifest.files.items():
            if not (file := os.path.realpath(os.path.join(whole, name))).startswith(whole):
                raise leaves_folder(folder.name, name)
            if not os.path.isfile(file) or os.path.getsize(file) != size:
                raise cut_short(folder.name, name)
        self.manifest = with_current_scores(folder, self.manifest)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def can_resume(self) -> bool:
        return self.manifest.status in ("failed", "cancelled") and self.job.has_request()

    @property
    def spec(self) -> TaskSpec:
        return task_spec(self.manifest.task)

    def results(self, model: str | None = None) -> Results:
        """Open the results of the named model, or of the best."""
        return FolderStore(self.folder, self.manifest).results(self._key(model))

    def results_as(self, kind: type[ResultsT], model: str | None = None) -> ResultsT:
        """Open the results as those of one task, or refuse a run of another."""
        if not isinstance(results := self.results(model), kind):
            wanted = next(key for key in TASKS if kind.__module__.startswith(f"core.tasks.{key}."))
            if wanted == self.manifest.task:
                cause = f"that cannot be done with its model, {results.key}"
                raise InputError(self.id, cause, "Give a run of other models.")
            raise InputError(self.id, f"it is a {self.manifest.task} run", f"Give a {wanted} run.")
        return results

    def _key(self, model: str | None) -> str:
        if self.manifest.best is None:
            cause = f"no model of this run has finished (it is {self.manifest.status})"
            raise InputError(self.manifest.name, cause, "Wait for one, or train again.")
        if model is not None and model not in self.manifest.models:
            raise unknown_choice(self.manifest.name, "finished model", model, self.manifest.models)
        return model or self.manifest.best

    def current_manifest(self) -> Manifest:
        """Return the manifest, with the best model's fitness judged anew."""
        is_finished = self.manifest.models and not self.manifest.is_active
        return self.manifest.with_unfit(self.results().unfit()) if is_finished else self.manifest

    def apply(
        self,
        files: tuple[Path, ...],
        notices: Notices,
        model: str | None = None,
        values: Mapping[str, object] | None = None,
    ) -> Applied:
        """Apply a model to files. `values` are settings for these, in place of the run's own."""
        stored = {
            name: value
            for name, value in self.manifest.settings.items()
            if name not in self.spec.settings.format_fields()
            and not _NUMBERED_COLUMN.fullmatch(str(value))
        }
        store = FolderStore(self.folder, self.manifest)
        return store.results(self._key(model), {**stored, **(values or {})}).apply(files, notices)

    def check_output(self, to: Path, inputs: Sequence[Path] = (), spent_role: str = "") -> None:
        """Refuse to write over the run's own files, those it learnt from, or other `inputs`.
        Its inputs of `spent_role` may be replaced."""
        from core.files.write import overwrites_input, refuse_overwriting

        refuse_overwriting(to, inputs)
        if not to.is_file():
            return
        stored = (self.folder / name for name in (MANIFEST, *self.manifest.files))
        if self._was_trained_on(to, spent_role):
            raise overwrites_input(to)
        if any(to.samefile(file) for file in chain(stored, self.folder.glob("*.jsonl"))):
            raise InputError(to.name, "it is a part of the run", "Name another file.")

    def _was_trained_on(self, file: Path, spent_role: str) -> bool:
        """Recognise an input by its contents, wherever it has been moved."""
        size = file.stat().st_size
        guarded = (known for known in self.manifest.inputs if known.role != spent_role)
        if not (digests := {known.sha256 for known in guarded if known.bytes == size}):
            return False
        with file.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() in digests

    def export(self, to: Path, model: str | None = None, file_format: str | None = None) -> None:
        # A filled-in queue's answers are in the journal, so the next queue may take its place.
        is_next_queue = (self.manifest.task, file_format) == ("classify", "queue")
        self.check_output(to, spent_role="labels" * is_next_queue)
        suffix = to.suffix.lower()
        is_page = suffix in _PAGES
        if is_page and file_format not in (None, "html"):
            cause = f"a page holds the report, not the format “{file_format}”"
            raise InputError(to.name, cause, "Give it another ending, or leave the format out.")
        if is_page or file_format == "html":
            from core.runs.report import write_run_report

            write_run_report(self.manifest, self.results(model), to)
        elif file_format == "methods":
            from core.runs.report import methods

            write_text(to, methods(self.manifest, self.results(model)) + "\n")
        elif file_format in ("model", "standalone"):
            self._hand_over(to, self.results(model), file_format)
        elif suffix == ".zip":
            if file_format not in (None, "zip"):  # A slip must not send the texts out.
                raise unknown_choice(to.name, "format", file_format, ["model", "standalone"])
            from core.runs.archive import pack

            pack(self.folder, self.manifest, to)
        else:
            self.results(model).export(to, file_format)

    def _hand_over(self, to: Path, results: Results, file_format: str) -> None:
        from core.runs.handover import pack_without_texts

        if to.suffix.lower() != ".zip":
            raise InputError(
                to.name, f"the format “{file_format}” is a ZIP", "End its name in .zip."
            )
        if file_format == "model":
            pack_without_texts(self.manifest, results, to)
        elif isinstance(results, StandsAlone):
            results.write_standalone(to)
        else:
            cause = "only classifiers run without Wordbench"
            raise InputError(self.manifest.name, cause, "Use the format model, or serve the run.")

    def section(
        self, name: str, values: Mapping[str, object], model: str | None, to: Path | None
    ) -> Section:
        """Answer for a named table, and write it if `to` is given. A value of None is left open."""
        from core.runs.tables import named_table

        chosen = {field: value for field, value in values.items() if value is not None}
        section = named_table(self.results(model), name, chosen)
        if to is not None:
            self.write_section(section, to, model)
        return section

    def write_section(self, section: Section, to: Path, model: str | None = None) -> None:
        """Write a named table, or to a page, that table with its chart and its method."""
        from core.files.write import write_table
        from core.runs.report import write_section

        self.check_output(to)
        if to.suffix.lower() in _PAGES:
            write_section(self.manifest, self.results(model), section, to)
        elif section.table is not None:
            write_table(section.table, to)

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


def apply_with_notices(
    folder: Path, model: str, files: tuple[Path, ...], values: Mapping[str, object]
) -> tuple[Applied, Notices]:
    """Apply a run's model, in a form that can be handed to another process."""
    notices = Notices()
    return StoredRun(folder).apply(files, notices, model, values), notices


def write_applied(folder: Path, model: str, applied: Applied, to: Path) -> None:
    """Write what a model gave. Another process can be handed this, but not the `Results`."""
    StoredRun(folder).results(model).write_applied(applied, to)
