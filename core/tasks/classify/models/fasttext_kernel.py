"""fastText's inner loop. It lies apart, so that asking a trained model need not import numba."""

import numpy as np
from numba import njit


@njit(cache=True, fastmath=True)
def train_epoch(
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
    h, change = np.zeros(width, vectors.dtype), np.zeros(width, vectors.dtype)
    p, loss = np.zeros(labels), 0.0
    for step, text in enumerate(order):
        for d in range(width):
            h[d] = change[d] = 0
        for cell in range(starts[text], starts[text + 1]):
            share, vector = shares[cell], vectors[features[cell]]
            for d in range(width):
                h[d] += share * vector[d]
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
            chance = p[c] if are_independent else p[c] / total
            if has[text, c] or are_independent:
                loss -= np.log((chance if has[text, c] else 1 - chance) + 1e-12)
            error = rates[step] * (has[text, c] - chance)
            for d in range(width):
                change[d] += error * head[c, d]
                head[c, d] += error * h[d]
        for cell in range(starts[text], starts[text + 1]):
            share, vector = shares[cell], vectors[features[cell]]
            for d in range(width):
                vector[d] += share * change[d]
    return loss / len(order)
