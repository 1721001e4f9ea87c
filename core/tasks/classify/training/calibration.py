"""Temperature scaling (Guo et al. 2017) and a blend's weights, both fitted on held-out texts."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

UNSEEN = -30.0  # The log-probability of a label that a fold had no example of.

_SCALES = np.geomspace(0.02, 50, 69)
_MOST_CELLS = 500_000  # Texts × labels. A few weights need no more.
_WORTH_JOINING = 0.002  # The share of the loss that a further member must remove.


def _targets(y: np.ndarray, labels: int) -> np.ndarray:
    """Return targets that fall short of certainty by 1 / (n + 2), as in Platt's method, so that a
    few held-out texts, all of them right, do not make a model sure of everything."""
    doubt = 1 / (len(y) + 2)
    return (1 - doubt) * np.eye(labels)[y] + doubt / labels


def fit_inverse_temperature(scores: np.ndarray, y: np.ndarray) -> float:
    if not len(y):
        return 1.0
    most = _MOST_CELLS // scores.shape[1]
    scores, targets = scores[:most], _targets(y[:most], scores.shape[1])
    losses = [-(targets * log_softmax(s * scores, axis=1)).sum(axis=1).mean() for s in _SCALES]
    return float(_SCALES[np.argmin(losses)])


def calibrate(logs: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Return the calibrated log-probabilities, and the inverse temperature that gave them."""
    is_unseen = logs == UNSEEN
    is_fair = ~is_unseen[np.arange(len(y)), y]  # An unseen label teaches nothing about confidence.
    floored = np.where(is_unseen, np.where(is_unseen, 0, logs).min(axis=1, keepdims=True), logs)
    scale = fit_inverse_temperature(floored[is_fair], y[is_fair])
    scaled = log_softmax(np.where(is_unseen, -np.inf, scale * logs), axis=1)
    return np.where(is_unseen, UNSEEN, scaled), scale


def fit_weights(logs: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, float]:
    """Return a weight for each model of the (models, texts, labels) `logs`, and the loss."""
    targets = _targets(y, logs.shape[2])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        blended = log_softmax(np.tensordot(weights, logs, axes=1), axis=1)
        gradient = np.tensordot(logs, np.exp(blended) - targets, axes=2)
        return -(targets * blended).sum() / len(y), gradient / len(y)

    start = np.full(len(logs), 1 / len(logs))
    found = minimize(loss_and_gradient, start, jac=True, bounds=[(0, 3)] * len(logs))
    return found.x, float(found.fun)


def choose_members(logs: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Return each model's weight. Up to `most` join, the one that helps most first."""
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
