"""What users can set for each classifier. A size is in words."""

from typing import Annotated, ClassVar, Literal

from pydantic import BeforeValidator, Field, JsonValue

from core.options import (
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

Cost = Annotated[float, Field(gt=0, le=10_000, description="C, the inverse of the regularisation.")]
Smoothing = Annotated[float, Field(gt=0, le=100, description="Added to every count.")]
Filters = Annotated[int, Field(ge=1, le=1024, description="Filters of each kind or layer.")]
Longest = Annotated[int, Field(ge=1, le=10_000, description="Words read from the start of a text.")]
Top = Annotated[int, Field(ge=1, le=32, description="Values that the last k-max pooling keeps.")]
Adversarial = Annotated[
    float,
    Field(
        ge=0,
        le=1,
        description="The size of an adversarial change to each text's vectors (Miyato et al. "
        "2017). About 0.06 resists overfitting, and nearly doubles the time.",
    ),
]
Pieces = Annotated[int, Field(ge=4, le=512, description="The most word pieces read from a text.")]
EncoderName = Annotated[
    Literal["auto", "english", "multilingual", "large"],
    Field(
        description="auto goes by the texts' language. large is for English, and 4 times slower."
    ),
]


class ClassifierOptions(Options):
    """Every classifier's options derive from these."""

    # The defaults for a treebank of many labelled phrases, if it learns from those as from texts.
    for_phrases: ClassVar[dict[str, JsonValue]] = {}


class NgramOptions(ClassifierOptions):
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
    trust: float = Field(
        0.5, ge=0, le=1, description="The interpolation β: 1 is a plain SVM, and 0 naive Bayes."
    )


class TreeOptions(NgramOptions):
    min_count: MinCount = 2
    deepest: int = Field(200, ge=1, le=10_000, description="The maximum depth of a tree.")
    smallest_leaf: int = Field(
        3, ge=1, le=10_000, description="The minimum number of texts in a leaf."
    )


class ForestOptions(TreeOptions):
    smallest_leaf: int = Field(
        1, ge=1, le=10_000, description="The minimum number of texts in a leaf."
    )
    trees: int = Field(150, ge=1, le=2000, description="Trees that vote.")


class FastTextOptions(NgramOptions):
    dimensions: Dimensions = 16
    epochs: Epochs = 25
    minutes: Minutes = None
    learning_rate: LearningRate = 0.5

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        return {"epochs": 6} if size > 1_000_000 else {"epochs": 60} if size < 30_000 else {}


class ParagraphOptions(NgramOptions):
    for_phrases: ClassVar[dict[str, JsonValue]] = {"epochs": 8}

    min_count: MinCount = 2
    dimensions: Annotated[Dimensions, Field(description="Numbers in each half of a vector.")] = 300
    window: int = Field(
        7, ge=1, le=50, description="Words before a word, which help to predict it."
    )
    epochs: Epochs = 30
    negatives: int = Field(5, ge=1, le=50, description="Negative samples for each real word.")
    learning_rate: LearningRate = 0.05
    cost: Cost = 0.01


class SequenceOptions(ClassifierOptions, TrainingOptions):
    for_phrases: ClassVar[dict[str, JsonValue]] = {"epochs": 2, "batch_size": 128}

    epochs: Epochs = 6
    dropout: Dropout = 0.3
    adversarial: Adversarial = 0

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        """Give a few hundred texts more epochs, since they make few steps in each."""
        epochs = cls.model_fields["epochs"].default
        if size < 30_000:
            return {"epochs": (2 if size > 5000 else 4) * epochs, "batch_size": 16}
        if size > 1_000_000:
            return {"epochs": epochs // 3, "batch_size": 64}
        return {"epochs": 2 * epochs // 3} if size > 90_000 else {}


class WordOptions(SequenceOptions):
    embeddings: Literal["random", "static", "non-static", "multichannel"] = Field(
        "non-static",
        description="random learns word vectors from scratch. static keeps ready-made ones fixed, "
        "non-static trains them, and multichannel does both.",
    )
    ready_made: Literal["distilled", "minilm", "glove"] = Field(
        "distilled",
        description="The ready-made vectors, when no word-vector run is given: a sentence "
        "encoder's reading of each word, MiniLM's input embeddings, or GloVe's.",
    )
    dimensions: Dimensions = 128
    min_count: MinCount = 2
    longest: Longest = 400
    word_dropout: float = Field(
        0.05, ge=0, le=0.9, description="Share of words hidden in training."
    )

    @property
    def loads_pretrained(self) -> bool:
        return self.embeddings != "random" and self.ready_made == "distilled"

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        return super().defaults_for(size) | ({"min_count": 1} if size < 30_000 else {})


class MlpOptions(WordOptions):
    hidden: Hidden = 128
    epochs: Epochs = 10
    learning_rate: LearningRate = 0.003


class CnnOptions(WordOptions):
    for_phrases: ClassVar[dict[str, JsonValue]] = {"epochs": 3, "batch_size": 128}

    dimensions: Dimensions = 200
    filters: Filters = 100
    epochs: Epochs = 8


class DcnnOptions(WordOptions):
    dimensions: Dimensions = 48
    filters: Filters = 8
    epochs: Epochs = 10
    dropout: Dropout = 0.2
    layers: int = Field(2, ge=1, le=3, description="Rounds of convolution, folding and pooling.")
    top: Top = 4
    learning_rate: LearningRate = 0.008


class RecurrentOptions(WordOptions):
    cell: Literal["rnn", "lstm", "peephole", "coupled", "softsign", "gru"] = Field(
        "lstm", description="The recurrent cell. peephole, coupled and softsign are kinds of LSTM."
    )
    directions: int = Field(1, ge=1, le=2, description="2 makes the network bidirectional.")
    layers: int = Field(1, ge=1, le=6, description="Recurrent layers, stacked.")
    pooling: Literal["last", "mean", "max", "attention", "tanh-attention"] = Field(
        "max", description="How the states at all the words become one vector."
    )
    hidden: Hidden = 100
    learning_rate: LearningRate = 0.004


class CnnRnnOptions(RecurrentOptions):
    dimensions: Dimensions = 200
    filters: Filters = 200
    epochs: Epochs = 10
    learning_rate: LearningRate = 0.0015


class DocumentOptions(WordOptions):
    hidden: Hidden = 64
    longest: Longest = 1000
    learning_rate: LearningRate = 0.004


class CapsuleOptions(WordOptions):
    filters: Filters = 16
    capsules: int = Field(8, ge=2, le=64, description="Output capsules.")
    rounds: int = Field(3, ge=1, le=9, description="Rounds of routing.")
    learning_rate: LearningRate = 0.003


class RecursiveOptions(WordOptions):
    for_phrases: ClassVar[dict[str, JsonValue]] = {}  # It learns them at the nodes of their trees.

    composition: Literal["plain", "matrix-vector", "tensor"] = Field(
        "plain", description="How two phrases are combined."
    )
    dimensions: Annotated[Dimensions, Field(le=128)] = 64
    longest: Longest = 100
    learning_rate: LearningRate = 0.004


class CharacterOptions(SequenceOptions):
    for_phrases: ClassVar[dict[str, JsonValue]] = {}  # Letter by letter, they would take too long.

    dimensions: Annotated[Dimensions, Field(description="Numbers in each letter's vector.")] = 16
    letters: int = Field(1014, ge=8, le=20_000, description="Letters read from a text's start.")
    filters: Filters = 96
    epochs: Epochs = 10
    dropout: Dropout = 0.2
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


class EncoderOptions(ClassifierOptions):
    encoder: EncoderName = "auto"
    english: Literal["e5", "minilm"] = Field(
        "e5", description="What auto takes for English. MiniLM is better among many classes."
    )
    likeness: Literal["everything", "subject"] = Field(
        "everything", description="By what a new text is judged to be unlike those of training."
    )
    layers: int = Field(12, ge=1, le=12, description="The most layers to run.")
    pieces: Pieces = 256
    cost: Cost = 0.002
    quantised: bool = Field(True, description="On a CPU, compute in 8 bits, which halves the time.")

    @property
    def is_quantised(self) -> bool:
        return self.quantised and self.encoder != "large"

    @property
    def passes(self) -> float:
        is_minilm = self.encoder == "auto" and self.english == "minilm"
        depth = min(self.layers, 6 if is_minilm else 12) / 12
        return depth * (4 if self.encoder == "large" else 1) * (1 if self.is_quantised else 2.5)


class FineTuningOptions(ClassifierOptions, TrainingOptions):
    encoder: EncoderName = "auto"
    trained_layers: int = Field(6, ge=1, le=12, description="Of its 12 layers, how many learn.")
    pieces: Pieces = 128
    epochs: Epochs = 3
    learning_rate: LearningRate = 0.0002

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        if size < 30_000:
            return {"epochs": 6, "batch_size": 16}
        return {"epochs": 1} if size > 1_000_000 else {"epochs": 2} if size > 90_000 else {}


class BlendOptions(ClassifierOptions):
    members: int = Field(4, ge=2, le=10, description="The most models that it blends.")
