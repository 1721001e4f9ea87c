"""Neural models that predict whole words, and so have a vector for each."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from core.maths.neighbours import nearest, unit
from core.model import Context, State, WordVectors
from core.nn.output_layers import OUTPUT_LAYERS
from core.nn.recurrent import StackedLstm
from core.nn.training import seed_torch
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import HasNeighbours
from core.tasks.lm.models.neural import Hidden, LanguageNetwork, NeuralModel, Strings
from core.tasks.lm.options import FeedForwardOptions, WordLstmOptions
from core.text.vocabulary import END, UNKNOWN

LookupOptions = FeedForwardOptions | WordLstmOptions


class WordPredictor(NeuralModel, HasNeighbours):
    @torch.no_grad()
    def embed(self, words: Sequence[str]) -> np.ndarray:
        return np.asarray(self.network.reader(self.inputs(list(words))).numpy())

    def word_vectors(self) -> WordVectors:
        words = [word for word in self.vocabulary.words if word not in (END, UNKNOWN)]
        return WordVectors(words, self.embed(words))

    def neighbours(self, string: str, count: int) -> dict[str, list[str]]:
        if string not in self.vocabulary:
            return {"": []}
        return {"": self._space.nearest(self.embed([string])[0], string, count)}

    @cached_property
    def _space(self) -> "CentredSpace":
        return CentredSpace(self.word_vectors())


class CentredSpace:
    """Vectors are compared less their mean, which would otherwise make all words look alike."""

    def __init__(self, vectors: WordVectors) -> None:
        self.words, self.centre = vectors.words, vectors.matrix.mean(axis=0)
        self.units = unit(vectors.matrix - self.centre)

    def nearest(self, vector: np.ndarray, other_than: str, count: int) -> list[str]:
        found = nearest(self.units, vector - self.centre, count + 1)
        return [self.words[n] for n, _ in found if self.words[n] != other_than][:count]


class Window(nn.Module):
    """A window computes h = tanh(H [the last few words' vectors]), and carries those vectors on."""

    def __init__(self, width: int, words: int, hidden: int) -> None:
        super().__init__()
        self.words, self.hidden = words, nn.Linear(words * width, hidden)

    def forward(self, x: Tensor, hidden: Hidden) -> tuple[Tensor, Hidden]:
        before = hidden[0] if hidden else x.new_zeros(len(x), self.words - 1, x.shape[2])
        seen, length = torch.cat([before, x], dim=1), x.shape[1]
        joined = torch.cat([seen[:, n : n + length] for n in range(self.words)], dim=2)
        return self.hidden(joined).tanh(), (seen[:, length:],)


class LookupModel(WordPredictor):
    """This model looks each word's vector up, and reads the vectors with a window or an LSTM."""

    def __init__(self, strings: Strings, options: LookupOptions) -> None:
        super().__init__(strings)
        words, width = len(self.vocabulary), options.dimensions
        encoder: nn.Module
        if isinstance(options, FeedForwardOptions):
            encoder = Window(width, options.window, options.hidden)
        embedding = nn.Embedding(words, width)
        nn.init.normal_(embedding.weight, std=0.1)
        # The order in which the layers are made decides the weights that a seed gives them.
        if isinstance(options, WordLstmOptions):
            encoder = StackedLstm(
                width, options.hidden, options.layers, options.dropout, options.weight_dropout
            )
        output = OUTPUT_LAYERS[options.softmax](options.hidden, words)
        self.network = LanguageNetwork(embedding, encoder, output, options)

    @classmethod
    def fit(cls, data: LanguageData, options: LookupOptions, context: Context) -> Self:
        seed_torch(context)
        return cls({"words": data.vocabulary.words}, options)._trained(data, options, context)

    @classmethod
    def restore(cls, state: State, options: LookupOptions) -> Self:
        return cls(state.strings, options)._loaded(state)
