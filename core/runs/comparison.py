"""Runs of one task, side by side."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass

import pandas as pd

from core.runs.run import StoredRun
from core.tasks.results import KeepsItsSplit, Summarisable


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # A row for each model of each run.
    figures: pd.DataFrame  # A row for each of the task's figures, and a column for each run.
    differences: pd.DataFrame  # A row for each setting or option on which the runs differ.
    curves: dict[str, pd.DataFrame]  # Of each run's best model.
    same_data: bool


def compare(runs: Mapping[str, StoredRun]) -> Comparison:
    boards = [run.results().leaderboard().assign(run=name) for name, run in runs.items()]
    values = pd.DataFrame({name: _choices(run) for name, run in runs.items()})
    differences = values[values.nunique(axis=1) > 1].rename_axis("option").reset_index()
    curves = {name: run.results().curve for name, run in runs.items()}
    splits = set(map(_scored_on, runs.values()))
    drawn = {name: curve for name, curve in curves.items() if len(curve)}
    figures = pd.DataFrame({name: _figures(run) for name, run in runs.items()})
    return Comparison(
        pd.concat(boards, ignore_index=True),
        figures.rename_axis("figure").reset_index(),
        differences,
        drawn,
        len(splits) == 1,
    )


def _scored_on(run: StoredRun) -> Hashable:
    if isinstance(results := run.results(), KeepsItsSplit) and run.manifest.has_texts:
        return results.scored_records()
    manifest = run.manifest
    return (
        manifest.seed,
        *manifest.counts.values(),
        frozenset((f.role, f.sha256) for f in manifest.inputs),
    )


def _figures(run: StoredRun) -> dict[str, str]:
    results = run.results(run.manifest.on_page)
    return {"Model": results.key} | results.summary() if isinstance(results, Summarisable) else {}


def _choices(run: StoredRun) -> dict[str, str]:
    choices = run.manifest.settings | run.results().journal.settings()
    for key, options in run.manifest.options.items():
        options = options | run.manifest.tuned.get(key, {})
        choices |= {f"{key}.{name}": value for name, value in options.items()}
    return {name: "automatic" if value is None else str(value) for name, value in choices.items()}
