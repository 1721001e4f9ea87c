"""The word-vector models' options. A size is a number of words."""

from typing import Annotated, Any, Literal

from pydantic import Field

from core.options import (
    BatchSize,
    Dimensions,
    Epochs,
    Hidden,
    LearningRate,
    MinCount,
    Minutes,
    Options,
    TrainingOptions,
)

Window = Annotated[int, Field(ge=1, le=50, description="Words on each side that count as context.")]
Negatives = Annotated[int, Field(ge=1, le=64, description="Noise words set against each real one.")]
Sample = Annotated[
    float,
    Field(ge=0, le=1, description="Words more frequent than this are thinned out; 0 for none."),
]


Whitening = Annotated[
    float, Field(ge=0, le=0.5, description="How far the strongest directions are evened out.")
]


class CorpusOptions(Options):
    dimensions: Dimensions = 100
    min_count: MinCount = 5

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        """A small corpus is read more often, into fewer dimensions, and keeps rarer words."""
        suited = {
            "dimensions": 100 if size >= 300_000 else 50,
            "min_count": 1 if size < 2_000 else 2 if size < 20_000 else 4 if size < 300_000 else 5,
        }
        if epochs := cls.model_fields.get("epochs"):
            times = min(max(4_000_000 / max(size, 1), 1), 8)
            suited["epochs"] = round(epochs.default * times)
        return suited

    def row_updates(self, words: int) -> float:
        """For one word of the corpus in one pass, with a vocabulary of `words`; 0 if its pace
        does not depend on that."""
        return 0


class CountingOptions(CorpusOptions):
    window: Window = 5


class PpmiOptions(CountingOptions):
    smoothing: float = Field(
        0.75, gt=0, le=1, description="The power on contexts' counts, which tames the rare ones."
    )


class GloveOptions(CountingOptions):
    window: Window = 10
    epochs: Epochs = 15
    minutes: Minutes = None
    learning_rate: LearningRate = 0.1
    whitening: Whitening = 0.3
    full_weight: float = Field(
        10, ge=1, le=10_000, description="The count from which a pair has its full weight."
    )


class PredictingOptions(CountingOptions):
    negatives: Negatives = 5
    sample: Sample = 0.001
    epochs: Epochs = 5
    learning_rate: LearningRate = 0.025


class FastTextOptions(PredictingOptions):
    learning_rate: LearningRate = 0.05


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
    window: Window = 2
    hidden: Hidden = 100
    epochs: Epochs = 2
    learning_rate: LearningRate = 0.01
    batch_size: BatchSize = 1024
    whitening: Whitening = 0.15

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        return super().defaults_for(size) | {"batch_size": min(max(size // 500, 32), 1024)}
