"""What a task does during training: it reads files, and fits and evaluates models.

Every task subclasses `Task`. The smaller classes below it are steps that only some tasks add.
`core.tasks.results` has the other half, which is what a finished run can be asked.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TYPE_CHECKING, Generic

from pydantic import BaseModel, JsonValue
from typing_extensions import TypeVar

from core.data.journal import Entry, Journal
from core.errors import Notices
from core.model import Context, Model
from core.options import Options, Settings
from core.tasks.results import Metrics, Results
from core.tasks.spec import FileRole, ModelSpec, Need

if TYPE_CHECKING:
    import pandas as pd


class Inputs(BaseModel, frozen=True, extra="allow"):
    """Inputs are a run's files. `inputs[TEST]` gives those of a role that the task declares."""

    __pydantic_extra__: dict[str, tuple[Path, ...]]

    files: tuple[Path, ...] = ()
    journal: tuple[Path, ...] = ()  # That of the run which this one continues, if any.

    def __init__(self, files: Sequence[Path] = (), **by_role: Sequence[Path]) -> None:
        super().__init__(files=files, **by_role)

    def __getitem__(self, role: FileRole) -> tuple[Path, ...]:
        return self.__pydantic_extra__.get(role.key, ())

    def by_role(self) -> dict[str, tuple[Path, ...]]:
        roles = {"files": self.files, **self.__pydantic_extra__, "journal": self.journal}
        return {role: paths for role, paths in roles.items() if paths}

    @property
    def earlier_journal(self) -> Journal:
        """The journal of the run that this one continues. Without such a run, it is empty."""
        return Journal(next(iter(self.journal), None))


@dataclass(frozen=True, kw_only=True)
class Data:
    """Data is what a task has read from its files. Each task adds its own records."""

    size: int  # In the task's own unit, such as words or pairs.
    met_needs: frozenset[Need] = frozenset()
    counts: dict[str, int]
    notices: Notices
    previews: dict[str, pd.DataFrame]
    guesses: Mapping[str, JsonValue] = field(default_factory=dict)  # Settings that the files imply.
    ranked_by: str | None = None  # The metric that suits this data, if not the task's usual one.
    journal: Sequence[Entry] = ()  # The new run's journal starts with these.
    # By model, the options that such data calls for, whatever its size.
    option_defaults: Mapping[str, dict[str, JsonValue]] = field(default_factory=dict)

    def defaults_of(self, model: ModelSpec) -> dict[str, JsonValue]:
        return model.options.defaults_for(self.size) | self.option_defaults.get(model.key, {})


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, float]
    test_metrics: dict[str, float] = field(default_factory=dict)
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # Stored beside the model.
    speed: float | None = None  # Records predicted in a second.
    built_on: tuple[str, ...] = ()  # Models of the run whose training time is part of its own.
    tuned: dict[str, JsonValue] = field(default_factory=dict)  # The options that tuning chose.


SettingsT = TypeVar("SettingsT", bound=Settings, default=Settings)
DataT = TypeVar("DataT", bound=Data, default=Data)
OptionsT = TypeVar("OptionsT", bound=Options, default=Options)
ModelT = TypeVar("ModelT", bound=Model, default=Model)


class Task(ABC, Generic[SettingsT, DataT, OptionsT, ModelT]):
    # The run shows another run's word vectors as one more model, and does not train from them.
    shows_start_vectors = False

    def __init__(self, settings: SettingsT) -> None:
        self.settings = settings

    @abstractmethod
    def read(self, inputs: Inputs) -> DataT:
        """Read and split the files. Pages preview this, so it must not import a heavy library."""

    @abstractmethod
    def tables(self, data: DataT) -> Mapping[str, pd.DataFrame | IO[bytes]]:
        """Return the tables that the run stores, so that it can be used without its files.
        A large one may be an open Parquet file."""

    def fit(
        self, spec: ModelSpec[OptionsT, ModelT], data: DataT, options: OptionsT, context: Context
    ) -> ModelT:
        return spec.load().fit(data, options, context)

    @abstractmethod
    def evaluate(self, model: ModelT, data: DataT) -> Evaluation: ...

    def seconds(self, spec: ModelSpec[OptionsT, ModelT], data: DataT, options: OptionsT) -> float:
        """Estimate the time that `fit` takes."""
        return spec.seconds(data.size, options)

    def overhead_seconds(self, data: DataT) -> float:
        """Estimate the time that a run takes on such data whichever models it trains."""
        return 0

    def columns(self, files: tuple[Path, ...]) -> list[list[str]]:
        """List the columns of each table among the files, for the user to choose from."""
        from core.files.table import column_names

        return column_names(files, self.settings)


class Delegates(ABC):
    """Such a task may read its files as the data of another `Task`, which then trains on them."""

    named_models: Sequence[str] = ()  # Those that the user asked for, which bear on the choice.

    @abstractmethod
    def task_for(self, data: Data) -> Task: ...


class HasVocabulary(ABC, Generic[DataT, OptionsT]):
    """Such a task's models grow with their vocabulary, which a host may limit."""

    @abstractmethod
    def vocabulary_size(self, data: DataT, options: OptionsT) -> int:
        """Count the words that would get a vector."""

    @abstractmethod
    def check_vocabulary(self, data: DataT, options: OptionsT) -> None:
        """Refuse, before anything is trained, a vocabulary that is too small or too large."""


class SharesWork(ABC, Generic[SettingsT, DataT, OptionsT, ModelT]):
    """Such a task's models depend on one another, so it hears of them all before the first fit."""

    @abstractmethod
    def recall(self, finished: Results[SettingsT, OptionsT, ModelT], data: DataT) -> None:
        """Take back a model that had finished before the run was interrupted."""

    @abstractmethod
    def submit(
        self, spec: ModelSpec[OptionsT, ModelT], data: DataT, options: OptionsT, context: Context
    ) -> None:
        """Start on a model early, if there is a cluster to do that on."""


class LooksBack(ABC, Generic[DataT]):
    @abstractmethod
    def tables_from(self, earlier: Results, data: DataT) -> Mapping[str, pd.DataFrame]:
        """Return what a run stores of the one that it continues, to tell what has changed."""


class ComparesModels(ABC, Generic[DataT]):
    @abstractmethod
    def compare(self, valid: Metrics, test: Metrics, data: DataT) -> tuple[Metrics, Metrics]:
        """Add the metrics that set one model against another, such as a p-value."""


class Refits(ABC, Generic[DataT, ModelT]):
    @abstractmethod
    def refit(self, key: str, data: DataT, context: Context) -> ModelT | None:
        """Train the best model again with the held-out records, or return None to keep it."""


class Diagnoses(ABC, Generic[DataT]):
    @abstractmethod
    def diagnose(self, data: DataT, context: Context) -> dict[str, pd.DataFrame]:
        """Compute tables about the data that take some training, after the last model."""
