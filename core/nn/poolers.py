"""Poolers: (batch, length, width) and a mask → (batch, `width`). No sequence may be empty."""

import torch
from torch import Tensor, nn


class MeanPooler(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return (x * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class MaxPooler(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return x.masked_fill(~mask[:, :, None], -torch.inf).max(dim=1).values


class AttentionPooler(nn.Module):
    """A mean in which each position has a learned weight."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.importance = nn.Linear(width, 1)

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.importance(x)[:, :, 0].masked_fill(~mask, -torch.inf).softmax(dim=1)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return (self.weights(x, mask)[:, :, None] * x).sum(dim=1)
