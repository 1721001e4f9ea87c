"""The encoder-decoder.

Only the decoder's first layer gives the attention's query, and the layers above it read the
context (Wu et al. 2016). So no step waits for the last one's attention, and each layer trains on a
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
from core.tasks.translate.models.bpe import PAD, START
from core.tasks.translate.options import Architecture

DecoderState = list[tuple[Tensor, Tensor]]  # Each decoder layer's h and c: (1, batch, hidden).


class Encoded(NamedTuple):
    states: Tensor  # (batch, length, hidden)
    keys: Tensor
    mask: Tensor
    summary: Tensor  # (batch, hidden)

    def rows(self, numbers: Tensor) -> "Encoded":
        return Encoded(*(part[numbers] for part in self))


class EncoderDecoder(Network):
    def __init__(
        self,
        sources: int,
        targets: int,
        shape: Architecture,
        dropout: float = 0,
        smoothing: float = 0,
    ) -> None:
        super().__init__()
        width, self.smoothing, self.dropout = shape.hidden, smoothing, nn.Dropout(dropout)
        self.source_vectors = nn.Embedding(sources, width)
        self.target_vectors = nn.Embedding(targets, width)  # Also the output layer's weights.
        for vectors in (self.source_vectors, self.target_vectors):
            nn.init.normal_(vectors.weight, std=width**-0.5)
        self.scale = width**0.5 / 2
        self.encoders = nn.ModuleList(Recurrent(width, width // 2) for _ in range(shape.layers))
        self.last, self.state_norm = LastPooler(width, bidirectional=True), nn.LayerNorm(width)
        self.bridge = nn.Linear(width, width)
        self.decoders = nn.ModuleList(
            nn.LSTM(width, width, batch_first=True) for _ in range(shape.layers)
        )
        kind = ATTENTIONS.get(shape.attention)
        self.attention = kind(width, max(width // 4, 16)) if kind else None
        self.query_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.combine = nn.Linear(2 * width, width)
        self.bias = nn.Parameter(torch.zeros(targets))

    def encode(self, source: Tensor) -> tuple[Encoded, DecoderState]:
        x, mask = self.dropout(self.scale * self.source_vectors(source)), source != PAD
        for encoder in self.encoders:
            with self._autocast(is_recurrent=True):
                output = encoder(x, mask)
            x = x + self.dropout(output.float())
        states, summary = self.state_norm(x), self.state_norm(self.last(output.float(), mask))
        keys = self.attention.keys(states) if self.attention else states
        c = self.bridge(summary)[None]
        return Encoded(states, keys, mask, summary), [(c.tanh(), c)] * len(self.decoders)

    def decode(
        self, previous: Tensor, encoded: Encoded, state: DecoderState
    ) -> tuple[Tensor, DecoderState, Tensor | None]:
        """Read (batch, steps) tokens, and return the logits, the new state and the attention."""
        x, weights, next_state = self.dropout(self.scale * self.target_vectors(previous)), None, []
        for layer, (lstm, carried) in enumerate(zip(self.decoders, state, strict=True)):
            with self._autocast(is_recurrent=True):
                output, carried = lstm(x, carried)
            x = x + self.dropout(output.float())
            next_state.append(carried)
            if layer == 0:
                s = self.query_norm(x)
                if self.attention:
                    weights = self.attention(s, encoded.keys, encoded.mask)
                    context = weights @ encoded.states
                else:
                    context = encoded.summary[:, None].expand_as(s)
                with self._autocast():
                    x = self.combine(self.dropout(torch.cat([s, context], dim=2)))
                x = x.float()
        with self._autocast():
            x = nn.functional.linear(self.output_norm(x), self.target_vectors.weight, self.bias)
        return x.float(), next_state, weights

    def forward(self, source: Tensor, target: Tensor) -> tuple[Tensor, Tensor | None]:
        """Decode with teacher forcing: each step is given the right tokens before it."""
        previous = nn.functional.pad(target[:, :-1], (1, 0), value=START)
        logits, _, weights = self.decode(previous, *self.encode(source))
        return logits, weights

    def loss(self, *batch: Tensor) -> Tensor:
        source, target = batch
        return nn.functional.cross_entropy(
            self(source, target)[0].flatten(0, 1),
            target.flatten(),
            ignore_index=PAD,
            label_smoothing=self.smoothing,
        )

    def _autocast(self, *, is_recurrent: bool = False) -> torch.autocast:
        is_training = self.training and self.dropout.p > 0
        return mixed_precision(self.device, is_training=is_training, is_recurrent=is_recurrent)
