"""What goes into a run's report: the frame's own sections round those of its task."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from core.device import DEVICE_NAMES
from core.files.report import Curve, write_report
from core.runs.trained import StoredModel
from core.task import Section, Task
from core.tasks import task_spec


def write_run_report(trained: StoredModel, task: Task, to: Path) -> None:
    manifest = trained.manifest
    spec = task_spec(manifest.task)
    counts = ", ".join(f"{name}: {count:,}" for name, count in manifest.counts.items())
    inputs = pd.DataFrame([file.model_dump() for file in manifest.inputs])
    options = pd.DataFrame(
        [(key, spec.model(key).paper, _listed(manifest.options[key])) for key in manifest.models],
        columns=["model", "after", "options"],
    )
    method = f"Settings: {_listed(manifest.settings)}. Versions: {_listed(manifest.versions)}."
    sections = [
        Section("Scores", spec.scores_help, trained.leaderboard()),
        *task.report(trained),
        Section("Data", " ".join([f"{counts}.", *manifest.notes]), inputs),
        Section("Method", method, options),
    ]
    curves = []
    for key in manifest.models:
        steps = trained.sibling(key).table("curve").dropna(subset="loss")
        if len(steps) > 1:
            curves.append(Curve(key, steps["done"].tolist(), steps["loss"].tolist()))
    device = DEVICE_NAMES.get(manifest.device, manifest.device)
    write_report(
        to,
        title=manifest.name,
        subtitle=f"{spec.title}. Trained on {device}, {manifest.created:%Y-%m-%d %H:%M} UTC.",
        warnings=[*filter(None, [manifest.error]), *manifest.warnings],
        sections=[(section.title, section.text, section.table) for section in sections],
        curves=curves,
    )


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if value is not None)
