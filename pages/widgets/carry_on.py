"""Starting a new run from the tables that a finished one keeps of its files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.runs.request import Request
from core.runs.run import Run
from core.task import Inputs
from pages.widgets import shell


def carry_on(
    run: Run, values: Mapping[str, Any], name_ending: str, models: Sequence[str] = ()
) -> None:
    workspace, trained, task = shell.workspace(), run.trained(), run.manifest.task
    names = {file.role: Path(file.name).stem for file in run.manifest.inputs}
    roles = {
        role: workspace.keep_uploads([(f"{names.get(role, role)}.parquet", table.to_parquet())])
        for role in ("files", "valid", "test", "labels", "queries", "links")
        if trained.has_table(role) and len(table := trained.table(role))
    }
    request = Request(task=task, inputs=Inputs(**roles), models=tuple(models), values=dict(values))
    name = run.manifest.name.removesuffix(name_ending) + name_ending
    shell.open_run(task, workspace.start(request.carrying_on(run.folder), name))
