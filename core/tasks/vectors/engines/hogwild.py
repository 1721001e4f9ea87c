"""The engine that runs word2vec's kernel on the CPU, in threads that share its matrices."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import SimpleQueue

import numpy as np

from core.tasks.vectors.engines.kernel import GROUP, LINE, negative_sampling, redirect, tree_softmax
from core.tasks.vectors.engines.trees import Tree
from core.tasks.vectors.engines.windows import Windows

_MOST_COMMON, _WORDS_FOR_A_COMMON_ONE = 32, 100  # With 256, the analogies lost a point.


class KernelEngine:
    """Threads would fight over the cache lines of the commonest words. So under negative sampling
    each has a copy of those rows, and adds its share of their change after every chunk."""

    def __init__(
        self, start: np.ndarray, tree: Tree | None, threads: int = 1, *, averaged: bool
    ) -> None:
        self._words, self._dimensions = start.shape
        self._tree, self._threads, self._averaged = tree, threads, averaged
        self._common = min(_MOST_COMMON, self._words // _WORDS_FOR_A_COMMON_ONE) * (threads > 1)
        rows = self._words + threads * self._common
        self._inputs, self._outputs = (_aligned_zeros(rows, self._dimensions) for _ in range(2))
        self._inputs[: self._words, : self._dimensions] = start
        self._free_copies = SimpleQueue[int]()  # Each one's first row.
        for thread in range(threads):
            self._free_copies.put(self._words + thread * self._common)

    def update(self, windows: Windows, rate: float) -> tuple[float, int]:
        matrices = self._inputs, self._outputs, _aligned_zeros(2, self._dimensions)
        if self._tree is not None:
            odds = np.zeros(len(self._outputs) + 1, np.float32)
            return tree_softmax(*matrices, odds, *windows[:2], *self._tree, rate, self._averaged)
        longest = 2 * int(windows.reach.max(initial=1))
        contexts, targets = np.zeros(longest + 1, np.intp), np.zeros(2 * GROUP, np.intp)
        room = *matrices, contexts, targets, _aligned_zeros(longest + 2, LINE)
        with self._copy_of_common_rows() as first:
            words, noise = (rows.copy() for rows in (windows.words, windows.noise))
            redirect(words, self._common, first)
            redirect(noise.ravel(), self._common, first)
            chunk = words, windows.reach, noise
            return negative_sampling(*room, *chunk, self._dimensions, rate, self._averaged)

    @contextmanager
    def _copy_of_common_rows(self) -> Iterator[int]:
        first, matrices = self._free_copies.get(), (self._inputs, self._outputs)
        common, copy = slice(self._common), slice(first, first + self._common)
        before = [matrix[common].copy() for matrix in matrices]
        for matrix, rows in zip(matrices, before, strict=True):
            matrix[copy] = rows
        try:
            yield first
        finally:
            # Each thread takes such a row most of the way to its best, so a sum would overshoot.
            for matrix, rows in zip(matrices, before, strict=True):
                matrix[common] += (matrix[copy] - rows) / self._threads
            self._free_copies.put(first)

    def vectors(self) -> np.ndarray:
        return self._inputs[: self._words, : self._dimensions]


def _aligned_zeros(rows: int, dimensions: int) -> np.ndarray:
    """Make a matrix of zeros in which each row starts on a cache line."""
    width = -(-dimensions // LINE) * LINE
    memory = np.zeros((rows + 1) * width, np.float32)
    skip = -memory.ctypes.data % 64 // memory.itemsize
    return memory[skip:][: rows * width].reshape(rows, width)
