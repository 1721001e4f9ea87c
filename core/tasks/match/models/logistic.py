"""Logistic regression on comparison features, with an L2 penalty towards prior weights."""

from dataclasses import dataclass
from functools import cache
from itertools import repeat
from typing import Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from core.model import State
from core.tasks.match.features.comparison import Comparisons, compare_pairs
from core.tasks.match.features.prior import PRIOR_BIAS, PRIOR_WEIGHTS, catalogue_weights
from core.tasks.match.features.profiling import column_signals
from core.tasks.match.records.parsing import parse_records
from core.tasks.match.records.tables import Tables

_FEWEST_RECORDS = 3  # That have a word, for it to get a weight of its own.

_libraries = cache(ThreadpoolController)


@dataclass(frozen=True)
class DesignMatrix:
    features: np.ndarray  # (pairs, features)
    words: sparse.csr_array  # (pairs, words)

    def __getitem__(self, rows: np.ndarray) -> "DesignMatrix":
        return DesignMatrix(self.features[rows].astype(float), self.words[rows])

    def __add__(self, other: "DesignMatrix") -> "DesignMatrix":
        words = sparse.vstack([self.words, other.words], format="csr")
        return DesignMatrix(np.vstack([self.features, other.features], dtype=float), words)

    def dot(self, weights: np.ndarray) -> np.ndarray:
        bias, dense, of_words = np.split(weights, [1, 1 + self.features.shape[1]])
        return np.asarray(bias + self.features @ dense + self.words @ of_words)

    def transposed_dot(self, errors: np.ndarray) -> np.ndarray:
        return np.concatenate([[errors.sum()], errors @ self.features, errors @ self.words])


@dataclass(frozen=True, eq=False)
class LogisticModel:
    features: list[str]
    words: list[str]  # Each has a weight for being in only one record of a pair.
    weights: np.ndarray  # (1 + features + words,), the bias first.

    @classmethod
    def prior(cls, tables: Tables, *, of_offers: bool = False) -> Self:
        parsed = parse_records(tables)
        known = PRIOR_WEIGHTS | column_signals(tables).weights
        if not of_offers:
            known |= catalogue_weights(tables)
        words = [parsed.words[n] for n in np.flatnonzero(parsed.records_with >= _FEWEST_RECORDS)]
        weights = np.array([PRIOR_BIAS, *known.values(), *[0] * len(words)])
        return cls(list(known), words, weights)

    def design(self, tables: Tables, compared: Comparisons) -> DesignMatrix:
        return DesignMatrix(
            compared.matrix(self.features), compared.differing @ self._words_in(tables)
        )

    def _words_in(self, tables: Tables) -> sparse.csr_array:
        """Return a (the tables' words, the model's words) matrix, with 1 where they are one."""
        numbers = parse_records(tables).numbers
        rows = np.fromiter(map(numbers.get, self.words, repeat(-1)), np.int32, len(self.words))
        places = rows[rows >= 0], np.flatnonzero(rows >= 0).astype(np.int32)
        return sparse.csr_array((np.ones(len(places[0])), places), (len(numbers), len(self.words)))

    def logits(self, design: DesignMatrix) -> np.ndarray:
        return design.dot(self.weights)

    def pair_logits(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        """Return the logits without a design matrix, which would copy every pair's features."""
        compared = compare_pairs(tables, pairs)
        bias, dense, of_words = np.split(self.weights, [1, 1 + len(self.features)])
        of_words = (self._words_in(tables) @ of_words).astype(np.float32)  # As `differing` is.
        by_features = compared.weighted_sum(dict(zip(self.features, dense, strict=True)))
        return np.asarray(bias + by_features + compared.differing @ of_words)

    def refit(
        self,
        design: DesignMatrix,
        targets: np.ndarray,
        sample_weight: np.ndarray,
        prior: "LogisticModel",
        penalties: tuple[float, float],
        offsets: np.ndarray | float = 0,
    ) -> "LogisticModel":
        """Minimise cross-entropy + ½ penalty × (weight − prior)², with one penalty for features and
        one for words. scikit-learn takes neither a prior nor `offsets` to add to the logits."""
        penalty = np.repeat([1.0, *penalties], [1, len(self.features), len(self.words)])
        # Centred and scaled by each weight's curvature, so that a few steps are enough.
        spread = expit(logits := self.logits(design)) * expit(-logits) * sample_weight + 1e-4
        centre = spread @ design.features / spread.sum()
        curvature = [spread.sum()], spread @ (design.features - centre) ** 2, spread @ design.words
        scale = 1 / np.sqrt(np.concatenate(curvature) + penalty)

        def weights_at(step: np.ndarray) -> np.ndarray:
            change = step * scale
            change[0] -= centre @ change[1 : 1 + len(centre)]
            return np.asarray(self.weights + change)

        def loss(step: np.ndarray) -> tuple[float, np.ndarray]:
            weights = weights_at(step)
            z, drift = design.dot(weights) + offsets, weights - prior.weights
            softplus = np.maximum(z, 0) + np.log(1 + np.exp(-np.abs(z)))  # As logaddexp, but quick.
            errors = np.exp(z - softplus) - targets
            gradient = design.transposed_dot(sample_weight * errors) + penalty * drift
            gradient[1 : 1 + len(centre)] -= centre * gradient[0]
            cross_entropy = sample_weight @ (softplus - targets * z)
            return cross_entropy + penalty @ drift**2 / 2, gradient * scale

        with _libraries().limit(
            limits=1, user_api="blas"
        ):  # NumPy's and SciPy's threads would fight.
            found = minimize(loss, 0 * scale, jac=True, method="L-BFGS-B", options={"maxiter": 25})
        return LogisticModel(self.features, self.words, weights_at(found.x))

    def state(self, name: str) -> State:
        strings = {f"{name} features": self.features, f"{name} words": self.words}
        return State({name: self.weights}, strings)

    @classmethod
    def restore(cls, state: State, name: str) -> Self:
        strings = state.strings
        return cls(strings[f"{name} features"], strings[f"{name} words"], state.arrays[name])
