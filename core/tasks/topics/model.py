"""A topic model has a weight for every topic and term, and gives a text's shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from core.data.collection.terms import Lexicon
from core.model import State
from core.tasks.topics.cleaning import without_markup
from core.tasks.topics.options import TopicOptions


@dataclass
class TopicModel(ABC):
    lexicon: Lexicon
    weights: np.ndarray  # (topics, terms)
    idf: np.ndarray
    options: TopicOptions

    def count(self, texts: Sequence[str]) -> sparse.csr_array:
        return self.lexicon.count(without_markup(texts))

    @abstractmethod
    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        """Return (texts, topics) shares. A row adds up to one, or to zero if no term is known."""

    def state(self) -> State:
        return self.lexicon.state() | State({"weights": self.weights, "idf": self.idf})

    @classmethod
    def restore(cls, state: State, options: TopicOptions) -> Self:
        return cls(Lexicon.restore(state), state.arrays["weights"], state.arrays["idf"], options)


def normalised(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30))
