"""A matcher that learns from the two descriptions' words, end to end."""

from collections.abc import Sequence
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, embedding, normalize

from core.match.catalogue import NemoOptions
from core.match.data import MatchData
from core.match.model import WeightedWords
from core.match.records import Tables
from core.match.resolver import best_threshold, pair_metrics
from core.match.words import Word, words_of
from core.model import Context, State, WordVectors
from core.nn.batches import Batch, ShuffledBatches, map_by_length, pad
from core.nn.embedders import SubwordEmbedder, shared_rows
from core.nn.encoders import BiLSTM
from core.nn.network import Network
from core.nn.poolers import AttentionPooler, MaxPooler
from core.nn.saliency import gradient_norms
from core.nn.training import Validation, seed_torch, train

_BUCKETS = 1 << 15
_CONTENT_WIDTH = 16  # Narrow, because with few labels content is what overfits.
_BIN_CENTRES = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25)
_BIN_WIDTH = 0.1


class NemoNetwork(Network):
    def __init__(self, width: int, options: NemoOptions) -> None:
        super().__init__()
        self.embedder = SubwordEmbedder(_BUCKETS, width)
        self.content = nn.Sequential(nn.Dropout(options.dropout), nn.Linear(width, _CONTENT_WIDTH))
        self.encoder = BiLSTM(_CONTENT_WIDTH + len(_BIN_CENTRES), options.hidden // 2)
        self.strongest = MaxPooler(self.encoder.width)
        self.weighted = AttentionPooler(self.encoder.width)
        self.head = nn.Sequential(
            nn.Dropout(options.dropout),
            nn.Linear(4 * self.encoder.width, options.hidden),
            nn.ReLU(),
            nn.Linear(options.hidden, 1),
        )

    def forward(self, pieces: Tensor, left: Tensor, right: Tensor) -> Tensor:
        """`left` and `right` (batch, length) point into the batch's distinct words; 0 pads."""
        words = self.embedder(pieces)
        return self.compare(embedding(left, words), embedding(right, words), left != 0, right != 0)

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        cosines = normalize(a, dim=2) @ normalize(b, dim=2).mT  # (batch, a's words, b's words)
        cosines = cosines.masked_fill(~(in_a[:, :, None] & in_b[:, None, :]), -1)
        r_a = self._read(a, cosines.max(dim=2).values, in_a)
        r_b = self._read(b, cosines.max(dim=1).values, in_b)
        return self.head(torch.cat([r_a + r_b, r_a * r_b], dim=1))[:, 0]

    def _read(self, words: Tensor, similarity: Tensor, mask: Tensor) -> Tensor:
        distances = (similarity[:, :, None] - similarity.new_tensor(_BIN_CENTRES)) / _BIN_WIDTH
        bins = torch.exp(-distances.square() / 2)
        h = self.encoder(torch.cat([self.content(words).tanh(), 3 * bins], dim=2), mask)
        return torch.cat([self.strongest(h, mask), self.weighted(h, mask)], dim=1)

    def loss(self, *batch: Tensor) -> Tensor:
        *inputs, is_match = batch
        return binary_cross_entropy_with_logits(self(*inputs), is_match)


class NemoPlain:
    best_only = False

    def __init__(self, width: int, options: NemoOptions) -> None:
        self.network = NemoNetwork(width, options)
        self.threshold = 0.5
        self._longest = options.longest

    @classmethod
    def fit(cls, data: MatchData, options: NemoOptions, context: Context) -> Self:
        seed_torch(context)
        vectors = context.start_vectors
        model = cls(vectors.matrix.shape[1] if vectors else options.dimensions, options)
        labelled, valid = data.train_with_both_answers(), data.valid
        examples, held_out = (model._examples(data.tables, p.rows) for p in (labelled, valid))
        if vectors:
            found = model._start_from(vectors, examples.words)
            context.notes.append(f"{found:,} words start from the given vectors.")

        def collate(numbers: np.ndarray) -> Batch:
            return *examples.batch(numbers), torch.tensor(labelled.is_match[numbers]).float()

        def validate() -> Validation:
            logits, truth = model._logits(held_out), valid.is_match
            loss = binary_cross_entropy_with_logits(logits, torch.tensor(truth).float())
            scores = logits.sigmoid().numpy()
            f1 = pair_metrics(scores >= best_threshold(scores, truth), truth)["f1"]
            return Validation(float(loss), f1)

        batches = ShuffledBatches(examples.lengths, options.batch_size, collate)
        train(model.network, batches, validate if len(valid) else None, options, context)
        model.threshold = best_threshold(model.score(data.tables, valid.rows), valid.is_match)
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

    def _words(self, text: str) -> list[Word]:
        return words_of(text)[: self._longest] or [Word("", "")]

    def _examples(self, tables: Tables, pairs: np.ndarray) -> "_Examples":
        texts = [(tables.left.texts[a], tables.right.texts[b]) for a, b in pairs.tolist()]
        return self._examples_of(texts)

    def _examples_of(self, texts: Sequence[tuple[str, str]]) -> "_Examples":
        distinct = dict.fromkeys(text for pair in texts for text in pair)
        words = {text: [word.plain for word in self._words(text)] for text in distinct}
        return _Examples(texts, words, self.network.embedder)

    def _logits(self, examples: "_Examples") -> Tensor:
        def run(numbers: np.ndarray) -> Tensor:
            return self.network(*(t.to(self.network.device) for t in examples.batch(numbers)))

        return map_by_length(run, examples.lengths, batch_size=256)

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        if not len(pairs):
            return np.zeros(0)
        return self._logits(self._examples(tables, pairs)).double().sigmoid().numpy()

    def explain(self, left: str, right: str) -> tuple[WeightedWords, WeightedWords]:
        pieces, in_left, in_right = self._examples_of([(left, right)]).batch(np.array([0]))
        words = self.network.embedder(pieces)

        def score(a: Tensor, b: Tensor) -> Tensor:
            return self.network.compare(a, b, in_left != 0, in_right != 0).double().sigmoid()

        def weighted(text: str, norms: Tensor) -> WeightedWords:
            shown = (word.shown for word in self._words(text))
            return list(zip(shown, norms[0].tolist(), strict=True))

        of_left, of_right = gradient_norms(score, words[in_left], words[in_right])
        return weighted(left, of_left), weighted(right, of_right)

    @torch.no_grad()
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """The mean of the learned vectors of a record's headline, less that of all records."""
        embedder = self.network.embedder
        texts = [tables.sides[side].headlines[row] for side in rows for row in rows[side]]
        words = ([word.plain for word in self._words(text)] for text in texts)
        means = torch.stack([embedder(embedder.hashed(plain)).mean(dim=0) for plain in words])
        return (means - means.mean(dim=0)).numpy()

    def state(self) -> State:
        return State(self.network.arrays() | {"threshold": np.array([self.threshold])})

    @classmethod
    def restore(cls, state: State, options: NemoOptions) -> Self:
        model = cls(state.arrays["embedder.pieces.weight"].shape[1], options)
        model.network.with_arrays(state.arrays)
        model.threshold = float(state.arrays["threshold"][0])
        return model


class _Examples:
    """Pairs of texts as numbers, with each distinct word hashed once."""

    def __init__(
        self,
        pairs: Sequence[tuple[str, str]],
        words: dict[str, list[str]],
        embedder: SubwordEmbedder,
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
