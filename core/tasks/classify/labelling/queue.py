"""The order in which to label texts, such that any first part of it is a good choice."""

import heapq
from collections.abc import Iterable, Iterator
from itertools import chain, count, zip_longest

import numpy as np

from core.tasks.classify.labelling.audit import ONE_IN
from core.tasks.classify.labelling.learning import similarity

_CANDIDATES, _MOST_COVERING = 3_000, 3_000


def most_useful(
    vectors: np.ndarray,
    probabilities: np.ndarray,
    open_rows: np.ndarray,
    done: np.ndarray,
    seed: int,
) -> Iterator[int]:
    """Yield the open rows, each time the one that best stands for texts unlike any `done` so far.

    This is greedy facility location (Wei et al. 2015). A doubtful text counts up to twice, and no
    more: a model that starts from names is often sure and wrong, and only a label can show that.
    """
    shuffled = np.random.default_rng(seed).permutation(open_rows)
    rows = shuffled[:_CANDIDATES]
    second, first = np.partition(probabilities[rows], -2, axis=1)[:, -2:].T
    weights, kernel = 2 - (first - second), similarity(vectors[rows], vectors[rows])
    cover = similarity(vectors[rows], vectors[done[-_MOST_COVERING:]]).max(axis=1, initial=0)

    def gain(place: int) -> float:
        return float(np.maximum(kernel[place] - cover, 0) @ weights)

    # Gains only fall, so one that still leads when computed anew is the best (Minoux 1978).
    heap = sorted((-gain(place), place) for place in range(len(rows)))
    while heap:
        _, place = heapq.heappop(heap)
        if (now := gain(place)) < (-heap[0][0] if heap else 0):
            heapq.heappush(heap, (-now, place))
        else:
            cover = np.maximum(cover, kernel[place])
            yield int(rows[place])
    yield from shuffled[_CANDIDATES:].tolist()


def dealt(
    useful: Iterable[str], returned: Iterable[str], audit: Iterable[str], start: int
) -> Iterator[str]:
    """Mix the texts that a split has sent back, and the audit's, among the most useful.
    `start` is the number of texts that were dealt before."""
    others, drawn = filter(None, chain.from_iterable(zip_longest(returned, useful))), iter(audit)
    for place in count(start + 1):
        first, second = (others, drawn) if place % ONE_IN else (drawn, others)
        if (key := next(first, None) or next(second, None)) is None:
            return
        yield key
