"""What users can set for a word-vector run and for its models."""

from typing import Annotated, Literal

from pydantic import Field, JsonValue

from core.options import (
    BatchSize,
    CorpusSettings,
    Dimensions,
    Epochs,
    Hidden,
    LearningRate,
    MinCount,
    Minutes,
    Options,
    TrainingOptions,
    column_choice,
)

Window = Annotated[int, Field(ge=1, le=50, description="Words on each side that count as context.")]
Sample = Annotated[
    float,
    Field(ge=0, le=1, description="Words more frequent than this are subsampled; 0 for none."),
]
Whitening = Annotated[
    float, Field(ge=0, le=0.5, description="How much to shrink the directions of most variance.")
]


class VectorSettings(CorpusSettings):
    lowercase: bool = Field(True, description="Treat The and the as one word.")
    phrases: bool = Field(False, description="Join pairs that belong together, as in new_york.")
    group_column: str | None = column_choice(
        "In a table, a column such as year, to compare groups of rows by later.", is_guessed=False
    )


class VectorOptions(Options):
    """Every word-vector model's options derive from these."""


class CorpusOptions(VectorOptions):
    dimensions: Dimensions = 100
    min_count: MinCount = 5

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        """A small corpus is read more often, into fewer dimensions, and keeps rarer words."""
        defaults: dict[str, JsonValue] = {
            "dimensions": 100 if size >= 300_000 else 50,
            "min_count": 1 if size < 2_000 else 2 if size < 20_000 else 4 if size < 300_000 else 5,
        }
        if epochs := cls.model_fields.get("epochs"):
            times = min(max(4_000_000 / max(size, 1), 1), 8)
            defaults["epochs"] = round(epochs.default * times)
        return defaults

    def row_updates(self, words: int) -> float:
        """Estimate the output rows that one token updates, if the vocabulary decides that."""
        return 0


class WindowOptions(CorpusOptions):
    window: Window = 5


class PpmiOptions(WindowOptions):
    smoothing: float = Field(
        0.75, gt=0, le=1, description="A power on context counts. Lower discounts rare contexts."
    )


class GloveOptions(WindowOptions):
    window: Window = 15
    epochs: Epochs = 15
    minutes: Minutes = None
    learning_rate: LearningRate = 0.05
    whitening: Whitening = 0
    full_weight: float = Field(
        10, ge=1, le=10_000, description="Pairs that co-occur less often than this count less."
    )
    unseen_weight: float = Field(
        0,
        ge=0,
        le=1,
        description="The weight of random pairs, fitted as if they had hardly met. GloVe has none; "
        "on a few million words 0.05 helps much, and doubles the time.",
    )


class PredictingOptions(WindowOptions):
    negatives: int = Field(5, ge=1, le=64, description="Negative samples for each real word.")
    sample: Sample = 0.001
    epochs: Epochs = 5
    learning_rate: LearningRate = 0.025


class Word2VecOptions(PredictingOptions):
    minutes: Minutes = None
    learning_rate: LearningRate = 0.05
    whitening: Whitening = 0
    output: Literal["negative", "huffman", "two-level", "full"] = Field(
        "negative", description="The output layer: negative sampling, or a kind of softmax."
    )
    clusters: Literal["frequency", "random", "brown"] = Field(
        "frequency", description="How the two-level softmax groups the words."
    )
    engine: Literal["auto", "kernel", "torch"] = Field(
        "auto", description="For negative sampling: the compiled kernel, or torch for a GPU."
    )

    def row_updates(self, words: int) -> float:
        rows = {"negative": 0, "huffman": 20, "two-level": 2 * words**0.5, "full": words}
        return rows[self.output] * self.dimensions / 100


class WindowNetworkOptions(CorpusOptions, TrainingOptions):
    window: Window = Field(2, description="Half the number of context words that it sees.")
    sample: Sample = 0
    hidden: Hidden = 100
    epochs: Epochs = 2
    learning_rate: LearningRate = 0.01
    batch_size: BatchSize = 1024
    whitening: Whitening = 0.15

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        return super().defaults_for(size) | {"batch_size": min(max(size // 500, 32), 1024)}
