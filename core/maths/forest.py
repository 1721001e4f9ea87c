"""Decision trees as plain arrays, so that a run opens under any version of scikit-learn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

from core.compute.parallel import in_threads

LEAF = -1
_ROWS_AT_ONCE, _CELLS_AT_ONCE = 1_000, 4_000_000


def forest_arrays(estimators: Sequence[Any]) -> dict[str, np.ndarray]:
    """Put all the trees' nodes in one list, in which a child always comes after its parent."""
    trees = [estimator.tree_ for estimator in estimators]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
    shifted = [np.where(c == LEAF, LEAF, c + root) for c, root in zip(children, roots, strict=True)]
    return {
        "roots": roots,
        "children": np.concatenate(shifted),  # (nodes, 2)
        "feature": np.concatenate([tree.feature for tree in trees]),
        "split": np.concatenate([tree.threshold for tree in trees]),
        "value": np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees]),
    }


def forest_mean(arrays: Mapping[str, np.ndarray], x: np.ndarray | sparse.csr_array) -> np.ndarray:
    """Return (rows, outputs) means, over the trees, of the leaf that each row of `x` reaches."""
    trees = [
        np.asarray(arrays[name]) for name in ("roots", "children", "feature", "split", "value")
    ]

    def of_block(start: int) -> np.ndarray:
        block = x[start : start + rows]
        # In the precision that scikit-learn compares.
        cells = block if isinstance(block, np.ndarray) else block.toarray()
        return np.asarray(_walk(*trees, np.ascontiguousarray(cells, np.float32)))

    rows = int(np.clip(_CELLS_AT_ONCE // max(x.shape[1], 1), 1, _ROWS_AT_ONCE))
    return np.concatenate(list(in_threads(of_block, range(0, max(x.shape[0], 1), rows))))


def path_changes(arrays: Mapping[str, np.ndarray], row: np.ndarray, output: int) -> np.ndarray:
    """Return how far the splits on each feature moved one output, on average over the trees."""
    children, value, changes = arrays["children"], arrays["value"][:, output], np.zeros(len(row))
    for node in arrays["roots"]:
        while children[node].min() > node:
            feature = arrays["feature"][node]
            child = children[node, int(row[feature] > arrays["split"][node])]
            changes[feature] += value[child] - value[node]
            node = child
    return changes / len(arrays["roots"])


@njit(inline="always", boundscheck=True)
def _is_split(children: np.ndarray, node: int) -> int:
    # Only ever moving to a later node also means that a damaged file cannot loop.
    return int(min(children[node, 0], children[node, 1]) > node)


@njit(cache=True, boundscheck=True, nogil=True)
def _walk(
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    split: np.ndarray,
    value: np.ndarray,
    x: np.ndarray,
) -> np.ndarray:
    total = np.zeros((len(x), value.shape[1]))
    nodes, walking = np.empty(len(x), np.intp), np.empty(len(x), np.intp)
    for root in roots:  # One tree at a time stays in the processor's cache.
        nodes[:], walking[:] = root, np.arange(len(x))
        count = len(x) * _is_split(children, root)
        # All the rows take each step together and with no branch, so that none waits for another.
        while count:
            kept = 0
            for n in walking[:count]:
                node = nodes[n]
                nodes[n] = child = children[node, int(x[n, feature[node]] > split[node])]
                walking[kept] = n
                kept += _is_split(children, child)
            count = kept
        for output in range(value.shape[1]):
            for n in range(len(x)):
                total[n, output] += value[nodes[n], output]
    return total / len(roots)
