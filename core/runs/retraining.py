"""Training again from what a finished run has stored: its data, settings and annotations."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from core.runs.request import Request
from core.runs.run import StoredRun
from core.runs.workspace import Workspace
from core.tasks.contract import Inputs
from core.tasks.results import Retrainable


def retraining_request(
    run: StoredRun,
    results: Retrainable,
    workspace: Workspace,
    values: Mapping[str, JsonValue],
    models: Sequence[str] = (),
) -> Request:
    """Put the run's data among the workspace's uploads, and return a request that continues it."""
    stored = results.training_files()
    paths = {role: workspace.keep_uploads(files) for role, files in stored.by_role.items()}
    request = Request(
        task=run.manifest.task,
        inputs=Inputs(**paths),
        stands_for=tuple(run.manifest.inputs),
        models=tuple(models),
        values={**stored.settings, **values},
    )
    return request.continuing(run.folder)
