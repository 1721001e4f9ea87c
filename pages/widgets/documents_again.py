"""Starting a new search or topics run on the documents of a finished one."""

from collections.abc import Mapping, Sequence
from typing import Any

from core.collection.documents import COLUMN_SETTINGS
from core.collection.kept import stored_inputs
from core.runs.request import Request
from core.runs.run import Run
from core.task import Inputs
from pages.widgets import shell


def train_again(
    run: Run, values: Mapping[str, Any], name_ending: str, models: Sequence[str] = ()
) -> str:
    """Start it with this run's settings, columns and journal, and return its id."""
    workspace, manifest = shell.workspace(), run.manifest
    files = stored_inputs(run.trained())
    request = Request(
        task=manifest.task,
        inputs=Inputs(**{role: workspace.keep_uploads(named) for role, named in files.items()}),
        stands_for=tuple(manifest.inputs),
        models=tuple(models),
        values=dict(values),
    )
    if files["files"][0][0] == "files.parquet":  # Its columns say nothing of the user's.
        columns = {
            name: column for name in COLUMN_SETTINGS if (column := manifest.settings.get(name))
        }
        request = request.model_copy(update={"values": columns | request.values})
    name = manifest.name.removesuffix(name_ending) + name_ending
    return workspace.start_once(request.carrying_on(run.folder), name)
