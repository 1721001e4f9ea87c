"""Rankers that compare one vector for the query with one for each passage."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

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
    weighted: np.ndarray  # (words, dimensions): each word's vector times its IDF
    vectors: np.ndarray
    options: SearchOptions

    @classmethod
    def fit(cls, data: SearchData, options: SearchOptions, context: Context) -> Self:
        given, index, analyzer = context.start_vectors, data.index, data.analyzer
        assert given is not None  # The catalogue lists them among its needs.
        words = list(dict.fromkeys(word.lower() for word in given.words[:_MOST_WORDS]))
        matrix = given.matrix[shared_rows(words, given)[1]]
        # A word that no passage has is as rare as any, and may still be near one that they have.
        idf = np.append(index.idf * index.lexicon.is_content, index.idf.max(initial=1))
        terms = [index.lexicon.terms.index.get(term, -1) for term in analyzer.terms(words)]
        weighted = unit(matrix - matrix.mean(axis=0)) * idf[terms, None]
        model = cls(analyzer.tokenizer, Vocabulary(words), weighted, np.zeros(0), options)
        model.vectors = model.embed(data.collection.texts)
        if not model.vectors.any():
            raise InputError("--vectors", "that run has none of these words", "Choose another.")
        return model

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        columns: dict[str, int] = {}
        counts, rows = count_words(texts, self.tokenizer, columns), self.vocabulary.index
        known = {n: rows[word.lower()] for word, n in columns.items() if word.lower() in rows}
        return unit(counts[:, list(known)].log1p() @ self.weighted[list(known.values())])

    def state(self) -> State:
        strings = {"words": self.vocabulary.words, "tokenizer": self.tokenizer.to_strings()}
        return State({"weighted": self.weighted, "vectors": self.vectors}, strings)

    @classmethod
    def restore(cls, state: State, options: SearchOptions) -> Self:
        vocabulary, arrays = Vocabulary(state.strings["words"]), state.arrays
        tokenizer = Tokenizer.from_strings(state.strings["tokenizer"])
        return cls(tokenizer, vocabulary, arrays["weighted"], arrays["vectors"], options)
