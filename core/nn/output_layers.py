"""From a state to the next word's probability. Words are numbered from the most frequent down.

Each layer can `start_from` the words' counts. Left to learn those, the layers below it saturate
in order to serve as its bias, and take most of an epoch to recover.
"""

import math
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy


class FullSoftmax(nn.Module):
    def __init__(self, width: int, words: int) -> None:
        super().__init__()
        self.scores = nn.Linear(width, words)

    def start_from(self, counts: Tensor) -> None:
        _set_to_logs(self.scores, counts)

    def word_layers(self) -> list[tuple[nn.Linear, int]]:
        """Return, in the words' order, each layer that scores words and how many it scores."""
        return [(self.scores, self.scores.out_features)]

    def forward(self, h: Tensor, targets: Tensor) -> Tensor:
        """Return each target's log-probability, given its state."""
        return -cross_entropy(self.scores(h), targets, reduction="none")

    def log_prob(self, h: Tensor) -> Tensor:
        return self.scores(h).log_softmax(dim=1)


class TwoLevelSoftmax(nn.Module):
    """This takes p(w) = p(cluster) p(w | cluster), over √V clusters of √V words (Goodman 2001)."""

    def __init__(self, width: int, words: int) -> None:
        super().__init__()
        self.size = math.isqrt(words - 1) + 1
        self.clusters = nn.Linear(width, -(-words // self.size))
        self.words = nn.Linear(width, words)

    def start_from(self, counts: Tensor) -> None:
        _set_to_logs(self.words, counts)
        _set_to_logs(self.clusters, torch.stack([part.sum() for part in counts.split(self.size)]))

    def word_layers(self) -> list[tuple[nn.Linear, int]]:
        return [(self.words, self.words.out_features)]

    def forward(self, h: Tensor, targets: Tensor) -> Tensor:
        cluster, order = (targets // self.size).sort(stable=True)
        present, counts = (part.tolist() for part in cluster.unique_consecutive(return_counts=True))
        weights, biases = self.words.weight.split(self.size), self.words.bias.split(self.size)
        groups = zip(
            present, h[order].split(counts), (targets[order] % self.size).split(counts), strict=True
        )
        within = [
            cross_entropy(states @ weights[c].T + biases[c], places, reduction="none")
            for c, states, places in groups
        ]
        of_cluster = cross_entropy(self.clusters(h), targets // self.size, reduction="none")
        return -of_cluster - torch.cat(within)[order.argsort()]

    def log_prob(self, h: Tensor) -> Tensor:
        of_cluster, scores = self.clusters(h).log_softmax(dim=1), self.words(h).split(self.size, 1)
        return torch.cat([of_cluster[:, [c]] + s.log_softmax(1) for c, s in enumerate(scores)], 1)


class AdaptiveSoftmax(nn.Module):
    """This scores frequent words directly, and rare ones in narrower layers (Grave et al. 2017)."""

    def __init__(self, width: int, words: int) -> None:
        super().__init__()
        cutoffs = [cutoff for cutoff in (2_000, 10_000, 50_000) if cutoff < 0.8 * words]
        self.layers = nn.AdaptiveLogSoftmaxWithLoss(
            width, words, cutoffs or [words - 1], div_value=1.5, head_bias=True
        )

    def start_from(self, counts: Tensor) -> None:
        frequent, *rarer = counts.tensor_split(self.layers.cutoffs[:-1])
        _set_to_logs(self.layers.head, torch.cat([frequent, *(part.sum()[None] for part in rarer)]))

    def word_layers(self) -> list[tuple[nn.Linear, int]]:
        tails = [tail[-1] for tail in cast(list[list[nn.Linear]], self.layers.tail)]
        return [(self.layers.head, self.layers.cutoffs[0]), *((t, t.out_features) for t in tails)]

    def forward(self, h: Tensor, targets: Tensor) -> Tensor:
        return self.layers(h, targets).output

    def log_prob(self, h: Tensor) -> Tensor:
        return self.layers.log_prob(h)


def _set_to_logs(layer: nn.Linear, counts: Tensor) -> None:
    logs = (counts + 1).log()
    layer.bias.data.copy_(logs - logs.mean())


OutputLayer = FullSoftmax | TwoLevelSoftmax | AdaptiveSoftmax
OUTPUT_LAYERS: dict[str, type[OutputLayer]] = {
    "full": FullSoftmax,
    "two-level": TwoLevelSoftmax,
    "adaptive": AdaptiveSoftmax,
}
