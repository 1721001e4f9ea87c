"""The classifiers' options. A size is a number of words."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from core.options import (
    BatchSize,
    Dimensions,
    Dropout,
    Epochs,
    Hidden,
    LearningRate,
    MinCount,
    Minutes,
    Options,
    TrainingOptions,
)

Cost = Annotated[
    float, Field(gt=0, le=10_000, description="Higher fits the training texts more closely.")
]
Smoothing = Annotated[float, Field(gt=0, le=100, description="Added to every count.")]
Filters = Annotated[int, Field(ge=1, le=1024, description="Filters of each kind or layer.")]
Longest = Annotated[int, Field(ge=1, le=10_000, description="Words read from the start of a text.")]
Top = Annotated[int, Field(ge=1, le=32, description="Values that the last k-max pooling keeps.")]
Adversarial = Annotated[
    float,
    Field(
        ge=0,
        le=1,
        description="Learn from each text moved by this share in the worst direction (Miyato et "
        "al. 2017). It resists overfitting, and takes nearly twice as long as 0.",
    ),
]
EncoderName = Annotated[
    Literal["auto", "english", "multilingual", "large"],
    Field(description="auto takes english or multilingual. large is English, and 4 times slower."),
]


class NgramOptions(Options):
    ngrams: int = Field(2, ge=1, le=4, description="The longest run of words that is a feature.")
    min_count: MinCount = 1


class BayesOptions(NgramOptions):
    smoothing: Smoothing = 0.5


class LinearOptions(NgramOptions):
    weighting: Literal["tf-idf", "counts", "presence"] = Field(
        "tf-idf", description="A feature's value in a text."
    )
    cost: Cost = 1.0


class NbsvmOptions(NgramOptions):
    smoothing: Smoothing = 1.0
    cost: Cost = 0.3
    trust: float = Field(0.5, ge=0, le=1, description="β: 1 is a plain SVM, and 0 naive Bayes.")


class TreeOptions(NgramOptions):
    min_count: MinCount = 2
    deepest: int = Field(200, ge=1, le=10_000, description="Questions on the longest path.")
    smallest_leaf: int = Field(3, ge=1, le=10_000, description="The fewest texts in a leaf.")


class ForestOptions(TreeOptions):
    smallest_leaf: int = Field(1, ge=1, le=10_000, description="The fewest texts in a leaf.")
    trees: int = Field(150, ge=1, le=2000, description="Trees that vote.")


class FastTextOptions(NgramOptions):
    dimensions: Dimensions = 16
    epochs: Epochs = 25
    minutes: Minutes = None
    learning_rate: LearningRate = 0.5

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        return {"epochs": 6} if size > 1_000_000 else {"epochs": 60} if size < 30_000 else {}


class ParagraphOptions(NgramOptions):
    min_count: MinCount = 2
    dimensions: Dimensions = 300
    epochs: Epochs = 30
    negatives: int = Field(5, ge=1, le=50, description="Random words to tell each real one from.")
    learning_rate: LearningRate = 0.05
    cost: Cost = 0.01


class SequenceOptions(TrainingOptions):
    epochs: Epochs = 6
    dropout: Dropout = 0.5
    adversarial: Adversarial = 0.06

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        """A few hundred texts make few steps in an epoch, so they get more epochs."""
        epochs = cls.model_fields["epochs"].default
        if size < 30_000:
            return {"epochs": (2 if size > 5000 else 4) * epochs, "batch_size": 16}
        if size > 1_000_000:
            return {"epochs": epochs // 3, "batch_size": 64}
        return {"epochs": 2 * epochs // 3} if size > 90_000 else {}


class WordOptions(SequenceOptions):
    embeddings: Literal["random", "static", "non-static", "multichannel"] = Field(
        "random",
        description="Word vectors start at random; or ready-made, and stay fixed, learn, or both.",
    )
    ready_made: Literal["minilm", "glove"] = Field(
        "minilm", description="The ready-made vectors, when no word-vector run is given."
    )
    dimensions: Dimensions = 128
    min_count: MinCount = 2
    longest: Longest = 400
    word_dropout: float = Field(
        0.05, ge=0, le=0.9, description="Share of words hidden in training."
    )

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        return super().defaults_for(size) | ({"min_count": 1} if size < 30_000 else {})


class MlpOptions(WordOptions):
    hidden: Hidden = 128
    epochs: Epochs = 10
    learning_rate: LearningRate = 0.003


class CnnOptions(WordOptions):
    filters: Filters = 100
    epochs: Epochs = 8
    learning_rate: LearningRate = 0.0015


class DcnnOptions(WordOptions):
    dimensions: Dimensions = 48
    filters: Filters = 4
    dropout: Dropout = 0.3
    layers: int = Field(2, ge=1, le=3, description="Rounds of convolution, folding and pooling.")
    top: Top = 4
    learning_rate: LearningRate = 0.005


class RecurrentOptions(WordOptions):
    cell: Literal["rnn", "lstm", "peephole", "coupled", "softsign", "gru"] = Field(
        "lstm", description="peephole, coupled and softsign are kinds of LSTM."
    )
    directions: int = Field(1, ge=1, le=2, description="2 also reads from the right.")
    layers: int = Field(1, ge=1, le=6, description="Recurrent layers, stacked.")
    pooling: Literal["last", "mean", "max", "attention"] = Field(
        "max", description="How the states at all the words become one vector."
    )
    hidden: Hidden = 100
    learning_rate: LearningRate = 0.004


class CnnRnnOptions(RecurrentOptions):
    filters: Filters = 100
    learning_rate: LearningRate = 0.003


class DocumentOptions(WordOptions):
    hidden: Hidden = 64
    longest: Longest = 1000
    learning_rate: LearningRate = 0.004


class CapsuleOptions(WordOptions):
    filters: Filters = 16
    capsules: int = Field(8, ge=2, le=64, description="Output capsules.")
    rounds: int = Field(3, ge=1, le=9, description="Rounds of routing.")
    learning_rate: LearningRate = 0.002
    dropout: Dropout = 0.3


class RecursiveOptions(WordOptions):
    composition: Literal["plain", "matrix-vector", "tensor"] = Field(
        "plain", description="How two phrases make one."
    )
    dimensions: Annotated[Dimensions, Field(le=128)] = 64
    longest: Longest = 100
    learning_rate: LearningRate = 0.004
    adversarial: Adversarial = 0
    dropout: Dropout = 0.3


class CharacterOptions(SequenceOptions):
    dimensions: Annotated[Dimensions, Field(description="Numbers in each letter's vector.")] = 16
    letters: int = Field(1014, ge=8, le=20_000, description="Letters read from a text's start.")
    filters: Filters = 96
    epochs: Epochs = 10
    dropout: Dropout = 0.2
    adversarial: Adversarial = 0
    learning_rate: LearningRate = 0.003
    weight_decay: float = Field(0.1, ge=0, le=10, description="How hard weights are kept small.")


class VdcnnOptions(CharacterOptions):
    filters: Annotated[Filters, Field(le=128, description="Filters in the first level.")] = 24
    depth: Annotated[Literal[9, 17, 29], BeforeValidator(float)] = Field(
        9, description="Convolutional layers."
    )
    shortcuts: Literal["residual", "highway", "none"] = Field(
        "residual", description="How a block's input joins its output."
    )
    downsampling: Literal["max", "convolution", "k-max"] = Field(
        "max", description="How the sequence is halved between levels."
    )
    top: Top = 2


class EncoderOptions(Options):
    encoder: EncoderName = "auto"
    layers: int = Field(12, ge=1, le=12, description="Of its 12 layers, how many to run.")
    pieces: int = Field(
        256, ge=4, le=512, description="Word pieces read of a text, up to the encoder's own limit."
    )
    cost: Cost = 0.002

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        """The last layers add a point or two, which on much text is not worth the wait."""
        limits = {12: 80_000, 8: 130_000, 6: 190_000}
        return {"layers": next((n for n, most in limits.items() if size <= most), 4)}

    @property
    def passes(self) -> float:
        return self.layers / 12 * (4 if self.encoder == "large" else 1)


class FineTuningOptions(TrainingOptions):
    encoder: EncoderName = "auto"
    trained_layers: int = Field(6, ge=1, le=12, description="Of its 12 layers, how many learn.")
    pieces: int = Field(
        128, ge=4, le=512, description="Word pieces read of a text, up to the encoder's own limit."
    )
    epochs: Epochs = 3
    learning_rate: LearningRate = 0.0002
    batch_size: BatchSize = 32

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, Any]:
        if size < 30_000:
            return {"epochs": 6, "batch_size": 16}
        return {"epochs": 1} if size > 1_000_000 else {"epochs": 2} if size > 90_000 else {}


class BlendOptions(Options):
    members: int = Field(4, ge=2, le=10, description="The most models that it blends.")
