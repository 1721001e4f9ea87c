"""The encoder-decoder.

Only the decoder's first layer asks the attention's question, and the layers above it remember the
answers (Wu et al. 2016). So no step waits for the last one's attention, and each layer trains on a
whole sentence in one call.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from core.nn.attention import ATTENTIONS
from core.nn.network import Network
from core.nn.poolers import LastPooler
from core.nn.precision import mixed_precision
from core.nn.recurrent import Recurrent
from core.tasks.translate.options import Shape
from core.tasks.translate.units import PAD, START

Memory = list[tuple[Tensor, Tensor]]  # Each decoder layer's h and c: (1, batch, hidden).


class Encoded(NamedTuple):
    states: Tensor  # (batch, length, hidden)
    keys: Tensor
    mask: Tensor
    summary: Tensor  # (batch, hidden)

    def rows(self, numbers: Tensor) -> "Encoded":
        return Encoded(*(part[numbers] for part in self))


class EncoderDecoder(Network):
    def __init__(
        self, sources: int, targets: int, shape: Shape, dropout: float = 0, smoothing: float = 0
    ) -> None:
        super().__init__()
        width, self.smoothing, self.dropout = shape.hidden, smoothing, nn.Dropout(dropout)
        self.source_vectors = nn.Embedding(sources, width)
        self.target_vectors = nn.Embedding(targets, width)  # Also the output layer's weights.
        for vectors in (self.source_vectors, self.target_vectors):
            nn.init.normal_(vectors.weight, std=width**-0.5)
        self.scale = width**0.5 / 2
        self.encoders = nn.ModuleList(Recurrent(width, width // 2) for _ in range(shape.layers))
        self.last, self.state_norm = LastPooler(width, both_ways=True), nn.LayerNorm(width)
        self.bridge = nn.Linear(width, width)
        self.decoders = nn.ModuleList(
            nn.LSTM(width, width, batch_first=True) for _ in range(shape.layers)
        )
        kind = ATTENTIONS.get(shape.attention)
        self.attention = kind(width, max(width // 4, 16)) if kind else None
        self.query_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.combine = nn.Linear(2 * width, width)
        self.bias = nn.Parameter(torch.zeros(targets))

    def encode(self, source: Tensor) -> tuple[Encoded, Memory]:
        x, mask = self.dropout(self.scale * self.source_vectors(source)), source != PAD
        for encoder in self.encoders:
            with self._in_16_bits(is_recurrent=True):
                read = encoder(x, mask)
            x = x + self.dropout(read.float())
        states, summary = self.state_norm(x), self.state_norm(self.last(read.float(), mask))
        keys = self.attention.keys(states) if self.attention else states
        c = self.bridge(summary)[None]
        return Encoded(states, keys, mask, summary), [(c.tanh(), c)] * len(self.decoders)

    def decode(
        self, previous: Tensor, encoded: Encoded, memory: Memory
    ) -> tuple[Tensor, Memory, Tensor | None]:
        """From the units so far (batch, steps): scores for each next one, and the attention."""
        x, weights, kept = self.dropout(self.scale * self.target_vectors(previous)), None, []
        for layer, (lstm, state) in enumerate(zip(self.decoders, memory, strict=True)):
            with self._in_16_bits(is_recurrent=True):
                written, state = lstm(x, state)
            x = x + self.dropout(written.float())
            kept.append(state)
            if layer == 0:
                s = self.query_norm(x)
                if self.attention:
                    weights = self.attention(s, encoded.keys, encoded.mask)
                    context = weights @ encoded.states
                else:
                    context = encoded.summary[:, None].expand_as(s)
                with self._in_16_bits():
                    x = self.combine(self.dropout(torch.cat([s, context], dim=2)))
                x = x.float()
        with self._in_16_bits():
            scores = nn.functional.linear(
                self.output_norm(x), self.target_vectors.weight, self.bias
            )
        return scores.float(), kept, weights

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor | None]:
        """Each step is given the right units before it."""
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=START)
        scores, _, weights = self.decode(previous, *self.encode(source))
        return scores, weights

    def loss(self, *batch: Tensor) -> Tensor:
        source, target = batch
        return nn.functional.cross_entropy(
            self(source, target)[0].flatten(0, 1),
            target.flatten(),
            ignore_index=PAD,
            label_smoothing=self.smoothing,
        )

    def _in_16_bits(self, *, is_recurrent: bool = False) -> torch.autocast:
        is_training = self.training and self.dropout.p > 0
        return mixed_precision(self.device, is_training=is_training, is_recurrent=is_recurrent)
