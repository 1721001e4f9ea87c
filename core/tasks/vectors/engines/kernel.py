"""word2vec's inner loops on the CPU: one for negative sampling, and one for a tree of softmaxes.

Threads share the two matrices without locks (Hogwild). A window's real word and its noise words
are scored six at a time: one pass over a row takes six dot products, and a second pass makes all
seven updates. Rows are padded to whole cache lines, and fetched a few windows ahead.
"""

import numpy as np
from numba import njit

from core.tasks.vectors.corpus import TEXT_END
from core.tasks.vectors.engines.simd import WIDTH, broadcast, load, prefetch, reduce_sum, store
from core.tasks.vectors.engines.trees import Tree
from core.tasks.vectors.engines.windows import Windows

_GROUP = 6
_AHEAD = 3
_MEASURE_EVERY = 32  # The loss needs logarithms, so it is taken on a sample of windows.
_STEPS, _EDGE = 1024, 8.0
_SIGMOID = (1 / (1 + np.exp(-np.linspace(-_EDGE, _EDGE, _STEPS + 1)))).astype(np.float32)

compiled = njit(nogil=True, fastmath=True, cache=True, error_model="numpy")
inlined = njit(nogil=True, fastmath=True, error_model="numpy", inline="always")


class KernelEngine:
    def __init__(self, start: np.ndarray, tree: Tree | None, *, averaged: bool) -> None:
        words, self._dimensions = start.shape
        self._tree, self._averaged = tree, averaged
        self._inputs = _aligned_zeros(words, self._dimensions)
        self._inputs[:, : self._dimensions] = start
        self._outputs = _aligned_zeros(words, self._dimensions)

    def update(self, windows: Windows, rate: float) -> tuple[float, int]:
        matrices = self._inputs, self._outputs, _aligned_zeros(2, self._dimensions)
        if self._tree is None:
            return _negative_sampling(*matrices, *windows, rate, self._averaged)
        return _tree_softmax(*matrices, *windows[:2], *self._tree, rate, self._averaged)

    def vectors(self) -> np.ndarray:
        return self._inputs[:, : self._dimensions]


