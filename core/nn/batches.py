"""Batching sequences of unequal length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import torch
from torch import Tensor

Batch = tuple[Tensor, ...]

_BATCHES_SORTED_TOGETHER = 20


class Batches(Protocol):
    def __len__(self) -> int:
        """Count the batches in an epoch."""

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]: ...

    def halved(self) -> "Batches | None":
        """Return the same data in twice as many batches, or None if it cannot be cut finer."""


@dataclass(frozen=True)
class ShuffledBatches:
    """Examples of similar length share a batch, so that little time is spent on padding."""

    lengths: Sequence[int]
    batch_size: int
    collate: Callable[[np.ndarray], Batch]  # From the examples' numbers.

    def __len__(self) -> int:
        return -(-len(self.lengths) // self.batch_size)

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]:
        shuffled = rng.permutation(len(self.lengths))
        pool = np.arange(len(shuffled)) // (self.batch_size * _BATCHES_SORTED_TOGETHER)
        order = shuffled[np.lexsort([np.asarray(self.lengths)[shuffled], pool])]
        for number in rng.permutation(len(self)):
            yield self.collate(order[number * self.batch_size :][: self.batch_size])

    def halved(self) -> "ShuffledBatches | None":
        return replace(self, batch_size=self.batch_size // 2) if self.batch_size > 1 else None


def map_by_length(
    function: Callable[[np.ndarray], Tensor], lengths: Sequence[int], batch_size: int = 128
) -> Tensor:
    """Call `function` on batches of example numbers, and return its rows in the examples' order."""
    order = np.argsort(lengths, kind="stable")
    starts = range(0, len(order), batch_size)
    with torch.no_grad():
        results = [function(order[start : start + batch_size]).cpu() for start in starts]
    return torch.cat(results)[np.argsort(order)]


def pad(rows: Sequence[Sequence[int]]) -> Tensor:
    """Return a (rows, longest) tensor, padded with zeros."""
    padded = np.zeros((len(rows), max(map(len, rows), default=0)), np.int64)
    for number, row in enumerate(rows):
        padded[number, : len(row)] = row
    return torch.from_numpy(padded)


def mask_of(lengths: Tensor) -> Tensor:
    """Return a (rows, longest) mask that is true within each row's length."""
    return torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]
