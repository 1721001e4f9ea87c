"""Decomposable attention (Parikh et al. 2016): attend, compare and aggregate two records' words."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.functional import embedding, gelu, normalize

from core.model import Context, State
from core.nn.batches import Batch
from core.nn.checkpoint import Arrays
from core.nn.embedders import SubwordEmbedder
from core.nn.poolers import AttentionPooler, MaxPooler
from core.nn.recurrent import Recurrent
from core.nn.saliency import gradients
from core.nn.training import seed_torch
from core.tasks.match.data import MatchData
from core.tasks.match.features.alignment import FOUND, Aligned, align
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import compare_pairs
from core.tasks.match.features.rivals import margins, symmetric
from core.tasks.match.model import PairExplainer, RecordEmbedder, WeightedWords
from core.tasks.match.models.logistic import LogisticModel
from core.tasks.match.models.neural import NeuralMatcher, PairNetwork
from core.tasks.match.models.self_taught import base_model_of
from core.tasks.match.options import NemoOptions
from core.tasks.match.records.parsing import ParsedRecords, parse_records
from core.tasks.match.records.tables import SIDES, Tables
from core.tasks.match.records.words import Kind

SPELLING, ALIGNMENT, _TRAITS = 32, 4, 5  # The parts of a word's embedding.
_BUCKETS = 1 << 13
_SHARPNESS = 8
_OF_WHOLE_PAIR = ["both priced", "price gap", "same barcode", "barcodes conflict"]
_WIDEST_MARGIN = 10


class NemoNetwork(PairNetwork):
    def __init__(self, options: NemoOptions) -> None:
        super().__init__()
        width = SPELLING + ALIGNMENT + _TRAITS
        self.embedder = SubwordEmbedder(_BUCKETS, SPELLING)
        self.spelling_dropout = nn.Dropout(options.spelling_dropout)
        self.key = nn.Linear(SPELLING, SPELLING, bias=False)
        nn.init.eye_(self.key.weight)  # So that words start by attending to like spellings.
        self.comparison = nn.Linear(2 * width + SPELLING, options.hidden)
        self.encoder = Recurrent(options.hidden, options.hidden // 2)
        self.strongest = MaxPooler(self.encoder.width)
        self.weighted = AttentionPooler(self.encoder.width)
        self.head = _perceptron(4 * self.encoder.width, options.hidden, options.dropout)
        # It reads the margins, prices and barcodes. Stored runs know it by this name.
        self.standing = _perceptron(2 + len(_OF_WHOLE_PAIR), options.hidden, 0)

    def forward(self, *batch: Tensor) -> Tensor:
        *words, of_pair = batch
        return self.of_words(*self.embedded(*words)) + self.standing(of_pair)[:, 0]

    def spelt(self, pieces: Tensor) -> Tensor:
        return normalize(self.embedder(pieces), dim=1)

    def embedded(
        self, pieces: Tensor, left: Tensor, of_left: Tensor, right: Tensor, of_right: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return each side's (batch, length, width) embeddings and its mask.

        `left` and `right` index the rows of `pieces`, and 0 pads.
        """
        e = self.spelling_dropout(self.spelt(pieces))
        a = torch.cat([embedding(left, e), of_left], dim=2)
        b = torch.cat([embedding(right, e), of_right], dim=2)
        return a, _mask(left), b, _mask(right)

    def of_words(self, a: Tensor, in_a: Tensor, b: Tensor, in_b: Tensor) -> Tensor:
        beta, alpha = self.attend(a, in_a, b, in_b)
        r_a = self._aggregate(self._compare(a, beta), in_a)
        r_b = self._aggregate(self._compare(b, alpha), in_b)
        return self.head(torch.cat([r_a + r_b, r_a * r_b], dim=1))[:, 0]

    def attend(self, a: Tensor, in_a: Tensor, b: Tensor, in_b: Tensor) -> tuple[Tensor, Tensor]:
        """Return what is softly aligned with each word of a, and with each word of b."""
        e = _SHARPNESS * self.key(a[:, :, :SPELLING]) @ self.key(b[:, :, :SPELLING]).mT
        beta = e.masked_fill(~in_b[:, None], -torch.inf).softmax(dim=2) @ b
        alpha = e.mT.masked_fill(~in_a[:, None], -torch.inf).softmax(dim=2) @ a
        return beta, alpha

    def _compare(self, words: Tensor, aligned: Tensor) -> Tensor:
        product = (words * aligned)[:, :, :SPELLING]
        return gelu(self.comparison(torch.cat([words, aligned, product], dim=2)))

    def _aggregate(self, v: Tensor, mask: Tensor) -> Tensor:
        h = self.encoder(v, mask)
        return torch.cat([self.strongest(h, mask), self.weighted(h, mask)], dim=1)


