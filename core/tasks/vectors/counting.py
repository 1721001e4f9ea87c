"""Vectors from a table of how often words meet."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from core.model import Context, State, Step
from core.tasks.vectors.data import vocabulary_of
from core.tasks.vectors.options import CorpusOptions, PpmiOptions
from core.tasks.vectors.space import Trainable
from core.tasks.vectors.windows import TEXT_END, known_words, rows_of
from core.text.token_file import TokenFile
from core.text.vocabulary import Vocabulary


def meetings(
    tokens: TokenFile, vocabulary: Vocabulary, by_distance: Sequence[float], context: Context
) -> sparse.csr_array:
    """(word, later word). No window crosses the end of a text."""
    rows, size = rows_of(tokens, vocabulary), len(vocabulary)
    table, read = sparse.csr_array((size, size), dtype=np.float32), 0
    for ids in tokens.blocks():
        words = known_words(ids, rows)
        text = np.cumsum(words == TEXT_END)
        for distance, weight in enumerate(by_distance, 1):
            at = np.flatnonzero((text[:-distance] == text[distance:]) & (words[:-distance] >= 0))
            weights = np.full(len(at), weight, np.float32)
            table += sparse.csr_array((weights, (words[at], words[at + distance])), (size, size))
        context.report(Step((read := read + len(ids)) / len(tokens)))
    return table


def ppmi(
    tokens: TokenFile, vocabulary: Vocabulary, options: PpmiOptions, context: Context
) -> sparse.csr_array:
    # Near words count for more, as word2vec's shrinking window makes them.
    by_distance = [1 - n / options.window for n in range(options.window)]
    table = meetings(tokens, vocabulary, by_distance, context)
    table = table + table.T
    totals = table.sum(axis=1)
    of_context = totals**options.smoothing / (totals**options.smoothing).sum()
    chance = np.repeat(totals, np.diff(table.indptr)) * of_context[table.indices]
    table.data = np.log(table.data / chance).clip(min=0)
    table.eliminate_zeros()
    return table


class PpmiSvd(Trainable):
    @classmethod
    def learn(cls, tokens: TokenFile, options: PpmiOptions, context: Context) -> Self:
        from sklearn.utils.extmath import randomized_svd

        vocabulary, counts = vocabulary_of(tokens, options.min_count)
        table = ppmi(tokens, vocabulary, options, context.part(0, 0.4))
        rank = min(options.dimensions, len(vocabulary))
        u, sigma, _ = randomized_svd(table, rank, n_oversamples=30, n_iter=5, random_state=0)
        vectors = (u * np.sqrt(sigma)).astype(np.float32)
        return cls(vocabulary.words, vectors - vectors.mean(axis=0), counts)


class SparseSpace(Trainable):
    """Its cosines are those of its sparse rows. `matrix`, for maps and files, is a random
    projection of them, which keeps cosines roughly (Johnson and Lindenstrauss 1984)."""

    table: sparse.csr_array

    @classmethod
    def of(
        cls, vocabulary: Vocabulary, counts: np.ndarray, table: sparse.csr_array, dimensions: int
    ) -> Self:
        table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
        axes = np.random.default_rng(0).standard_normal((len(counts), dimensions), np.float32)
        space = cls(vocabulary.words, table @ axes / np.float32(dimensions**0.5), counts)
        space.table = table
        return space

    def state(self) -> State:
        state, table = super().state(), self.table
        cells = {"cells": table.data, "columns": table.indices, "starts": table.indptr}
        return State(state.arrays | cells, state.strings)

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        space = super().restore(state, options)
        cells = tuple(state.arrays[name] for name in ("cells", "columns", "starts"))
        space.table = sparse.csr_array(cells, (len(space.vocabulary),) * 2)
        space.table.check_format(full_check=True)
        return space

    def cosines(self, words: Sequence[str], among: int | None = None) -> np.ndarray:
        return np.asarray(
            (self.table[list(map(self.row, words))] @ self._columns)[:, :among].toarray()
        )

    def paired_cosines(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(self.table[a].multiply(self.table[b]).sum(axis=1))

    def length_of(self, words: Sequence[str], signs: np.ndarray) -> float:
        return float(np.linalg.norm(signs @ self.table[list(map(self.row, words))]))

    @cached_property
    def _columns(self) -> sparse.csr_array:
        return self.table.T.tocsr()


class Ppmi(SparseSpace):
    @classmethod
    def learn(cls, tokens: TokenFile, options: PpmiOptions, context: Context) -> Self:
        vocabulary, counts = vocabulary_of(tokens, options.min_count)
        table = ppmi(tokens, vocabulary, options, context)
        return cls.of(vocabulary, counts, table, options.dimensions)


class OneHot(SparseSpace):
    @classmethod
    def learn(cls, tokens: TokenFile, options: CorpusOptions, context: Context) -> Self:
        vocabulary, counts = vocabulary_of(tokens, options.min_count)
        table = sparse.eye_array(len(counts), dtype=np.float32, format="csr")
        return cls.of(vocabulary, counts, table, options.dimensions)
