"""A network that never sees a word, only how well it is aligned with the other record."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from core.model import Context, State
from core.nn.batches import Batch
from core.nn.poolers import AttentionPooler, MaxPooler
from core.nn.recurrent import Recurrent
from core.nn.saliency import gradients
from core.nn.training import seed_torch
from core.tasks.match.data import MatchData
from core.tasks.match.features.alignment import FOUND, Aligned, align
from core.tasks.match.features.blocking import candidates_of
from core.tasks.match.features.comparison import compare_pairs
from core.tasks.match.features.rivals import margins, symmetric
from core.tasks.match.model import PairExplainer, WeightedWords
from core.tasks.match.models.logistic import LogisticModel
from core.tasks.match.models.neural import NeuralMatcher, PairNetwork
from core.tasks.match.models.self_taught import base_model_of
from core.tasks.match.options import NemoOptions
from core.tasks.match.records.parsing import ParsedRecords, parse_records
from core.tasks.match.records.tables import Tables
from core.tasks.match.records.words import Kind

ALIGNMENT, _TRAITS = 4, 5  # Numbers for each word.
_OF_WHOLE_PAIR = ["both priced", "price gap", "same barcode", "barcodes conflict"]
_WIDEST_MARGIN = 10


class NemoNetwork(PairNetwork):
    def __init__(self, options: NemoOptions) -> None:
        super().__init__()
        self.word = nn.Sequential(nn.Linear(ALIGNMENT + _TRAITS, options.hidden), nn.GELU())
        self.encoder = Recurrent(options.hidden, options.hidden // 2)
        self.strongest = MaxPooler(self.encoder.width)
        self.weighted = AttentionPooler(self.encoder.width)
        self.head = _perceptron(4 * self.encoder.width, options.hidden, options.dropout)
        # It reads the margins, prices and barcodes. Stored runs know it by this name.
        self.standing = _perceptron(2 + len(_OF_WHOLE_PAIR), options.hidden, 0)

    def forward(self, a: Tensor, in_a: Tensor, b: Tensor, in_b: Tensor, of_pair: Tensor) -> Tensor:
        return self.of_words(a, in_a, b, in_b) + self.standing(of_pair)[:, 0]

    def of_words(self, a: Tensor, in_a: Tensor, b: Tensor, in_b: Tensor) -> Tensor:
        r_a, r_b = self._read(a, in_a), self._read(b, in_b)
        return self.head(torch.cat([r_a + r_b, r_a * r_b], dim=1))[:, 0]

    def _read(self, words: Tensor, mask: Tensor) -> Tensor:
        h = self.encoder(self.word(words), mask)
        return torch.cat([self.strongest(h, mask), self.weighted(h, mask)], dim=1)


def _perceptron(width: int, hidden: int, dropout: float) -> nn.Module:
    return nn.Sequential(
        nn.Dropout(dropout), nn.Linear(width, hidden), nn.GELU(), nn.Linear(hidden, 1)
    )


class Nemo(NeuralMatcher, PairExplainer):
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
        return _Examples(*_sequences(tables, pairs), of_pair)

    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """Weigh each word by the norm of the logit's gradient with respect to its alignment."""
        sides = _sequences(tables, np.array([[left, right]]))
        (a, in_a), (b, in_b) = (side.padded(np.arange(1)) for side in sides)
        slopes = gradients(lambda a, b: self.network.of_words(a, in_a, b, in_b), a, b)
        records = zip(parse_records(tables).both, (left, right), slopes, strict=True)
        return [
            [(w.shown, float(g[0, n, :ALIGNMENT].norm())) for n, w in enumerate(side.words(row))]
            for side, row, g in records
        ]

    def state(self) -> State:
        return State(self.network.arrays()) | self._ranker.state("rivals by")

    @classmethod
    def restore(cls, state: State, options: NemoOptions) -> Self:
        model = cls(options, LogisticModel.restore(state, "rivals by"))
        model.network.load_arrays(state.arrays)
        return model


@dataclass(frozen=True)
class _Sequences:
    """These are one side's words, for pair after pair."""

    words: np.ndarray  # (words + 1, alignment + traits). The last row is zeros, for padding.
    starts: np.ndarray

    def padded(self, numbers: np.ndarray) -> tuple[Tensor, Tensor]:
        starts, ends = self.starts[numbers, None], self.starts[numbers + 1, None]
        places = starts + np.arange(max((ends - starts).max(), 1))
        mask = places < np.maximum(ends, starts + 1)  # A record with no word has one of zeros.
        words = self.words[np.where(places < ends, places, -1)]
        return torch.from_numpy(words), torch.from_numpy(mask)


@dataclass(frozen=True)
class _Examples:
    left: _Sequences
    right: _Sequences
    of_pair: np.ndarray

    @property
    def lengths(self) -> list[int]:
        return list(np.diff(self.left.starts) + np.diff(self.right.starts))

    def batch(self, numbers: np.ndarray) -> Batch:
        of_pair = torch.from_numpy(self.of_pair[numbers])
        return *self.left.padded(numbers), *self.right.padded(numbers), of_pair


def _sequences(tables: Tables, pairs: np.ndarray) -> tuple[_Sequences, _Sequences]:
    parsed = parse_records(tables)

    def of_side(side: Aligned, products: ParsedRecords, rows: np.ndarray) -> _Sequences:
        starts = np.searchsorted(side.pair, np.arange(len(pairs) + 1))
        kinds, place = parsed.kinds[side.word], np.arange(len(side.pair)) - starts[side.pair]
        alignment = [side.in_name, side.best, side.best == 1, side.best >= FOUND]
        traits = [parsed.rarity[side.word], kinds == Kind.CODE, kinds == Kind.NUMBER]
        traits += [side.word == products.brands[rows][side.pair], 1 / (1 + place)]
        words = 2 * np.column_stack([*alignment, *traits]).astype(np.float32) - 1
        return _Sequences(np.pad(words, ((0, 1), (0, 0))), starts)

    a, b = align(tables, pairs)
    return of_side(a, parsed.left, pairs[:, 0]), of_side(b, parsed.right, pairs[:, 1])
