"""A run's report: the sections that every run has, round those of its task."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from core.compute.device import DEVICE_NAMES
from core.files.report import Curve, write_report
from core.files.sections import Section
from core.options import MOST_EPOCHS
from core.runs.manifest import Manifest
from core.runs.tables import reported_tables
from core.tasks.results import Results
from core.tasks.spec import ModelSpec


def write_run_report(manifest: Manifest, results: Results, to: Path) -> None:
    manifest, spec = manifest.with_unfit(results.unfit()), results.task
    counts = ", ".join(f"{name}: {count:,}" for name, count in manifest.counts.items())
    inputs = pd.DataFrame([file.model_dump() for file in manifest.inputs])
    options = pd.DataFrame(
        [(key, spec.model(key).paper, _listed(manifest.options[key])) for key in manifest.models],
        columns=["model", "after", "options"],
    )
    if manifest.tuned:
        options["chosen by tuning"] = [_listed(manifest.tuned.get(k, {})) for k in manifest.models]
    sections = [
        *[Section("Scores", spec.scores_help, results.leaderboard())] * bool(spec.metrics),
        *(own := _own_sections(manifest, results)),
        Section("Data", " ".join([f"{counts}.", *manifest.notes]), inputs),
        Section("Method", _methods(manifest, results.spec, own), options),
    ]
    curves = []
    for key in manifest.models:
        steps = results.of(key).curve.dropna(subset="loss")
        if len(steps) > 1:
            curves.append(Curve(key, steps["done"].tolist(), steps["loss"].tolist()))
    device = DEVICE_NAMES.get(manifest.device, manifest.device)
    write_report(
        to,
        title=manifest.name,
        subtitle=f"{spec.title}. Trained on {device}, {manifest.created:%Y-%m-%d %H:%M} UTC.",
        warnings=[*filter(None, [manifest.unfit, manifest.error]), *manifest.other_warnings],
        sections=sections,
        curves=curves,
    )


def write_section(manifest: Manifest, results: Results, section: Section, to: Path) -> None:
    """Write one table whole, with its chart and its method."""
    sections = [section, Section("Method", _methods(manifest, results.spec, [section]))]
    subtitle = results.task.title
    write_report(
        to, title=manifest.name, subtitle=subtitle, warnings=[], sections=sections, curves=[]
    )


def methods(manifest: Manifest, results: Results) -> str:
    """Write a paragraph for a paper, with all that someone needs to repeat the report."""
    return _methods(manifest, results.spec, _own_sections(manifest, results))


def _own_sections(manifest: Manifest, results: Results) -> list[Section]:
    return [*reported_tables(results), *results.report()] if manifest.has_texts else []


def _methods(manifest: Manifest, spec: ModelSpec, sections: Sequence[Section]) -> str:
    tests = dict.fromkeys(section.method for section in sections if section.method)
    hashes = sorted(file.sha256 for file in manifest.inputs if file.role == "files")
    if len(hashes) == 1:
        identity = f"SHA-256 {hashes[0]}"
    else:
        joined = hashlib.sha256("".join(hashes).encode()).hexdigest()
        identity = f"SHA-256 of the {len(hashes)} files' own hashes, sorted and joined, {joined}"
    counts = ", ".join(f"{name} {count:,}" for name, count in manifest.counts.items())
    used, settings = manifest.values_used(spec.key)
    if used.get("minutes") and used.get("epochs") == MOST_EPOCHS:
        del used["epochs"]  # The minutes alone decided.
    options = _listed(used) or "no options"
    source = "; ".join(filter(None, [spec.title, spec.paper]))
    tuned = _listed(manifest.tuned.get(spec.key, {}))
    tuning = f"Tuning chose {tuned}. " if tuned else ""
    pinned = ", ".join(f"{name} at {revision}" for name, revision in manifest.pretrained.items())
    pretrained = [f"Pretrained models: {pinned}."] * bool(pinned)
    return (
        f"We used Wordbench's {spec.key} model ({source}) "
        f"with {options}, on {DEVICE_NAMES.get(manifest.device, manifest.device)}. "
        f"{tuning}The data: {counts}; {identity}. Settings: {_listed(settings)}. "
        + " ".join(
            [*tests, *manifest.origins, *pretrained, f"Versions: {_listed(manifest.versions)}."]
        )
    )


def _listed(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items() if value is not None)
