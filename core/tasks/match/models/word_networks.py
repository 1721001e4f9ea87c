"""The two matchers that learn from the words themselves, and the embeddings that they share."""

from typing import Self

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cosine_similarity, embedding, normalize

from core.model import Context, State, WordVectors
from core.nn.batches import Batch, pad
from core.nn.embedders import SubwordEmbedder, shared_rows
from core.nn.encoders import FeedForward, SelfAttention
from core.nn.poolers import AttentionPooler, MaxPooler, MeanPooler
from core.nn.recurrent import Recurrent
from core.nn.saliency import gradient_norms
from core.nn.training import seed_torch
from core.tasks.match.data import MatchData
from core.tasks.match.model import PairExplainer, RecordEmbedder, WeightedWords
from core.tasks.match.models.neural import NeuralMatcher, PairNetwork
from core.tasks.match.options import ContentOptions
from core.tasks.match.records.tables import Tables
from core.tasks.match.records.words import Word, words_of

_BUCKETS = 1 << 15
_CONTENT_WIDTH = 16  # Narrow, because with few labels content is what overfits.
_BIN_CENTRES = (1.0, 0.85, 0.7, 0.55, 0.4, 0.25)
_BIN_WIDTH = 0.1
_SHARPNESS = 12


def _encoder(options: ContentOptions, width_in: int) -> Recurrent | FeedForward | SelfAttention:
    if options.encoder == "bilstm":
        return Recurrent(width_in, options.hidden // 2)
    encoder = FeedForward if options.encoder == "average" else SelfAttention
    return encoder(width_in, options.hidden)


class ContentNetwork(PairNetwork):
    def __init__(self, width: int, options: ContentOptions) -> None:
        super().__init__()
        self.embedder = SubwordEmbedder(_BUCKETS, width, spelt=options.embeddings == "characters")
        self.dropout = nn.Dropout(options.dropout)

    def forward(self, pieces: Tensor, left: Tensor, right: Tensor) -> Tensor:
        """Score pairs. `left` and `right` (batch, length) index the distinct words; 0 pads."""
        words = self.embedder(pieces)
        return self.compare(embedding(left, words), embedding(right, words), left != 0, right != 0)

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        raise NotImplementedError


class ContentMatcher(NeuralMatcher, RecordEmbedder):
    network: ContentNetwork
    network_class: type[ContentNetwork]

    def __init__(self, width: int, options: ContentOptions) -> None:
        self.network = self.network_class(width, options)
        self._longest = options.longest

    @classmethod
    def fit(cls, data: MatchData, options: ContentOptions, context: Context) -> Self:
        seed_torch(context)
        vectors = context.start_vectors
        model = cls(vectors.matrix.shape[1] if vectors else options.dimensions, options)
        if vectors:
            found = model._start_from(vectors, model.examples(data.tables, data.train.rows).words)
            context.notes.append(f"{found:,} words start from the given vectors.")
        model.train_network(data, options, context)
        return model

    def _start_from(self, vectors: WordVectors, words: list[str]) -> int:
        """Put each word's given vector into the piece that stands for the whole word."""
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
        model.network.load_arrays(state.arrays)
        return model


class TextExamples:
    """These are pairs of texts as numbers, with each distinct word hashed once."""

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


class PlainNetwork(ContentNetwork):
    def __init__(self, width: int, options: ContentOptions) -> None:
        super().__init__(width, options)
        self.content = nn.Linear(width, _CONTENT_WIDTH)
        self.encoder = _encoder(options, _CONTENT_WIDTH + len(_BIN_CENTRES))
        kinds = [MeanPooler] if options.encoder == "average" else [MaxPooler, AttentionPooler]
        self.poolers = nn.ModuleList(kind(self.encoder.width) for kind in kinds)
        self.head = nn.Sequential(
            nn.Linear(2 * len(kinds) * self.encoder.width, options.hidden),
            nn.ReLU(),
            nn.Linear(options.hidden, 1),
        )

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        cosines = normalize(a, dim=2) @ normalize(b, dim=2).mT  # (batch, a's words, b's words)
        cosines = cosines.masked_fill(~(in_a[:, :, None] & in_b[:, None, :]), -1)
        r_a = self._read(a, cosines.max(dim=2).values, in_a)
        r_b = self._read(b, cosines.max(dim=1).values, in_b)
        return self.head(self.dropout(torch.cat([r_a + r_b, r_a * r_b], dim=1)))[:, 0]

    def _read(self, words: Tensor, similarity: Tensor, mask: Tensor) -> Tensor:
        distances = (similarity[:, :, None] - similarity.new_tensor(_BIN_CENTRES)) / _BIN_WIDTH
        bins = torch.exp(-distances.square() / 2)
        content = self.content(self.dropout(words)).tanh()
        h = self.encoder(torch.cat([content, 3 * bins], dim=2), mask)
        return torch.cat([pooler(h, mask) for pooler in self.poolers], dim=1)


class NemoPlain(ContentMatcher, PairExplainer):
    """This matcher aligns the two texts' words by their embeddings, and reads the alignment."""

    network_class = PlainNetwork

    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """Weigh each word by the norm of the score's gradient with respect to its embedding."""
        examples = self.examples(tables, np.array([[left, right]]))
        pieces, in_left, in_right = examples.batch(np.arange(1))
        words = self.network.embedder(pieces)

        def score(a: Tensor, b: Tensor) -> Tensor:
            return self.network.compare(a, b, in_left != 0, in_right != 0).double().sigmoid()

        texts = tables.left.texts[left], tables.right.texts[right]
        norms = gradient_norms(score, words[in_left], words[in_right])
        return [
            list(zip((word.shown for word in self.words(text)), side[0].tolist(), strict=True))
            for text, side in zip(texts, norms, strict=True)
        ]

    @torch.no_grad()
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """Return the mean of the learned vectors of each headline, less that of all the records."""
        embedder = self.network.embedder
        texts = [tables.sides[side].headlines[row] for side in rows for row in rows[side]]
        words = ([word.plain for word in self.words(text)] for text in texts)
        means = torch.stack([embedder(embedder.hashed(plain)).mean(dim=0) for plain in words])
        return (means - means.mean(dim=0)).numpy()


class SiameseNetwork(ContentNetwork):
    def __init__(self, width: int, options: ContentOptions) -> None:
        super().__init__(width, options)
        self.encoder = _encoder(options, width)
        self.pooler = AttentionPooler(self.encoder.width)
        self.midpoint = nn.Parameter(torch.tensor(0.7))

    def read(self, words: Tensor, mask: Tensor) -> Tensor:
        """Sum the words' vectors, weighted by the encoder. Summing those, and not its states, keeps
        a code that was never seen in training close to itself."""
        shares = self.pooler.weights(self.encoder(self.dropout(words), mask), mask)
        return (shares[:, :, None] * words).sum(dim=1)

    def compare(self, a: Tensor, b: Tensor, in_a: Tensor, in_b: Tensor) -> Tensor:
        cosines = cosine_similarity(self.read(a, in_a), self.read(b, in_b))
        return _SHARPNESS * (cosines - self.midpoint)


class Siamese(ContentMatcher):
    """This matcher encodes each record alone, and scores a pair by their cosine."""

    network: SiameseNetwork
    network_class = SiameseNetwork

    @torch.no_grad()
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        embedder, vectors = self.network.embedder, []
        for text in (tables.sides[side].texts[row] for side in rows for row in rows[side]):
            words = embedder(embedder.hashed([word.plain for word in self.words(text)]))[None]
            vectors.append(self.network.read(words, torch.ones(words.shape[:2], dtype=torch.bool)))
        return torch.cat(vectors).numpy()
