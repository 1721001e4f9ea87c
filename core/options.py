"""Values that users set: a run's settings and a model's options, with bounds and help."""

from collections.abc import Mapping
from copy import copy
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, create_model

from core.compute.device import DeviceChoice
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
        json_schema_extra={"has_own_widget": True},
    ),
]
Minutes = Annotated[
    float | None,
    Field(gt=0, le=10_080, description="A time budget. Training fits its schedule inside it."),
]


class Form(BaseModel):
    """Values that a user may set, with their defaults, bounds and help."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def parse(cls, values: Mapping[str, object]) -> Self:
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
    """Options are one model's hyperparameters. Each task has a base class for its models'."""

    fills_minutes: ClassVar[bool] = False  # Given minutes and no epochs, it uses all the minutes.

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        """Return the defaults that depend on the data's size, counted in its task's unit."""
        return {}

    def number(self, name: str) -> float:
        """Return a numeric option by its name, or 0 if the model lacks it or it is not set."""
        return float(dict(self).get(name) or 0)

    @property
    def loads_pretrained(self) -> bool:
        """Whether a model that needs a download loads it with these options."""
        return True

    @property
    def is_quantised(self) -> bool:
        """Whether all that it downloads is a frozen encoder, which a CPU runs without PyTorch."""
        return False

    @property
    def passes(self) -> float:
        """The number of passes over the data, from which the time is estimated."""
        return self.number("epochs") or 1


class TrainingOptions(Options):
    """Every model that `nn.training` trains has these options."""

    epochs: Epochs = 8
    minutes: Minutes = None
    learning_rate: LearningRate = 0.002
    weight_decay: float = Field(0.01, ge=0, le=10, description="How hard weights are kept small.")
    batch_size: BatchSize = 32


class NetworkOptions(TrainingOptions):
    """A network with these options stops early, and keeps its best epoch."""

    patience: int = Field(
        4, ge=1, le=1000, description="Stop after this many epochs without a better validation."
    )


_Options = TypeVar("_Options", bound=Options)


def variant(options: type[_Options], **defaults: object) -> type[_Options]:
    """Return a subclass of the options that has other defaults."""
    fields: dict[str, Any] = {}
    for name, value in defaults.items():
        field = copy(options.model_fields[name])
        field.default = value
        fields[name] = (field.annotation, field)
    return create_model(options.__name__, __base__=options, **fields)


def column_choice(
    help_text: str, *, of_file: int = 0, may_be_none: bool = False, is_guessed: bool = True
) -> Any:
    """Declare a setting that names a column of one of the task's files."""
    extra: dict[str, Any] = {
        "column_of": of_file,
        "may_be_none": may_be_none,
        "is_guessed": is_guessed,
    }
    return Field(None, description=help_text, json_schema_extra=extra)


class FileSettings(Form):
    """File settings say how a file was saved, in case that is detected wrongly."""

    encoding: str | None = Field(
        None, description="The files' encoding, such as utf-8 or cp1251; detected by default."
    )
    sheet: str | None = Field(None, description="A workbook's sheet, where several hold tables.")
    header_row: int | None = Field(
        None, ge=0, description="The row of column names, or 0 for none; found by default."
    )

    def named_columns(self) -> list[str]:
        """Return the columns that these settings expect a table to have."""
        fields = type(self).model_fields.items()
        extras = {name: field.json_schema_extra for name, field in fields}
        chosen = (
            getattr(self, n) for n, e in extras.items() if isinstance(e, dict) and "column_of" in e
        )
        return [column for column in chosen if isinstance(column, str)]

    @classmethod
    def format_fields(cls) -> list[str]:
        """Name the settings that say how a file was saved, such as `sheet` and `left_sheet`."""
        endings = tuple(f"_{name}" for name in FileSettings.model_fields)
        return [name for name in cls.model_fields if f"_{name}".endswith(endings)]


class Settings(FileSettings):
    """Settings apply to a whole run, whatever its models. Each task adds its own."""

    seed: int = Field(0, ge=0, lt=2**32, description="Decides the split and every random draw.")
    threads: int | None = Field(None, ge=1, le=1024, description="CPU threads; all by default.")
    device: DeviceChoice = Field(
        "auto", description="Where to train. auto uses a GPU if there is one."
    )
    tokenizer: Literal["unicode", "spaces"] = Field(
        "unicode", description="Choose spaces for text that is already split into tokens."
    )


class CorpusSettings(Settings):
    text_column: str | None = column_choice("In a table, the column that holds the text.")
    layout: Literal["auto", "lines", "wrapped"] = Field(
        "auto", description="lines: a newline ends a text. wrapped: an empty line does."
    )
