"""Which of a run's models is best.

Annotations can change that after training. The manifest on disk keeps the training's scores.
"""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from core.data.journal import JOURNAL, Journal
from core.errors import InputError
from core.files.atomic import write_working_file
from core.runs.manifest import JOBS, Manifest
from core.runs.reading import FolderStore
from core.tasks.catalogue import task_spec
from core.tasks.results import Metrics, Rescorable
from core.tasks.spec import TaskSpec


def best_model(task: TaskSpec, manifest: Manifest) -> str:
    """Pick by validation score. Ties, and runs with no score, go by the catalogue's order."""
    models = [model for model in task.models if model.key in manifest.models]
    models.sort(key=lambda model: (model.is_baseline, not model.recommended))
    metric = manifest.ranking
    scored = [model.key for model in models if metric and metric.key in manifest.metrics[model.key]]
    if metric is None or not scored:
        return models[0].key
    pick = max if metric.higher_is_better else min
    return pick(scored, key=lambda key: manifest.metrics[key][metric.key])


class _Rescored(BaseModel):
    journal_size: int
    metrics: Metrics


def with_current_scores(folder: Path, manifest: Manifest) -> Manifest:
    """Return the manifest with the scores, and so the best model, that the journal leads to."""
    spec, size = task_spec(manifest.task), Journal(folder / JOURNAL).size
    if not (spec.annotations_change_scores and size and manifest.best) or manifest.is_active:
        return manifest
    path = folder / JOBS / "rescored.json"
    known = _read(path)
    if known is None or known.journal_size != size or set(known.metrics) != set(manifest.models):
        results = FolderStore(folder, manifest).results(manifest.best)
        assert isinstance(results, Rescorable)
        try:
            metrics = results.rescore()
        except InputError as problem:  # The run must still open, if only to be downloaded.
            warning = f"The scores leave out your latest judgements, because of {problem}"
            return manifest.model_copy(update={"warnings": [*manifest.warnings, warning]})
        known = _Rescored(journal_size=size, metrics=metrics)
        with suppress(OSError, InputError):  # A folder that is only readable is scored each time.
            path.parent.mkdir(exist_ok=True)
            write_working_file(path, known.model_dump_json())
    manifest = manifest.model_copy(update={"metrics": known.metrics})
    manifest.best = best_model(spec, manifest)
    return manifest


def _read(path: Path) -> _Rescored | None:
    with suppress(OSError, ValidationError):
        return _Rescored.model_validate_json(path.read_bytes())
    return None