def _aligned_zeros(rows: int, dimensions: int) -> np.ndarray:
    """Make a matrix of zeros in which each row starts on a cache line."""
    width = -(-dimensions // WIDTH) * WIDTH
    memory = np.zeros((rows + 1) * width, np.float32)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    return memory[skip:][: rows * width].reshape(rows, width)


@inlined
def _sigmoid(score: float) -> float:
    place = min(max(score, -_EDGE), _EDGE) * (_STEPS / (2 * _EDGE)) + (_STEPS / 2 + 0.5)
    return _SIGMOID[np.uint32(place)]


@inlined
def _predict(
    source: np.ndarray,
    source_row: int,
    sink: np.ndarray,
    sink_row: int,
    outputs: np.ndarray,
    targets: np.ndarray,
    rates: np.ndarray,
    first: int,
) -> None:
    """Take one step for h = source[source_row] on six targets, and add h's update to `sink`.

    For a target u with label y: g = rate · (y − σ(u·h)), then u += g·h and h += g·u.
    """
    t0, t1, t2 = targets[first], targets[first + 1], targets[first + 2]
    t3, t4, t5 = targets[first + 3], targets[first + 4], targets[first + 5]
    d0 = d1 = d2 = d3 = d4 = d5 = broadcast(0)
    for column in range(0, outputs.shape[1], WIDTH):
        h = load(source, source_row, column)
        d0 += h * load(outputs, t0, column)
        d1 += h * load(outputs, t1, column)
        d2 += h * load(outputs, t2, column)
        d3 += h * load(outputs, t3, column)
        d4 += h * load(outputs, t4, column)
        d5 += h * load(outputs, t5, column)

    g0 = broadcast(rates[first] * (np.float32(first == 0) - _sigmoid(reduce_sum(d0))))
    g1 = broadcast(rates[first + 1] * -_sigmoid(reduce_sum(d1)))
    g2 = broadcast(rates[first + 2] * -_sigmoid(reduce_sum(d2)))
    g3 = broadcast(rates[first + 3] * -_sigmoid(reduce_sum(d3)))
    g4 = broadcast(rates[first + 4] * -_sigmoid(reduce_sum(d4)))
    g5 = broadcast(rates[first + 5] * -_sigmoid(reduce_sum(d5)))

    for column in range(0, outputs.shape[1], WIDTH):
        h = load(source, source_row, column)
        u0, u1, u2 = load(outputs, t0, column), load(outputs, t1, column), load(outputs, t2, column)
        u3, u4, u5 = load(outputs, t3, column), load(outputs, t4, column), load(outputs, t5, column)
        change = g0 * u0 + g1 * u1 + g2 * u2 + g3 * u3 + g4 * u4 + g5 * u5
        store(sink, sink_row, column, load(sink, sink_row, column) + change)
        # Last to first, so that an idle place, which repeats the real word, undoes nothing.
        store(outputs, t5, column, u5 + g5 * h)
        store(outputs, t4, column, u4 + g4 * h)
        store(outputs, t3, column, u3 + g3 * h)
        store(outputs, t2, column, u2 + g2 * h)
        store(outputs, t1, column, u1 + g1 * h)
        store(outputs, t0, column, u0 + g0 * h)


@inlined
def _loss(hidden: np.ndarray, outputs: np.ndarray, targets: np.ndarray) -> float:
    loss = 0.0
    for place, target in enumerate(targets):
        if place == 0 or target != targets[0]:
            score = np.float64(0)
            for column in range(len(hidden)):
                score += hidden[column] * outputs[target, column]
            loss += np.logaddexp(0.0, -score if place == 0 else score)
    return loss


@inlined
def _add_row(
    sink: np.ndarray, sink_row: int, source: np.ndarray, source_row: int, scale: float
) -> None:
    for column in range(0, sink.shape[1], WIDTH):
        added = broadcast(scale) * load(source, source_row, column)
        store(sink, sink_row, column, load(sink, sink_row, column) + added)


@inlined
def _fetch(matrix: np.ndarray, row: int) -> None:
    for column in range(0, matrix.shape[1], WIDTH):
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


@compiled
def _negative_sampling(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    reach: np.ndarray,
    noise: np.ndarray,
    rate: float,
    averaged: bool,
) -> tuple[float, int]:
    negatives = noise.shape[1]
    places = -(-(1 + negatives) // _GROUP) * _GROUP
    targets, rates = np.zeros(places, np.intp), np.zeros(places, np.float32)
    mean, change = 0, 1  # Rows of `scratch`.
    loss, predictions = 0.0, 0

    for centre in range(len(words)):
        if centre + _AHEAD < len(words):
            _fetch(outputs, max(words[centre + _AHEAD], 0))
            _fetch(inputs, max(words[min(centre + _AHEAD + 5, len(words) - 1)], 0))
            for k in range(negatives):
                _fetch(outputs, noise[centre + _AHEAD, k])
        word, (left, right) = words[centre], _window_of(words, centre, reach[centre])
        if left == right:
            continue
        for k in range(places):
            targets[k] = noise[centre, k - 1] if 0 < k <= negatives else word
            rates[k] = rate if k == 0 or targets[k] != word else 0

        if averaged:
            scratch[:] = 0
            for near in range(left, right + 1):
                if near != centre:
                    _add_row(scratch, mean, inputs, words[near], 1 / (right - left))
        if centre % _MEASURE_EVERY == 0:
            hidden = scratch[mean] if averaged else inputs[words[left if left < centre else right]]
            loss += _loss(hidden, outputs, targets)
            predictions += 1

        for first in range(0, places, _GROUP):
            if averaged:
                _predict(scratch, mean, scratch, change, outputs, targets, rates, first)
            else:
                for near in range(left, right + 1):
                    if near != centre:
                        row = words[near]
                        _predict(inputs, row, inputs, row, outputs, targets, rates, first)
        if averaged:
            for near in range(left, right + 1):
                if near != centre:
                    _add_row(inputs, words[near], scratch, change, 1.0)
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
        dot = broadcast(0)
        for column in range(0, outputs.shape[1], WIDTH):
            dot += load(scratch, 0, column) * load(outputs, first + n, column)
        odds[n] = reduce_sum(dot)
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
def _tree_softmax(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    reach: np.ndarray,
    starts: np.ndarray,
    branches: np.ndarray,
    rate: float,
    averaged: bool,
) -> tuple[float, int]:
    odds, loss, predictions = np.zeros(len(outputs) + 1, np.float32), 0.0, 0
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
