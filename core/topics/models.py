"""The topic models. Each has a weight for every topic and term, and gives a text's shares."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import digamma

from core.collection.terms import Lexicon
from core.collection.weighting import idf_of, latent_axes, tfidf
from core.model import Context, State, Step
from core.topics.choosing import factorise
from core.topics.cleaning import without_markup
from core.topics.data import TopicData

_FOLDING_STEPS = 40
_CELLS_AT_ONCE = 1 << 15


@dataclass
class TopicModel(ABC):
    lexicon: Lexicon
    weights: np.ndarray  # (topics, terms)
    idf: np.ndarray
    options: Any

    def count(self, texts: Sequence[str]) -> sparse.csr_array:
        return self.lexicon.count(without_markup(texts))

    @abstractmethod
    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        """(texts, topics). A row adds up to one, or is zero for a text with no known term."""

    def state(self) -> State:
        return self.lexicon.state() | State({"weights": self.weights, "idf": self.idf})

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        return cls(Lexicon.restore(state), state.arrays["weights"], state.arrays["idf"], options)


class Lsa(TopicModel):
    @classmethod
    def fit(cls, data: TopicData, options: Any, context: Context) -> Self:
        idf = idf_of(data.term_counts)
        axes = latent_axes(tfidf(data.term_counts, idf), data.topics, context.seed)
        return cls(data.lexicon, axes.T.copy(), idf, options)

    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        return _normalised((tfidf(counts, self.idf) @ self.weights.T).clip(min=0))


class Plsa(TopicModel):
    """Its weights are expected counts: how many uses of each term each topic accounts for."""

    def theta(self, expected: np.ndarray) -> np.ndarray:
        """Each passage's weights on the topics, from its expected counts of them."""
        return _normalised(expected)

    def beta(self) -> np.ndarray:
        return _normalised(self.weights + 1e-9)

    @classmethod
    def fit(cls, data: TopicData, options: Any, context: Context) -> Self:
        counts = data.term_counts
        # Every term starts in every topic, since a weight of zero could never grow.
        start = _normalised(factorise(counts, data.topics, context.seed) ** 2)
        start = (start * counts.sum() + 0.3 * counts.sum(axis=0)) / data.topics
        model = cls(data.lexicon, start.astype(np.float32), idf_of(counts), options)
        expected = model._fold_in(counts, steps=10)
        for epoch in range(1, options.epochs + 1):
            theta, beta = model.theta(expected), model.beta()
            ratios = _over_predicted(counts, theta, beta)
            expected, model.weights = theta * (ratios @ beta.T), beta * (ratios.T @ theta).T
            loss = counts.data @ np.log(ratios.data / counts.data) / counts.sum()
            context.report(Step(epoch / options.epochs, float(loss)))
        model.weights = model.weights[np.argsort(-model.weights.sum(axis=1), kind="stable")]
        return model

    def _fold_in(self, counts: sparse.csr_array, steps: int) -> np.ndarray:
        """(texts, topics): expected counts, with the topics held still."""
        beta, expected = self.beta(), np.ones((counts.shape[0], len(self.weights)), np.float32)
        for _ in range(steps):
            theta = self.theta(expected)
            expected = theta * (_over_predicted(counts, theta, beta) @ beta.T)
        return expected

    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        return _normalised(self._fold_in(counts, _FOLDING_STEPS))


class Lda(Plsa):
    def theta(self, expected: np.ndarray) -> np.ndarray:
        return _geometric_mean(expected + self.options.alpha)

    def beta(self) -> np.ndarray:
        return _geometric_mean(self.weights + self.options.eta)


def _geometric_mean(dirichlet: np.ndarray) -> np.ndarray:
    """exp E[log p], under each row's Dirichlet distribution."""
    return np.asarray(np.exp(digamma(dirichlet) - digamma(dirichlet.sum(axis=1, keepdims=True))))


def _normalised(rows: np.ndarray) -> np.ndarray:
    return np.asarray(rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-30))


def _over_predicted(
    counts: sparse.csr_array, theta: np.ndarray, beta: np.ndarray
) -> sparse.csr_array:
    """counts / (θ β), worked out only where a count is not zero."""
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    by_term, predicted = np.ascontiguousarray(beta.T), np.empty(counts.nnz, np.float32)
    for start in range(0, counts.nnz, _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        predicted[part] = np.einsum("nk,nk->n", theta[rows[part]], by_term[counts.indices[part]])
    ratios = counts.data / np.maximum(predicted, 1e-25)
    return sparse.csr_array((ratios, counts.indices, counts.indptr), counts.shape)