def _mask(ids: Tensor) -> Tensor:
    """Mark the real words. A record with none has one of zeros."""
    return (ids != 0) | (torch.arange(ids.shape[1], device=ids.device) == 0)


def _perceptron(width: int, hidden: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(dropout), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, 1)
    )


class Nemo(NeuralMatcher, PairExplainer, RecordEmbedder):
    network: NemoNetwork

    def __init__(self, options: NemoOptions, ranker: LogisticModel) -> None:
        self.network = NemoNetwork(options)
        self._ranker = ranker  # It saw no label, and ranks a pair among its rivals.

    @classmethod
    def fit(cls, data: MatchData, options: NemoOptions, context: Context) -> Self:
        seed_torch(context)
        model = cls(options, base_model_of(data.tables).logistic)
        model.train_network(data, options, context)
        return model

    def examples(self, tables: Tables, pairs: np.ndarray) -> "_Examples":
        ranker, candidates = self._ranker, candidates_of(tables)
        rivals = tables.cached(
            ranker, lambda: symmetric(tables, candidates, ranker.pair_logits(tables, candidates))
        )
        compared = compare_pairs(tables, pairs)
        found = margins(*rivals, pairs, ranker.logits(ranker.design(tables, compared)))
        scaled = np.sort(found).clip(-_WIDEST_MARGIN, _WIDEST_MARGIN) / 4
        of_pair = np.hstack([scaled, compared.matrix(_OF_WHOLE_PAIR)]).astype(np.float32)
        return _Examples(_words_of(tables, pairs, self.network.embedder), of_pair)

    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """Weigh each word by the norm of the logit's gradient with respect to its embedding."""
        words = _words_of(tables, np.array([[left, right]]), self.network.embedder)
        a, in_a, b, in_b = self.network.embedded(*words.batch(np.arange(1)))
        slopes = gradients(lambda a, b: self.network.of_words(a, in_a, b, in_b), a, b)
        records = zip(parse_records(tables).both, (left, right), slopes, strict=True)
        norms = (
            (side.words(row), g[0, :, : SPELLING + ALIGNMENT].norm(dim=1).tolist())
            for side, row, g in records
        )
        return [[(w.shown, norm) for w, norm in zip(*side, strict=False)] for side in norms]

    @torch.no_grad()
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """Sum the keys by which each headline's words attend, with more weight for rare words."""
        parsed, network = parse_records(tables), self.network
        sides = dict(zip(SIDES, parsed.both, strict=True))
        has = sparse.vstack(
            [sides[s].names.matrix(len(parsed.words))[rows[s]] for s in rows], "csr"
        )
        used = np.unique(has.indices)
        keys = network.key(network.spelt(network.embedder.hashed([parsed.words[n] for n in used])))
        vectors = has[:, used] @ (parsed.rarity[used, None] * keys.numpy())
        return np.asarray(vectors - vectors.mean(axis=0), np.float32)

    def state(self) -> State:
        return State(self.network.arrays()) | self._ranker.state("rivals by")

    @classmethod
    def restore(cls, state: State, options: NemoOptions) -> Self:
        model = cls(options, LogisticModel.restore(state, "rivals by"))
        arrays = state.arrays
        if "word.0.weight" in arrays:
            arrays = _with_attention(arrays, model.network.arrays())
        model.network.load_arrays(arrays)
        return model


