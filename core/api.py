"""The public Python interface, which the command line is built on."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.errors import Notices
from core.runs.progress import Progress
from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.start import resume_now, train_now
from core.tasks.catalogue import TASKS, task_spec
from core.tasks.contract import Inputs

if TYPE_CHECKING:
    import pandas as pd

AnyPath = str | os.PathLike[str]
Paths = AnyPath | Iterable[AnyPath]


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
        results = self._open().results(model)
        answer = results.ask(text)
        for warning in filter(None, [results.unfit(), answer.note]):
            warnings.warn(warning, stacklevel=2)
        return list(answer.rows)

    def apply(
        self,
        files: Paths,
        *,
        to: AnyPath | None = None,
        model: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Put the model to work on whole files, and write the result if `to` is given."""
        run, notices = self._open(), Notices()
        files = _paths(files)
        if to is not None:
            run.check_output(Path(to), files)
        applied = run.apply(files, notices, model, options)
        for warning in filter(None, [run.results(model).unfit(), *notices.warnings]):
            warnings.warn(warning, stacklevel=2)
        if to is not None:
            run.results(model).write_applied(applied, Path(to))
        return applied.frame

    def export(self, to: AnyPath, *, model: str | None = None, format: str | None = None) -> None:
        """Write the run's own result, its report (.html) or the whole run (.zip)."""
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
    files: Paths,
    *,
    out: AnyPath,
    models: str | Iterable[str] = (),
    valid: Paths = (),
    test: Paths = (),
    labels: Paths = (),
    queries: Paths = (),
    links: Paths = (),
    vectors: AnyPath | None = None,
    from_run: AnyPath | None = None,
    options: Mapping[str, Any] | None = None,
    progress: Callable[[str, float], None] | None = None,
) -> Run:
    """Train into the new folder `out`, and return when that is done.

    `options` takes what `--set` does. `progress` is told the stage and the share done.
    Bad input raises InputError; a job that dies raises RuntimeError.
    """
    roles = {"valid": valid, "test": test, "labels": labels, "queries": queries, "links": links}
    request = Request(
        task=task,
        inputs=Inputs(_paths(files), **{role: _paths(paths) for role, paths in roles.items()}),
        models=(models,) if isinstance(models, str) else tuple(models),
        values=dict(options or {}),
        vectors=None if vectors is None else Path(vectors),
    )
    if from_run is not None:
        request = request.continuing(Path(from_run))
    train_now(request, Path(out), _watcher(progress))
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


def _paths(given: Paths) -> tuple[Path, ...]:
    return tuple(map(Path, [given] if isinstance(given, str | os.PathLike) else given))
