"""Metrics, their intervals and a paired test. Repeats of a text count as one piece of evidence."""

import numpy as np
from scipy import sparse
from scipy.special import bdtr

from core.maths.intervals import wilson_interval

_RESAMPLES = 400


def metrics(y: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    if not len(y):
        return {}
    _, groups, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    accuracy = float((y == predicted).mean())
    low, high = wilson_interval(accuracy, round(len(y) ** 2 / (sizes**2).sum()))  # Kish's size

    def tally(labels: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
        shape = (max(y.max(), predicted.max()) + 1, len(sizes))
        return sparse.csr_array((weights.astype(float), (labels, groups)), shape)

    right = tally(y, y == predicted)
    involved = tally(y, np.ones(len(y))) + tally(predicted, np.ones(len(y)))

    def macro_f1(weights: np.ndarray) -> float:
        total = involved @ weights
        return float(np.mean(2 * (right @ weights)[total > 0] / total[total > 0]))

    rng = np.random.default_rng(0)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    resampled = [macro_f1(np.bincount(drawn, minlength=len(sizes))) for drawn in draws]
    f1 = macro_f1(np.ones(len(sizes)))
    return {
        "accuracy": accuracy,
        "accuracy_low": low,
        "accuracy_high": high,
        "macro_f1": f1,
        "macro_f1_low": min(f1, float(np.quantile(resampled, 0.025))),
        "macro_f1_high": max(f1, float(np.quantile(resampled, 0.975))),
    }


def mcnemar_p(is_right: np.ndarray, other_is_right: np.ndarray, groups: np.ndarray) -> float:
    """Return McNemar's exact p: the chance of so large a lead between two equally good models."""
    leads = np.bincount(groups, is_right.astype(float) - other_is_right)
    wins, losses = int((leads > 0).sum()), int((leads < 0).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
