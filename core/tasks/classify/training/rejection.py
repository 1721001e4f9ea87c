"""Choosing how unfamiliar a text must be to get no label."""

import numpy as np
import pandas as pd

_FEWEST = 30  # Right answers, from which to tell what is usual.
_MANY_CLASSES = 10
# The shares of its right answers that a model gives up.
_WITH_A_CATCH_ALL, _WITH_MANY_CLASSES = 0.02, 0.01
_DEVIATIONS = 3.5
_FEWEST_IN_A_CATCH_ALL, _UNFAMILIAR = 5, 0.05


def least_familiarity(
    familiarity: np.ndarray, is_right: np.ndarray, classes: np.ndarray, *, are_broad: bool
) -> float:
    """Set the threshold by held-out texts, according to how likely it is that strangers will come.

    A class whose own texts are mostly unfamiliar is a catch-all, and shows that they do. Many
    narrow classes leave room for them. Few classes, and labels that `are_broad`, such as ratings,
    are meant to cover every text, so only one that is far from all the others is refused.
    """
    is_read = np.isfinite(familiarity)
    if len(usual := familiarity[is_right & is_read]) < _FEWEST:
        return -np.inf
    by_class = pd.Series(familiarity[is_read]).groupby(classes[is_read]).agg(["median", "size"])
    typical = by_class["median"][by_class["size"] >= _FEWEST_IN_A_CATCH_ALL]
    if (typical < np.quantile(usual, _UNFAMILIAR)).any():
        return float(np.quantile(usual, _WITH_A_CATCH_ALL, method="lower"))
    if len(by_class) >= _MANY_CLASSES and not are_broad:
        return float(np.quantile(usual, _WITH_MANY_CLASSES, method="lower"))
    low, middle = np.quantile(usual, [0.16, 0.5])  # One deviation apart, if they are normal.
    return float(min(middle - _DEVIATIONS * (middle - low), np.quantile(usual, 0.002)))
