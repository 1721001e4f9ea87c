"""Matching by character n-gram TF-IDF alone. It learns at most a threshold."""

from typing import Self

import numpy as np
from scipy import sparse

from core.match.catalogue import TfidfOptions
from core.match.data import MatchData
from core.match.records import Tables
from core.match.resolver import Rivals, best_threshold
from core.model import Context, State

_BETWEEN_TABLES, _WITHIN_ONE = 0.35, 0.8  # Within one table there are no rivals to beat.
_MAP_DIMENSIONS = 64


class Tfidf:
    best_only = True

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold

    @classmethod
    def fit(cls, data: MatchData, options: TfidfOptions, context: Context) -> Self:
        default = _WITHIN_ONE if data.tables.is_single else _BETWEEN_TABLES
        if options.threshold or not len(data.valid):
            return cls(options.threshold or default)
        index = data.tables.index
        rivals = Rivals.among(data.tables, data.candidates, index.cosines(data.candidates))
        labelled = data.train + data.valid
        scores = index.cosines(labelled.rows)
        eligible = scores * rivals.is_best(labelled.rows, scores)
        return cls(best_threshold(eligible, labelled.is_match, default))

    def state(self) -> State:
        return State({"threshold": np.array([self.threshold])})

    @classmethod
    def restore(cls, state: State, options: TfidfOptions) -> Self:
        return cls(float(state.arrays["threshold"][0]))

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        return tables.index.cosines(pairs)

    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """The n-gram vectors, reduced by a truncated SVD."""
        from sklearn.utils.extmath import randomized_svd

        vectors = sparse.vstack([getattr(tables.index, side)[rows[side]] for side in rows])
        used = vectors[:, np.union1d(vectors.indices, [0])]
        u, s, _ = randomized_svd(used, min(_MAP_DIMENSIONS, *used.shape), random_state=0)
        return np.asarray(u * s)
