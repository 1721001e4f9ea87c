"""The public Python interface, which the command line is built on."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from core.remarks import Remarks
from core.runs.progress import Progress
from core.runs.request import Request
from core.runs.run import Run as OpenedRun
from core.runs.start import resume_now, train_now
from core.task import Inputs
from core.tasks import TASKS, task_spec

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
        return self._open().judged_manifest().model_dump(mode="json")

    def leaderboard(self) -> pd.DataFrame:
        return self._open().trained().leaderboard()

    def ask(self, text: str, *, model: str | None = None) -> list[tuple[str | float, ...]]:
        """The rows that `wordbench ask` prints."""
        run = self._open()
        answer = run.ask(text, model)
        for warning in filter(None, [run.unfit(model), answer.note]):
            warnings.warn(warning, stacklevel=2)
        return answer.rows

    def apply(
        self,
        files: Paths,
        *,
        to: AnyPath | None = None,
        model: str | None = None,
        options: Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Put the model to work on whole files, and write the result if `to` is given."""
        run, remarks = self._open(), Remarks()
        files = _paths(files)
        if to is not None:
            run.check_output(Path(to), files)
        applied = run.apply(files, remarks, model, options)
        for warning in filter(None, [run.unfit(model), *remarks.warnings]):
            warnings.warn(warning, stacklevel=2)
        if to is not None:
            run.task.write_applied(applied, Path(to))
        return applied.frame

    def export(self, to: AnyPath, *, model: str | None = None, format: str | None = None) -> None:
        """Write the run's own result, its report (.html) or the whole run (.zip)."""
        self._open().export(Path(to), model, format)

    def resume(self, *, progress: Callable[[str, float], None] | None = None) -> None:
        """Finish a run that was cancelled or interrupted. Its input files must be unchanged."""
        resume_now(self._open(), _watcher(progress))
        _raise_if_failed(self.folder)

    def _open(self) -> OpenedRun:
        """Anew each time, since a run may still be training."""
        return OpenedRun(self.folder)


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
    request = Request(
        task=task,
        inputs=Inputs(*map(_paths, (files, valid, test, labels, queries, links))),
        models=(models,) if isinstance(models, str) else tuple(models),
        values=dict(options or {}),
        vectors=None if vectors is None else Path(vectors),
    )
    if from_run is not None:
        request = request.carrying_on(Path(from_run))
    train_now(request, Path(out), _watcher(progress))
    _raise_if_failed(Path(out))
    return Run(out)


def _watcher(progress: Callable[[str, float], None] | None) -> Callable[[Progress], None]:
    return lambda state: progress(state.stage, state.done) if progress else None


def _raise_if_failed(folder: Path) -> None:
    if error := OpenedRun(folder).manifest.error:
        raise RuntimeError(error)


def models(task: str | None = None) -> list[dict[str, Any]]:
    """The catalogue, as plain data."""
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
