"""Two towers, trained end to end to put a query beside its passage (Huang et al. 2013)."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from core.data.collection.terms import Lexicon
from core.data.collection.weighting import tfidf
from core.errors import InputError
from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches
from core.nn.network import Network
from core.nn.training import seed_torch, train
from core.tasks.search.data import SearchData
from core.tasks.search.model import DenseRanker
from core.tasks.search.models.dense import Lsa, modelled_terms
from core.tasks.search.models.members import fit_member
from core.tasks.search.models.word_hashing import WordHashing
from core.tasks.search.options import FOLDS, TwoTowerOptions

_TEMPERATURE = 0.1
_FEATURE_DROPOUT = 0.2
_PASSAGES_AT_ONCE = 2_000


class Towers(Network):
    def __init__(self, features: int, width: int, hidden: int) -> None:
        super().__init__()
        self.terms = nn.EmbeddingBag(features, width, mode="sum", include_last_offset=True)
        self.query, self.passage = _residual(width, hidden), _residual(width, hidden)

    def forward(self, tower: nn.Module, ids: Tensor, bounds: Tensor, weights: Tensor) -> Tensor:
        weights = nn.functional.dropout(weights, _FEATURE_DROPOUT, self.training)
        x = nn.functional.normalize(self.terms(ids, bounds, weights))
        return nn.functional.normalize(x + tower(x))

    def loss(self, *batch: Tensor) -> Tensor:
        q, d = self(self.query, *batch[:3]), self(self.passage, *batch[3:6])
        # Another pair with the same query or the same document is not a negative example.
        is_related = (batch[6][:, None] == batch[6]).any(dim=2).fill_diagonal_(False)
        scores = (q @ d.T / _TEMPERATURE).masked_fill(is_related, -torch.inf)
        return -scores.log_softmax(dim=1).diagonal().mean()


def _residual(width: int, hidden: int) -> nn.Module:
    """Make a layer that starts at zero, and has no bias so that an empty text stays zero."""
    inner, outer = nn.Linear(width, hidden, bias=False), nn.Linear(hidden, width, bias=False)
    nn.init.zeros_(outer.weight)
    return nn.Sequential(inner, nn.Tanh(), outer)


def _bags(rows: sparse.csr_array) -> Batch:
    ids, bounds = torch.tensor(rows.indices).long(), torch.tensor(rows.indptr).long()
    return ids, bounds, torch.tensor(rows.data)


@dataclass(frozen=True)
class Pairs:
    queries: sparse.csr_array  # (pairs, terms)
    passages: sparse.csr_array
    ids: np.ndarray  # (pairs, 2): a number for the query, and one for the document

    def __getitem__(self, rows: np.ndarray) -> "Pairs":
        return Pairs(self.queries[rows], self.passages[rows], self.ids[rows])

    def fit(
        self, towers: Towers, hashing: WordHashing, options: TwoTowerOptions, context: Context
    ) -> Towers:
        """Return a copy of the towers that has been trained on these pairs."""

        def collate(rows: np.ndarray) -> Batch:
            pairs = self[rows]
            queries, passages = map(hashing.features, (pairs.queries, pairs.passages))
            return *_bags(queries), *_bags(passages), torch.tensor(pairs.ids)

        seed_torch(context)  # Anew, so that no fold depends on what another drew.
        towers = deepcopy(towers)
        if len(self.ids) > 1:
            batches = ShuffledBatches([0] * len(self.ids), options.batch_size, collate)
            train(towers, batches, None, options, context)
        return towers.eval()


@dataclass
class TwoTower(DenseRanker):
    hashing: WordHashing
    towers: Towers
    vectors: np.ndarray
    options: TwoTowerOptions

    @classmethod
    def fit(cls, data: SearchData, options: TwoTowerOptions, context: Context) -> "TwoTower":
        is_judged = bool(data.folds) and options.learns_from != "titles"
        if options.learns_from == "judgements" and not is_judged:
            remedy = "Judge at least five queries, or set learns_from=titles."
            raise InputError("learns_from=judgements", "there are too few", remedy)
        lsa, terms = fit_member("lsa", data, options, context), modelled_terms(data.index)
        assert isinstance(lsa, Lsa)
        passages = tfidf(data.index.counts(terms), lsa.idf)
        hashing = WordHashing.of(lsa.lexicon, lsa.idf)

        @torch.no_grad()
        def ranker(towers: Towers) -> "TwoTower":
            starts = range(0, passages.shape[0], _PASSAGES_AT_ONCE)
            blocks = (hashing.features(passages[n : n + _PASSAGES_AT_ONCE]) for n in starts)
            vectors = torch.cat([towers(towers.passage, *_bags(block)) for block in blocks])
            return cls(hashing, towers, vectors.numpy(), options)

        seed_torch(context)
        towers = Towers(len(hashing), lsa.axes.shape[1], options.hidden)
        start = hashing.feature_vectors(lsa.axes / lsa.axes.std() / 10)
        towers.terms.weight.data = torch.tensor(start)
        shares = np.linspace(0, 1, 2 + is_judged * (FOLDS + 1))  # Of the work, as each fit ends.
        if options.learns_from != "judgements":
            towers = _title_pairs(data, terms).fit(
                towers, hashing, options, context.part(0, shares[1])
            )
        if not is_judged:
            return ranker(towers)

        queries, pairs = _judged_pairs(data, lsa, passages)
        folds, fits = np.array([data.folds[query] for query in queries]), list[TwoTower]()
        for fold in range(FOLDS + 1):  # The last holds nothing out.
            part = context.part(*shares[fold + 1 : fold + 3], with_losses=False)
            fits.append(
                ranker(pairs[np.flatnonzero(folds != fold)].fit(towers, hashing, options, part))
            )
        fits[-1].held_out = {query: fits[fold] for query, fold in data.folds.items()}
        return fits[-1]

    @torch.no_grad()
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        bags = _bags(self.hashing.of_texts(texts))
        return np.asarray(self.towers(self.towers.query, *bags).numpy())

    def state(self) -> State:
        arrays = self.towers.arrays() | {"idf": self.hashing.idf, "vectors": self.vectors}
        strings = {"trigrams": self.hashing.trigrams.words}
        return self.hashing.lexicon.state() | State(arrays, strings)

    @classmethod
    def restore(cls, state: State, options: TwoTowerOptions) -> Self:
        arrays, trigrams = state.arrays, state.strings.get("trigrams", [])
        hashing = WordHashing(Lexicon.restore(state), arrays["idf"], trigrams)
        towers = Towers(len(hashing), arrays["vectors"].shape[1], options.hidden)
        return cls(hashing, towers.load_arrays(arrays), arrays["vectors"], options)


def _title_pairs(data: SearchData, terms: np.ndarray) -> Pairs:
    title, snippet, body = (field[:, terms].tocsr() for field in data.index.fields.values())
    has_title, idf = (np.diff(title.indptr) > 0)[:, None], data.index.idf[terms]
    queries, passages = title + snippet * ~has_title, body + snippet * has_title
    documents = data.collection.document_of
    pairs = Pairs(tfidf(queries, idf), tfidf(passages, idf), np.stack([documents] * 2, axis=1))
    return pairs[np.flatnonzero((queries.sum(axis=1) > 0) & (passages.sum(axis=1) > 0))]


def _judged_pairs(
    data: SearchData, lsa: Lsa, passages: sparse.csr_array
) -> tuple[list[str], Pairs]:
    """Pair each query with its nearest passage in each of its relevant documents."""
    queries, rows, ids = [], [], []
    for number, (query, documents) in enumerate(data.relevant.items()):
        cosines = lsa.score(query).total
        for document in documents:
            span = data.collection.passages_of(document)
            queries.append(query)
            rows.append(span.start + cosines[span].argmax())
            ids.append((number, document))
    query_terms = tfidf(lsa.lexicon.count(queries), lsa.idf)
    return queries, Pairs(query_terms, passages[rows], np.array(ids))
