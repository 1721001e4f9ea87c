"""The translators' options. A size is the number of units on both sides of the training pairs."""

from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from core.options import (
    BatchSize,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    NetworkOptions,
    Options,
    TrainingOptions,
)

Beam = Annotated[int, Field(ge=1, le=20, description="Outputs kept in the running. 1 is greedy.")]

_ENOUGH_FOR_FULL_WIDTH, _LITTLE = 400_000, 60_000


class Shape(Options):
    """All that decides which weights a network has."""

    attention: Literal["additive", "dot", "none"] = Field(
        "additive", description="How the decoder finds its place in the input."
    )
    hidden: Annotated[Hidden, Field(multiple_of=2)] = 256
    layers: int = Field(2, ge=1, le=6, description="LSTM layers in the encoder and in the decoder.")


class TranslatorOptions(Shape, NetworkOptions):
    fills_minutes: ClassVar[bool] = True

    beam: Beam = 5
    dropout: Dropout = 0.2
    label_smoothing: float = Field(
        0.1,
        ge=0,
        le=0.5,
        description="Share of each target's weight that is spread over all units.",
    )
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.003
    batch_size: BatchSize = 64

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        """Less data gets a narrower network, in smaller batches, for more passes."""
        if size >= _ENOUGH_FOR_FULL_WIDTH:
            return {"epochs": min(max(round(12_000_000 / size), 2), 8)}
        epochs = min(max(round(2_400_000 / max(size, 1)), 8), 60)
        small = {"hidden": 128, "learning_rate": 0.006, "epochs": epochs, "patience": 15}
        return small | {"batch_size": 16 if size < _LITTLE else 32}


class RewardOptions(TrainingOptions):
    """With no patience, so that the last weights are kept whichever way the score went."""

    reward: Literal["chrf", "bleu", "exact_match"] = Field(
        "chrf", description="The score of a whole output that is its only feedback."
    )
    beam: Beam = 5
    epochs: Epochs = 1
    learning_rate: LearningRate = 0.0002
    weight_decay: float = Field(0, ge=0, le=10, description="How hard weights are kept small.")
