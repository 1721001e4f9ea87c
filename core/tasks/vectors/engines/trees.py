"""Softmax output layers as trees: the full one has one node, and Huffman's has V − 1."""

import heapq
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

Branch = tuple[int, int]  # A node, and which of its children.


class Tree(NamedTuple):
    """A node with k children has k − 1 output rows, as its last child's score is fixed at 0.
    So a node with two is a sigmoid."""

    starts: np.ndarray  # (words + 1,) into `branches`
    branches: np.ndarray  # (steps, 3): the node's first row, its rows, and the child to take

    @classmethod
    def of(cls, paths: Sequence[Sequence[Branch]], children: Sequence[int]) -> Self:
        rows = np.array(children) - 1
        node, child = np.array([branch for path in paths for branch in path]).T
        branches = np.stack([(rows.cumsum() - rows)[node], rows[node], child], axis=1)
        return cls(np.cumsum([0, *map(len, paths)]), branches)


def flat(words: int) -> Tree:
    return Tree.of([[(0, word)] for word in range(words)], [words])


def two_level(clusters: np.ndarray) -> Tree:
    _, clusters = np.unique(clusters, return_inverse=True)
    sizes, paths = [0] * (clusters.max() + 1), []
    for cluster in clusters.tolist():
        paths.append([(0, cluster), (1 + cluster, sizes[cluster])])
        sizes[cluster] += 1
    return Tree.of(paths, [len(sizes), *sizes])


def huffman(counts: np.ndarray) -> Tree:
    """Build the tree by joining the two rarest nodes, again and again."""
    words = len(counts)
    heap = sorted(zip(counts.tolist(), range(words), strict=True))
    joined: list[tuple[int, int]] = []
    while len(heap) > 1:
        (a, left), (b, right) = heapq.heappop(heap), heapq.heappop(heap)
        heapq.heappush(heap, (a + b, words + len(joined)))
        joined.append((left, right))
    paths: list[list[Branch]] = [[] for _ in range(2 * words - 1)]
    for node, pair in reversed(list(enumerate(joined))):
        for child, number in enumerate(pair):
            paths[number] = [*paths[words + node], (node, child)]
    return Tree.of(paths[:words], [2] * len(joined))


def cluster_count(words: int) -> int:
    return math.isqrt(words - 1) + 1


def by_frequency(counts: np.ndarray) -> np.ndarray:
    """Give clusters equal shares of √count, which is cheapest (Zweig and Makarychev 2013)."""
    roots = np.sqrt(counts)
    return np.asarray((roots.cumsum() - roots) / roots.sum() * cluster_count(len(counts)), int)


def at_random(words: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(words) % cluster_count(words)
