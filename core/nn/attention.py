"""Attention: queries (batch, steps, width) look at states (batch, length, width) under a mask.

`keys` is worked out once for the states, and serves every step of a decoder.
"""

import torch
from torch import Tensor, nn


class DotAttention(nn.Module):
    """The score is (W q)ᵀ U h / √d (Luong et al. 2015)."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__()
        self.query, self.keys = nn.Linear(width, inner), nn.Linear(width, inner, bias=False)

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        return self.query(queries) @ keys.mT / keys.shape[2] ** 0.5

    def forward(self, queries: Tensor, keys: Tensor, mask: Tensor) -> Tensor:
        """Return (batch, steps, length) weights that add up to one over the real positions."""
        return self.scores(queries, keys).masked_fill(~mask[:, None], -torch.inf).softmax(dim=2)


class AdditiveAttention(DotAttention):
    """The score is vᵀ tanh(W q + U h) (Bahdanau et al. 2015)."""

    def __init__(self, width: int, inner: int) -> None:
        super().__init__(width, inner)
        self.v = nn.Parameter(torch.randn(inner) / inner**0.5)

    def scores(self, queries: Tensor, keys: Tensor) -> Tensor:
        return (self.query(queries)[:, :, None] + keys[:, None]).tanh_() @ self.v


ATTENTIONS = {"additive": AdditiveAttention, "dot": DotAttention}
