"""What users can set for a translation run and for its models."""

from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from core.options import (
    BatchSize,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    NetworkOptions,
    Options,
    Settings,
    TrainingOptions,
    column_choice,
)

Beam = Annotated[
    int, Field(ge=1, le=20, description="Outputs that beam search keeps. 1 is greedy.")
]

_ENOUGH_FOR_FULL_WIDTH, _LITTLE = 400_000, 60_000


class TranslationSettings(Settings):
    """The tokenizer belongs to the run, so that its models can be compared."""

    source_column: str | None = column_choice("In a table, the column to translate.")
    target_column: str | None = column_choice("In a table, the column of right translations.")
    reverse: bool = Field(False, description="Learn from the second file or column to the first.")
    units: Literal["auto", "characters", "subwords"] = Field(
        "auto", description="auto takes characters if texts are short or change little."
    )
    subwords: int | None = Field(
        None, ge=100, le=64_000, description="Subwords for each side; more with more data."
    )

    @property
    def input_column(self) -> str | None:
        """The column that the model reads, whichever way round the run is."""
        return self.target_column if self.reverse else self.source_column


class TranslationOptions(Options):
    """Every translator's options derive from these. The data's size is its number of tokens."""


class Architecture(TranslationOptions):
    """These options decide which weights a network has, so they are stored with the weights."""

    attention: Literal["additive", "dot", "none"] = Field(
        "additive", description="How the decoder finds its place in the input."
    )
    hidden: Annotated[Hidden, Field(multiple_of=2)] = 256
    layers: int = Field(2, ge=1, le=6, description="LSTM layers in the encoder and in the decoder.")


class Seq2SeqOptions(Architecture, NetworkOptions):
    fills_minutes: ClassVar[bool] = True

    beam: Beam = 5
    dropout: Dropout = 0.2
    label_smoothing: float = Field(
        0.1, ge=0, le=0.5, description="Share of the right token's probability given to all tokens."
    )
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.003
    batch_size: BatchSize = 64

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        """Give less data a narrower network, smaller batches and more epochs."""
        if size >= _ENOUGH_FOR_FULL_WIDTH:
            return {"epochs": min(max(round(12_000_000 / size), 2), 8)}
        epochs = min(max(round(2_400_000 / max(size, 1)), 8), 60)
        small = {"hidden": 128, "learning_rate": 0.006, "epochs": epochs, "patience": 15}
        return {**small, "batch_size": 16 if size < _LITTLE else 32}


class PretrainedOptions(TranslationOptions, NetworkOptions):
    fills_minutes: ClassVar[bool] = True

    rank: int = Field(16, ge=1, le=256, description="The rank of the change to each layer.")
    beam: Beam = 2
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.003
    batch_size: BatchSize = 8


class RewardOptions(TranslationOptions, TrainingOptions):
    """There is no patience, so the last weights are kept whichever way the score went."""

    reward: Literal["chrf", "bleu", "exact_match"] = Field(
        "chrf", description="The score with which each whole output is rewarded."
    )
    beam: Beam = 5
    epochs: Epochs = 1
    learning_rate: LearningRate = 0.0002
    weight_decay: float = Field(0, ge=0, le=10, description="How hard weights are kept small.")
