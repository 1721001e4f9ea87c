"""Records as TF-IDF vectors over their words and character n-grams."""

import zlib
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np
from scipy import sparse

from core.compute import parallel
from core.compute.memory import release_freed_memory
from core.maths.sparse_rows import unit_rows
from core.tasks.match.records.parsing import WordLists, parse_records
from core.tasks.match.records.tables import Tables, in_blocks, once_per_tables
from core.tasks.match.records.words import Kind, words_of

_BUCKETS = 1 << 22
_DETAILS_WEIGHT = 0.3
_VECTORS_AT_ONCE = 5_000


class NgramIndex:
    """This makes each record's TF-IDF vector, over words and character 3- and 4-grams. They would
    be most of a large job's memory, so only a page keeps them."""

    def __init__(self, tables: Tables) -> None:
        parsed = parse_records(tables)
        spelt = hashed_ngrams(parsed.words, [True] * len(parsed.words))
        # SciPy's products take time for every column, so only the buckets in use get one.
        self._buckets = np.unique(spelt.indices)
        self._spelt = spelt[:, self._buckets]
        self._codes_spelt = hashed_ngrams(parsed.words, parsed.kinds == Kind.CODE)[:, self._buckets]
        self._words = {
            name: (side.names.matrix(len(parsed.words)), side.details.matrix(len(parsed.words)))
            for name, side in zip(tables.sides, parsed.sides, strict=True)
        }
        frequencies = np.zeros(len(self._buckets), np.int32)
        for side in self._words:
            for used in parallel.in_threads(partial(self._used, side), self._blocks(side)):
                np.add.at(frequencies, used, np.int32(1))
        by_frequency = 1 + np.log((1 + tables.record_count) / np.arange(1, frequencies.max() + 2))
        self._idf, self._unseen_idf = by_frequency.astype(np.float32)[frequencies], by_frequency[0]

    @cached_property
    def sides(self) -> dict[str, sparse.csr_array]:
        return {side: self.vectors(side) for side in self._words}

    def vectors(self, side: str, rows: np.ndarray | None = None) -> sparse.csr_array:
        def of_block(block: np.ndarray) -> sparse.csr_array:
            named, described = (_tfidf(counts, self._idf) for counts in self._counts(side, block))
            return unit_rows(named + _DETAILS_WEIGHT * described).sorted_indices()

        blocks = self._blocks(side, rows)
        vectors = sparse.vstack(list(parallel.in_threads(of_block, blocks)), "csr")
        if len(blocks) > 1:
            release_freed_memory()
        return vectors

    def vector(self, text: str) -> sparse.csr_array:
        """Return a text's vector. The n-grams that no record has only shorten it."""
        words = sorted({word.plain for word in words_of(text)})
        everything = sparse.csr_array(np.ones((1, len(words)), np.float32))
        idf = np.full(_BUCKETS, self._unseen_idf, np.float32)
        idf[self._buckets] = self._idf
        return _tfidf(everything @ hashed_ngrams(words, [True] * len(words)), idf)[:, self._buckets]

    def _blocks(self, side: str, rows: np.ndarray | None = None) -> list[np.ndarray]:
        every = np.arange(self._words[side][0].shape[0])
        return in_blocks(every if rows is None else rows, _VECTORS_AT_ONCE)

    def _counts(self, side: str, rows: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        names, details = self._words[side]
        return names[rows] @ self._spelt, details[rows] @ self._codes_spelt

    def _used(self, side: str, rows: np.ndarray) -> np.ndarray:
        named, described = self._counts(side, rows)
        return np.asarray((named + described).indices)


def _tfidf(counts: sparse.csr_array, idf: np.ndarray) -> sparse.csr_array:
    counts.data = (1 + np.log(counts.data)) * idf.take(counts.indices)
    return unit_rows(counts)


index_of = once_per_tables(NgramIndex)


def hashed_ngrams(words: Sequence[str], is_spelt: Sequence[bool] | np.ndarray) -> sparse.csr_array:
    """Return a (words, buckets) matrix of each word and, where `is_spelt`, its n-grams."""

    def hashed(word: str, spelt: bool) -> list[int]:
        marked = f" {word} "
        grams = [marked[n : n + size] for size in (3, 4) for n in range(len(marked) - size + 1)]
        return [zlib.crc32(gram.encode()) % _BUCKETS for gram in [marked, *grams * bool(spelt)]]

    return WordLists.of(map(hashed, words, is_spelt)).matrix(_BUCKETS)
