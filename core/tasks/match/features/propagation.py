"""The sweeps of belief propagation between pairs and their records, compiled."""

import numpy as np
from numba import njit

_SWEEPS = 20
_LARGEST_PRODUCT = 1e200  # Past it a record is as claimed as can be, and the next would overflow.


@njit(cache=True, nogil=True, error_model="numpy")
def messages_to_pairs(
    records: np.ndarray, odds: np.ndarray, priors: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return (2, pairs) factors on the pairs' odds from their left and right `records`, and the
    claims on those records from which the factors came. They multiply, so no logarithm is taken."""
    messages, claims = np.ones((2, len(odds))), np.zeros((2, len(odds)))
    products = np.ones(size)
    for _ in range(_SWEEPS):
        for side in range(2):
            first, further = priors[side, 0], priors[side, 1]
            products[:] = 1
            for pair in range(len(odds)):
                claims[side, pair] = claim = further * odds[pair] * messages[1 - side, pair]
                record = records[side, pair]
                products[record] = min(products[record] * (1 + claim), _LARGEST_PRODUCT)
            for pair in range(len(odds)):
                own, whole = 1 + claims[side, pair], products[records[side, pair]]
                messages[side, pair] = whole / (own * (1 / first) + (whole - own) * (1 / further))
    return messages, claims
