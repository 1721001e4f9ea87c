"""What a matcher answers: a score for any pair. The resolver then decides."""

from typing import Protocol, runtime_checkable

import numpy as np

from core.model import Model
from core.tasks.match.records import Tables

WeightedWords = list[tuple[str, float]]


class Scorer(Model, Protocol):
    threshold: float  # Where there are no validation pairs to set one.
    doubt: float  # How far from the threshold, in log odds, its scores are still doubtful.

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        """From 0 to 1, for each of the (pairs, 2) rows of the left and right tables."""


class PairExplainer(Protocol):
    def explain(self, tables: Tables, left: int, right: int) -> list[WeightedWords]:
        """For each of the two rows, a weight for each word, from the start of its headline on."""


@runtime_checkable
class RecordEmbedder(Protocol):
    def embed(self, tables: Tables, rows: dict[str, np.ndarray]) -> np.ndarray:
        """A vector for each of the given rows of each side, one side after the other."""
