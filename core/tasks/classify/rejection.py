"""Telling when a text is of none of the classes."""

from typing import NamedTuple

import numpy as np
import pandas as pd

_FEWEST = 30  # Right answers, from which to tell what is usual.
MANY_CLASSES = 10
_GIVEN_UP = 0.01  # The share of its right answers that a model loses where strangers are likely.
_DEVIATIONS, _LEAST_DEVIATION = 3, 0.02
_FEWEST_IN_A_CATCH_ALL, _UNFAMILIAR = 5, 0.05


class Rejection(NamedTuple):
    """A text gets no label if its familiarity, plus `weight` times the log odds of its likeliest
    class, is under the `threshold`."""

    threshold: float = -np.inf
    weight: float = 0.0

    def rejects(self, logits: np.ndarray, familiarity: np.ndarray) -> np.ndarray:
        return np.asarray(familiarity + self.weight * _log_odds(logits) < self.threshold)


def fit_rejection(
    logits: np.ndarray,
    familiarity: np.ndarray,
    is_right: np.ndarray,
    classes: np.ndarray,
    *,
    are_broad: bool,
) -> Rejection:
    """Set the threshold by held-out texts, according to how likely it is that strangers will come.

    A class whose own texts are mostly unfamiliar is a catch-all, and shows that they do. Many
    narrow classes leave room for them. Few classes, and labels that `are_broad`, such as ratings,
    are meant to cover every text, so only one that is far from all the others is refused.
    """
    is_read = np.isfinite(familiarity)
    if len(usual := familiarity[is_right & is_read]) < _FEWEST:
        return Rejection()
    by_class = pd.Series(familiarity[is_read]).groupby(classes[is_read]).agg(["median", "size"])
    if len(by_class) >= MANY_CLASSES and not are_broad:
        # Among many classes, a stranger also leaves the model torn. Both signs count alike.
        odds = _log_odds(logits[is_right & is_read])
        weight = float(max(usual.std(), _LEAST_DEVIATION) / max(odds.std(), 1))
        return Rejection(_lowest(usual + weight * odds, _GIVEN_UP), weight)
    typical = by_class["median"][by_class["size"] >= _FEWEST_IN_A_CATCH_ALL]
    if not are_broad and (typical < np.quantile(usual, _UNFAMILIAR)).any():
        return Rejection(_lowest(usual, _GIVEN_UP))
    low, middle = np.quantile(usual, [0.16, 0.5])  # One deviation apart, if they are normal.
    at_most = np.sort(usual)[max(1, len(usual) // 500)]  # One odd text must not set the threshold.
    return Rejection(float(min(middle - _DEVIATIONS * (middle - low), at_most)))


def _lowest(values: np.ndarray, share: float) -> float:
    return float(np.quantile(values, share, method="lower"))


def _log_odds(log_probabilities: np.ndarray) -> np.ndarray:
    top = log_probabilities.max(axis=1).clip(max=-1e-6)
    return np.asarray(top - np.log(-np.expm1(top)))
