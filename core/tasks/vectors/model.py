"""What every word-vector model answers: lookups, cosines, neighbours and vectors for texts."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from core.errors import InputError
from core.maths.neighbours import unit
from core.model import State, WordVectors
from core.tasks.vectors.options import VectorOptions
from core.tasks.vectors.query import Term, parse_query
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import Vocabulary

_SHORTEST_SUM = 1e-4  # Of unit vectors. Below it, only rounding is left.
_WORDS_AT_ONCE = 500


class WordVectorModel:
    _tokenizer = Tokenizer(punctuation=False)  # For words as they are typed.

    def __init__(self, words: Sequence[str], matrix: np.ndarray, counts: np.ndarray) -> None:
        self.vocabulary = Vocabulary(words)
        self.matrix = matrix  # (words, dimensions)
        self.counts = counts  # (words,) in the corpus; zero where that is unknown

    def state(self) -> State:
        arrays = {"vectors": self.matrix, "counts": self.counts}
        strings = {"words": self.vocabulary.words, "tokenizer": self._tokenizer.to_strings()}
        return State(arrays, strings)

    @classmethod
    def restore(cls, state: State, options: VectorOptions) -> Self:
        model = cls(state.strings["words"], state.arrays["vectors"], state.arrays["counts"])
        model._tokenizer = Tokenizer.from_strings(state.strings.get("tokenizer", ["lowercase"]))
        return model

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary.words, self.matrix)

    @cached_property
    def units(self) -> np.ndarray:
        return unit(self.matrix)

    def find(self, word: str) -> int | None:
        """Find a word's row: as typed, or else as the tokenizer or another program spells it."""
        index = self.vocabulary.index
        if word in index:
            return index[word]
        tokens = self._tokenizer(word)
        spellings = [word.lower(), "_".join(tokens), "_".join(word.split()), word.title()]
        return next((index[spelling] for spelling in spellings if spelling in index), None)

    def row(self, word: str) -> int:
        if (row := self.find(word)) is not None:
            return row
        near = self.vocabulary.near_spellings(word.lower())
        remedy = f"Near spellings: {', '.join(near)}." if near else "Try a more frequent word."
        if "-" in word:
            remedy += " Hyphens part words. To subtract, put spaces round the minus."
        raise InputError(f"“{word}”", "it is not in the vocabulary", remedy)

    def parse(self, query: str) -> list[Term]:
        def is_known(text: str) -> bool:
            if "+" in text or re.search(r"-(\s|$)", text):  # `find` would drop the sign.
                return text in self.vocabulary or text.lower() in self.vocabulary
            return self.find(text) is not None

        return parse_query(query, is_known)

    def unit_vectors(self, words: Sequence[str]) -> np.ndarray:
        return np.asarray(self.units[[self.row(word) for word in words]])

    def cosines(self, words: Sequence[str], among: int | None = None) -> np.ndarray:
        """Return each word's cosines with the first `among` words of the vocabulary."""
        return np.asarray(self.unit_vectors(words) @ self.units[:among].T)

    def paired_cosines(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray((self.units[a] * self.units[b]).sum(axis=1))

    def norm_of_sum(self, words: Sequence[str], signs: np.ndarray) -> float:
        return float(np.linalg.norm(signs @ self.unit_vectors(words)))

    def similarities(self, terms: Sequence[Term], *, multiply: bool = False) -> np.ndarray:
        """Return every word's cosine with the sum of the terms (3CosAdd), or with `multiply` the
        product of its cosines with them (3CosMul; Levy and Goldberg 2014)."""
        signs, words = np.array([term.sign for term in terms]), [term.word for term in terms]
        if (length := self.norm_of_sum(words, signs)) < _SHORTEST_SUM:
            signed = (f"{'+' if sign > 0 else '-'} {word}" for sign, word in terms)
            typed = f"“{' '.join(signed).removeprefix('+ ')}”"
            if len(terms) == 1:
                raise InputError(typed, "its vector is all zeros", "Try another word.")
            cause = "the words cancel out, which leaves no direction"
            raise InputError(typed, cause, "Take one word from a different one.")
        if not multiply:
            return np.asarray(signs @ self.cosines(words) / length)
        scaled = (self.cosines(words) + 1) / 2
        return np.asarray(scaled[signs > 0].prod(axis=0) / (scaled[signs < 0].prod(axis=0) + 1e-6))

    def neighbours(
        self, terms: list[Term], count: int = 10, multiply: bool = False, keep_terms: bool = False
    ) -> list[tuple[str, float]]:
        """Return the most similar words. The terms are left out, unless `keep_terms` is set."""
        scores, words = self.similarities(terms, multiply=multiply), self.vocabulary.words
        given = set() if keep_terms else {self.find(term.word) for term in terms}
        ranked = np.argsort(-scores, kind="stable")[: count + len(given)].tolist()
        return [(words[n], float(scores[n])) for n in ranked if n not in given][:count]

    def nearest_ten(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows of each word's ten neighbours, the nearest first, and their cosines."""
        count = min(10, len(self.vocabulary) - 1)
        near, found = np.zeros((len(words), count), int), np.zeros((len(words), count))
        for start in range(0, len(words), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            cosines = self.cosines(words[part])
            cosines[np.arange(len(cosines)), self.vocabulary.encode(words[part])] = -np.inf
            best = np.argpartition(cosines, -count, axis=1)[:, -count:]
            order = np.argsort(-np.take_along_axis(cosines, best, 1), axis=1, kind="stable")
            near[part] = np.take_along_axis(best, order, 1)
            found[part] = np.take_along_axis(cosines, near[part], 1)
        return near, found

    def text_vectors(
        self, texts: Sequence[str], tokenizer: Tokenizer
    ) -> tuple[np.ndarray, list[int]]:
        """Return the mean vector of each text's known words, and how many those are."""
        means = np.zeros((len(texts), self.matrix.shape[1]), np.float32)
        known = []
        for number, text in enumerate(texts):
            words = [text] if text in self.vocabulary else self._with_phrases(tokenizer(text))
            rows = [row for word in words if (row := self.find(word)) is not None]
            known.append(len(rows))
            if rows:
                means[number] = self.matrix[rows].mean(axis=0)
        return means, known

    def _with_phrases(self, words: list[str]) -> list[str]:
        joined: list[str] = []
        for word in words:
            if joined and "_" not in joined[-1] and f"{joined[-1]}_{word}" in self.vocabulary:
                joined[-1] += f"_{word}"
            else:
                joined.append(word)
        return joined
