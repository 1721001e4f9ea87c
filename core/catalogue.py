"""The shape of the catalogue: tasks and models as plain data.

Forms, command-line checks, manifests and the docs' model table are all drawn from these rows,
and reading them imports no model.
"""

import pkgutil
from collections.abc import Container, Mapping
from copy import copy
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from core.device import DeviceChoice
from core.errors import InputError, unknown_choice

# One idea has one name, one range and one explanation in every model.
Dimensions = Annotated[int, Field(ge=2, le=1024, description="Numbers in each word's vector.")]
MOST_EPOCHS = 1000
Epochs = Annotated[int, Field(ge=1, le=MOST_EPOCHS, description="Passes over the training data.")]
Dropout = Annotated[float, Field(ge=0, le=0.9, description="Share of units silenced in training.")]
Hidden = Annotated[int, Field(ge=2, le=2048, description="Width of the hidden layers.")]
BatchSize = Annotated[int, Field(ge=1, le=4096, description="Examples in each update.")]
LearningRate = Annotated[
    float, Field(gt=0, le=1, description="The largest step size. It falls to zero by the end.")
]
MinCount = Annotated[
    int, Field(ge=1, le=1_000_000, description="Words seen fewer times than this are left out.")
]
BestOnly = Annotated[
    bool,
    Field(
        description="In apply, give your table back with each row's best result, in place of all.",
        json_schema_extra={"is_drawn_apart": True},
    ),
]
Minutes = Annotated[
    float | None,
    Field(gt=0, le=10_080, description="A time budget. Training fits its schedule inside it."),
]


class Form(BaseModel):
    """Values that a user may set, with their defaults, bounds and help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    @classmethod
    def filled(cls, values: Mapping[str, object]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as invalid:
            problem = invalid.errors()[0]
            name = str(problem["loc"][0])
            if name not in cls.model_fields:
                raise unknown_choice(name, "option", name, cls.model_fields) from None
            cause = problem["msg"].replace("Input", "the value").removeprefix("Value error, ")
            remedy = "Choose another, or leave it out to use the default."
            raise InputError(f"{name}={problem['input']}", cause, remedy) from None


class Options(Form):
    """A model's options."""

    fills_minutes: ClassVar[bool] = False  # Given minutes and no epochs, it uses all the minutes.

    @classmethod
    def suited_to(cls, size: int) -> dict[str, Any]:
        """Defaults that depend on how much data there is, counted in its task's units."""
        return {}

    @property
    def passes(self) -> float:
        """Over the data, for estimating the time."""
        return float(getattr(self, "epochs", 1))


class TrainingOptions(Options):
    """What the one training loop needs to know."""

    epochs: Epochs = 8
    minutes: Minutes = None
    learning_rate: LearningRate = 0.002
    weight_decay: float = Field(0.01, ge=0, le=10, description="How hard weights are kept small.")
    batch_size: BatchSize = 32


class NetworkOptions(TrainingOptions):
    """For training that stops early, and keeps its best epoch."""

    patience: int = Field(
        4, ge=1, le=1000, description="Stop after this many epochs without a better validation."
    )


def variant(options: type[Options], **defaults: object) -> type[Options]:
    """The same options with other defaults."""
    fields: dict[str, Any] = {}
    for name, value in defaults.items():
        field = copy(options.model_fields[name])
        field.default = value
        fields[name] = (field.annotation, field)
    return create_model(options.__name__, __base__=options, **fields)


def column_choice(
    help_text: str, *, of_file: int = 0, may_be_none: bool = False, is_guessed: bool = True
) -> Any:
    """A setting that names a column of one of the task's files."""
    extra: dict[str, Any] = {
        "column_of": of_file,
        "may_be_none": may_be_none,
        "is_guessed": is_guessed,
    }
    return Field(None, description=help_text, json_schema_extra=extra)


class FileSettings(Form):
    """How a file was saved, where that is detected wrongly."""

    encoding: str | None = Field(
        None, description="The files' encoding, such as utf-8 or cp1251; detected by default."
    )
    sheet: str | None = Field(None, description="A workbook's sheet, where several hold tables.")
    header_row: int | None = Field(
        None, ge=0, description="The row of column names, or 0 for none; found by default."
    )

    def named_columns(self) -> list[str]:
        """The columns that these settings expect a table to have."""
        fields = type(self).model_fields.items()
        extras = {name: field.json_schema_extra for name, field in fields}
        chosen = (
            getattr(self, n) for n, e in extras.items() if isinstance(e, dict) and "column_of" in e
        )
        return [column for column in chosen if isinstance(column, str)]

    @classmethod
    def how_saved(cls) -> list[str]:
        """The names of these settings, and of any such as `left_sheet` that hold for one file."""
        endings = tuple(f"_{name}" for name in FileSettings.model_fields)
        return [name for name in cls.model_fields if f"_{name}".endswith(endings)]


