"""Rankers that compare one vector for the query with one for each passage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from core.data.collection.terms import Lexicon, count_words
from core.data.collection.weighting import latent_axes, texts_with_each_term, tfidf
from core.errors import InputError
from core.maths.neighbours import unit
from core.model import Context, State
from core.tasks.search.data import SearchData
from core.tasks.search.index import Index
from core.tasks.search.model import DenseRanker
from core.tasks.search.options import LsaOptions, SearchOptions
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import Vocabulary, shared_rows

_MOST_TERMS = 50_000
_MOST_WORDS = 200_000
_SMOOTHING = 1e-3  # Arora's a: a word with this share of the text counts half.


def modelled_terms(index: Index) -> np.ndarray:
    """Return the columns of the terms in the most passages, leaving function words out."""
    content = np.flatnonzero(index.lexicon.is_content)
    if not len(content):
        raise InputError("The documents", "they have only function words", "Use bm25.")
    frequencies = texts_with_each_term(index.counts(content))
    return np.sort(content[np.argsort(-frequencies, kind="stable")[:_MOST_TERMS]])


@dataclass
class Lsa(DenseRanker):
    lexicon: Lexicon
    idf: np.ndarray
    axes: np.ndarray  # (terms, dimensions)
    vectors: np.ndarray
    options: LsaOptions

    @classmethod
    def fit(cls, data: SearchData, options: LsaOptions, context: Context) -> Self:
        index, terms = data.index, modelled_terms(data.index)
        weights = tfidf(index.counts(terms), index.idf[terms])
        # With as many dimensions as passages, nothing would be merged, and it would be TF-IDF.
        dimensions = min(options.dimensions, max(weights.shape[0] // 2, 10))
        axes = latent_axes(weights, dimensions, context.seed)
        return cls(index.lexicon.only(terms), index.idf[terms], axes, unit(weights @ axes), options)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return unit(tfidf(self.lexicon.count(texts), self.idf) @ self.axes)

    def state(self) -> State:
        arrays = {"idf": self.idf, "axes": self.axes, "vectors": self.vectors}
        return self.lexicon.state() | State(arrays)

    @classmethod
    def restore(cls, state: State, options: LsaOptions) -> Self:
        idf, axes, vectors = (state.arrays[name] for name in ("idf", "axes", "vectors"))
        return cls(Lexicon.restore(state), idf, axes, vectors, options)


@dataclass
class AveragedVectors(DenseRanker):
    tokenizer: Tokenizer
    vocabulary: Vocabulary
    weighted: np.ndarray  # (words, dimensions): each one's part in a text's vector
    vectors: np.ndarray
    options: SearchOptions
    has_log_counts: bool = False  # Runs that were weighted by IDF have.

    @classmethod
    def fit(cls, data: SearchData, options: SearchOptions, context: Context) -> Self:
        given, texts = context.start_vectors, data.collection.texts
        assert given is not None  # The catalogue lists them among its needs.
        words = list(dict.fromkeys(word.lower() for word in given.words[:_MOST_WORDS]))
        matrix = given.matrix[shared_rows(words, given)[1]]
        model = cls(data.analyzer.tokenizer, Vocabulary(words), matrix, np.zeros(0), options)
        if not (counts := model._counts(texts)).nnz:
            raise InputError("--vectors", "that run has none of these words", "Choose another.")
        p = counts.sum(axis=0) / counts.sum()
        weighted = (_SMOOTHING / (_SMOOTHING + p))[:, None] * matrix
        means = counts @ weighted / counts.sum(axis=1).clip(min=1)[:, None]
        common = np.linalg.eigh(means.T @ means)[1][:, -1]
        # Taking the common component out of every word takes it out of every mean.
        model.weighted = (weighted - np.outer(weighted @ common, common)).astype(np.float32)
        model.vectors = unit(counts @ model.weighted)
        return model

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        counts = self._counts(texts)
        return unit((counts.log1p() if self.has_log_counts else counts) @ self.weighted)

    def _counts(self, texts: Sequence[str]) -> sparse.csr_array:
        """Return (texts, words) counts."""
        columns: dict[str, int] = {}
        cells = count_words(texts, self.tokenizer, columns).tocoo()
        rows = np.array([self.vocabulary.index.get(word.lower(), -1) for word in columns], int)
        is_known = rows[cells.col] >= 0
        places = cells.row[is_known], rows[cells.col[is_known]]
        return sparse.csr_array((cells.data[is_known], places), (len(texts), len(self.weighted)))

    def state(self) -> State:
        strings = {"words": self.vocabulary.words, "tokenizer": self.tokenizer.to_strings()}
        strings["counts"] = ["log" if self.has_log_counts else "plain"]
        return State({"weighted": self.weighted, "vectors": self.vectors}, strings)

    @classmethod
    def restore(cls, state: State, options: SearchOptions) -> Self:
        vocabulary, arrays = Vocabulary(state.strings["words"]), state.arrays
        tokenizer = Tokenizer.from_strings(state.strings["tokenizer"])
        has_log_counts = state.strings.get("counts") != ["plain"]
        return cls(
            tokenizer, vocabulary, arrays["weighted"], arrays["vectors"], options, has_log_counts
        )
