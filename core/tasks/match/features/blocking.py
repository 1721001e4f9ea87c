"""Blocking: finding each record's likely partners by TF-IDF, codes and barcodes."""

import zlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from core.compute import parallel
from core.compute.memory import release_freed_memory
from core.tasks.match.records.parsing import ParsedRecords, WordLists, parse_records
from core.tasks.match.records.tables import Tables, in_blocks, once_per_tables, pair_keys
from core.tasks.match.records.words import Kind, words_of

if TYPE_CHECKING:
    from core.tasks.match.features.shortlists import Rows

_BUCKETS = 1 << 22
_DETAILS_WEIGHT = 0.3
_REVERSE_CANDIDATES = 3
_POSTINGS = 20_000  # Read for one record at most, so that time grows linearly with the tables.
_MOST_SHARING_A_KEY = 8  # A code that more records of one table have names a family.
_ROWS_AT_ONCE = 2_000
_VECTORS_AT_ONCE = 5_000
_MOST_KEPT = 100_000  # Records. A larger index is made again if it is needed again.

_Search = tuple[sparse.csr_array, "Rows", "Rows", int, int]


class NgramIndex:
    """This makes each record's TF-IDF vector, over words and character 3- and 4-grams. They would
    be most of a large job's memory, so only a page keeps them."""

    def __init__(self, tables: Tables) -> None:
        parsed = parse_records(tables)
        self._spelt = hashed_ngrams(parsed.words, [True] * len(parsed.words))
        self._codes_spelt = hashed_ngrams(parsed.words, parsed.kinds == Kind.CODE)
        self._words = {
            name: (side.names.matrix(len(parsed.words)), side.details.matrix(len(parsed.words)))
            for name, side in zip(tables.sides, parsed.sides, strict=True)
        }
        frequencies = np.zeros(_BUCKETS, np.int32)
        for side in self._words:
            for used in parallel.in_threads(partial(self._used, side), self._blocks(side)):
                np.add.at(frequencies, used, np.int32(1))
        by_frequency = 1 + np.log((1 + tables.record_count) / np.arange(1, frequencies.max() + 2))
        self._idf = by_frequency.astype(np.float32)[frequencies]

    @cached_property
    def sides(self) -> dict[str, sparse.csr_array]:
        return {side: self.vectors(side) for side in self._words}

    def vectors(self, side: str, rows: np.ndarray | None = None) -> sparse.csr_array:
        def of_block(block: np.ndarray) -> sparse.csr_array:
            named, described = map(self._tfidf, self._counts(side, block))
            return unit_rows(named + _DETAILS_WEIGHT * described).sorted_indices()

        vectors = sparse.vstack(
            list(parallel.in_threads(of_block, self._blocks(side, rows))), "csr"
        )
        release_freed_memory()
        return vectors

    def vector(self, text: str) -> sparse.csr_array:
        words = sorted({word.plain for word in words_of(text)})
        everything = sparse.csr_array(np.ones((1, len(words)), np.float32))
        return self._tfidf(everything @ hashed_ngrams(words, [True] * len(words)))

    def _blocks(self, side: str, rows: np.ndarray | None = None) -> list[np.ndarray]:
        every = np.arange(self._words[side][0].shape[0])
        return in_blocks(every if rows is None else rows, _VECTORS_AT_ONCE)

    def _counts(self, side: str, rows: np.ndarray) -> tuple[sparse.csr_array, sparse.csr_array]:
        names, details = self._words[side]
        return names[rows] @ self._spelt, details[rows] @ self._codes_spelt

    def _used(self, side: str, rows: np.ndarray) -> np.ndarray:
        named, described = self._counts(side, rows)
        return np.asarray((named + described).indices)

    def _tfidf(self, counts: sparse.csr_array) -> sparse.csr_array:
        counts.data = (1 + np.log(counts.data)) * self._idf.take(counts.indices)
        return unit_rows(counts)


index_of = once_per_tables(NgramIndex)


def candidates_of(tables: Tables) -> np.ndarray:
    """Return (pairs, 2) rows: some for each record of the smaller table, a few for the rest."""
    return _candidates_with_cosines(tables)[0]


