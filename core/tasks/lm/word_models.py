"""Language models with a vector for each word of the vocabulary."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import torch
from torch import Tensor, nn

from core.maths.neighbours import nearest, unit
from core.model import WordVectors
from core.nn.output_layers import OUTPUT_LAYERS
from core.tasks.lm.neural import Memory, NeuralModel, lstm
from core.text.vocabulary import END, UNKNOWN

Neighbours = list[tuple[str, float]]


class WordPredictor(NeuralModel):
    def output_layer(self) -> nn.Module:
        return OUTPUT_LAYERS[self.options.softmax](self.options.hidden, len(self.vocabulary))

    def embedding(self) -> nn.Embedding:
        embedding = nn.Embedding(len(self.vocabulary), self.options.dimensions)
        nn.init.normal_(embedding.weight, std=0.1)
        return embedding

    @torch.no_grad()
    def embed(self, words: Sequence[str]) -> np.ndarray:
        return np.asarray(self.network.reader(self.inputs(list(words))).numpy())

    def word_vectors(self) -> WordVectors:
        words = [word for word in self.vocabulary.words if word not in (END, UNKNOWN)]
        return WordVectors(words, self.embed(words))

    def neighbours(self, string: str, count: int) -> dict[str, Neighbours]:
        """By each of the model's kinds of vector. There are none for a word that it lacks."""
        if string not in self.vocabulary:
            return {"": []}
        return {"": self._space.around(self.embed([string])[0], string, count)}

    @cached_property
    def _space(self) -> "CentredSpace":
        return CentredSpace(self.word_vectors())


class CentredSpace:
    """Directions from the mean vector, which would otherwise make all words look alike."""

    def __init__(self, vectors: WordVectors) -> None:
        self.words, self.centre = vectors.words, vectors.matrix.mean(axis=0)
        self.units = unit(vectors.matrix - self.centre)

    def around(self, vector: np.ndarray, other_than: str, count: int) -> Neighbours:
        found = nearest(self.units, vector - self.centre, count + 1)
        return [(self.words[n], cosine) for n, cosine in found if self.words[n] != other_than][
            :count
        ]


class Window(nn.Module):
    """h = tanh(H [the last few words' vectors]). Its memory is those that the next step needs."""

    def __init__(self, width: int, words: int, hidden: int) -> None:
        super().__init__()
        self.words, self.hidden = words, nn.Linear(words * width, hidden)

    def forward(self, x: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        before = memory[0] if memory else x.new_zeros(len(x), self.words - 1, x.shape[2])
        seen, length = torch.cat([before, x], dim=1), x.shape[1]
        joined = torch.cat([seen[:, n : n + length] for n in range(self.words)], dim=2)
        return self.hidden(joined).tanh(), (seen[:, length:],)


class FeedForwardModel(WordPredictor):
    def parts(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        window = Window(self.options.dimensions, self.options.window, self.options.hidden)
        return self.embedding(), window, self.output_layer()


class WordLstm(WordPredictor):
    def parts(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        return self.embedding(), lstm(self.options.dimensions, self.options), self.output_layer()
