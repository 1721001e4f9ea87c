"""word2vec's inner loop for an output layer that is a tree of softmaxes."""

import numpy as np

from core.tasks.vectors.kernel import (
    KernelEngine,
    add_row,
    aligned_zeros,
    compiled,
    inlined,
    window_of,
)
from core.tasks.vectors.simd import WIDTH, load, spread, store, total
from core.tasks.vectors.trees import Tree
from core.tasks.vectors.windows import Windows


class SoftmaxEngine(KernelEngine):
    def __init__(self, start: np.ndarray, tree: Tree, *, averaged: bool) -> None:
        super().__init__(start, averaged=averaged)
        self._tree = tree

    def learn(self, windows: Windows, rate: float) -> tuple[float, int]:
        scratch = aligned_zeros(2, self._dimensions)
        matrices = self._inputs, self._outputs, scratch
        loss, count = _learn(*matrices, *windows[:2], *self._tree, rate, self._averaged)
        return loss, count


@inlined
def _choose(
    scratch: np.ndarray,
    outputs: np.ndarray,
    first: int,
    rows: int,
    child: int,
    odds: np.ndarray,
    rate: float,
) -> float:
    """One node's softmax for h = scratch[0], whose update goes to scratch[1]. Returns p(child)."""
    largest = np.float32(0)
    for n in range(rows):
        dot = spread(0)
        for column in range(0, outputs.shape[1], WIDTH):
            dot += load(scratch, 0, column) * load(outputs, first + n, column)
        odds[n] = total(dot)
        largest = max(largest, odds[n])
    odds[rows], whole = 0, np.float32(0)
    for n in range(rows + 1):
        odds[n] = np.exp(odds[n] - largest)
        whole += odds[n]
    for n in range(rows):
        g = spread(rate * (np.float32(n == child) - odds[n] / whole))
        for column in range(0, outputs.shape[1], WIDTH):
            u = load(outputs, first + n, column)
            store(scratch, 1, column, load(scratch, 1, column) + g * u)
            store(outputs, first + n, column, u + g * load(scratch, 0, column))
    return odds[child] / whole


@compiled
def _learn(
    inputs: np.ndarray,
    outputs: np.ndarray,
    scratch: np.ndarray,
    words: np.ndarray,
    reach: np.ndarray,
    starts: np.ndarray,
    choices: np.ndarray,
    rate: float,
    averaged: bool,
) -> tuple[float, int]:
    odds, loss, predictions = np.zeros(len(outputs) + 1, np.float32), 0.0, 0
    for centre, word in enumerate(words):
        left, right = window_of(words, centre, reach[centre])
        group = right - left + 1 if averaged else 1  # Words that predict together.
        for low in range(left, right + 1, group):
            if low == centre and group == 1:
                continue
            scratch[:] = 0
            for near in range(low, low + group):
                if near != centre:
                    add_row(scratch, 0, inputs, words[near], 1 / max(group - 1, 1))
            p = 1.0
            for step in range(starts[word], starts[word + 1]):
                first, rows, child = choices[step, 0], choices[step, 1], choices[step, 2]
                p *= _choose(scratch, outputs, first, rows, child, odds, rate)
            for near in range(low, low + group):
                if near != centre:
                    add_row(inputs, words[near], scratch, 1, 1.0)
            loss, predictions = loss - np.log(p + 1e-30), predictions + 1
    return loss, predictions
