"""Vectors from a table of co-occurrences."""

from collections.abc import Sequence
from functools import cached_property
from typing import Self

import numpy as np
from scipy import sparse

from core.maths.ppmi import ppmi
from core.model import Context, State
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.options import CorpusOptions, PpmiOptions, VectorOptions


def _table(corpus: EncodedCorpus, options: PpmiOptions, context: Context) -> sparse.csr_array:
    # Near words count for more, as word2vec's shrinking window makes them.
    by_distance = [1 - n / options.window for n in range(options.window)]
    table = corpus.cooccurrences(by_distance, context)
    return ppmi(table + table.T, options.smoothing)


class PpmiSvd(WordVectorModel):
    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: PpmiOptions, context: Context) -> Self:
        from sklearn.utils.extmath import randomized_svd

        table = _table(corpus, options, context.part(0, 0.4))
        rank = min(options.dimensions, len(corpus.words))
        u, sigma, _ = randomized_svd(table, rank, n_oversamples=30, n_iter=5, random_state=0)
        vectors = (u * np.sqrt(sigma)).astype(np.float32)
        return cls(corpus.words, vectors - vectors.mean(axis=0), corpus.counts)


class SparseModel(WordVectorModel):
    """A sparse model's cosines are those of its sparse rows. `matrix`, for maps and files, is a
    random projection of them, which keeps cosines roughly (Johnson and Lindenstrauss 1984)."""

    table: sparse.csr_array

    @classmethod
    def from_table(cls, corpus: EncodedCorpus, table: sparse.csr_array, dimensions: int) -> Self:
        table.data /= np.repeat(np.sqrt(table.power(2).sum(axis=1)), np.diff(table.indptr))
        axes = np.random.default_rng(0).standard_normal((table.shape[1], dimensions), np.float32)
        model = cls(corpus.words, table @ axes / np.float32(dimensions**0.5), corpus.counts)
        model.table = table
        return model

    def state(self) -> State:
        table = self.table
        cells = {"cells": table.data, "columns": table.indices, "starts": table.indptr}
        return super().state() | State(cells)

    @classmethod
    def restore(cls, state: State, options: VectorOptions) -> Self:
        model = super().restore(state, options)
        cells = tuple(state.arrays[name] for name in ("cells", "columns", "starts"))
        model.table = sparse.csr_array(cells, (len(model.vocabulary),) * 2)
        model.table.check_format(full_check=True)
        return model

    def cosines(self, words: Sequence[str], among: int | None = None) -> np.ndarray:
        rows = self.table[list(map(self.row, words))]
        return np.asarray((rows @ self._columns)[:, :among].toarray())

    def paired_cosines(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        return np.asarray(self.table[a].multiply(self.table[b]).sum(axis=1))

    def norm_of_sum(self, words: Sequence[str], signs: np.ndarray) -> float:
        return float(np.linalg.norm(signs @ self.table[list(map(self.row, words))]))

    @cached_property
    def _columns(self) -> sparse.csr_array:
        return self.table.T.tocsr()


class Ppmi(SparseModel):
    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: PpmiOptions, context: Context) -> Self:
        return cls.from_table(corpus, _table(corpus, options, context), options.dimensions)


class OneHot(SparseModel):
    @classmethod
    def fit(cls, corpus: EncodedCorpus, options: CorpusOptions, context: Context) -> Self:
        table = sparse.eye_array(len(corpus.words), dtype=np.float32, format="csr")
        return cls.from_table(corpus, table, options.dimensions)
