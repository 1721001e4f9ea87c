"""What users can set for a language-modelling run and its models. A size is in tokens."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

from pydantic import Field, JsonValue

from core.options import (
    BatchSize,
    CorpusSettings,
    Dimensions,
    Dropout,
    Hidden,
    LearningRate,
    NetworkOptions,
    Options,
)

Layers = Annotated[int, Field(ge=1, le=4, description="The number of LSTM layers.")]
Unroll = Annotated[int, Field(ge=2, le=500, description="How many tokens back the gradient flows.")]
Filters = Annotated[
    int,
    Field(ge=1, le=200, description="There are this many × w character filters of each width w."),
]
WidestFilter = Annotated[int, Field(ge=1, le=10, description="Letters in the widest filter.")]
WeightDropout = Annotated[
    Dropout, Field(description="Share of the recurrent weights that are dropped for a batch.")
]
Highways = Annotated[int, Field(ge=0, le=3, description="Highway layers after the filters.")]

_ENOUGH_FOR_THE_PAPERS = 500_000
_LETTERS_IN_A_WORD = 6


class LanguageSettings(CorpusSettings):
    """The vocabulary belongs to the run, so that its models' perplexities can be compared."""

    lowercase: bool = Field(False, description="Treat The and the as one word.")
    min_count: int | None = Field(
        None,
        ge=1,
        description="Words seen fewer times than this all count as one unknown word, <unk>. "
        "The default is 2, or 1 if the text already has <unk> marks.",
    )
    max_words: int = Field(20_000, ge=10, le=500_000, description="The largest vocabulary.")


class LanguageOptions(Options):
    """Every language model's options derive from these."""


class NgramOptions(LanguageOptions):
    order: int = Field(5, ge=1, le=8, description="Words in the longest n-gram that is counted.")


class NeuralOptions(LanguageOptions, NetworkOptions):
    fills_minutes: ClassVar[bool] = True

    hidden: Hidden = 300
    dropout: Dropout = 0.25
    unroll: Unroll = 35
    word_dropout: Annotated[
        Dropout, Field(description="Share of a batch's distinct tokens that are hidden.")
    ] = 0
    activation_decay: float = Field(
        0, ge=0, le=10, description="How hard the states are kept small, and slow to change."
    )
    learning_rate: LearningRate = 0.004
    weight_decay: float = Field(0.1, ge=0, le=10, description="How hard weights are kept small.")
    batch_size: BatchSize = 20

    @abstractmethod
    def multiplications(self, words: int) -> float:
        """Estimate the multiplications for one token, with a vocabulary of `words`."""

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        """Shrink the papers' models for a text of far less than their million words."""
        if size >= _ENOUGH_FOR_THE_PAPERS:
            return {"epochs": min(max(round(8_000_000 / size), 1), 8)}
        small: dict[str, JsonValue] = {"filters": 12, "hidden": 200, "layers": 1, "dropout": 0.35}
        small |= {"batch_size": 10, "unroll": 25} if size < 150_000 else {}
        return {name: value for name, value in small.items() if name in cls.model_fields}


class WordOptions(NeuralOptions):
    softmax: Literal["adaptive", "two-level", "full"] = Field(
        "adaptive", description="The output layer. full is exact, and slow with many words."
    )
    shared: int = Field(
        100,
        ge=0,
        le=1024,
        description="Dimensions in which words of like contexts share the softmax's weights.",
    )

    def _output_multiplications(self, words: int) -> float:
        scored = {"full": words, "two-level": 20 * words**0.5, "adaptive": min(words, 2700)}
        return self.hidden * scored[self.softmax]


def _lstm_multiplications(width: int, hidden: int, layers: int) -> int:
    return 4 * hidden * (width + (2 * layers - 1) * hidden)


class FeedForwardOptions(WordOptions):
    dimensions: Dimensions = 100
    window: int = Field(4, ge=1, le=20, description="How many earlier words it sees.")
    learning_rate: LearningRate = 0.003

    def multiplications(self, words: int) -> float:
        return self.window * self.dimensions * self.hidden + self._output_multiplications(words)


class WordLstmOptions(WordOptions):
    dimensions: Dimensions = 200
    hidden: Hidden = 200
    layers: Layers = 2
    weight_dropout: WeightDropout = 0

    def multiplications(self, words: int) -> float:
        lstm = _lstm_multiplications(self.dimensions, self.hidden, self.layers)
        return lstm + self._output_multiplications(words)


class CharLstmOptions(WordOptions):
    composer: Literal["cnn", "rnn"] = Field("cnn", description="The network that reads letters.")
    filters: Filters = 25
    widest_filter: WidestFilter = 6
    highways: Highways = 1
    layers: Layers = 2
    weight_dropout: WeightDropout = 0

    @property
    def filters_by_width(self) -> list[int]:
        return [min(self.filters * span, 200) for span in range(1, self.widest_filter + 1)]

    def multiplications(self, words: int) -> float:
        width = sum(self.filters_by_width)
        reading = width**2 * (self.highways + 3 * (self.composer == "rnn"))
        lstm = _lstm_multiplications(width, self.hidden, self.layers)
        return reading + lstm + self._output_multiplications(words)


class LargeCharLstmOptions(CharLstmOptions):
    filters: Filters = 50
    widest_filter: WidestFilter = 7
    highways: Highways = 2
    hidden: Hidden = 650
    dropout: Dropout = 0.45
    learning_rate: LearningRate = 0.002

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        return super().defaults_for(size) if size >= _ENOUGH_FOR_THE_PAPERS else {}


class LetterLstmOptions(NeuralOptions):
    dimensions: Annotated[Dimensions, Field(description="Numbers in each letter's vector.")] = 32
    hidden: Hidden = 256
    layers: Layers = 1
    dropout: Dropout = 0.15
    unroll: Unroll = 64
    learning_rate: LearningRate = 0.008
    batch_size: BatchSize = 32

    def multiplications(self, words: int) -> float:
        return _LETTERS_IN_A_WORD * _lstm_multiplications(self.dimensions, self.hidden, self.layers)

    @classmethod
    def defaults_for(cls, size: int) -> dict[str, JsonValue]:
        if size < 30_000:
            return {"epochs": 20, "hidden": 160, "batch_size": 12, "unroll": 32, "dropout": 0.3}
        return {"epochs": min(max(round(3_000_000 / size), 1), 10)}
