"""What the matchers that read the words themselves share: embeddings, and texts as batches."""

from abc import abstractmethod
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from core.model import Context, State, WordVectors
from core.nn.batches import Batch, pad
from core.nn.embedders import SubwordEmbedder, shared_rows
from core.nn.encoders import FeedForward, SelfAttention
from core.nn.recurrent import Recurrent
from core.nn.training import seed_torch
from core.tasks.match.catalogue import ContentOptions
from core.tasks.match.data import MatchData
from core.tasks.match.pair_network import NeuralMatcher, PairNetwork
from core.tasks.match.records import Tables
from core.tasks.match.words import Word, words_of

_BUCKETS = 1 << 15


def make_encoder(options: ContentOptions, width_in: int) -> Recurrent | FeedForward | SelfAttention:
    if options.encoder == "bilstm":
        return Recurrent(width_in, options.hidden // 2)
    return (FeedForward if options.encoder == "average" else SelfAttention)(
        width_in, options.hidden
    )


class ContentNetwork(PairNetwork):
    def __init__(self, width: int, options: ContentOptions) -> None:
        super().__init__()
        self.embedder = SubwordEmbedder(_BUCKETS, width, spelt=options.embeddings == "characters")
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, pieces: Tensor, left: Tensor, right: Tensor) -> Tensor:
        """`left` and `right` (batch, length) point into the batch's distinct words; 0 pads."""
        words = self.embedder(pieces)
        return self.compare(embedding(left, words), embedding(right, words), left != 0, right != 0)

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        raise NotImplementedError


class ContentMatcher(NeuralMatcher):
    network: ContentNetwork

    def __init__(self, width: int, options: ContentOptions) -> None:
        self.network = self.build(width, options)
        self._longest = options.longest

    @abstractmethod
    def build(self, width: int, options: ContentOptions) -> ContentNetwork: ...

    @classmethod
    def fit(cls, data: MatchData, options: ContentOptions, context: Context) -> Self:
        seed_torch(context)
        vectors = context.start_vectors
        model = cls(vectors.matrix.shape[1] if vectors else options.dimensions, options)
        if vectors:
            found = model._start_from(vectors, model.examples(data.tables, data.train.rows).words)
            context.notes.append(f"{found:,} words start from the given vectors.")
        model.learn(data, options, context)
        return model

    def _start_from(self, vectors: WordVectors, words: list[str]) -> int:
        """A word's given vector goes into the piece that stands for the whole word."""
        ours, theirs = shared_rows(words, vectors)
        if ours:
            whole_words = self.network.embedder.hashed([words[n] for n in ours])[:, 0]
            known = torch.tensor(vectors.matrix[theirs])
            known = known / known.std(correction=0).clamp(min=1e-6)
            self.network.embedder.pieces.weight.data[whole_words] = 2 * known
        return len(ours)

    def words(self, text: str) -> list[Word]:
        return words_of(text)[: self._longest] or [Word("", "")]

    def examples(self, tables: Tables, pairs: np.ndarray) -> "TextExamples":
        texts = [(tables.left.texts[a], tables.right.texts[b]) for a, b in pairs.tolist()]
        distinct = dict.fromkeys(text for pair in texts for text in pair)
        words = {text: [word.plain for word in self.words(text)] for text in distinct}
        return TextExamples(texts, words, self.network.embedder)

    def state(self) -> State:
        return State(self.network.arrays())

    @classmethod
    def restore(cls, state: State, options: ContentOptions) -> Self:
        model = cls(state.arrays["embedder.pieces.weight"].shape[1], options)
        model.network.with_arrays(state.arrays)
        return model


class TextExamples:
    """Pairs of texts as numbers, with each distinct word hashed once."""

    def __init__(
        self, pairs: list[tuple[str, str]], words: dict[str, list[str]], embedder: SubwordEmbedder
    ) -> None:
        self.words = ["", *dict.fromkeys(word for text in words.values() for word in text)]
        index = {word: number for number, word in enumerate(self.words) if number}
        ids = {text: [index[word] for word in split] for text, split in words.items()}
        self._pairs = [(ids[a], ids[b]) for a, b in pairs]
        self._pieces = embedder.hashed(self.words)
        self.lengths = [len(a) + len(b) for a, b in self._pairs]

    def batch(self, numbers: np.ndarray) -> Batch:
        left, right = (pad([self._pairs[n][side] for n in numbers]) for side in (0, 1))
        distinct = torch.cat([left.new_zeros(1), left.flatten(), right.flatten()]).unique()
        return self._pieces[distinct], *(torch.searchsorted(distinct, ids) for ids in (left, right))
