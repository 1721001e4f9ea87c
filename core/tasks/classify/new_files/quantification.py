"""Estimating the classes' true shares of a file from a model's answers and its known errors.

This is adjusted counting (Forman 2008): the counts are what the true shares would give after the
confusions seen on held-out texts, so those equations are solved for the true shares.
"""

import numpy as np
import scipy

_RESAMPLES = 100
_PULL = 0.03  # Towards the counted shares, which stand for a label that the model cannot find.


class Quantifier:
    def __init__(self, truth: np.ndarray, given: np.ndarray, *, are_sets: bool) -> None:
        """Take (texts, labels) masks of held-out texts' true and given labels."""
        # One of several labels may also be given for no cause, which a column of ones stands for.
        self.truth = np.column_stack([truth, np.full(len(truth), are_sets)]).astype(np.float32)
        self.given, self.are_sets = given.astype(np.float32), are_sets

    def shares(self, counted: np.ndarray, weights: np.ndarray | None = None) -> np.ndarray:
        """Correct the shares of texts given each label. `weights` are for the held-out texts."""
        weighted, count = self.truth.T if weights is None else self.truth.T * weights, len(counted)
        # How often each label is given because of each true one. Each class gets one more text,
        # labelled rightly, in case none of it was held out.
        rates = np.linalg.solve(
            weighted @ self.truth + np.eye(count + 1),
            weighted @ self.given + np.eye(count + 1, count),
        )
        equations = np.vstack([rates[:-1].T, _PULL * np.eye(count)])
        solved = scipy.optimize.nnls(equations, np.append(counted - rates[-1], _PULL * counted))[0]
        if self.are_sets:
            return np.asarray(solved.clip(max=1))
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
