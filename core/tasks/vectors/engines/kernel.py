"""word2vec's inner loops on the CPU: one for negative sampling, and one for a tree of softmaxes.

Threads share the two matrices without locks (Hogwild). The words of a window are scored against its
real word and its noise words before any of those changes (Ji et al. 2016), so no dot product waits
for another, and an output row is written once for them all. Rows are padded to whole cache
lines, and fetched a few windows ahead.
"""

import numpy as np
from numba import njit

from core.tasks.vectors.corpus import TEXT_END
from core.tasks.vectors.engines.simd import (
    WIDTH,
    Lanes,
    broadcast,
    clip,
    load,
    prefetch,
    reduce_sum,
    six_sums,
    store,
)

GROUP = 6
_AHEAD = 3
# The words that learn at once, times the rate and the longest window: by default two at first, and
# more as the rate falls. Five times as many cost a point of analogies, and more can diverge.
_LONGEST_STEP = 1.01
_MEASURE_EVERY = 32  # The loss needs logarithms, so it is taken on a sample of windows.
LINE = 16  # Floats in a cache line.
_EDGE = 12.0  # Past this score, the sigmoid is flat.

# Without numba's runtime nothing can be allocated, but no array's references are counted either.
compiled = njit(nogil=True, fastmath=True, error_model="numpy", _nrt=False, cache=True)
inlined = njit(nogil=True, fastmath=True, error_model="numpy", _nrt=False, forceinline=True)


@compiled
def redirect(rows: np.ndarray, common: int, first: int) -> None:
    for n in range(len(rows)):
        rows[n] += first * (0 <= rows[n] < common)


@inlined
def _sigmoid(scores: Lanes) -> Lanes:
    """Return σ within 0.0002, by exp(−x) ≈ (1 + y + y²/2)³² with y = −x/32."""
    one = broadcast(1)
    y = clip(scores, broadcast(-_EDGE), broadcast(_EDGE)) * broadcast(-1 / 32)
    power = one + y * (one + y * broadcast(0.5))
    for _ in range(5):
        power = power * power
    return one / (one + power)


@inlined
def _learn(
    source: np.ndarray,
    sink: np.ndarray,
    rows: np.ndarray,
    count: int,
    outputs: np.ndarray,
    targets: np.ndarray,
    g: np.ndarray,
    dimensions: int,
) -> None:
    """Take a step for H = source[rows[:count]] on U = outputs[targets], and add H's to `sink`.

    G = rates · (labels − σ(H Uᵀ)), then H += G U and U += Gᵀ H. The last two rows of `g` hold the
    targets' rates and labels, and the others take G. Six more targets follow, to be fetched.
    """
    t0, t1, t2, t3, t4, t5 = targets[0], targets[1], targets[2], targets[3], targets[4], targets[5]
    for n in range(count):
        row = rows[n]
        d0 = d1 = d2 = d3 = d4 = d5 = broadcast(0)
        for column in range(0, dimensions, WIDTH):
            h = load(source, row, column)
            d0 += h * load(outputs, t0, column)
            d1 += h * load(outputs, t1, column)
            d2 += h * load(outputs, t2, column)
            d3 += h * load(outputs, t3, column)
            d4 += h * load(outputs, t4, column)
            d5 += h * load(outputs, t5, column)
        store(g, n, 0, six_sums(d0, d1, d2, d3, d4, d5))
    rates, labels = load(g, len(g) - 2, 0), load(g, len(g) - 1, 0)
    for n in range(count):
        store(g, n, 0, rates * (labels - _sigmoid(load(g, n, 0))))

    for column in range(0, dimensions, WIDTH):
        for place in range(GROUP):  # Spread out, so that they arrive during the arithmetic.
            prefetch(outputs, targets[GROUP + place], column)
        u0, u1, u2 = load(outputs, t0, column), load(outputs, t1, column), load(outputs, t2, column)
        u3, u4, u5 = load(outputs, t3, column), load(outputs, t4, column), load(outputs, t5, column)
        d0 = d1 = d2 = d3 = d4 = d5 = broadcast(0)
        for n in range(count):
            row = rows[n]
            h, total = load(source, row, column), load(sink, row, column)
            g0, g1, g2 = broadcast(g[n, 0]), broadcast(g[n, 1]), broadcast(g[n, 2])
            g3, g4, g5 = broadcast(g[n, 3]), broadcast(g[n, 4]), broadcast(g[n, 5])
            d0, total = d0 + g0 * h, total + g0 * u0
            d1, total = d1 + g1 * h, total + g1 * u1
            d2, total = d2 + g2 * h, total + g2 * u2
            d3, total = d3 + g3 * h, total + g3 * u3
            d4, total = d4 + g4 * h, total + g4 * u4
            d5, total = d5 + g5 * h, total + g5 * u5
            store(sink, row, column, total)
        # Last to first, so that an idle place, which repeats the real word, undoes nothing. A word
        # that is drawn twice moves once: in a small vocabulary the sum would overshoot.
        store(outputs, t5, column, u5 + d5)
        store(outputs, t4, column, u4 + d4)
        store(outputs, t3, column, u3 + d3)
        store(outputs, t2, column, u2 + d2)
        store(outputs, t1, column, u1 + d1)
        store(outputs, t0, column, u0 + d0)


