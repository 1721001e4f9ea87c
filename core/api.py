"""The public Python interface, which the command line is built on."""

from __future__ import annotations

import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import InputError, Notices
from core.files import frames
from core.runs.progress import Progress
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.start import resume_now, train_now
from core.tasks.catalogue import TASKS, task_spec
from core.tasks.contract import Inputs

if TYPE_CHECKING:
    import pandas as pd

    from core.files.frames import AnyPath, Given


class Run:
    """A trained run. Its methods use the best model unless `model` names another."""

    def __init__(self, folder: AnyPath) -> None:
        self.folder = Path(folder)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def manifest(self) -> dict[str, Any]:
        return self._open().current_manifest().model_dump(mode="json")

    def leaderboard(self) -> pd.DataFrame:
        return self._open().results().leaderboard()

    def ask(self, text: str, *, model: str | None = None) -> list[tuple[str | float, ...]]:
        """Return the rows that `wordbench ask` prints."""
        if not isinstance(text, str):
            remedy = "Give one string. For a list or a data frame, use apply."
            raise InputError("The question", f"it is of the type {type(text).__name__}", remedy)
        results = self._open().results(model)
        answer = results.ask(text)
        for warning in filter(None, [results.unfit(), answer.note]):
            warnings.warn(warning, stacklevel=2)
        return list(answer.rows)

    def apply(
        self,
        files: Given,
        *,
        to: AnyPath | None = None,
        model: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Put the model to work on whole files, a data frame or a list of strings, and write the
        result if `to` is given."""
        run, notices, parts = self._open(), Notices(), frames.parts_of(files, "The input")
        if not parts:
            raise InputError("The input", "it is an empty list", "Give at least one file or text.")
        with tempfile.TemporaryDirectory() as scratch:
            paths = frames.as_files(parts, "files", Path(scratch))
            if to is not None:
                run.check_output(Path(to), paths)
            applied = run.apply(paths, notices, model, options)
        for warning in filter(None, [run.results(model).unfit(), *notices.warnings]):
            warnings.warn(warning, stacklevel=2)
        if to is not None:
            run.results(model).write_applied(applied, Path(to))
        if len(parts) == 1 and not isinstance(parts[0], Path):
            return frames.given_back(parts[0], applied)
        return applied.frame

    def table(
        self,
        name: str,
        words: str | list[str] | None = None,
        *,
        to: AnyPath | None = None,
        model: str | None = None,
        **choices: Any,
    ) -> pd.DataFrame:
        """Return a table such as "keyness" or "concordance", as `wordbench table` does. Its
        `attrs` hold its title, a summary in words, and its method."""
        run, values = self._open(), {"words": words, **choices}
        section = run.section(name, values, model, None if to is None else Path(to))
        assert section.table is not None
        table = section.table.copy()
        table.attrs = {"title": section.title, "summary": section.text, "method": section.method}
        return table

    def export(self, to: AnyPath, *, model: str | None = None, format: str | None = None) -> None:
        """Write the run's own result, its report (.html), or the run or one model (.zip)."""
        self._open().export(Path(to), model, format)

    def resume(self, *, progress: Callable[[str, float], None] | None = None) -> None:
        """Finish a run that was cancelled or interrupted. Its input files must be unchanged."""
        resume_now(self._open(), _watcher(progress))
        _raise_if_failed(self.folder)

    def _open(self) -> StoredRun:
        """Open the folder anew, since the run may still be training."""
        return StoredRun(self.folder)


def open_run(folder: AnyPath) -> Run:
    run = Run(folder)
    run._open()
    return run


def train(
    task: str,
    files: Given,
    *,
    out: AnyPath,
    models: str | Iterable[str] = (),
    valid: Given = (),
    test: Given = (),
    labels: Given = (),
    queries: Given = (),
    links: Given = (),
    vectors: AnyPath | None = None,
    from_run: AnyPath | None = None,
    options: Mapping[str, Any] | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> Run:
    """Train into the new folder `out`, and return when that is done.

    Wherever a file goes, so does a data frame or a list of strings. A classifier's `labels` may be
    one for each string. `options` takes what `--set` does. `progress` is told the stage and
    the share done. Bad input raises InputError; a job that dies raises RuntimeError.
    """
    parts = {"files": frames.parts_of(files, "The input")}
    if task == "classify" and (labelled := frames.with_labels(parts["files"], labels)):
        parts["files"], labels = labelled, ()
    roles = {"valid": valid, "test": test, "labels": labels, "queries": queries, "links": links}
    parts |= {role: frames.parts_of(given, f"{role}=") for role, given in roles.items()}
    with tempfile.TemporaryDirectory() as scratch:
        paths = {role: frames.as_files(own, role, Path(scratch)) for role, own in parts.items()}
        request = Request(
            task=task,
            inputs=Inputs(**paths),
            models=(models,) if isinstance(models, str) else tuple(models),
            values=dict(options or {}),
            vectors=None if vectors is None else Path(vectors),
        )
        if from_run is not None:
            request = request.continuing(Path(from_run))
        train_now(request, Path(out), _watcher(progress), Path(scratch))
    _raise_if_failed(Path(out))
    return Run(out)


def _watcher(progress: Callable[[str, float], None] | None) -> Callable[[Progress], None]:
    return lambda state: progress(state.stage, state.done) if progress else None


def _raise_if_failed(folder: Path) -> None:
    if error := StoredRun(folder).manifest.error:
        raise RuntimeError(error)


def models(task: str | None = None) -> list[dict[str, Any]]:
    """Return the catalogue as plain data."""
    return [
        {
            "task": spec.key,
            "key": model.key,
            "title": model.title,
            "summary": model.summary,
            "paper": model.paper,
            "recommended": model.recommended,
            "needs": sorted(need.name.lower() for need in model.needs),
            "abilities": sorted(ability.name.lower() for ability in model.abilities),
            "options": model.options.model_json_schema()["properties"],
        }
        for spec in ([task_spec(task)] if task else TASKS.values())
        for model in spec.models
    ]
