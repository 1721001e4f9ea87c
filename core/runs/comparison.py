"""Runs of one task, side by side."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from core.runs.run import Run


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # A row for each model of each run.
    differences: pd.DataFrame  # A row for each setting or option on which the runs differ.
    curves: dict[str, pd.DataFrame]  # Of each run's best model.
    same_data: bool


def compare(runs: Mapping[str, Run]) -> Comparison:
    boards = [run.trained().leaderboard().assign(run=name) for name, run in runs.items()]
    values = pd.DataFrame({name: _choices(run) for name, run in runs.items()})
    differences = values[values.nunique(axis=1) > 1].rename_axis("option").reset_index()
    curves = {name: run.trained().table("curve") for name, run in runs.items()}
    splits = {
        (run.manifest.seed, *run.manifest.counts.values(), *(f.sha256 for f in run.manifest.inputs))
        for run in runs.values()
    }
    drawn = {name: curve for name, curve in curves.items() if len(curve)}
    return Comparison(pd.concat(boards, ignore_index=True), differences, drawn, len(splits) == 1)


def _choices(run: Run) -> dict[str, str]:
    choices = dict(run.manifest.settings)
    for key, options in run.manifest.options.items():
        choices |= {f"{key}.{name}": value for name, value in options.items()}
    return {name: "automatic" if value is None else str(value) for name, value in choices.items()}
