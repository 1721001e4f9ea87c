"""Word hashing (Huang et al. 2013), in which a term is a bag of its letter trigrams."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA
from scipy import sparse

from core.data.collection.terms import Lexicon, is_function_word
from core.data.collection.weighting import tfidf
from core.text.vocabulary import Vocabulary

_LEAST_LIKENESS = (
    0.8  # One slip in five letters. Any word shares some trigrams with unrelated ones.
)


def trigrams_of(term: str) -> list[str]:
    return [f"#{term}#"[n : n + 3] for n in range(len(term))]


class WordHashing:
    """A text's features are its terms' TF-IDF weights, and then those weights' sum by trigram."""

    def __init__(self, lexicon: Lexicon, idf: np.ndarray, trigrams: Sequence[str]) -> None:
        self.lexicon, self.idf, self.trigrams = lexicon, idf, Vocabulary(trigrams)

    @classmethod
    def of(cls, lexicon: Lexicon, idf: np.ndarray) -> Self:
        trigrams = {trigram for term in lexicon.terms.words for trigram in trigrams_of(term)}
        return cls(lexicon, idf, sorted(trigrams))

    def __len__(self) -> int:
        return len(self.idf) + len(self.trigrams)

    @cached_property
    def _of_lexicon(self) -> sparse.csr_array:
        return self._shares(self.lexicon.terms.words)

    def _shares(self, terms: Sequence[str]) -> sparse.csr_array:
        """Return (terms, trigrams): the share that each trigram has of a term."""
        lengths = np.array(list(map(len, terms)), int)
        rows = np.repeat(np.arange(len(terms)), lengths)
        columns = np.array(
            self.trigrams.encode(t for term in terms for t in trigrams_of(term)), int
        )
        rows, columns = rows[columns >= 0], columns[columns >= 0]
        shape = len(terms), len(self.trigrams)
        return sparse.csr_array((1 / lengths[rows], (rows, columns)), shape, dtype=np.float32)

    def features(self, weights: sparse.csr_array) -> sparse.csr_array:
        """Return the features of (texts, terms) weights."""
        return sparse.hstack([weights, weights @ self._of_lexicon], format="csr")

    def of_texts(self, texts: Sequence[str]) -> sparse.csr_array:
        """Return the features of any texts. A new spelling of a term has only its trigrams."""
        lexicon, words = self.lexicon, dict[str, int]()
        counts = lexicon.analyzer.count_words(texts, words)
        terms = lexicon.analyzer.terms(list(words))
        new = [n for n, term in enumerate(terms) if self._is_new_spelling(term)]
        idf = np.append(self.idf, np.full(len(new), self.idf.max()))
        weights = tfidf(sparse.hstack([lexicon.count(texts), counts[:, new]]), idf)
        spelt = weights @ sparse.vstack([self._of_lexicon, self._shares([terms[n] for n in new])])
        return sparse.hstack([weights[:, : len(self.idf)], spelt], format="csr")

    def _is_new_spelling(self, term: str) -> bool:
        known = self.lexicon.terms
        if term in known or is_function_word(term):
            return False
        likeness = OSA.normalized_similarity
        return bool(
            process.extractOne(term, known.words, scorer=likeness, score_cutoff=_LEAST_LIKENESS)
        )

    def feature_vectors(self, of_terms: np.ndarray) -> np.ndarray:
        """Give each trigram the mean of its terms' vectors, and each term the rest of its own."""
        shares = self._of_lexicon
        of_trigrams = shares.T @ of_terms / shares.sum(axis=0)[:, None]
        return np.vstack([of_terms - shares @ of_trigrams, of_trigrams], dtype=np.float32)
