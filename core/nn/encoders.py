"""Encoders: (batch, length, width in) and a mask → (batch, length, `width`).

Padding never changes what is computed for the real positions.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


def windows(x: Tensor, before: int, after: int) -> Tensor:
    """Each position joined to its neighbours. A linear layer on these is a convolution, and on a
    CPU a faster one than Conv1d, which prepares itself anew for every shape of batch."""
    padded = nn.functional.pad(x, (0, 0, before, after))
    shifts = range(before + 1 + after)
    return torch.cat([padded[:, shift : shift + x.shape[1]] for shift in shifts], dim=2)


class FeedForward(nn.Module):
    """Each position alone."""

    def __init__(self, width_in: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.layer = nn.Linear(width_in, width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.layer(x).relu()


class SelfAttention(nn.Module):
    """h + softmax(Q Kᵀ / √d) V, with one head, over h = relu(W x) (Vaswani et al. 2017)."""

    def __init__(self, width_in: int, width: int) -> None:
        super().__init__()
        self.width = width
        self.layer = nn.Linear(width_in, width)
        self.query_key_value = nn.Linear(width, 3 * width)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        h = self.layer(x).relu()
        q, k, v = self.query_key_value(h).chunk(3, dim=2)
        return h + nn.functional.scaled_dot_product_attention(q, k, v, mask[:, None, :])


class Convolutions(nn.Module):
    """Filters of several spans side by side, each window centred on a word (Kim 2014)."""

    def __init__(self, width_in: int, spans: Sequence[int], filters: int) -> None:
        super().__init__()
        self.width, self.spans = filters * len(spans), spans
        self.convolutions = nn.ModuleList(nn.Linear(span * width_in, filters) for span in spans)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        x = x * mask[:, :, None]
        features = [
            convolution(windows(x, (span - 1) // 2, span // 2))
            for span, convolution in zip(self.spans, self.convolutions, strict=True)
        ]
        return torch.cat(features, dim=2).relu()


class BiLSTM(nn.Module):
    """Two plain LSTMs rather than one on packed sequences, which is slow on a CPU."""

    def __init__(self, width_in: int, hidden: int) -> None:
        super().__init__()
        self.width = 2 * hidden
        self.rightward = nn.LSTM(width_in, hidden, batch_first=True)
        self.leftward = nn.LSTM(width_in, hidden, batch_first=True)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        from_left, _ = self.rightward(x)
        from_right, _ = self.leftward(_reversed(x, mask))
        return torch.cat([from_left, _reversed(from_right, mask)], dim=2)


def _reversed(x: Tensor, mask: Tensor) -> Tensor:
    """Each sequence back to front, with its padding still at the end."""
    places = torch.arange(x.shape[1], device=x.device)
    order = torch.where(mask, mask.sum(dim=1, keepdim=True) - 1 - places, places)
    return x.gather(1, order[:, :, None].expand_as(x))


class Highway(nn.Module):
    """y = t ⊙ relu(W x) + (1 − t) ⊙ x, where t = σ(Wₜ x) (Srivastava et al. 2015).

    It treats each position alone, so it needs no mask.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.transform = nn.Linear(width, width)
        self.gate = nn.Linear(width, width)
        nn.init.constant_(self.gate.bias, -2)  # Start by carrying the input through.

    def forward(self, x: Tensor) -> Tensor:
        t = self.gate(x).sigmoid()
        return t * self.transform(x).relu() + (1 - t) * x
