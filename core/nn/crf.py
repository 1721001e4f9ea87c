"""A linear-chain conditional random field (Lafferty et al. 2001).

Emissions are (batch, length, tags), and tags and masks (batch, length). No sequence may be empty.
"""

import torch
from torch import Tensor, nn

_FORBIDDEN = -10_000.0


class ConditionalRandomField(nn.Module):
    penalties: Tensor

    def __init__(self, allowed: Tensor) -> None:
        """`allowed[a, b]` says whether b may follow a. Its last row is for the first tag."""
        super().__init__()
        self.follows = nn.Parameter(torch.zeros(allowed.shape))
        self.ends = nn.Parameter(torch.zeros(allowed.shape[1]))
        self.register_buffer("penalties", _FORBIDDEN * ~allowed, persistent=False)

    def transitions(self) -> tuple[Tensor, Tensor]:
        """Return the scores of moving between tags, and those of starting with each."""
        scores = self.follows + self.penalties
        return scores[:-1], scores[-1]

    def score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        between, first = self.transitions()
        emitted = emissions.gather(2, tags[:, :, None])[:, :, 0] * mask
        moved = between[tags[:, :-1], tags[:, 1:]] * mask[:, 1:]
        last = tags.gather(1, mask.sum(dim=1, keepdim=True) - 1)[:, 0]
        return first[tags[:, 0]] + emitted.sum(dim=1) + moved.sum(dim=1) + self.ends[last]

    def log_partition(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Run the forward algorithm, in which α sums over all the ways of reaching each tag."""
        between, first = self.transitions()
        opening, *later = emissions.unbind(dim=1)
        alpha = first + opening
        for emitted, is_real in zip(later, mask[:, 1:, None].unbind(dim=1), strict=True):
            reached = (alpha[:, :, None] + between).logsumexp(dim=1) + emitted
            alpha = torch.where(is_real, reached, alpha)
        return (alpha + self.ends).logsumexp(dim=1)

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """Return the negative log-likelihood, summed over the batch."""
        return (self.log_partition(emissions, mask) - self.score(emissions, tags, mask)).sum()

    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """Find the best tags by Viterbi's algorithm: the forward pass with max in place of sum."""
        between, first = self.transitions()
        score, pointers = first + emissions[:, 0], []
        stay = torch.arange(emissions.shape[2], device=emissions.device)
        for t in range(1, emissions.shape[1]):
            reached, previous = (score[:, :, None] + between).max(dim=1)
            score = torch.where(mask[:, t, None], reached + emissions[:, t], score)
            pointers.append(torch.where(mask[:, t, None], previous, stay))
        path = [(score + self.ends).argmax(dim=1, keepdim=True)]
        for previous in reversed(pointers):
            path.append(previous.gather(1, path[-1]))
        return torch.cat(path[::-1], dim=1)


class IndependentTags(nn.Module):
    """This decoder has a CRF's methods, but takes a separate softmax at each position."""

    def loss(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        return nn.functional.cross_entropy(emissions[mask], tags[mask], reduction="sum")

    def decode(self, emissions: Tensor, mask: Tensor) -> Tensor:
        return emissions.argmax(dim=2)
