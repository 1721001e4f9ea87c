"""Tasks and models, described as data.

Forms, command-line checks, manifests and the docs' model table are all drawn from these
descriptions, and reading them imports no model.
"""

import pkgutil
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Generic

from typing_extensions import TypeVar

from core.errors import unknown_choice
from core.model import Model, ModelClass
from core.options import Options, Settings

SettingsT_co = TypeVar("SettingsT_co", bound=Settings, default=Settings, covariant=True)
OptionsT_co = TypeVar("OptionsT_co", bound=Options, default=Options, covariant=True)
ModelT_co = TypeVar("ModelT_co", bound=Model, default=Model, covariant=True)


class Need(StrEnum):
    """A model cannot be trained unless the data meets its needs."""

    TEXT = "text to train on"
    REPEATED_WORDS = "words that repeat"
    FEW_KNOWN_WORDS = "so little or so varied a text that many words are unknown"
    VECTOR_FILE = "a file of word vectors"
    VECTOR_RUN = "a run with word vectors"
    LABELS = "labelled examples"
    UNLABELLED = "unlabelled texts, and classes that are named or have a few examples"
    SHORT_TEXTS = "short texts, and few enough for a pretrained model to read in minutes"
    MANY_LABELS = "enough held-out labels to tell models apart"
    TAGGED = "at least ten tagged sentences"
    UNTAGGED = "texts with no tags, and no types of your own"
    FEW_PAIRS = "few enough short pairs, in Latin letters, to fine-tune a pretrained model on"
    SELLERS = "several sellers' offers, with no labels or rules for pairs"
    PAIRS = "two catalogues, or one table to match pair by pair"
    JUDGED_QUERIES = "at least five queries with a relevant document"
    LINKS = "links between the documents"
    FEW_PASSAGES = "few enough passages for a pretrained model to read in minutes"
    DOWNLOAD = "a pretrained model, which is downloaded on first use"


class Ability(StrEnum):
    LEARNS = "learns"  # Only a baseline or a ready-made model does not.
    EXPLAINS = "explains"
    EMBEDS = "embeds"
    STARTS_FROM_VECTORS = "starts from word vectors"
    BLENDS = "blends"  # It combines the run's other models, so it is trained last.
    FINE_TUNES = "fine-tunes"  # It starts from the best network of this run or the earlier one.
    TUNES_QUICKLY = "tunes quickly"  # So it is tuned unless the user says not to.


@dataclass(frozen=True, kw_only=True)
class ModelSpec(Generic[OptionsT_co, ModelT_co]):
    """A model's spec is its row in the catalogue."""

    key: str
    title: str
    summary: str
    family: str = ""
    paper: str = ""
    how_it_works: str  # Markdown with LaTeX
    options: type[OptionsT_co]
    implementation: str  # "module:Class"
    results: str = ""  # "module:name" of what opens its Results, if they are not its task's.
    needs: frozenset[Need] = frozenset()
    abilities: frozenset[Ability] = frozenset({Ability.LEARNS})
    recommended: bool = True
    recommended_with: frozenset[Need] = frozenset()  # It is a default only if these are met too.
    recommended_from_mb: int = 0  # And only if a job may have this much memory.
    goes_first: bool = False  # It is usually the best, so nobody should wait for the others.
    units_per_second: float = 1e6  # Words or pairs, as in `Data.size`: a rough speed on two cores.
    search_space: tuple[tuple[str, float], ...] = ()  # Options and values for tuning to try.

    def load(self) -> "ModelClass[OptionsT_co, ModelT_co]":
        """Import the model's class. The contract tests check it against this row's types."""
        found: ModelClass[OptionsT_co, ModelT_co] = pkgutil.resolve_name(self.implementation)
        return found

    @property
    def is_baseline(self) -> bool:
        return Ability.LEARNS not in self.abilities and Need.DOWNLOAD not in self.needs

    @property
    def learns_from_scratch(self) -> bool:
        return Ability.LEARNS in self.abilities and Need.DOWNLOAD not in self.needs

    def is_default(self, met_needs: frozenset[Need]) -> bool:
        """Return whether the model is trained on such data when the user names none."""
        return self.recommended and self.needs | self.recommended_with <= met_needs

    def seconds(self, size: int, options: Options) -> float:
        """Estimate the training time."""
        seconds = 0.5 + size * options.passes / self.units_per_second
        return min(seconds, 60 * options.number("minutes") or seconds)


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    is_share: bool = True  # From 0 to 1, and shown as a percentage.
    higher_is_better: bool = True

    def format(self, value: float | None) -> str:
        if value is None:
            return ""
        return f"{value:.1%}" if self.is_share else f"{value:,.{1 if abs(value) >= 10 else 3}f}"


@dataclass(frozen=True)
class FileRole:
    """A kind of optional file that a task takes beside its main ones, such as a test file."""

    key: str  # Its flag on the command line, and its keyword in Python.
    title: str
    help: str
    is_prominent: bool = False  # The page shows it beside the main files, and not folded away.


VALID = FileRole(
    "valid", "Validation file", "Picks the best model. Without it, some data is held out."
)
TEST = FileRole("test", "Test file", "Only scored, never learned from.")


@dataclass(frozen=True)
class TwoFiles:
    """The labels of the page's two upload boxes, for a task whose main files are a pair."""

    titles: tuple[str, str]
    hints: tuple[str | None, str | None]
    if_only_one: tuple[str, str] | None = None  # A message, and a box to tick before going on.
    has_many_seconds: bool = False  # Whether the second box takes several files.


@dataclass(frozen=True, kw_only=True)
class TaskSpec(Generic[SettingsT_co, OptionsT_co, ModelT_co]):
    key: str
    title: str
    summary: str
    files_help: str
    two_files: TwoFiles | None = None
    file_roles: tuple[FileRole, ...] = ()
    file_roles_title: str = "Validation and test files"
    has_annotations: bool = False  # People's answers about one run can be carried to the next.
    scores_help: str  # What the scores mean, and how far to trust them.
    settings: type[SettingsT_co]
    models: tuple[ModelSpec[OptionsT_co, ModelT_co], ...]
    metrics: tuple[Metric, ...]
    ranked_by: tuple[Metric, ...]  # The first of these that a run has picks its best model.
    implementation: str  # "module:Class" of its Task
    results: str  # "module:Class" of its Results
    annotations_change_scores: bool = False  # Then its Results must be `Rescorable`.
    bytes_per_unit: int = 0  # The least memory that a job needs for each unit of `Data.size`.
    # Sets of models that the setting `preset` can name, besides "recommended".
    presets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def ranking(self, scored: Container[str]) -> Metric | None:
        return next((metric for metric in self.ranked_by if metric.key in scored), None)

    def default_models(
        self, settings: Settings, met_needs: frozenset[Need]
    ) -> list[ModelSpec[OptionsT_co, ModelT_co]]:
        keys = self.presets.get(dict(settings).get("preset", ""))
        preset = [model for model in self.models if model.key in (keys or ())]
        if any(model.needs <= met_needs for model in preset):
            return preset
        return [model for model in self.models if model.is_default(met_needs)]

    def titles(self, keys: Iterable[str] | None = None) -> dict[str, str]:
        """Return, by key, the titles of some models or of all."""
        models = self.models if keys is None else map(self.model, keys)
        return {model.key: model.title for model in models}

    def model(self, key: str) -> ModelSpec[OptionsT_co, ModelT_co]:
        for model in self.models:
            if model.key == key:
                return model
        raise unknown_choice(self.key, "model", key, (model.key for model in self.models))