def _with_attention(stored: Arrays, untrained: Arrays) -> Arrays:
    """Convert a stored network that compared only a word's own alignment and traits."""
    comparison = np.zeros_like(untrained["comparison.weight"])
    comparison[:, SPELLING : SPELLING + ALIGNMENT + _TRAITS] = stored["word.0.weight"]
    pieces = np.random.default_rng(0).standard_normal((_BUCKETS, SPELLING), np.float32)
    return stored | {
        "comparison.weight": comparison,
        "comparison.bias": stored["word.0.bias"],
        "key.weight": untrained["key.weight"],
        "embedder.pieces.weight": pieces,
    }


@dataclass(frozen=True)
class _Sequences:
    """These are one side's words, for pair after pair. The last, all zeros, is for padding."""

    ids: np.ndarray
    features: np.ndarray  # (words, alignment + traits)
    starts: np.ndarray

    def padded(self, numbers: np.ndarray) -> tuple[Tensor, Tensor]:
        starts, ends = self.starts[numbers, None], self.starts[numbers + 1, None]
        places = starts + np.arange(max((ends - starts).max(), 1))
        places = np.where(places < ends, places, -1)
        return torch.from_numpy(self.ids[places]), torch.from_numpy(self.features[places])


@dataclass(frozen=True)
class _Words:
    pieces: Tensor  # (distinct words, pieces), which the sides' ids index.
    left: _Sequences
    right: _Sequences

    def batch(self, numbers: np.ndarray) -> Batch:
        (a, of_a), (b, of_b) = self.left.padded(numbers), self.right.padded(numbers)
        distinct = torch.cat([a.new_zeros(1), a.flatten(), b.flatten()]).unique()
        a, b = torch.searchsorted(distinct, a), torch.searchsorted(distinct, b)
        return self.pieces[distinct], a, of_a, b, of_b


@dataclass(frozen=True)
class _Examples:
    words: _Words
    of_pair: np.ndarray

    @property
    def lengths(self) -> list[int]:
        return list(np.diff(self.words.left.starts) + np.diff(self.words.right.starts))

    def batch(self, numbers: np.ndarray) -> Batch:
        return *self.words.batch(numbers), torch.from_numpy(self.of_pair[numbers])


def _words_of(tables: Tables, pairs: np.ndarray, embedder: SubwordEmbedder) -> _Words:
    parsed, (a, b) = parse_records(tables), align(tables, pairs)
    used = np.union1d(a.word, b.word)

    def of_side(side: Aligned, products: ParsedRecords, rows: np.ndarray) -> _Sequences:
        starts = np.searchsorted(side.pair, np.arange(len(pairs) + 1))
        kinds, place = parsed.kinds[side.word], np.arange(len(side.pair)) - starts[side.pair]
        alignment = [side.in_name, side.best, side.best == 1, side.best >= FOUND]
        traits = [parsed.rarity[side.word], kinds == Kind.CODE, kinds == Kind.NUMBER]
        traits += [side.word == products.brands[rows][side.pair], 1 / (1 + place)]
        features = 2 * np.column_stack([*alignment, *traits]).astype(np.float32) - 1
        ids = np.append(1 + used.searchsorted(side.word), 0)
        return _Sequences(ids, np.pad(features, ((0, 1), (0, 0))), starts)

    pieces = embedder.hashed(["", *(parsed.words[n] for n in used)])
    left, right = of_side(a, parsed.left, pairs[:, 0]), of_side(b, parsed.right, pairs[:, 1])
    return _Words(pieces, left, right)
