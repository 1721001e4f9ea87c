"""Classifiers that add up a weight for each word and n-gram in a text."""

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import logit

from core.model import Context, Step
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.model import Classifier, Examined, Explanation, TrainingData
from core.tasks.classify.models.bags import BagClassifier
from core.tasks.classify.options import BayesOptions, LinearOptions, NbsvmOptions

Coefficients = tuple[np.ndarray, np.ndarray]  # (features, labels) weights and (labels,) biases


class Majority(Classifier):
    def _fit(self, data: TrainingData, context: Context) -> None:
        prior = _log_prior(data.y)
        if data.y.ndim == 2:  # At its true odds, even the commonest label might never be given.
            prior[prior.argmax()] = max(prior.max(), 1e-3)
        self.arrays = {"log_shares": prior}

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return np.tile(self.arrays["log_shares"], (len(texts), 1))

    def recognises(self, text: str) -> bool:
        return True

    def examine(self, texts: Sequence[str]) -> Examined:
        return Examined(self.decision_function(texts), np.ones(len(texts)))


class LinearClassifier(BagClassifier):
    explanation_method = "the model's own weights"

    @abstractmethod
    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients: ...

    def _fit(self, data: TrainingData, context: Context) -> None:
        x = self.fit_transform(data.texts, weights_per_feature=len(self.labels))
        weights, bias = self.solve(x, data.y, context)
        self.arrays |= {"weights": np.ascontiguousarray(weights, np.float32), "bias": bias}

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return np.asarray(self.transform(texts) @ self.arrays["weights"] + self.arrays["bias"])

    def explain(self, text: str, label: str) -> Explanation:
        weights, x = self.arrays["weights"], self.transform([text]).toarray()[0]
        return self.token_weights(weights @ self.decoder.direction(label) * x, text)


class NaiveBayes(LinearClassifier):
    options: BayesOptions

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        if y.ndim == 2:
            return _log_ratios(x, y, self.options.smoothing), _log_prior(y)
        return _log_shares(_counts_by_class(x, y) + self.options.smoothing), _log_prior(y)


class Logistic(LinearClassifier):
    options: LinearOptions

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        from sklearn.linear_model import LogisticRegression

        return _fitted(LogisticRegression(C=self.options.cost, solver="newton-cg"), x, y)


class Ridge(LinearClassifier):
    options: LinearOptions

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        from sklearn.linear_model import RidgeClassifier

        return _fitted(RidgeClassifier(1 / self.options.cost, solver="sparse_cg"), x, y)


class Svm(LinearClassifier):
    options: LinearOptions

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        return _fitted(_svm(self.options.cost, context), x, y)


class Nbsvm(LinearClassifier):
    options: NbsvmOptions

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        r, beta = _log_ratios(x, y, self.options.smoothing), self.options.trust
        w, b, has = np.zeros_like(r), np.zeros(len(self.labels)), as_mask(y, len(self.labels))
        for label in range(len(self.labels)):
            scaled = sparse.csr_array((r[x.indices, label], x.indices, x.indptr), x.shape)
            weights, bias = _fitted(_svm(self.options.cost, context), scaled, has[:, label])
            w[:, label], b[label] = 2 * weights[:, 1], 2 * bias[1]
            context.report(Step((label + 1) / len(self.labels)))
        return ((1 - beta) * np.abs(w).mean(axis=0) + beta * w) * r, beta * b


def linear_head(x: np.ndarray, y: np.ndarray, cost: float) -> Coefficients:
    """Fit ridge regression to the standardised vectors, and return weights for the raw ones. On
    dense features it is as accurate as logistic regression, and ten times as quick."""
    from sklearn.linear_model import RidgeClassifier

    mean, deviation = x.mean(axis=0), x.std(axis=0) + 1e-6
    z = x - mean
    z /= deviation
    weights, bias = _fitted(RidgeClassifier(1 / cost, copy_X=False), z, y)
    weights = weights.astype(np.float64) / deviation[:, None]
    return weights, bias - mean @ weights


def _svm(cost: float, context: Context) -> Any:
    from sklearn.svm import LinearSVC

    return LinearSVC(C=cost, dual=True, tol=0.01, max_iter=300, random_state=context.seed)


def _fitted(estimator: Any, x: sparse.csr_array | np.ndarray, y: np.ndarray) -> Coefficients:
    if y.ndim == 2 and not estimator.__sklearn_tags__().classifier_tags.multi_label:
        weights, biases = map(
            np.array, zip(*(_fitted(estimator, x, has) for has in y.T), strict=True)
        )
        return 2 * weights[:, :, 1].T, 2 * biases[:, 1]
    with warnings.catch_warnings(action="ignore"):  # Stopping short of convergence is meant.
        estimator.fit(x, y.astype(int))  # It would write a target of -1 into a mask as True.
    weights, bias = np.atleast_2d(estimator.coef_).T, np.atleast_1d(estimator.intercept_)
    if len(bias) == 1:  # For two classes scikit-learn gives only their difference.
        return weights * [-0.5, 0.5], bias * [-0.5, 0.5]
    return weights, bias


def _counts_by_class(x: sparse.csr_array, y: np.ndarray) -> np.ndarray:
    """Return (features, labels) counts."""
    membership = sparse.csr_array(as_mask(y, y.max() + 1).T).astype(np.float32)
    return np.asarray((membership @ x).toarray().T, np.float64)


def _log_ratios(x: sparse.csr_array, y: np.ndarray, smoothing: float) -> np.ndarray:
    """Return how much likelier each feature is in the texts with each label than in the others."""
    inside = _counts_by_class(x, y)
    outside = x.sum(axis=0, dtype=np.float64)[:, None] - inside
    return np.asarray(_log_shares(inside + smoothing) - _log_shares(outside + smoothing))


def _log_prior(y: np.ndarray) -> np.ndarray:
    """Return the classes' log shares, or each of several labels' log odds."""
    return np.asarray(logit(y.mean(axis=0))) if y.ndim == 2 else _log_shares(np.bincount(y))


def _log_shares(counts: np.ndarray) -> np.ndarray:
    return np.asarray(np.log(counts / counts.sum(axis=0)))
