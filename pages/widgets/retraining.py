"""Starting a new run from a finished one."""

from collections.abc import Mapping, Sequence

from pydantic import JsonValue

from core.runs.manifest import keep_shown
from core.runs.retraining import retraining_request
from core.runs.run import StoredRun
from core.tasks.results import Retrainable
from pages.widgets import shell


def train_again(
    run: StoredRun,
    results: Retrainable,
    name_ending: str,
    values: Mapping[str, JsonValue] | None = None,
    models: Sequence[str] = (),
    shown: str | None = None,
) -> None:
    """Start the run and go to its page, which opens on the model `shown`, or else on the best."""
    workspace, name = shell.workspace(), run.manifest.name.removesuffix(name_ending) + name_ending
    request = retraining_request(run, results, workspace, values or {}, models)
    run_id = workspace.start_once(request, name)
    if shown:
        keep_shown(run.folder.with_name(run_id), shown)
    shell.open_run(request.task, run_id)
