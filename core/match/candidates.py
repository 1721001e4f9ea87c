"""Character n-gram TF-IDF over both tables: each record's likely partners, and never all pairs."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.preprocessing import normalize
from sparse_dot_topn import sp_matmul_topn

from core.match.words import plain_text

if TYPE_CHECKING:
    from core.match.records import Tables

_DESCRIPTION_WEIGHT = 0.3
_DESCRIPTION_CHARACTERS = 400
_REVERSE_CANDIDATES = 2
_PAIRS_AT_ONCE = 50_000

_NGRAMS = HashingVectorizer(
    analyzer="char_wb",
    ngram_range=(3, 4),
    preprocessor=plain_text,
    alternate_sign=False,
    norm=None,
    dtype=np.float32,
)


class NgramIndex:
    def __init__(self, tables: "Tables") -> None:
        self._is_single = tables.is_single
        headlines = [text for side in tables.sides.values() for text in side.headlines]
        descriptions = [
            text[:_DESCRIPTION_CHARACTERS]
            for side in tables.sides.values()
            for text in side.field("description")
        ]
        named, described = _NGRAMS.transform(headlines), _NGRAMS.transform(descriptions)
        self._weigh = TfidfTransformer(sublinear_tf=True).fit(named + described).transform
        vectors = normalize(self._weigh(named) + _DESCRIPTION_WEIGHT * self._weigh(described))
        self.left, self.right = vectors[: len(tables.left)], vectors[-len(tables.right) :]
        self.candidates = cache(self._candidates)

    def vectors(self, texts: Sequence[str]) -> sparse.csr_matrix:
        return self._weigh(_NGRAMS.transform(texts))

    def cosines(self, pairs: np.ndarray) -> np.ndarray:
        blocks = np.array_split(pairs, len(pairs) // _PAIRS_AT_ONCE + 1)
        products = [self.left[b[:, 0]].multiply(self.right[b[:, 1]]).sum(axis=1) for b in blocks]
        return np.concatenate([np.ravel(product) for product in products]).clip(max=1).astype(float)

    def _candidates(self, count: int) -> np.ndarray:
        """(pairs, 2): `count` for each record of the smaller table, and a few the other way."""
        if self._is_single:
            pairs = np.sort(_nearest(self.left, self.left, count + 1), axis=1)
            return np.unique(pairs[pairs[:, 0] != pairs[:, 1]], axis=0)
        few = min(count, _REVERSE_CANDIDATES)
        counts = (count, few) if self.left.shape[0] <= self.right.shape[0] else (few, count)
        forward = _nearest(self.left, self.right, counts[0])
        backward = _nearest(self.right, self.left, counts[1])[:, ::-1]
        return np.unique(np.concatenate([forward, backward]), axis=0)


def _nearest(queries: sparse.csr_matrix, records: sparse.csr_matrix, count: int) -> np.ndarray:
    top = sp_matmul_topn(
        queries, records.T.tocsr(), top_n=count, threshold=0.01, n_threads=-1
    ).tocoo()
    return np.stack([top.row, top.col], axis=1).astype(np.int64)
