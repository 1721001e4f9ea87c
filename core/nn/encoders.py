"""Encoders: (batch, length, width in) and a mask → (batch, length, `width`).

Padding never changes what is computed for the real positions.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from core.nn.network import Layer


def windows(x: Tensor, before: int, after: int) -> Tensor:
    """Join each position to its neighbours. A linear layer on these is a convolution, and on a
    CPU a faster one than Conv1d, which prepares itself anew for every shape of batch."""
    padded = nn.functional.pad(x, (0, 0, before, after))
    shifts = range(before + 1 + after)
    return torch.cat([padded[:, shift : shift + x.shape[1]] for shift in shifts], dim=2)


class FeedForward(Layer):
    def __init__(self, width_in: int, width: int) -> None:
        super().__init__(width)
        self.layer = nn.Linear(width_in, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.layer(x).relu()


class SelfAttention(Layer):
    """One head gives h + softmax(Q Kᵀ / √d) V, where h = relu(W x) (Vaswani et al. 2017)."""

    def __init__(self, width_in: int, width: int) -> None:
        super().__init__(width)
        self.layer = nn.Linear(width_in, width)
        self.query_key_value = nn.Linear(width, 3 * width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        h = self.layer(x).relu()
        q, k, v = self.query_key_value(h).chunk(3, dim=2)
        return h + nn.functional.scaled_dot_product_attention(q, k, v, mask[:, None, :])


class Convolutions(Layer):
    """Filters of several spans run side by side, each window centred on a word (Kim 2014)."""

    def __init__(self, width_in: int, spans: Sequence[int], filters: int) -> None:
        super().__init__(filters * len(spans))
        self.spans = spans
        self.convolutions = nn.ModuleList(nn.Linear(span * width_in, filters) for span in spans)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x * mask[:, :, None]
        features = [
            convolution(windows(x, (span - 1) // 2, span // 2))
            for span, convolution in zip(self.spans, self.convolutions, strict=True)
        ]
        return torch.cat(features, dim=2).relu()


class Inception(Layer):
    """Branches of spans 1, 3 and 3 after 3 run beside a pooled one (Szegedy et al. 2015)."""

    def __init__(self, width_in: int, filters: int) -> None:
        super().__init__(4 * filters)

        def branch(*spans: int) -> Stack:
            widths = [width_in] + [filters] * len(spans)
            return Stack(*(Convolutions(widths[n], [s], filters) for n, s in enumerate(spans)))

        self.branches = nn.ModuleList([branch(1), branch(1, 3), branch(1, 3, 3)])
        self.after_pooling = branch(1)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        pooled = windows(x * mask[:, :, None], 1, 1).unflatten(2, (3, -1)).amax(dim=2)
        outputs = [branch(x, mask) for branch in self.branches]
        return torch.cat([*outputs, self.after_pooling(pooled, mask)], dim=2)


class Stack(Layer):
    def __init__(self, *encoders: Layer) -> None:
        super().__init__(encoders[-1].width)
        self.encoders = nn.ModuleList(encoders)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        for encoder in self.encoders:
            x = encoder(x, mask)
        return x


class Highway(Layer):
    """A highway gives t ⊙ relu(W x) + (1 − t) ⊙ x, where t = σ(Wₜ x) (Srivastava et al. 2015).

    It treats each position alone, so it needs no mask.
    """

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.transform = nn.Linear(width, width)
        self.gate = nn.Linear(width, width)
        nn.init.constant_(self.gate.bias, -2)  # Start by carrying the input through.

    def forward(self, x: Tensor) -> Tensor:
        t = self.gate(x).sigmoid()
        return t * self.transform(x).relu() + (1 - t) * x
