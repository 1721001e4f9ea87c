"""What a finished run can be asked. Pages, the report and the command line know nothing else.

Every task subclasses `Results`. The smaller classes below it are what only some tasks add.
"""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Protocol, Self

from pydantic import BaseModel, JsonValue

from core.corpus.question import Question
from core.data.journal import Entry, Journal
from core.errors import InputError, Notices
from core.files.sections import Section
from core.model import Context, State
from core.tasks.spec import ModelSpec, ModelT_co, OptionsT_co, SettingsT_co, TaskSpec

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from core.files.applied import Applied
    from core.maps.points import Points

SOURCES = "sources"  # The table that holds the user's files whole. A run's ZIP leaves it out.

Metrics = dict[str, dict[str, float]]  # model → metric → value


class Store(Hashable, Protocol):
    """A store reads one run's folder. `key` is a model's key in the catalogue."""

    @property
    def journal(self) -> Journal: ...

    @property
    def has_texts(self) -> bool: ...

    def leaderboard(self) -> pd.DataFrame: ...

    def metrics(self, key: str) -> dict[str, float]: ...

    def options(self, spec: ModelSpec[OptionsT_co, ModelT_co]) -> OptionsT_co: ...

    def model(self, spec: ModelSpec[OptionsT_co, ModelT_co]) -> ModelT_co: ...

    def table(self, key: str, name: str) -> pd.DataFrame:
        """Read one of the model's own tables, or else one of the whole run's."""

    def has_table(self, key: str, name: str) -> bool: ...

    def analyses(self, key: str, kind: str) -> list[pd.DataFrame]:
        """Read the analyses of some kind that have been computed for the model so far."""

    def file_name(self, role: str) -> str:
        """Return what the user called their file of some role."""


class StoredTable:
    """Declares a table of the run as an attribute of its `Results`, by default of the same name."""

    def __init__(self, name: str = "") -> None:
        self.name = name

    def __set_name__(self, owner: type, attribute: str) -> None:
        self.name = self.name or attribute

    def __get__(self, results: Results, owner: type) -> pd.DataFrame:
        return results._store.table(results.key, self.name)


class OptionalTable(StoredTable):
    """Declares a table that some runs lack. The attribute is then None."""

    def __get__(self, results: Results, owner: type) -> pd.DataFrame | None:  # type: ignore[override]
        is_stored = results._store.has_table(results.key, self.name)
        return super().__get__(results, owner) if is_stored else None


@dataclass(frozen=True)
class Answer:
    """An answer to `ask` prints as a line for each row, with tabs between the cells."""

    rows: Sequence[tuple[str | float, ...]]
    note: str = ""

    def __str__(self) -> str:
        def printed(cell: str | float) -> str:
            if not isinstance(cell, str):
                return f"{cell:.4f}"
            return cell if len(self.rows[0]) == 1 else " ".join(cell.split())

        return "\n".join("\t".join(map(printed, row)) for row in self.rows)


@dataclass(frozen=True)
class WithoutTexts:
    """This is all that a model needs to answer. None of it has a text, or words in their order."""

    tables: Mapping[str, pd.DataFrame]
    state: State | None = None  # By default, the model's own.
    entries: Sequence[Entry] = ()
    metrics: dict[str, float] | None = None  # If they have changed since training.


