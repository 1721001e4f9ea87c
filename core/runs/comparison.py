"""Runs of one task, side by side."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import pandas as pd

from core.runs.run import Run
from core.task import Trained


@runtime_checkable
class HasFigures(Protocol):
    """A task whose result depends on people's answers, and so on more than its scores."""

    def figures(self, trained: Trained) -> dict[str, str]:
        """Return, by title, the counts, rules and estimates as they stand with those answers."""


@runtime_checkable
class KeepsItsSplit(Protocol):
    """A task whose runs can be scored on the same records though their files differ."""

    def scored_on(self, trained: Trained) -> Hashable: ...


@dataclass(frozen=True)
class Comparison:
    scores: pd.DataFrame  # A row for each model of each run.
    figures: pd.DataFrame  # A row for each of the task's figures, and a column for each run.
    differences: pd.DataFrame  # A row for each setting or option on which the runs differ.
    curves: dict[str, pd.DataFrame]  # Of each run's best model.
    same_data: bool


def compare(runs: Mapping[str, Run]) -> Comparison:
    boards = [run.trained().leaderboard().assign(run=name) for name, run in runs.items()]
    values = pd.DataFrame({name: _choices(run) for name, run in runs.items()})
    differences = values[values.nunique(axis=1) > 1].rename_axis("option").reset_index()
    curves = {name: run.trained().table("curve") for name, run in runs.items()}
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


def _scored_on(run: Run) -> Hashable:
    if isinstance(run.task, KeepsItsSplit):
        return run.task.scored_on(run.trained())
    manifest = run.manifest
    return manifest.seed, *manifest.counts.values(), *(file.sha256 for file in manifest.inputs)


def _figures(run: Run) -> dict[str, str]:
    if not isinstance(run.task, HasFigures):
        return {}
    trained = run.trained(run.manifest.on_page)
    return {"Model": trained.spec.key} | run.task.figures(trained)


def _choices(run: Run) -> dict[str, str]:
    choices = run.manifest.settings | run.trained().journal.settings()
    for key, options in run.manifest.options.items():
        options = options | run.manifest.tuned.get(key, {})
        choices |= {f"{key}.{name}": value for name, value in options.items()}
    return {name: "automatic" if value is None else str(value) for name, value in choices.items()}
