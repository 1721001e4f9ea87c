"""What every task does: read files into records, score models on them, and put models to work."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from core.catalogue import ModelSpec, Need, Options, Settings
from core.errors import InputError
from core.model import Context
from core.remarks import Remarks

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from core.files.applied import Applied
    from core.files.journal import Journal

SOURCES = "sources"  # The table that holds the user's files whole. A run's ZIP leaves it out.

Scores = dict[str, dict[str, float]]  # model → metric → value


@dataclass(frozen=True)
class Inputs:
    files: tuple[Path, ...] = ()
    valid: tuple[Path, ...] = ()
    test: tuple[Path, ...] = ()
    labels: tuple[Path, ...] = ()
    queries: tuple[Path, ...] = ()
    links: tuple[Path, ...] = ()
    journal: tuple[Path, ...] = ()  # An earlier run's.

    def by_role(self) -> dict[str, tuple[Path, ...]]:
        return {role: paths for role, paths in vars(self).items() if paths}


@dataclass(frozen=True, kw_only=True)
class Data:
    """A task's files, read. Each task adds its own records."""

    size: int  # In the task's own unit: words, or pairs.
    offers: frozenset[Need]
    counts: dict[str, int]
    remarks: Remarks
    previews: dict[str, pd.DataFrame]
    guesses: dict[str, Any] = field(default_factory=dict)  # Settings worked out from the files.
    journal: list[dict[str, Any]] = field(default_factory=list)  # The run's first entries.


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]
    test_metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # Stored beside the model.
    speed: float | None = None  # Records answered in a second.
    built_on: tuple[str, ...] = ()  # Models of the run whose training time is part of its own.
    tuned: dict[str, Any] = field(default_factory=dict)  # The options that tuning chose.


@dataclass(frozen=True)
class Answer:
    """A reply to one question. Printed, it is a line a row with tabs between the cells."""

    rows: list[tuple[str | float, ...]]
    note: str = ""

    def __str__(self) -> str:
        def printed(cell: str | float) -> str:
            if not isinstance(cell, str):
                return f"{cell:.4f}"
            return cell if len(self.rows[0]) == 1 else " ".join(cell.split())

        return "\n".join("\t".join(map(printed, row)) for row in self.rows)


@dataclass(frozen=True)
class Section:
    """A part of a run's report."""

    title: str
    text: str
    table: pd.DataFrame | None = None


@dataclass(frozen=True)
class Points:
    """Things to draw on a map."""

    labels: list[str]
    groups: list[str]
    vectors: np.ndarray  # (labels, dimensions)


class Trained(Protocol):
    """One finished model of a run, with what was stored beside it."""

    @property
    def spec(self) -> ModelSpec: ...

    @property
    def model(self) -> Any: ...

    @property
    def options(self) -> Any: ...

    @property
    def metrics(self) -> dict[str, float]: ...

    @property
    def journal(self) -> Journal: ...

    def table(self, name: str) -> pd.DataFrame:
        """One of the model's own tables, or else one that the task kept for the whole run."""

    def has_table(self, name: str) -> bool: ...

    def studies(self, kind: str) -> list[pd.DataFrame]:
        """Those that have been asked for so far."""

    def sibling(self, key: str) -> Trained:
        """Another finished model of the same run."""

    def leaderboard(self) -> pd.DataFrame: ...

    def __hash__(self) -> int: ...


SettingsT = TypeVar("SettingsT", bound=Settings)
DataT = TypeVar("DataT", bound=Data)


class Task(ABC, Generic[SettingsT, DataT]):
    shows_start_vectors = False  # As a model beside the others, and does not train from them.

    def __init__(self, settings: SettingsT) -> None:
        self.settings = settings

    @abstractmethod
    def read(self, inputs: Inputs) -> DataT:
        """Also draws the page's preview, so it imports no torch, gensim or scikit-learn."""

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        """Of each table among the files, for the user to choose from."""
        from core.files.table import column_names

        return column_names(files, self.settings)

    def check(self, data: DataT, options: Options) -> None:
        """Refuse, before anything trains, options that cannot work on this data."""

    @abstractmethod
    def keep(self, data: DataT) -> Mapping[str, pd.DataFrame | IO[bytes]]:
        """The tables that the run needs in order to be explored without its input files.
        A large one may be an open Parquet file."""

    def seconds(self, spec: ModelSpec, data: DataT, options: Options) -> float:
        """A rough estimate of the time that `fit` takes."""
        return spec.seconds(data.size, options)

    def vocabulary_size(self, data: DataT, options: Options) -> int:
        """The words that would get a vector, where that is known before training."""
        return 0

    def begin(self, spec: ModelSpec, data: DataT, options: Options, context: Context) -> None:
        """Told of every model before the first is fitted, so that a cluster can start on all."""

    def recall(self, trained: Trained, data: DataT) -> None:
        """Told, when a run resumes, of each model that had finished."""

    def fit(self, spec: ModelSpec, data: DataT, options: Options, context: Context) -> Any:
        return spec.load().fit(data, options, context)

    @abstractmethod
    def evaluate(self, model: Any, data: DataT) -> Evaluation: ...

    def compared(self, valid: Scores, test: Scores, data: DataT) -> tuple[Scores, Scores]:
        """With any metrics added that set one model against another."""
        return valid, test

    def refit(self, key: str, data: DataT, context: Context) -> Any | None:
        """The best model, trained again with the held-out records, where the task does that."""
        return None

    def findings(self, data: DataT, context: Context) -> dict[str, pd.DataFrame]:
        """Tables about the data that take some training, and so wait for the models."""
        return {}

    @abstractmethod
    def ask(self, trained: Trained, text: str) -> Answer: ...

    @abstractmethod
    def apply(self, trained: Trained, files: tuple[Path, ...], remarks: Remarks) -> Applied: ...

    def write_applied(self, applied: Applied, to: Path) -> None:
        applied.write(to)

    @abstractmethod
    def export(self, trained: Trained, to: Path, file_format: str | None) -> None: ...

    @abstractmethod
    def report(self, trained: Trained) -> list[Section]: ...

    def unfit(self, trained: Trained) -> str | None:
        """Why the model is not fit to use, and what to try; None if nothing shows that."""
        return None

    def verdict(self, trained: Trained) -> list[str]:
        """Warnings about the finished run as a whole, given its best model."""
        return []

    def study(
        self, trained: Trained, kind: str, choices: list[list[str]], context: Context
    ) -> pd.DataFrame:
        """The answer to a question about a finished model that takes more training."""
        raise InputError(trained.spec.key, f"it has no study of {kind}", "Choose another.")

    def points(self, trained: Trained) -> Points:
        raise InputError(trained.spec.key, "it has nothing to draw on a map", "Choose another.")
