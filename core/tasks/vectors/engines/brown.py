"""Brown's word classes: those for which a word's class best predicts the next word's.

They are found by exchange (Martin et al. 1998): each word in turn moves to the class that most
raises Σ N(c, c′) ln N(c, c′) − 2 Σ N(c) ln N(c).
"""

import numpy as np
from numba import njit
from scipy import sparse

_ROUNDS = 4


def brown_clusters(bigrams: sparse.csr_array, count: int) -> np.ndarray:
    """Return each word's class. `bigrams[a, b]` counts b after a, with frequent words first."""
    bigrams = sparse.csr_array(bigrams - sparse.diags_array(bigrams.diagonal()), dtype=np.float64)
    words = np.arange(bigrams.shape[0])
    classes = words % count
    members = sparse.csr_array((np.ones(len(words)), (words, classes)), (len(words), count))
    between, before = (members.T @ bigrams @ members).toarray(), bigrams.T.tocsr()
    sides = [
        (side.indptr.astype(int), side.indices.astype(int), side.data) for side in (bigrams, before)
    ]
    for _ in range(_ROUNDS):
        _exchange(*sides[0], *sides[1], classes, between)
    return classes


@njit(cache=True, fastmath=True)
def _gain(count: float, added: float) -> float:
    return (count + added) * np.log(count + added + 1e-9) - count * np.log(count + 1e-9)


@njit(cache=True, fastmath=True)
def _exchange(
    starts: np.ndarray,
    followers: np.ndarray,
    follow_counts: np.ndarray,
    starts_before: np.ndarray,
    leaders: np.ndarray,
    lead_counts: np.ndarray,
    classes: np.ndarray,
    between: np.ndarray,
) -> None:
    count = len(between)
    as_first, as_second = between.sum(axis=1), between.sum(axis=0)
    for word in range(len(classes)):
        after, before = np.zeros(count), np.zeros(count)
        for n in range(starts[word], starts[word + 1]):
            after[classes[followers[n]]] += follow_counts[n]
        for n in range(starts_before[word], starts_before[word + 1]):
            before[classes[leaders[n]]] += lead_counts[n]
        leads, follows, adjacent = after.sum(), before.sum(), np.flatnonzero(after + before)

        for sign in (-1, 1):  # Out of its class, and then into the best.
            if sign == 1:
                best = -1e300
                for c in range(count):
                    gain = _gain(between[c, c], after[c] + before[c])
                    gain -= _gain(as_first[c], leads) + _gain(as_second[c], follows)
                    for k in adjacent:
                        if k != c:
                            gain += _gain(between[c, k], after[k]) + _gain(between[k, c], before[k])
                    if gain > best:
                        best, classes[word] = gain, c
            c = classes[word]
            for k in adjacent:
                between[c, k] += sign * after[k]
                between[k, c] += sign * before[k]
            as_first[c] += sign * leads
            as_second[c] += sign * follows