@inlined
def _loss(source: np.ndarray, row: int, outputs: np.ndarray, word: int, noise: np.ndarray) -> float:
    loss = np.logaddexp(0.0, -_dot(source, row, outputs, word))
    for target in noise:
        if target != word:
            loss += np.logaddexp(0.0, _dot(source, row, outputs, target))
    return float(loss)


@inlined
def _dot(left: np.ndarray, left_row: int, right: np.ndarray, right_row: int) -> float:
    products = broadcast(0)
    for column in range(0, left.shape[1], WIDTH):
        products += load(left, left_row, column) * load(right, right_row, column)
    return reduce_sum(products)


@inlined
def _add_row(
    sink: np.ndarray, sink_row: int, source: np.ndarray, source_row: int, scale: float
) -> None:
    for column in range(0, sink.shape[1], WIDTH):
        added = broadcast(scale) * load(source, source_row, column)
        store(sink, sink_row, column, load(sink, sink_row, column) + added)


@inlined
def _fetch(matrix: np.ndarray, row: int) -> None:
    for column in range(0, matrix.shape[1], LINE):
        prefetch(matrix, row, column)


@inlined
def _window_of(words: np.ndarray, centre: int, reach: int) -> tuple[int, int]:
    """Return a window's first and last places within its text. An end mark has only itself."""
    left = right = centre
    if words[centre] != TEXT_END:
        while left > max(centre - reach, 0) and words[left - 1] != TEXT_END:
            left -= 1
        while right < min(centre + reach, len(words) - 1) and words[right + 1] != TEXT_END:
            right += 1
    return left, right


@inlined
def _target(words: np.ndarray, noise: np.ndarray, centre: int, k: int) -> int:
    """Return a window's kth noise word. Its real word stands first, and in any idle place."""
    return noise[centre, k - 1] if 0 < k <= noise.shape[1] else max(words[centre], 0)


