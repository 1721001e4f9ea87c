"""Poolers: (batch, length, width) and a mask → (batch, `width`). No sequence may be empty."""

import torch
from torch import Tensor, nn

from core.nn.batches import mask_of
from core.nn.network import Layer


class MeanPooler(Layer):
    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return (x * mask[:, :, None]).sum(dim=1) / mask.sum(dim=1, keepdim=True)


class MaxPooler(Layer):
    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return x.masked_fill(~mask[:, :, None], -torch.inf).max(dim=1).values


class AttentionPooler(Layer):
    """This pooler takes a mean in which each position has a learned weight."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.importance = nn.Linear(width, 1)

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.importance(x)[:, :, 0].masked_fill(~mask, -torch.inf).softmax(dim=1)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return (self.weights(x, mask)[:, :, None] * x).sum(dim=1)


class ProjectedAttentionPooler(AttentionPooler):
    """A position's weight comes from tanh(W x + b), and not from x itself (Yang et al. 2016)."""

    def __init__(self, width: int) -> None:
        super().__init__(width)
        self.projection = nn.Linear(width, width)

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        return super().weights(self.projection(x).tanh(), mask)


class TanhAttentionPooler(AttentionPooler):
    """A position's weight comes from tanh x, and the mean goes through tanh (Zhou et al. 2016)."""

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        return super().weights(x.tanh(), mask)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return super().forward(x, mask).tanh()


class LastPooler(Layer):
    """This pooler takes the state after the whole text. For a bidirectional encoder, that is the
    first half of the last position and the second half of the first."""

    def __init__(self, width: int, *, bidirectional: bool = False) -> None:
        super().__init__(width)
        self.rightward = width // 2 if bidirectional else width

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        last = x[torch.arange(len(x), device=x.device), mask.sum(dim=1) - 1]
        return torch.cat([last[:, : self.rightward], x[:, 0, self.rightward :]], dim=1)


class CapsulePooler(Layer):
    """Each position's capsules vote for the output capsules, and are routed to those that agree
    with them (Sabour et al. 2017; Gong et al. 2018)."""

    def __init__(self, width_in: int, inputs: int, outputs: int, size: int, rounds: int) -> None:
        super().__init__(outputs * size)
        self.outputs, self.rounds = outputs, rounds
        self.votes = nn.Parameter(torch.randn(inputs, width_in // inputs, outputs, size) / 2)
        self.norm = nn.LayerNorm(width_in)  # Squashing leaves short vectors almost no gradient.

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        u = squash(self.norm(x).unflatten(2, self.votes.shape[:2])) * mask[:, :, None, None]
        votes = torch.einsum("bliw,iwos->bolis", u, self.votes).flatten(2, 3)
        agreement = votes.new_zeros(votes.shape[:3])  # (batch, outputs, voters)
        spread = mask.sum(dim=1).sqrt()[:, None, None]  # Or a long text would saturate them all.
        for _ in range(self.rounds):
            v = squash((agreement.softmax(dim=1)[:, :, None] @ votes)[:, :, 0] / spread)
            agreement = agreement + (votes @ v[..., None])[..., 0].detach()
        return v.flatten(1)


def squash(s: Tensor) -> Tensor:
    """Keep a vector's direction, and take its length ℓ to ℓ² / (1 + ℓ²)."""
    square = s.square().sum(dim=-1, keepdim=True)
    return s * (square + 1e-9).sqrt() / (1 + square)


class Pooled(Layer):
    """An encoder followed by a pooler is itself a pooler."""

    def __init__(self, encoder: nn.Module, pooler: Layer) -> None:
        super().__init__(pooler.width)
        self.encoder, self.pooler = encoder, pooler

    def weights(self, x: Tensor, mask: Tensor) -> Tensor:
        assert isinstance(self.pooler, AttentionPooler)
        return self.pooler.weights(self.encoder(x, mask), mask)

    def forward(self, x: Tensor, mask: Tensor) -> Tensor:
        return self.pooler(self.encoder(x, mask), mask)


class Hierarchy(Layer):
    """A hierarchy pools the words of each sentence, and then the sentences."""

    def __init__(self, of_words: Pooled, of_sentences: Pooled) -> None:
        super().__init__(of_sentences.width)
        self.of_words, self.of_sentences = of_words, of_sentences

    def forward(self, x: Tensor, mask: Tensor, opens: Tensor) -> Tensor:
        """Pool each text. `opens` is 1 at the first word of each sentence."""
        words, sentences = self._masks(mask, opens)
        vectors = self.of_words(_spread(x[mask], words), words)
        return self.of_sentences(_spread(vectors, sentences), sentences)

    def weights(self, x: Tensor, mask: Tensor, opens: Tensor) -> Tensor:
        """Return each word's attention within its sentence × the sentence's within its text."""
        words, sentences = self._masks(mask, opens)
        x = _spread(x[mask], words)
        vectors = _spread(self.of_words(x, words), sentences)
        shares = self.of_sentences.weights(vectors, sentences)[sentences]
        return _spread((self.of_words.weights(x, words) * shares[:, None])[words], mask)

    @staticmethod
    def _masks(mask: Tensor, opens: Tensor) -> tuple[Tensor, Tensor]:
        """Return a (sentences, words) mask and a (texts, sentences) one."""
        return mask_of(torch.bincount(opens[mask].cumsum(0) - 1)), mask_of(opens.sum(dim=1))


def _spread(rows: Tensor, mask: Tensor) -> Tensor:
    """Undo x[mask], with zeros elsewhere."""
    return rows.new_zeros(*mask.shape, *rows.shape[1:]).index_put((mask,), rows)