class Settings(FileSettings):
    """What applies to a whole run. Each task adds its own."""

    seed: int = Field(0, ge=0, lt=2**32, description="Decides the split and every random draw.")
    threads: int | None = Field(None, ge=1, le=1024, description="CPU threads; all by default.")
    device: DeviceChoice = Field("auto", description="auto takes a GPU when there is one.")
    tokenizer: Literal["unicode", "spaces"] = Field(
        "unicode", description="spaces takes text that is already split just as it is."
    )


class CorpusSettings(Settings):
    text_column: str | None = column_choice("In a table, the column that holds the text.")
    layout: Literal["auto", "lines", "wrapped"] = Field(
        "auto", description="lines: a newline ends a text. wrapped: an empty line does."
    )


class Need(StrEnum):
    """What a model cannot be trained without."""

    TEXT = "text to train on"
    REPEATED_WORDS = "words that repeat"
    FEW_KNOWN_WORDS = "so little or so varied a text that many words are unknown"
    VECTOR_FILE = "a file of word vectors"
    VECTOR_RUN = "a run with word vectors"
    LABELS = "labelled examples"
    MANY_LABELS = "enough held-out labels to tell models apart"
    JUDGED_QUERIES = "at least five queries with a relevant document"
    LINKS = "links between the documents"
    FEW_PASSAGES = "few enough passages for a pretrained model to read in minutes"
    DOWNLOAD = "a pretrained model, which is downloaded on first use"


class Ability(StrEnum):
    LEARNS = "learns"  # All but a baseline, which is there to be beaten.
    EXPLAINS = "explains"
    EMBEDS = "embeds"
    STARTS_FROM_VECTORS = "starts from word vectors"
    BLENDS = "blends"  # The run's other models, so it is trained last.
    FINE_TUNES = "fine-tunes"  # The best network of its run, or of the one that it carries on from.
    TUNES_QUICKLY = "tunes quickly"  # So it is tuned unless the user says not to.


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    key: str
    title: str
    summary: str
    family: str = ""
    paper: str = ""
    how_it_works: str  # Markdown with LaTeX
    options: type[Options] = Options
    implementation: str  # "module:Class"
    needs: frozenset[Need] = frozenset()
    abilities: frozenset[Ability] = frozenset({Ability.LEARNS})
    recommended: bool = True
    recommended_with: frozenset[Need] = frozenset()  # Beyond what it needs.
    pace: float = 1e6  # Units of data a second in one epoch, roughly, on two cores.
    tries: tuple[tuple[str, float], ...] = ()  # Other values of options, for tuning.

    def load(self) -> Any:
        return pkgutil.resolve_name(self.implementation)

    def suits(self, offers: frozenset[Need]) -> bool:
        """Whether it is trained on such data when no model is named."""
        return self.recommended and self.needs | self.recommended_with <= offers

    def seconds(self, size: int, options: Options) -> float:
        """A rough estimate of the training time."""
        seconds = 1 + size * options.passes / self.pace
        budget = getattr(options, "minutes", None)
        return float(min(seconds, 60 * budget) if budget else seconds)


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


@dataclass(frozen=True, kw_only=True)
class TaskSpec:
    key: str
    title: str
    summary: str
    files_help: str
    scores_help: str  # What the scores mean, and how far to trust them.
    accepts: frozenset[str]  # The roles of `Inputs` that it takes, besides files.
    settings: type[Settings]
    models: tuple[ModelSpec, ...]
    metrics: tuple[Metric, ...]
    ranked_by: tuple[Metric, ...]  # The first of these that a run has picks its best model.
    implementation: str
    rescoring: str = ""  # "module:function", if people's answers change the scores after training.
    bytes_each: int = 0  # The least memory that a job needs for each unit of its data.
    # Sets of models that the setting `preset` can name, besides "recommended".
    presets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def ranking(self, scored: Container[str]) -> Metric | None:
        return next((metric for metric in self.ranked_by if metric.key in scored), None)

    def default_models(self, settings: Settings, offers: frozenset[Need]) -> list[ModelSpec]:
        keys = self.presets.get(getattr(settings, "preset", ""))
        return [m for m in self.models if (m.key in keys if keys else m.suits(offers))]

    def load(self) -> Any:
        return pkgutil.resolve_name(self.implementation)

    def model(self, key: str) -> ModelSpec:
        for model in self.models:
            if model.key == key:
                return model
        raise unknown_choice(self.key, "model", key, (model.key for model in self.models))
