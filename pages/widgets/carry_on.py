"""Starting a new run from the tables that a finished one keeps of its files."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from core.errors import some_of
from core.runs.request import Request
from core.runs.run import Run
from core.task import Inputs
from pages.widgets import shell


def carry_on(
    run: Run,
    values: Mapping[str, Any],
    name_ending: str,
    models: Sequence[str] = (),
    originals: Mapping[str, tuple[str, bytes]] | None = None,
) -> None:
    """`originals` are, by role, the names and bytes of files to use in place of kept tables."""
    workspace, trained, task = shell.workspace(), run.trained(), run.manifest.task
    files = dict(originals or {})
    for role in {"files", "valid", "test", "labels", "queries", "links"} - files.keys():
        if trained.has_table(role) and len(table := trained.table(role)):
            files[role] = name_given(run, role), table.to_parquet()
    roles = {role: workspace.keep_uploads([file]) for role, file in files.items()}
    request = Request(task=task, inputs=Inputs(**roles), models=tuple(models), values=dict(values))
    name = run.manifest.name.removesuffix(name_ending) + name_ending
    shell.train(request.carrying_on(run.folder), name)


def name_given(run: Run, role: str) -> str:
    """What the user called the file of some role, for a kept table to go by."""
    names = [Path(file.name).name for file in run.manifest.inputs if file.role == role]
    return some_of(names, shown=1) or role
