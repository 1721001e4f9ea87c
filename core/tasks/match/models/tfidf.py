"""Matching by character n-gram TF-IDF alone."""

from typing import Self

import numpy as np

from core.model import Context, State
from core.tasks.match.data import MatchData
from core.tasks.match.features.blocking import cosines_of
from core.tasks.match.model import MatchModel
from core.tasks.match.options import MatchOptions
from core.tasks.match.records.tables import Tables

_BETWEEN_TABLES, _WITHIN_ONE = 0.35, 0.8  # Within one table there are no rivals to beat.


class Tfidf(MatchModel):
    doubt = 0.45

    def __init__(self, threshold: float) -> None:
        self.threshold = threshold

    @classmethod
    def fit(cls, data: MatchData, options: MatchOptions, context: Context) -> Self:
        return cls(_WITHIN_ONE if data.tables.is_single else _BETWEEN_TABLES)

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        return cosines_of(tables, pairs)

    def state(self) -> State:
        return State({"threshold": np.array([self.threshold])})

    @classmethod
    def restore(cls, state: State, options: MatchOptions) -> Self:
        return cls(float(state.arrays["threshold"][0]))
