"""What a matcher answers: a score for any pair. The resolver then decides."""

from abc import ABC, abstractmethod

import numpy as np

from core.model import State
from core.tasks.match.records.tables import Tables

WeightedWords = list[tuple[str, float]]


class MatchModel(ABC):
    threshold = 0.5  # It is used where there are no validation pairs to set one.
    doubt = 1.5  # How far from the threshold, in log odds, its scores are still doubtful.

    @abstractmethod
    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        """Score each of the (pairs, 2) rows of the left and right tables, from 0 to 1."""

    @abstractmethod
    def state(self) -> State: ...


class PairExplainer(ABC):
    @abstractmethod
    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """Return a weight for each word of the two records, from the start of their headlines."""


class RecordEmbedder(ABC):
    @abstractmethod
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """Return a vector for each of the given rows of each side, one side after the other."""
