"""Vectors from networks with a hidden layer over a window of words, as before word2vec."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import torch
from torch import Tensor, nn

from core.model import Context
from core.nn.batches import Batch
from core.nn.network import Network
from core.nn.output_layers import AdaptiveSoftmax
from core.nn.training import seed_torch, train
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.engines.windows import keep_probabilities
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.models.postprocessing import whitened
from core.tasks.vectors.options import WindowNetworkOptions
from core.text.stream import END_ID

_SHUFFLED_TOGETHER = 1 << 18
_WRONG_WORDS = 8


class WindowNetwork(Network):
    """A batch is (windows, 2 × window + 1) word numbers, counted from 1. 0 is a text's end."""

    def __init__(self, words: int, seen: int, options: WindowNetworkOptions) -> None:
        super().__init__()
        self.vectors = nn.Embedding(1 + words, options.dimensions)
        nn.init.normal_(self.vectors.weight, std=0.05)
        self.hidden = nn.Linear(seen * options.dimensions, options.hidden)

    def forward(self, ids: Tensor) -> Tensor:
        return self.hidden(self.vectors(ids).flatten(1)).tanh()


class NextWord(WindowNetwork):
    def __init__(self, counts: np.ndarray, options: WindowNetworkOptions) -> None:
        super().__init__(len(counts), 2 * options.window, options)
        self.output = AdaptiveSoftmax(options.hidden, 1 + len(counts))
        self.output.start_from(torch.tensor(np.append(counts[0], counts)))

    def loss(self, *batch: Tensor) -> Tensor:
        (ids,) = batch
        return -self.output(self(ids[:, :-1]), ids[:, -1]).mean()


class Ranking(WindowNetwork):
    def __init__(self, counts: np.ndarray, options: WindowNetworkOptions) -> None:
        super().__init__(len(counts), 2 * options.window + 1, options)
        self.score = nn.Linear(options.hidden, 1, bias=False)

    def loss(self, *batch: Tensor) -> Tensor:
        (ids,) = batch
        # Another window's middle word is as frequent as the real one, so only fit can tell.
        x, middle = self.vectors(ids), ids.shape[1] // 2
        of_middle = x[:, middle] @ self.hidden.weight.chunk(ids.shape[1], dim=1)[middle].T
        of_others = self.hidden(x.flatten(1)) - of_middle
        middles = torch.stack([of_middle.roll(shift, 0) for shift in range(1 + _WRONG_WORDS)])
        scores = self.score((of_others + middles).tanh())  # (1 + wrong words, windows, 1)
        return (1 - scores[:1] + scores[1:]).relu().mean()


@dataclass(frozen=True)
class _WindowBatches:
    corpus: EncodedCorpus
    keep: np.ndarray  # Each word's chance of surviving the subsampling.
    window: int
    batch_size: int

    def __len__(self) -> int:
        windows = self.corpus.counts @ self.keep + self.corpus.tokens.totals[END_ID]
        return -(-int(windows) // self.batch_size)

    def epoch(self, rng: np.random.Generator) -> Iterator[Batch]:
        reach, tokens, keep = self.window, self.corpus.tokens, np.append(1, self.keep)
        for start in rng.permutation(range(0, len(tokens), _SHUFFLED_TOGETHER)):
            words = 1 + self.corpus.encode(tokens.read(start, _SHUFFLED_TOGETHER))
            if keep.min() < 1:
                words = words[rng.random(len(words)) < keep[words]]
            windows = torch.tensor(np.pad(words, reach + 1)).long().unfold(0, 2 * reach + 1, 1)
            yield from zip(windows[rng.permutation(len(windows))].split(self.batch_size))

    def halved(self) -> Self | None:
        return replace(self, batch_size=self.batch_size // 2) if self.batch_size > 1 else None


class WindowModel(WordVectorModel):
    network: ClassVar[type[NextWord | Ranking]]

    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: WindowNetworkOptions, context: Context) -> Self:
        seed_torch(context)
        network = cls.network(corpus.counts, options)
        keep = keep_probabilities(corpus.counts, options.sample)
        batches = _WindowBatches(corpus, keep, options.window, options.batch_size)
        train(network, batches, None, options, context)
        vectors = network.vectors.weight.detach().numpy()[1:]
        return cls(corpus.words, whitened(vectors, options.whitening), corpus.counts)


class Bengio(WindowModel):
    network = NextWord


class CollobertWeston(WindowModel):
    network = Ranking
