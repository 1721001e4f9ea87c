"""Probabilistic LSA by expectation-maximisation, and LDA by variational Bayes."""

from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import digamma

from core.data.collection.weighting import idf_of
from core.model import Context, Step
from core.tasks.topics.data import TopicData
from core.tasks.topics.factorisation import factorise
from core.tasks.topics.model import BagOfWords, normalised
from core.tasks.topics.options import LdaOptions, PlsaOptions

_FOLDING_STEPS = 40
_CELLS_AT_ONCE = 1 << 15


class Plsa(BagOfWords):
    """PLSA's weights are expected counts: how many uses of each term each topic accounts for."""

    def theta(self, expected: np.ndarray) -> np.ndarray:
        """Turn each passage's expected counts of the topics into its weights on them."""
        return normalised(expected)

    def beta(self) -> np.ndarray:
        return normalised(self.weights + 1e-9)

    @classmethod
    def fit(cls, data: TopicData, options: PlsaOptions, context: Context) -> Self:
        counts = data.term_counts
        # Every term starts in every topic, since a weight of zero could never grow.
        start = normalised(factorise(counts, data.topics, context.seed) ** 2)
        start = (start * counts.sum() + 0.3 * counts.sum(axis=0)) / data.topics
        model = cls(data.lexicon, start.astype(np.float32), options, idf_of(counts))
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
        """Infer the (texts, topics) expected counts, with the topics held fixed."""
        beta, expected = self.beta(), np.ones((counts.shape[0], len(self.weights)), np.float32)
        for _ in range(steps):
            theta = self.theta(expected)
            expected = theta * (_over_predicted(counts, theta, beta) @ beta.T)
        return expected

    def shares(self, counts: sparse.csr_array) -> np.ndarray:
        return normalised(self._fold_in(counts, _FOLDING_STEPS))


class Lda(Plsa):
    options: LdaOptions

    def theta(self, expected: np.ndarray) -> np.ndarray:
        return _geometric_mean(expected + self.options.alpha)

    def beta(self) -> np.ndarray:
        return _geometric_mean(self.weights + self.options.eta)


def _geometric_mean(dirichlet: np.ndarray) -> np.ndarray:
    """Compute exp E[log p] under each row's Dirichlet distribution."""
    return np.asarray(np.exp(digamma(dirichlet) - digamma(dirichlet.sum(axis=1, keepdims=True))))


def _over_predicted(
    counts: sparse.csr_array, theta: np.ndarray, beta: np.ndarray
) -> sparse.csr_array:
    """Compute counts / (θ β), but only where a count is not zero."""
    rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
    by_term, predicted = np.ascontiguousarray(beta.T), np.empty(counts.nnz, np.float32)
    for start in range(0, counts.nnz, _CELLS_AT_ONCE):
        part = slice(start, start + _CELLS_AT_ONCE)
        predicted[part] = np.einsum("nk,nk->n", theta[rows[part]], by_term[counts.indices[part]])
    ratios = counts.data / np.maximum(predicted, 1e-25)
    return sparse.csr_array((ratios, counts.indices, counts.indptr), counts.shape)
