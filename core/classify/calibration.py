"""Turning scores into probabilities that mean what they say (Guo et al. 2017)."""

import numpy as np
from scipy.special import log_softmax

_SCALES = np.geomspace(0.02, 20, 61)


def fit_scale(scores: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The inverse temperature with the lowest held-out loss, and that loss.

    As in Platt's method the targets fall short of certainty by 1 / (n + 2), so that a few
    held-out texts, all of them right, do not make the model sure of everything.
    """
    if not len(labels):
        return 1.0, 0.0
    doubt = 1 / (len(labels) + 2)

    def loss(scale: float) -> float:
        logs = log_softmax(scale * scores, axis=1)
        return float(
            -(1 - doubt) * logs[np.arange(len(labels)), labels].mean() - doubt * logs.mean()
        )

    best = min(_SCALES, key=loss)
    return float(best), loss(best)