class Results(ABC, Generic[SettingsT_co, OptionsT_co, ModelT_co]):
    """Results answer questions about one model of a run. They are hashable, to key a cache."""

    curve = StoredTable()  # `loss` and `validation_loss`, by the share of training that is `done`.

    def __init__(
        self,
        store: Store,
        task: TaskSpec[SettingsT_co, OptionsT_co, ModelT_co],
        key: str,
        settings: SettingsT_co,
    ) -> None:
        self._store, self.task, self.key, self.settings = store, task, key, settings
        self.spec = task.model(key)

    def __hash__(self) -> int:
        return hash((self._store, self.key))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Results) and self._identity() == other._identity()

    def _identity(self) -> tuple[object, ...]:
        return self._store, self.key, self.settings

    @property
    def model(self) -> ModelT_co:
        return self._store.model(self.spec)

    @property
    def options(self) -> OptionsT_co:
        return self._store.options(self.spec)

    @property
    def metrics(self) -> dict[str, float]:
        """The model's scores on held-out data. Without any, this is empty."""
        return self._store.metrics(self.key)

    @property
    def journal(self) -> Journal:
        return self._store.journal

    def leaderboard(self) -> pd.DataFrame:
        """Return a row of scores for each of the run's models, the best first."""
        return self._store.leaderboard()

    def of(self, key: str) -> Self:
        """Return the results of another model in the same run."""
        return type(self)(self._store, self.task, key, self.settings)

    def of_first_model(self) -> Self:
        """Return the same results for all the run's models, to key a cache of what they share."""
        return self.of(min(self._store.leaderboard()["model"]))

    def of_every_model(self) -> list[Self]:
        """Return the results of all the run's models, the best first."""
        return [self.of(key) for key in self.leaderboard()["model"]]

    @abstractmethod
    def ask(self, text: str) -> Answer: ...

    @abstractmethod
    def apply(self, files: tuple[Path, ...], notices: Notices) -> Applied: ...

    def write_applied(self, applied: Applied, to: Path) -> None:
        applied.write(to)

    @abstractmethod
    def export(self, to: Path, file_format: str | None) -> None: ...

    @abstractmethod
    def report(self) -> list[Section]: ...

    @abstractmethod
    def unfit(self) -> str | None:
        """Say why the model is not fit to use and what to try, if its scores show that."""

    @property
    def answers_without_texts(self) -> bool:
        return type(self).without_texts is not Results.without_texts

    def without_texts(self) -> WithoutTexts:
        cause = f"a {self.task.key} run answers from its data, so that cannot be left out"
        raise InputError("This run", cause, "Export the whole run, or only its results.")

    def named_tables(self) -> dict[str, Callable[[Question], Section]]:
        """Return, by name, the tables that a user can ask for with `wordbench table`."""
        return {}

    def default_question(self, table: str) -> Question:
        return Question()

    def usual_questions(self) -> dict[str, Question]:
        """Return the named tables that the report holds unasked, each with its question."""
        return {}

    def warnings(self) -> list[str]:
        """Return warnings about the whole run. The best model is asked once, after training."""
        return []

    def _tables(self, *names: str) -> dict[str, pd.DataFrame]:
        """Return those of the named tables that the run has."""
        store = self._store
        return {n: store.table(self.key, n) for n in names if store.has_table(self.key, n)}

    def _tables_as_files(self, *roles: str) -> dict[str, list[tuple[str, bytes]]]:
        """Turn each stored table that is named for a role into a file, unless it has no rows."""
        named, tables = self._store.file_name, self._tables(*roles).items()
        return {role: [(named(role), table.to_parquet())] for role, table in tables if len(table)}


class Mappable(ABC):
    @abstractmethod
    def points(self) -> Points:
        """Describe the words, texts or records that a map would show."""

    @abstractmethod
    def point_vectors(self, points: np.ndarray, basis: str, context: Context) -> np.ndarray:
        """Return a vector for each of these rows of `points`, on one of its `bases`."""


class Analysis(BaseModel, frozen=True):
    """An analysis is a slow question about a finished model. A job computes and stores it."""

    model: str
    kind: str
    choices: list[list[str]] = []

    @property
    def name(self) -> str:
        digest = hashlib.sha256(self.model_dump_json().encode()).hexdigest()
        return f"{table_prefix(self.kind)}{digest[:10]}"


def table_prefix(kind_of_analysis: str) -> str:
    return f"study-{kind_of_analysis}-"


class Analysable(ABC):
    @abstractmethod
    def analyse(self, analysis: Analysis, context: Context) -> pd.DataFrame: ...


@dataclass(frozen=True)
class TrainingFiles:
    by_role: Mapping[str, Sequence[tuple[str, bytes]]]  # Each file's name and contents.
    settings: Mapping[str, JsonValue] = field(default_factory=dict)  # With which to read them.


class Retrainable(ABC):
    @abstractmethod
    def training_files(self) -> TrainingFiles:
        """Rebuild from the run's tables the files that a new run can be trained on."""


class StandsAlone(ABC):
    @property
    @abstractmethod
    def can_stand_alone(self) -> bool: ...

    @abstractmethod
    def write_standalone(self, to: Path) -> None:
        """Write a ZIP of the model, with the code to run it without Wordbench."""


class Continuable(ABC):
    @abstractmethod
    def entries_for_next_run(self) -> Sequence[Entry]:
        """Return what a run that continues this one needs to know besides its journal."""


class Rescorable(ABC):
    @abstractmethod
    def rescore(self) -> Metrics:
        """Score every model again, by the annotations as they stand now."""


class Summarisable(ABC):
    @abstractmethod
    def summary(self) -> dict[str, str]:
        """Return, by title, the counts and estimates by which runs are compared besides scores."""


class KeepsItsSplit(ABC):
    @abstractmethod
    def scored_records(self) -> Hashable:
        """Return a value that two runs share if they were scored on the same records."""
