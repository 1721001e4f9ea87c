"""Finding the nearest sparse vectors through an inverted index, compiled."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy import sparse


class Rows(NamedTuple):
    """These are a sparse matrix's arrays, in the types that the search is compiled for."""

    starts: np.ndarray
    columns: np.ndarray
    values: np.ndarray

    @classmethod
    def of(cls, matrix: sparse.csr_array | sparse.csc_array) -> "Rows":
        return cls(
            matrix.indptr.astype(np.uint32),
            matrix.indices.astype(np.int32, copy=False).view(np.uint32),  # So no index wraps round.
            matrix.data.astype(np.float32, copy=False),
        )


@njit(cache=True, nogil=True)
def nearest_records(
    queries: Rows, records: Rows, postings: Rows, count: int, budget: int
) -> np.ndarray:
    """Return (queries, count) records, with -1 where there are too few. Twice as many are
    shortlisted by a query's rarer features, and then ranked by all of them."""
    found = np.full((len(queries.starts) - 1, count), -1, np.int32)
    totals = np.zeros(len(records.starts) - 1, np.float32)
    query = np.zeros(len(postings.starts) - 1, np.float32)
    shortlist, rough = np.zeros(2 * count, np.int32), np.zeros(2 * count, np.float32)
    exact = np.zeros(count, np.float32)
    for n in range(len(found)):
        features = queries.columns[queries.starts[n] : queries.starts[n + 1]]
        for place, feature in enumerate(features):
            query[feature] = queries.values[queries.starts[n] + place]
        rarer = _within_budget(features, postings.starts, budget)
        for feature in rarer:
            weight = query[feature]
            for cell in range(postings.starts[feature], postings.starts[feature + 1]):
                totals[postings.columns[cell]] += weight * postings.values[cell]

        rough[:], exact[:], least = 0, 0, np.float32(0)
        for feature in rarer:
            for cell in range(postings.starts[feature], postings.starts[feature + 1]):
                record = postings.columns[cell]
                if totals[record] > least:
                    _insert(shortlist, rough, record, totals[record])
                    least = rough[-1]
                totals[record] = 0
        for record in shortlist[: np.count_nonzero(rough)]:
            cosine = np.float32(0)
            for cell in range(records.starts[record], records.starts[record + 1]):
                cosine += query[records.columns[cell]] * records.values[cell]
            if cosine > exact[-1]:
                _insert(found[n], exact, record, cosine)
        for feature in features:
            query[feature] = 0
    return found


@njit(cache=True)
def _within_budget(features: np.ndarray, starts: np.ndarray, budget: int) -> np.ndarray:
    """Return the rarest features, until their postings pass the budget."""
    keys = np.empty(len(features), np.int64)
    for place, feature in enumerate(features):
        keys[place] = np.int64(starts[feature + 1] - starts[feature]) << 32 | np.int64(feature)
    keys.sort()
    kept = spent = 0
    while kept < len(keys) and spent <= budget:
        spent += keys[kept] >> 32
        keys[kept] &= 0xFFFFFFFF
        kept += 1
    return keys[:kept]


@njit(cache=True)
def _insert(items: np.ndarray, scores: np.ndarray, item: int, score: float) -> None:
    """Add an item to a list that is sorted by falling score, which loses its last."""
    place = len(scores) - 1
    while place and scores[place - 1] < score:
        items[place], scores[place] = items[place - 1], scores[place - 1]
        place -= 1
    items[place], scores[place] = item, score
