"""Blocking: finding each record's likely partners by TF-IDF, codes and barcodes."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from core.compute import parallel
from core.maths.sparse_rows import row_products
from core.tasks.match.features.ngrams import NgramIndex, index_of
from core.tasks.match.records.parsing import ParsedRecords, parse_records
from core.tasks.match.records.tables import Tables, once_per_tables, pair_keys
from core.tasks.match.records.words import Kind

if TYPE_CHECKING:
    from core.tasks.match.features.shortlists import Rows

_REVERSE_CANDIDATES = 3
_POSTINGS = 20_000  # Read for one record at most, so that time grows linearly with the tables.
_MOST_SHARING_A_KEY = 8  # A code that more records of one table have names a family.
_ROWS_AT_ONCE = 2_000
_MOST_KEPT = 100_000  # Records. A larger index is made again if it is needed again.

_Search = tuple[sparse.csr_array, "Rows", "Rows", int, int]


def candidates_of(tables: Tables) -> np.ndarray:
    """Return (pairs, 2) rows: some for each record of the smaller table, a few for the rest."""
    return _candidates_with_cosines(tables)[0]


def cosines_of(tables: Tables, pairs: np.ndarray) -> np.ndarray:
    candidates, known = _candidates_with_cosines(tables)
    keys, asked = tables.cached("candidates' keys", lambda: pair_keys(candidates)), pair_keys(pairs)
    places = keys.searchsorted(asked)
    is_new = keys.searchsorted(asked, "right") == places
    cosines = np.zeros(len(pairs))
    cosines[~is_new] = known[places[~is_new]]
    if is_new.any():
        (a, in_a), (b, in_b) = (np.unique(rows, return_inverse=True) for rows in pairs[is_new].T)
        index, sides = index_of(tables), list(tables.sides)
        left, right = index.vectors(sides[0], a), index.vectors(sides[-1], b)
        cosines[is_new] = row_products(left, right, np.stack([in_a, in_b], axis=1)).clip(max=1)
    return cosines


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
