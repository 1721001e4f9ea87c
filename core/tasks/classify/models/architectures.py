"""The networks, each as a composition of the shared encoders and poolers."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor, nn

from core.nn.convolutional import CharacterConvNet, Dcnn, Vdcnn
from core.nn.encoders import Convolutions, Inception, Stack
from core.nn.poolers import (
    AttentionPooler,
    CapsulePooler,
    Hierarchy,
    LastPooler,
    MaxPooler,
    MeanPooler,
    Pooled,
    ProjectedAttentionPooler,
    TanhAttentionPooler,
)
from core.nn.recurrent import Recurrent
from core.tasks.classify import options
from core.tasks.classify.models.networks import ATTENTION, Encoded, LetterClassifier, WordClassifier
from core.text.tokenizer import sentences

_CAPSULE_SIZE = 8
_EPSILON = 2**-10
_POOLERS = {
    "mean": MeanPooler,
    "max": MaxPooler,
    "attention": AttentionPooler,
    "tanh-attention": TanhAttentionPooler,
}


def _pooled(encoder: Convolutions | Inception | Recurrent | Stack, pooler: type) -> Pooled:
    return Pooled(encoder, pooler(encoder.width))


class _AveragingLayer(MeanPooler):
    def __init__(self, width_in: int, width: int) -> None:
        super().__init__(width)
        self.hidden = nn.Linear(width_in, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.hidden(super().forward(x, mask)).relu()


class Mlp(WordClassifier):
    options: options.MlpOptions

    def pooler(self, width: int) -> nn.Module:
        return _AveragingLayer(width, self.options.hidden)


class KimCnn(WordClassifier):
    options: options.CnnOptions

    def pooler(self, width: int) -> nn.Module:
        return _pooled(Convolutions(width, (3, 4, 5), self.options.filters), MaxPooler)


class DynamicCnn(WordClassifier):
    options: options.DcnnOptions

    def pooler(self, width: int) -> nn.Module:
        return Dcnn(width, self.options.filters, self.options.layers, self.options.top)


class InceptionCnn(WordClassifier):
    options: options.CnnOptions

    def pooler(self, width: int) -> nn.Module:
        return _pooled(Inception(width, self.options.filters), MaxPooler)


class CharacterCnn(LetterClassifier):
    def pooler(self, width: int) -> nn.Module:
        return CharacterConvNet(width, self.options.filters)


class VeryDeepCnn(LetterClassifier):
    options: options.VdcnnOptions

    def pooler(self, width: int) -> nn.Module:
        o = self.options
        return Vdcnn(width, o.filters, o.depth, o.shortcuts, o.downsampling, o.top)


class Capsules(WordClassifier):
    options: options.CapsuleOptions

    def pooler(self, width: int) -> nn.Module:
        o = self.options
        phrases = Convolutions(width, [3], o.filters * _CAPSULE_SIZE)
        routing = CapsulePooler(phrases.width, o.filters, o.capsules, _CAPSULE_SIZE, o.rounds)
        return Pooled(phrases, routing)


class Rnn(WordClassifier):
    options: options.RecurrentOptions

    def first_layers(self, width: int) -> list[Convolutions | Recurrent]:
        return []

    def pooler(self, width: int) -> nn.Module:
        o, layers = self.options, self.first_layers(width)
        for _ in range(o.layers):
            width = layers[-1].width if layers else width
            layers.append(Recurrent(width, o.hidden, o.cell, bidirectional=o.directions == 2))
        stack = Stack(*layers)
        if o.pooling.endswith("attention"):
            self.explanation_method = ATTENTION
        if o.pooling == "last":
            return Pooled(stack, LastPooler(stack.width, bidirectional=o.directions == 2))
        return _pooled(stack, _POOLERS[o.pooling])


class CnnRnn(Rnn):
    options: options.CnnRnnOptions

    def first_layers(self, width: int) -> list[Convolutions | Recurrent]:
        return [Convolutions(width, [3], self.options.filters)]


class DocumentClassifier(WordClassifier):
    options: options.DocumentOptions

    def encode(self, texts: Sequence[str]) -> list[Encoded]:
        rows: list[Encoded] = []
        for text in texts:
            ids, lengths = self.ids(text), (len(self.tokenizer(s)) for s in sentences(text))
            opens = [int(n == 0) for length in lengths for n in range(length)]
            rows.append((ids, [1, *opens[1:], *[0] * len(ids)][: len(ids)]))
        return rows

    def over_sentences(self, of_words: Pooled, pooler: type) -> Hierarchy:
        gru = Recurrent(of_words.width, self.options.hidden, "gru")
        return Hierarchy(of_words, _pooled(gru, pooler))


class ConvGrnn(DocumentClassifier):
    def pooler(self, width: int) -> nn.Module:
        filters = Convolutions(width, (1, 2, 3), self.options.hidden)
        return self.over_sentences(_pooled(filters, MeanPooler), MeanPooler)


class LstmGrnn(DocumentClassifier):
    def pooler(self, width: int) -> nn.Module:
        lstm = Recurrent(width, self.options.hidden, bidirectional=False)
        return self.over_sentences(_pooled(lstm, LastPooler), MeanPooler)


class HierarchicalAttention(DocumentClassifier):
    explanation_method = ATTENTION

    def pooler(self, width: int) -> nn.Module:
        gru = Recurrent(width, self.options.hidden, "gru")
        return self.over_sentences(_pooled(gru, ProjectedAttentionPooler), ProjectedAttentionPooler)

    def _rebuild(self) -> None:
        """Convert a stored network that has no projection: tanh(ε h) / ε is h, for a small ε."""
        for at in ("pooler.of_words.pooler", "pooler.of_sentences.pooler"):
            if f"{at}.projection.weight" not in self.arrays:
                w = self.arrays[f"{at}.importance.weight"]
                self.arrays |= {
                    f"{at}.projection.weight": _EPSILON * np.eye(w.shape[1], dtype=w.dtype),
                    f"{at}.projection.bias": np.zeros_like(w[0]),
                    f"{at}.importance.weight": w / _EPSILON,
                }
        super()._rebuild()
