"""Rankers that compare one vector for the query with one for each passage."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.data.collection.terms import Lexicon, count_words
from core.data.collection.weighting import latent_axes, texts_with_each_term, tfidf
from core.errors import InputError
from core.maths.neighbours import unit
from core.model import Context, State, WordVectors
from core.options import Options
from core.tasks.search.data import SearchData
from core.tasks.search.index import Index
from core.tasks.search.model import Ranker, Scores
from core.tasks.search.options import LsaOptions
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import shared_rows

_MOST_TERMS = 50_000
_MOST_WORDS = 200_000
_LEAST_COSINE = 0.02  # Below it lies rounding, and chance.


class DenseRanker(Ranker):
    vectors: np.ndarray  # (passages, dimensions), of length one; zero for an empty passage

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """As queries. Of length one, or zero where it knows no word."""

    def score(self, query: str) -> Scores:
        cosines = self.vectors @ self.embed([query])[0]
        return Scores.of({"cosine": cosines}, cosines > _LEAST_COSINE)


def modelled_terms(index: Index) -> np.ndarray:
    """The columns of the terms that are in the most passages, less the function words."""
    content = np.flatnonzero(index.lexicon.is_content)
    if not len(content):
        raise InputError("The documents", "they have only function words", "Use bm25.")
    having = texts_with_each_term(index.counts(content))
    return np.sort(content[np.argsort(-having, kind="stable")[:_MOST_TERMS]])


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
        dimensions = min(options.dimensions, max(len(index) // 2, 10))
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
    weighted: WordVectors  # Each already times its IDF.
    vectors: np.ndarray
    options: Options

    @classmethod
    def fit(cls, data: SearchData, options: Options, context: Context) -> Self:
        given, index, analyzer = context.start_vectors, data.index, data.analyzer
        assert given is not None  # Its row says that it needs them.
        words = list(dict.fromkeys(word.lower() for word in given.words[:_MOST_WORDS]))
        matrix = given.matrix[shared_rows(words, given)[1]]
        # A word that no passage has is as rare as any, and may still be near one that they have.
        idf = np.append(index.idf * index.lexicon.is_content, index.idf.max(initial=1))
        terms = [index.lexicon.terms.index.get(term, -1) for term in analyzer.terms(words)]
        weighted = WordVectors(words, unit(matrix - matrix.mean(axis=0)) * idf[terms, None])
        model = cls(analyzer.tokenizer, weighted, np.zeros(0), options)
        model.vectors = model.embed(data.collection.texts)
        if not model.vectors.any():
            raise InputError("--vectors", "that run has none of these words", "Choose another.")
        return model

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        met: dict[str, int] = {}
        counts = count_words(texts, self.tokenizer, met)
        known = {
            n: self._rows[word.lower()] for word, n in met.items() if word.lower() in self._rows
        }
        return unit(counts[:, list(known)].log1p() @ self.weighted.matrix[list(known.values())])

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.weighted.words)}

    def state(self) -> State:
        strings = {"words": self.weighted.words, "tokenizer": self.tokenizer.to_strings()}
        return State({"weighted": self.weighted.matrix, "vectors": self.vectors}, strings)

    @classmethod
    def restore(cls, state: State, options: Options) -> Self:
        weighted = WordVectors(state.strings["words"], state.arrays["weighted"])
        tokenizer = Tokenizer.from_strings(state.strings["tokenizer"])
        return cls(tokenizer, weighted, state.arrays["vectors"], options)