def cosines_of(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    candidates, known = _candidates_with_cosines(tables)
    keys, asked = pair_keys(candidates), pair_keys(pairs)
    places = keys.searchsorted(asked)
    cosines, is_new = np.append(known, 0)[places], np.append(keys, -1)[places] != asked
    if is_new.any():
        (a, in_a), (b, in_b) = (np.unique(rows, return_inverse=True) for rows in pairs[is_new].T)
        index, sides = index_of(tables), list(tables.sides)
        left, right = index.vectors(sides[0], a), index.vectors(sides[-1], b)
        cosines[is_new] = row_products(left, right, np.stack([in_a, in_b], axis=1)).clip(max=1)
    return np.asarray(cosines)


@once_per_tables
def _candidates_with_cosines(tables: Tables) -> tuple[np.ndarray, np.ndarray]:
    index = index_of(tables) if tables.record_count <= _MOST_KEPT else NgramIndex(tables)
    count = tables.candidates_each
    found, left = [_sharing_a_key(tables)], index.vectors("left")
    if tables.is_single:
        found += [_copies(tables), nearest(left, right := left, count + 1)]
        pairs = np.sort(np.vstack(found), axis=1)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    else:
        few = min(count, _REVERSE_CANDIDATES)
        counts = (count, few) if len(tables.left) <= len(tables.right) else (few, count)
        found.append(nearest(left, right := index.vectors("right"), counts[0]))
        pairs = np.vstack([*found, nearest(right, left, counts[1])[:, ::-1]])
    pairs = pairs[np.unique(pair_keys(pairs), return_index=True)[1]]
    return pairs, row_products(left, right, pairs).clip(max=1)


def hashed_ngrams(words: Sequence[str], is_spelt: Sequence[bool] | np.ndarray) -> sparse.csr_array:
    """Return a (words, buckets) matrix of each word and, where `is_spelt`, its n-grams."""

    def hashed(word: str, spelt: bool) -> list[int]:
        marked = f" {word} "
        grams = [marked[n : n + size] for size in (3, 4) for n in range(len(marked) - size + 1)]
        return [zlib.crc32(gram.encode()) % _BUCKETS for gram in [marked, *grams * bool(spelt)]]

    return WordLists.of(map(hashed, words, is_spelt)).matrix(_BUCKETS)


def unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    rows.eliminate_zeros()
    norms = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(norms, np.diff(rows.indptr))
    return rows


def row_products(left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """Return the dot product of each pair of rows."""

    def of_block(block: np.ndarray) -> np.ndarray:
        return np.asarray(left[block[:, 0]].multiply(right[block[:, 1]]).sum(axis=1))

    products = parallel.in_threads(of_block, in_blocks(pairs, 2 * _ROWS_AT_ONCE))
    return np.concatenate(list(products)).astype(float)


def nearest(
    queries: sparse.csr_array, records: sparse.csr_array, count: int, budget: int = _POSTINGS
) -> np.ndarray:
    """Shortlist records by each query's rarer n-grams, and then rank them by all n-grams."""
    from core.tasks.match.features.shortlists import Rows

    blocks = [slice(n, n + _ROWS_AT_ONCE) for n in range(0, queries.shape[0], _ROWS_AT_ONCE)]
    search = queries, Rows.of(records), Rows.of(records.tocsc()), count, budget
    found = np.vstack(list(parallel.map_in_threads(_nearest_in_block, search, blocks)))
    return np.stack([np.nonzero(found >= 0)[0], found[found >= 0]], axis=1)


def _nearest_in_block(search: _Search, block: slice) -> np.ndarray:
    from core.tasks.match.features.shortlists import Rows, nearest_records

    queries, *others = search
    return np.asarray(nearest_records(Rows.of(queries[block]), *others))


def _copies(tables: Tables) -> np.ndarray:
    """Pair each record with the first that has its headline, however many others have it too."""
    rows = pd.Series(np.flatnonzero(~tables.left.is_blank))
    headlines = pd.Series(tables.left.headlines).str.casefold().to_numpy()[rows]
    return np.column_stack([rows.groupby(headlines).transform("first"), rows])


def _sharing_a_key(tables: Tables) -> np.ndarray:
    parsed = parse_records(tables)

    def keys(products: ParsedRecords) -> pd.DataFrame:
        rows = np.arange(len(products.barcodes))
        names = products.names
        codes = pd.DataFrame({"row": np.repeat(rows, np.diff(names.starts)), "key": -1 - names.ids})
        barcodes = pd.DataFrame({"row": rows, "key": products.barcodes})[products.barcodes > 0]
        both = pd.concat([codes[parsed.kinds[names.ids] == Kind.CODE], barcodes]).drop_duplicates()
        return both[both.groupby("key")["row"].transform("size") <= _MOST_SHARING_A_KEY]

    shared = keys(parsed.left).merge(keys(parsed.right), on="key")
    return shared[["row_x", "row_y"]].to_numpy(np.int64)
