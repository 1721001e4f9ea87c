"""Weighing scores so that the probabilities mean what they say (Guo et al. 2017)."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

_SCALES = np.geomspace(0.02, 50, 69)
_MOST_CELLS = 500_000  # Texts × labels. A few weights need no more.
_WORTH_JOINING = 0.002  # The share of the loss that a further member must remove.


def _targets(y: np.ndarray, labels: int) -> np.ndarray:
    """As in Platt's method they fall short of certainty by 1 / (n + 2), so that a few held-out
    texts, all of them right, do not make a model sure of everything."""
    doubt = 1 / (len(y) + 2)
    return (1 - doubt) * np.eye(labels)[y] + doubt / labels


def fit_scale(scores: np.ndarray, y: np.ndarray) -> float:
    """The inverse temperature with the lowest loss."""
    if not len(y):
        return 1.0
    most = _MOST_CELLS // scores.shape[1]
    scores, targets = scores[:most], _targets(y[:most], scores.shape[1])
    losses = [-(targets * log_softmax(s * scores, axis=1)).sum(axis=1).mean() for s in _SCALES]
    return float(_SCALES[np.argmin(losses)])


def fit_weights(logs: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """For (models, texts, labels) log-probabilities: a weight for each model, and the loss."""
    targets = _targets(y, logs.shape[2])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        blended = log_softmax(np.tensordot(weights, logs, axes=1), axis=1)
        gradient = np.tensordot(logs, np.exp(blended) - targets, axes=2)
        return -(targets * blended).sum() / len(y), gradient / len(y)

    start = np.full(len(logs), 1 / len(logs))
    found = minimize(loss_and_gradient, start, jac=True, bounds=[(0, 3)] * len(logs))
    return found.x, float(found.fun)


def choose_members(logs: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Weights, of which at most `most` are not zero. The model that helps most joins first."""
    if not len(y):
        return (np.arange(len(logs)) >= len(logs) - most) / min(most, len(logs))
    rows = _MOST_CELLS // logs.shape[2]
    logs, y = logs[:, :rows], y[:rows]
    members: list[int] = []
    weights, loss = np.zeros(len(logs)), np.inf
    while len(members) < min(most, len(logs)):
        fits = {
            n: fit_weights(logs[[*members, n]], y) for n in range(len(logs)) if n not in members
        }
        best = min(fits, key=lambda n: fits[n][1])
        if fits[best][1] > (1 - _WORTH_JOINING) * loss:
            break
        members.append(best)
        weights[members], loss = np.maximum(fits[best][0], 1e-3), fits[best][1]
    return weights
