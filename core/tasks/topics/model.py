"""A topic model has a weight for every topic and term, and gives a text's shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.collection.terms import Lexicon
from core.model import State
from core.tasks.topics.cleaning import without_markup
from core.tasks.topics.data import TopicData
from core.tasks.topics.options import TopicOptions


@dataclass(frozen=True)
class Inferred:
    shares: np.ndarray  # (texts, topics). A row adds up to one, or to zero if it has no topic.
    lengths: np.ndarray  # How much each text counts in a mean. Zero means that nothing was read.
    is_outlier: np.ndarray  # It was read, and fits no topic.
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)  # For the run to store.


@dataclass
class TopicModel(ABC):
    lexicon: Lexicon
    weights: np.ndarray  # (topics, terms)
    options: TopicOptions

    @abstractmethod
    def infer(self, texts: Sequence[str]) -> Inferred: ...

    @abstractmethod
    def infer_passages(self, data: TopicData) -> Inferred:
        """Infer the training passages' shares, from what has already been computed of them."""

    def state(self) -> State:
        return self.lexicon.state() | State({"weights": self.weights})


@dataclass
class BagOfWords(TopicModel):
    """Such a model knows a text only by how often it has each term."""

    idf: np.ndarray

    @abstractmethod
    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        """Return (texts, topics) shares. A row adds up to one, or to zero if no term is known."""

    def infer(self, texts: Sequence[str]) -> Inferred:
        return self._inferred(self.lexicon.count(without_markup(texts)))

    def infer_passages(self, data: TopicData) -> Inferred:
        return self._inferred(data.term_counts)

    def _inferred(self, counts: sparse.csr_array) -> Inferred:
        return Inferred(self.shares(counts), counts.sum(axis=1), np.zeros(counts.shape[0], bool))

    def state(self) -> State:
        return super().state() | State({"idf": self.idf})

    @classmethod
    def restore(cls, state: State, options: TopicOptions) -> Self:
        return cls(Lexicon.restore(state), state.arrays["weights"], options, state.arrays["idf"])


def normalised(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30))
