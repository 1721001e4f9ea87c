"""Blocking: finding each record's likely partners by TF-IDF, codes and barcodes."""

import zlib
from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse
from sparse_dot_topn import sp_matmul_topn

from core.compute import parallel
from core.compute.device import all_cores
from core.tasks.match.records.parsing import ParsedRecords, WordLists, parse_records
from core.tasks.match.records.tables import Tables, in_blocks, once_per_tables, pair_keys
from core.tasks.match.records.words import Kind, words_of

_BUCKETS = 1 << 22
_DETAILS_WEIGHT = 0.3
_REVERSE_CANDIDATES = 3
_POSTINGS = 20_000  # Read for one record at most, so that time grows linearly with the tables.
_MOST_SHARING_A_KEY = 8  # A code that more records of one table have names a family.
_ROWS_AT_ONCE = 2_000

_Search = tuple[sparse.csr_array, sparse.csr_array, sparse.csr_matrix, int, int]


class NgramIndex:
    """This holds each record's TF-IDF vector, over words and character 3- and 4-grams."""

    def __init__(self, tables: Tables) -> None:
        parsed = parse_records(tables)
        spelt = hashed_ngrams(parsed.words, [True] * len(parsed.words))
        codes_spelt = hashed_ngrams(parsed.words, parsed.kinds == Kind.CODE)
        named = [side.names.matrix(len(parsed.words)) @ spelt for side in parsed.sides]
        described = [side.details.matrix(len(parsed.words)) @ codes_spelt for side in parsed.sides]

        used = [(a + b).indices for a, b in zip(named, described, strict=True)]
        frequencies = np.bincount(np.concatenate(used), minlength=_BUCKETS)
        by_frequency = 1 + np.log((1 + tables.record_count) / np.arange(1, frequencies.max() + 2))
        self._idf = by_frequency.astype(np.float32)[frequencies]
        vectors = [
            unit_rows(self._tfidf(a) + _DETAILS_WEIGHT * self._tfidf(b))
            for a, b in zip(named, described, strict=True)
        ]
        self.sides = dict(zip(tables.sides, vectors, strict=True))
        self.left, self.right = vectors[0], vectors[-1]

    def vector(self, text: str) -> sparse.csr_array:
        words = sorted({word.plain for word in words_of(text)})
        everything = sparse.csr_array(np.ones((1, len(words)), np.float32))
        return self._tfidf(everything @ hashed_ngrams(words, [True] * len(words)))

    def cosines(self, pairs: np.ndarray) -> np.ndarray:
        return row_products(self.left, self.right, pairs).clip(max=1)

    def _tfidf(self, counts: sparse.csr_array) -> sparse.csr_array:
        counts.data = (1 + np.log(counts.data)) * self._idf[counts.indices]
        return unit_rows(counts)


index_of = once_per_tables(NgramIndex)


@once_per_tables
def candidates_of(tables: Tables) -> np.ndarray:
    """Return (pairs, 2) rows: some for each record of the smaller table, a few for the rest."""
    index, count = index_of(tables), tables.candidates_each
    found = [_sharing_a_key(tables)]
    if tables.is_single:
        found += [_copies(tables), nearest(index.left, index.left, count + 1)]
        pairs = np.sort(np.vstack(found), axis=1)
        pairs = pairs[pairs[:, 0] != pairs[:, 1]]
    else:
        few = min(count, _REVERSE_CANDIDATES)
        counts = (count, few) if len(tables.left) <= len(tables.right) else (few, count)
        found.append(nearest(index.left, index.right, counts[0]))
        pairs = np.vstack([*found, nearest(index.right, index.left, counts[1])[:, ::-1]])
    return pairs[np.unique(pair_keys(pairs), return_index=True)[1]]


def hashed_ngrams(words: Sequence[str], is_spelt: Sequence[bool] | np.ndarray) -> sparse.csr_array:
    """Return a (words, buckets) matrix of each word and, where `is_spelt`, its n-grams."""

    def hashed(word: str, spelt: bool) -> list[int]:
        marked = f" {word} "
        grams = [marked[n : n + size] for size in (3, 4) for n in range(len(marked) - size + 1)]
        return [zlib.crc32(gram.encode()) % _BUCKETS for gram in [marked, *grams * bool(spelt)]]

    return WordLists.of(list(map(hashed, words, is_spelt))).matrix(_BUCKETS)


def unit_rows(rows: sparse.csr_array) -> sparse.csr_array:
    rows.eliminate_zeros()
    norms = np.sqrt(rows.power(2).sum(axis=1))
    rows.data /= np.repeat(norms, np.diff(rows.indptr))
    return rows


def row_products(left: sparse.csr_array, right: sparse.csr_array, pairs: np.ndarray) -> np.ndarray:
    """Return the dot product of each pair of rows."""
    blocks = in_blocks(pairs, 10 * _ROWS_AT_ONCE)
    products = [left[block[:, 0]].multiply(right[block[:, 1]]).sum(axis=1) for block in blocks]
    return np.concatenate(products).astype(float)


def nearest(
    queries: sparse.csr_array, records: sparse.csr_array, count: int, budget: int = _POSTINGS
) -> np.ndarray:
    """Shortlist records by each query's rarer n-grams, and then rank them by all n-grams."""
    postings = sparse.csr_matrix(records.T)  # sparse_dot_topn takes no csr_array.
    firsts = range(0, queries.shape[0], _ROWS_AT_ONCE)
    search = queries, records, postings, count, budget
    return np.vstack(list(parallel.map_in_order(_nearest_in_block, search, firsts)))


def _nearest_in_block(search: _Search, first: int) -> np.ndarray:
    queries, records, postings, count, budget = search
    queries = queries[first : first + _ROWS_AT_ONCE]
    rarer = sparse.csr_matrix(_within_budget(queries, np.diff(postings.indptr), budget))
    top = sp_matmul_topn(rarer, postings, 2 * count, n_threads=all_cores())
    pairs = np.stack(top.nonzero(), axis=1).astype(np.int64)
    pairs = pairs[np.lexsort([-row_products(queries, records, pairs).clip(max=1), pairs[:, 0]])]
    ranks = np.arange(len(pairs)) - np.searchsorted(pairs[:, 0], pairs[:, 0])
    return pairs[ranks < count] + np.array([first, 0])


def _within_budget(queries: sparse.csr_array, lengths: np.ndarray, budget: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(queries.shape[0]), np.diff(queries.indptr))
    order = np.lexsort([queries.indices, lengths[queries.indices], rows])
    cost = lengths[queries.indices[order]].astype(np.int64)
    spent = np.cumsum(cost) - cost
    kept = queries.copy()
    kept.data[order[spent - spent[queries.indptr[rows]] > budget]] = 0
    kept.eliminate_zeros()
    return kept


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
