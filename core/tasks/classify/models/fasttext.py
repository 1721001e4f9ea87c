"""fastText's classifier (Joulin et al. 2017)."""

import numpy as np
from numba import njit
from scipy import sparse

from core.model import Context, Schedule, Step
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.models.linear import Coefficients, LinearClassifier
from core.tasks.classify.options import FastTextOptions


class FastText(LinearClassifier):
    options: FastTextOptions
    weighting = "shares"

    def solve(self, x: sparse.csr_array, y: np.ndarray, context: Context) -> Coefficients:
        rng = np.random.default_rng(context.seed)
        width, epochs = self.options.dimensions, self.options.epochs
        vectors = rng.uniform(-1 / width, 1 / width, (x.shape[1], width)).astype(np.float32)
        head = np.zeros((len(self.labels), width), np.float32)
        has = as_mask(y, len(self.labels))
        schedule, epoch, done = Schedule(epochs, self.options.minutes), 0, 0.0
        while done < 1:
            left = np.linspace(1 - done, max(1 - done - 1 / epochs, 0), len(y))
            rates, order = self.options.learning_rate * left, rng.permutation(len(y))
            loss = _epoch(
                x.indptr, x.indices, x.data, has, y.ndim == 2, order, rates, vectors, head
            )
            done = schedule.done(epoch := epoch + 1)
            context.report(Step(done, loss))
        return vectors @ head.T, np.zeros(len(self.labels))


@njit(cache=True, fastmath=True)
def _epoch(
    starts: np.ndarray,
    features: np.ndarray,
    shares: np.ndarray,
    has: np.ndarray,
    are_independent: bool,
    order: np.ndarray,
    rates: np.ndarray,
    vectors: np.ndarray,
    head: np.ndarray,
) -> float:
    """Take one step of gradient descent for each text, and return the mean loss."""
    labels, width = head.shape
    h, change, p, loss = np.zeros(width), np.zeros(width), np.zeros(labels), 0.0
    for step, text in enumerate(order):
        for d in range(width):
            h[d] = change[d] = 0
        for cell in range(starts[text], starts[text + 1]):
            for d in range(width):
                h[d] += shares[cell] * vectors[features[cell], d]
        largest, total = -1e30, 0.0
        for c in range(labels):
            p[c] = 0
            for d in range(width):
                p[c] += head[c, d] * h[d]
            largest = max(largest, p[c])
        for c in range(labels):
            p[c] = 1 / (1 + np.exp(-max(p[c], -30))) if are_independent else np.exp(p[c] - largest)
            total += p[c]

        for c in range(labels):
            share = p[c] if are_independent else p[c] / total
            if has[text, c] or are_independent:
                loss -= np.log((share if has[text, c] else 1 - share) + 1e-12)
            error = rates[step] * (has[text, c] - share)
            for d in range(width):
                change[d] += error * head[c, d]
                head[c, d] += error * h[d]
        for cell in range(starts[text], starts[text + 1]):
            for d in range(width):
                vectors[features[cell], d] += shares[cell] * change[d]
    return loss / len(order)
