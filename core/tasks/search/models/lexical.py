"""Rankers that look for the query's own terms. A passage with none of them is no hit.

bm25s has neither fields nor named parts of a score, so it only serves as the reference in a test.
"""

from abc import abstractmethod
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from core.model import Context, State
from core.tasks.search.data import SearchData
from core.tasks.search.index import Index
from core.tasks.search.model import PassageScores, Ranker
from core.tasks.search.options import Bm25Options, FieldOptions, LikelihoodOptions


class TermRanker(Ranker):
    options: FieldOptions

    def __init__(self, index: Index, options: FieldOptions) -> None:
        self.index, self.options = index, options
        self.lengths = index.lengths(options.weights)

    @classmethod
    def fit(cls, data: SearchData, options: FieldOptions, context: Context) -> Self:
        return cls(data.index, options)

    @classmethod
    def restore(cls, state: State, options: FieldOptions) -> Self:
        return cls(Index.restore(state), options)

    @abstractmethod
    def weigh(self, found: sparse.coo_array, terms: np.ndarray, in_query: np.ndarray) -> np.ndarray:
        """Score each count in `found`, which is (passages, the query's terms)."""

    def score(self, query: str) -> PassageScores:
        terms, in_query = self.index.look_up(query)
        counts = self.index.counts(terms, self.options.weights)
        weights = self.weigh(counts.tocoo(copy=False), terms, in_query)
        parts = sparse.csc_array((weights, counts.indices, counts.indptr), counts.shape)
        is_hit = np.zeros(counts.shape[0], bool)
        is_hit.put(counts.indices, True)
        return PassageScores([f"“{self.index.lexicon.spellings[n]}”" for n in terms], parts, is_hit)

    def state(self) -> State:
        return self.index.state()


class Bm25(TermRanker):
    options: Bm25Options

    def weigh(self, found: sparse.coo_array, terms: np.ndarray, in_query: np.ndarray) -> np.ndarray:
        f, k1, b = found.data, self.options.k1, self.options.b
        length = self.lengths.take(found.row) / (self.lengths.mean() or 1)
        idf = (in_query * self.index.idf[terms]).take(found.col)
        return idf * f / (f + k1 * (1 - b + b * length))


class TfidfCosine(TermRanker):
    def weigh(self, found: sparse.coo_array, terms: np.ndarray, in_query: np.ndarray) -> np.ndarray:
        idf = self.index.idf[terms]
        q = np.log1p(in_query) * idf
        d = np.log1p(found.data) * idf[found.col] / self._norms[found.row]
        return q[found.col] / np.linalg.norm(q) * d

    @cached_property
    def _norms(self) -> np.ndarray:
        counts = self.index.counts(np.arange(len(self.index.idf)), self.options.weights)
        squares = counts.log1p().power(2) @ (self.index.idf**2 * self.index.lexicon.is_content)
        return np.sqrt(np.where(squares > 0, squares, 1))


class QueryLikelihood(TermRanker):
    """log (f + μp) / (ℓ + μ) is log (1 + f / μp) + log 1 / (ℓ + μ), plus a constant."""

    options: LikelihoodOptions

    def weigh(self, found: sparse.coo_array, terms: np.ndarray, in_query: np.ndarray) -> np.ndarray:
        p = found.sum(axis=0) / (self.lengths.sum() or 1)
        return in_query[found.col] * np.log1p(found.data / (self.options.mu * p[found.col]))

    def score(self, query: str) -> PassageScores:
        of_terms, smoothed = super().score(query), self.lengths + self.options.mu
        brevity = self.index.look_up(query)[1].sum() * np.log(smoothed.max() / smoothed)
        parts = sparse.hstack([of_terms.parts, sparse.csc_array(brevity[:, None])], format="csc")
        return PassageScores([*of_terms.names, "being short"], parts, of_terms.is_hit)
