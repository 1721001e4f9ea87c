"""A set of word vectors and the questions that it answers. Every vector model is one."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np

from core.analysis.neighbours import nearest, unit
from core.catalogue import Options
from core.errors import InputError
from core.model import Context, State, WordVectors
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import Vocabulary
from core.vectors.data import ImportedData
from core.vectors.query import Term, parse_query


class Space:
    def __init__(self, words: Sequence[str], matrix: np.ndarray, counts: np.ndarray) -> None:
        self.vocabulary = Vocabulary(words)
        self.matrix = matrix  # (words, dimensions)
        self.counts = counts  # (words,) in the corpus; zero where that is unknown

    def state(self) -> State:
        arrays = {"vectors": self.matrix, "counts": self.counts}
        return State(arrays, {"words": self.vocabulary.words})

    @classmethod
    def restore(cls, state: State, options: Options) -> Self:
        return cls(state.strings["words"], state.arrays["vectors"], state.arrays["counts"])

    def word_vectors(self) -> WordVectors:
        return WordVectors(self.vocabulary.words, self.matrix)

    @cached_property
    def units(self) -> np.ndarray:
        return unit(self.matrix)

    def find(self, word: str) -> int | None:
        """The word's row: as typed, or else as the tokenizer or another program would spell it."""
        index = self.vocabulary.index
        if word in index:
            return index[word]
        tokens = Tokenizer(punctuation=False)(word)
        spellings = [word.lower(), "_".join(tokens), "_".join(word.split()), word.title()]
        return next((index[spelling] for spelling in spellings if spelling in index), None)

    def row(self, word: str) -> int:
        if (row := self.find(word)) is not None:
            return row
        near = self.vocabulary.near_spellings(word.lower())
        remedy = f"Near spellings: {', '.join(near)}." if near else "Try a more frequent word."
        raise InputError(f"“{word}”", "it is not in the vocabulary", remedy)

    def parse(self, query: str) -> list[Term]:
        def is_known(text: str) -> bool:
            if "+" in text or re.search(r"-(\s|$)", text):  # `find` would drop the sign.
                return text in self.vocabulary or text.lower() in self.vocabulary
            return self.find(text) is not None

        return parse_query(query, is_known)

    def combine(self, terms: Sequence[Term]) -> np.ndarray:
        return np.sum([term.sign * self.units[self.row(term.word)] for term in terms], axis=0)

    def neighbours(self, terms: Sequence[Term], count: int = 10) -> list[tuple[str, float]]:
        """The words nearest to a sum of words, other than those words themselves (3CosAdd)."""
        own = {self.row(term.word) for term in terms}
        found = nearest(self.units, self.combine(terms), count, excluded=own)
        return [(self.vocabulary.words[row], cosine) for row, cosine in found]

    def text_vectors(
        self, texts: Sequence[str], tokenizer: Tokenizer
    ) -> tuple[np.ndarray, list[int]]:
        """The mean vector of each text's known words, and how many those are."""
        means = np.zeros((len(texts), self.matrix.shape[1]), np.float32)
        known = []
        for number, text in enumerate(texts):
            words = [text] if text in self.vocabulary else tokenizer(text)
            rows = [row for word in words if (row := self.find(word)) is not None]
            known.append(len(rows))
            if rows:
                means[number] = self.matrix[rows].mean(axis=0)
        return means, known


class Imported(Space):
    @classmethod
    def fit(cls, data: ImportedData, options: Options, context: Context) -> Self:
        words = data.vectors.words
        return cls(words, data.vectors.matrix, np.zeros(len(words), np.int64))
