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

_BLOCKS = 16  # Of terms, so that weighing a whole index needs little room.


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
    def weigh(self, terms: np.ndarray, in_query: np.ndarray) -> sparse.csc_array:
        """Return what each of the query's terms adds to each passage's score."""

    def score(self, query: str) -> PassageScores:
        terms, in_query = self.index.look_up(query)
        parts, is_hit = self.weigh(terms, in_query), np.zeros(self.index.size, bool)
        is_hit[parts.indices.astype(np.intp)] = True
        return PassageScores([f"“{self.index.lexicon.spellings[n]}”" for n in terms], parts, is_hit)

    def _counts(self, terms: np.ndarray) -> sparse.csc_array:
        return self.index.counts(terms, self.options.weights)

    def state(self) -> State:
        return self.index.state()


class Bm25(TermRanker):
    options: Bm25Options

    def weigh(self, terms: np.ndarray, in_query: np.ndarray) -> sparse.csc_array:
        weights = self._weights[:, terms]
        weights.data *= _by_term(weights, in_query.astype(np.float32))
        return weights

    @cached_property
    def _weights(self) -> sparse.csc_array:
        """These are (passages, terms). No query changes them, so they are worked out only once."""
        k1, b, idf = self.options.k1, self.options.b, self.index.idf
        saturation = k1 * (1 - b + b * self.lengths / (self.lengths.mean() or 1))

        def of_terms(terms: np.ndarray) -> sparse.csc_array:
            f = self._counts(terms)
            weights = _by_term(f, idf[terms]) * f.data / (f.data + saturation[f.indices])
            return _in_place_of(f, weights.astype(np.float32))

        blocks = np.array_split(np.arange(len(idf)), _BLOCKS)
        return sparse.hstack(list(map(of_terms, blocks)), format="csc")


class TfidfCosine(TermRanker):
    def weigh(self, terms: np.ndarray, in_query: np.ndarray) -> sparse.csc_array:
        f, idf = self._counts(terms), self.index.idf[terms]
        q = np.log1p(in_query) * idf
        d = np.log1p(f.data) * _by_term(f, idf) / self._norms[f.indices]
        return _in_place_of(f, _by_term(f, q) / np.linalg.norm(q) * d)

    @cached_property
    def _norms(self) -> np.ndarray:
        counts = self._counts(np.arange(len(self.index.idf)))
        squares = counts.log1p().power(2) @ (self.index.idf**2 * self.index.lexicon.is_content)
        return np.sqrt(np.where(squares > 0, squares, 1))


class QueryLikelihood(TermRanker):
    """log (f + μp) / (ℓ + μ) is log (1 + f / μp) + log 1 / (ℓ + μ), plus a constant."""

    options: LikelihoodOptions

    def weigh(self, terms: np.ndarray, in_query: np.ndarray) -> sparse.csc_array:
        f = self._counts(terms)
        p = _by_term(f, f.sum(axis=0) / (self.lengths.sum() or 1))
        return _in_place_of(f, _by_term(f, in_query) * np.log1p(f.data / (self.options.mu * p)))

    def score(self, query: str) -> PassageScores:
        of_terms, smoothed = super().score(query), self.lengths + self.options.mu
        brevity = self.index.look_up(query)[1].sum() * np.log(smoothed.max() / smoothed)
        parts = sparse.hstack([of_terms.parts, sparse.csc_array(brevity[:, None])], format="csc")
        return PassageScores([*of_terms.names, "being short"], parts, of_terms.is_hit)


def _by_term(counts: sparse.csc_array, values: np.ndarray) -> np.ndarray:
    """Repeat each term's value for each passage that has the term."""
    return np.repeat(values, np.diff(counts.indptr))


def _in_place_of(counts: sparse.csc_array, values: np.ndarray) -> sparse.csc_array:
    return sparse.csc_array((values, counts.indices, counts.indptr), counts.shape)
