"""Estimating the classes' true shares of a file from a model's answers and its known errors.

This is adjusted counting (Forman 2008): the counts are what the true shares would give after the
confusions seen on held-out texts, so those equations are solved for the true shares.
"""

import numpy as np
from scipy.optimize import nnls

_RESAMPLES = 100
_LEAST_SIGNAL = 0.1  # How much more often a label must be given when it is true than when not.


class Quantifier:
    def __init__(self, truth: np.ndarray, given: np.ndarray, *, are_sets: bool) -> None:
        """Take (texts, labels) masks of held-out texts' true and given labels."""
        self.truth, self.given, self.are_sets = (
            truth.astype(np.float32),
            given.astype(np.float32),
            are_sets,
        )

    def shares(self, counted: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Correct the shares of texts given each label. `weights` are for the held-out texts."""
        weights = np.ones(len(self.truth), np.float32) if weights is None else weights
        sizes, count = weights @ self.truth, len(counted)
        # Each class gets one more text, labelled rightly, in case none of it was held out.
        rates = ((self.truth.T * weights) @ self.given + np.eye(count)) / (sizes + 1)[:, None]
        if self.are_sets:
            hits = rates.diagonal()
            false_alarms = weights @ (self.given * (1 - self.truth)) / (weights.sum() - sizes + 1)
            signal = hits - false_alarms
            adjusted = (counted - false_alarms) / signal.clip(_LEAST_SIGNAL)
            return np.asarray(np.where(signal < _LEAST_SIGNAL, counted, adjusted).clip(0, 1))
        solved = nnls(rates.T, counted)[0]
        return np.asarray(solved * counted.sum() / max(solved.sum(), 1e-12))

    def interval(self, counted: np.ndarray, texts: int) -> np.ndarray:
        """Return (2, labels) 95% bounds, allowing for chance in the file and in the errors."""
        rng, held_out = np.random.default_rng(0), len(self.truth)
        draws = [
            self.shares(
                rng.binomial(texts, counted.clip(0, 1)) / max(texts, 1),
                rng.poisson(size=held_out).astype(np.float32),
            )
            for _ in range(_RESAMPLES)
        ]
        return np.asarray(np.quantile(draws, [0.025, 0.975], axis=0))
