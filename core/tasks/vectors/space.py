"""A set of word vectors and the questions that it answers. Every vector model is one."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np

from core.errors import InputError
from core.maths.neighbours import unit
from core.model import Context, State, WordVectors
from core.options import Options
from core.tasks.vectors.data import CorpusData, ImportedData, vocabulary_of
from core.tasks.vectors.query import Term, parse_query
from core.text.token_file import TokenFile
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import Vocabulary, shared_rows

_SHORTEST_SUM = 1e-4  # Of unit vectors. Below it, only rounding is left.


class Space:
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
    def restore(cls, state: State, options: Options) -> Self:
        space = cls(state.strings["words"], state.arrays["vectors"], state.arrays["counts"])
        space._tokenizer = Tokenizer.from_strings(state.strings.get("tokenizer", ["lowercase"]))
        return space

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

    def identity(self, word: str) -> int | str:
        """Return a value that is the same for all the ways in which one word may be typed."""
        return word.lower() if (row := self.find(word)) is None else row

    def parse(self, query: str) -> list[Term]:
        def is_known(text: str) -> bool:
            if "+" in text or re.search(r"-(\s|$)", text):  # `find` would drop the sign.
                return text in self.vocabulary or text.lower() in self.vocabulary
            return self.find(text) is not None

        return parse_query(query, is_known)

    def directions(self, words: Sequence[str]) -> np.ndarray:
        return np.asarray(self.units[[self.row(word) for word in words]])

    def cosines(self, words: Sequence[str], among: int | None = None) -> np.ndarray:
        """(words, the first `among` of the vocabulary)"""
        return np.asarray(self.directions(words) @ self.units[:among].T)

    def paired_cosines(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray((self.units[a] * self.units[b]).sum(axis=1))

    def length_of(self, words: Sequence[str], signs: np.ndarray) -> float:
        return float(np.linalg.norm(signs @ self.directions(words)))

    def fit_to(self, terms: Sequence[Term], *, multiply: bool = False) -> np.ndarray:
        """Every word's cosine with the sum of the terms (3CosAdd); or the product of its cosines
        with them, so that no one term can drown the others (3CosMul; Levy and Goldberg 2014)."""
        signs, words = np.array([term.sign for term in terms]), [term.word for term in terms]
        if (length := self.length_of(words, signs)) < _SHORTEST_SUM:
            raise _no_direction(terms)
        if not multiply:
            return np.asarray(signs @ self.cosines(words) / length)
        shifted = (self.cosines(words) + 1) / 2
        return np.asarray(
            shifted[signs > 0].prod(axis=0) / (shifted[signs < 0].prod(axis=0) + 1e-6)
        )

    def neighbours(
        self, terms: Sequence[Term], count: int = 10, *, multiply: bool = False, own: bool = False
    ) -> list[tuple[str, float]]:
        """The words that fit best. Only with `own` can the terms themselves be among them."""
        fit = self.fit_to(terms, multiply=multiply)
        given = set() if own else {self.find(term.word) for term in terms}
        ranked = np.argsort(-fit, kind="stable")[: count + len(given)].tolist()
        return [(self.vocabulary.words[n], float(fit[n])) for n in ranked if n not in given][:count]

    def text_vectors(
        self, texts: Sequence[str], tokenizer: Tokenizer
    ) -> tuple[np.ndarray, list[int]]:
        """The mean vector of each text's known words, and how many those are."""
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


def _no_direction(terms: Sequence[Term]) -> InputError:
    typed = " ".join(f"{'+' if sign > 0 else '-'} {word}" for sign, word in terms).removeprefix(
        "+ "
    )
    if len(terms) == 1:
        return InputError(f"“{typed}”", "its vector is all zeros", "Try another word.")
    cause = "the words cancel out, which leaves no direction"
    return InputError(f"“{typed}”", cause, "Take one word from a different one.")


class Trainable(Space):
    """It needs only a corpus's tokens, so it can be trained again on a resample of them."""

    @classmethod
    def learn(cls, tokens: TokenFile, options: Any, context: Context) -> Self:
        raise NotImplementedError

    @classmethod
    def fit(cls, data: CorpusData, options: Options, context: Context) -> Self:
        return cls.learn(data.tokens, options, context)

    @classmethod
    def centred(
        cls,
        vocabulary: Vocabulary,
        vectors: np.ndarray,
        counts: np.ndarray,
        whitening: float,
        context: Context,
    ) -> Self:
        cls.check(vectors, context)
        return cls(vocabulary.words, evened_out(vectors, whitening), counts)

    @staticmethod
    def check(vectors: np.ndarray, context: Context) -> None:
        if not np.isfinite(vectors).all():
            raise InputError("learning_rate", "training diverged", "Choose a lower rate.")
        if context.threads > 1 or context.device != "cpu":
            context.notes.append(
                "threads share the vectors without taking turns, so the same seed does not repeat "
                "exactly. For that, set threads=1 and device=cpu."
            )


def evened_out(vectors: np.ndarray, whitening: float) -> np.ndarray:
    """All vectors share a large mean and a few strong directions, which make everything look
    alike. The mean is taken off, and each direction shrunk by its variance to this power
    (Artetxe et al. 2018). Weak directions are left alone, since they may be noise."""
    centred = vectors - vectors.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T.astype(np.float64) @ centred)
    scales = (variances / max(variances.mean() / 10, 1e-30)).clip(min=1) ** -whitening
    return np.asarray(centred @ (axes * scales @ axes.T).astype(np.float32))


class Borrowed(Space):
    @classmethod
    def fit(cls, data: CorpusData, options: Options, context: Context) -> Self:
        given, (ours, counts) = context.start_vectors, vocabulary_of(data.tokens, 1)
        assert given is not None  # Its row says that it needs them.
        if given.spell:
            given = WordVectors(ours.words, given.spell(ours.words))
        kept, rows = shared_rows(ours.words, given)
        if len(kept) < 2:
            raise InputError("--vectors", "that run has none of these words", "Choose another.")
        vectors = given.matrix[rows]
        return cls([ours.words[n] for n in kept], vectors - vectors.mean(axis=0), counts[kept])


class Imported(Space):
    @classmethod
    def fit(cls, data: ImportedData, options: Options, context: Context) -> Self:
        words = data.vectors.words
        return cls(words, data.vectors.matrix, np.zeros(len(words), np.int64))