@compiled
def negative_sampling(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    contexts: np.ndarray,
    targets: np.ndarray,
    g: np.ndarray,
    words: np.ndarray,
    reach: np.ndarray,
    noise: np.ndarray,
    dimensions: int,
    rate: float,
    averaged: bool,
) -> tuple[float, int]:
    negatives, loss, predictions = noise.shape[1], 0.0, 0
    longest = len(contexts) - 1
    at_once = int(min(max(_LONGEST_STEP / (max(rate, 1e-9) * longest), 1), longest))
    mean, change, only_row = scratch[:1], scratch[1:], contexts[-1:]
    for centre in range(len(words)):
        ahead = min(centre + _AHEAD, len(words) - 1)
        _fetch(inputs, max(words[min(ahead + 5, len(words) - 1)], 0))
        word, (left, right) = words[centre], _window_of(words, centre, reach[centre])
        count = right - left
        if count == 0:
            continue
        for n in range(count):
            contexts[n] = words[left + n + (left + n >= centre)]

        source, sink, rows, learners = inputs, inputs, contexts, count
        if averaged:
            source, sink, rows, learners = mean, change, only_row, 1
            for column in range(0, dimensions, WIDTH):
                total = broadcast(0)
                for n in range(count):
                    total += load(inputs, contexts[n], column)
                store(mean, 0, column, total * broadcast(1 / count))
                store(change, 0, column, broadcast(0))
        if centre % _MEASURE_EVERY == 0:
            loss += _loss(source, rows[0], outputs, word, noise[centre])
            predictions += 1

        for first in range(0, 1 + negatives, GROUP):
            for place in range(GROUP):
                k = first + place
                targets[place] = _target(words, noise, centre, k)
                targets[GROUP + place] = _target(words, noise, ahead, k)
                g[-2, place] = rate if k == 0 or targets[place] != word else 0
            g[-1, 0] = first == 0
            for n in range(0, learners, at_once):
                some = min(at_once, learners - n)
                _learn(source, sink, rows[n:], some, outputs, targets, g, dimensions)
        if averaged:
            for column in range(0, dimensions, WIDTH):
                step = load(change, 0, column)
                for n in range(count):
                    store(inputs, contexts[n], column, load(inputs, contexts[n], column) + step)
    return loss, predictions


@inlined
def _node_softmax(
    scratch: np.ndarray,
    outputs: np.ndarray,
    first: int,
    rows: int,
    child: int,
    odds: np.ndarray,
    rate: float,
) -> float:
    """Update one node for h = scratch[0], add h's update to scratch[1], and return p(child)."""
    largest = np.float32(0)
    for n in range(rows):
        odds[n] = _dot(scratch, 0, outputs, first + n)
        largest = max(largest, odds[n])
    odds[rows], whole = 0, np.float32(0)
    for n in range(rows + 1):
        odds[n] = np.exp(odds[n] - largest)
        whole += odds[n]
    for n in range(rows):
        g = broadcast(rate * (np.float32(n == child) - odds[n] / whole))
        for column in range(0, outputs.shape[1], WIDTH):
            u = load(outputs, first + n, column)
            store(scratch, 1, column, load(scratch, 1, column) + g * u)
            store(outputs, first + n, column, u + g * load(scratch, 0, column))
    return odds[child] / whole


@compiled
def tree_softmax(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    odds: np.ndarray,
    words: np.ndarray,
    reach: np.ndarray,
    starts: np.ndarray,
    branches: np.ndarray,
    rate: float,
    averaged: bool,
) -> tuple[float, int]:
    loss, predictions = 0.0, 0
    for centre, word in enumerate(words):
        left, right = _window_of(words, centre, reach[centre])
        group = right - left + 1 if averaged else 1  # Words that predict together.
        for low in range(left, right + 1, group):
            if low == centre and group == 1:
                continue
            scratch[:] = 0
            for near in range(low, low + group):
                if near != centre:
                    _add_row(scratch, 0, inputs, words[near], 1 / max(group - 1, 1))
            p = 1.0
            for step in range(starts[word], starts[word + 1]):
                first, rows, child = branches[step, 0], branches[step, 1], branches[step, 2]
                p *= _node_softmax(scratch, outputs, first, rows, child, odds, rate)
            for near in range(low, low + group):
                if near != centre:
                    _add_row(inputs, words[near], scratch, 1, 1.0)
            loss, predictions = loss - np.log(p + 1e-30), predictions + 1
    return loss, predictions
