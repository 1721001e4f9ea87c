"""Decision trees as plain arrays, so that a run opens under any version of scikit-learn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse

_LEAF = -1


def forest_arrays(estimators: Sequence[Any]) -> dict[str, np.ndarray]:
    """Put all the trees' nodes in one list, in which a child always comes after its parent."""
    trees = [estimator.tree_ for estimator in estimators]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
    shifted = [
        np.where(c == _LEAF, _LEAF, c + root) for c, root in zip(children, roots, strict=True)
    ]
    return {
        "roots": roots,
        "children": np.concatenate(shifted),  # (nodes, 2)
        "feature": np.concatenate([tree.feature for tree in trees]),
        "split": np.concatenate([tree.threshold for tree in trees]),
        "value": np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees]),
    }


def forest_mean(arrays: Mapping[str, np.ndarray], x: np.ndarray | sparse.csr_array) -> np.ndarray:
    """Return (rows, outputs) means, over the trees, of the leaf that each row of `x` reaches."""
    x = sparse.csr_array(x.astype(np.float32))  # In the precision that scikit-learn compares.
    trees = (
        np.asarray(arrays[name]) for name in ("roots", "children", "feature", "split", "value")
    )
    return _walk(*trees, x.indptr.astype(np.int64), x.indices.astype(np.int64), x.data, x.shape[1])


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


@njit(cache=True, boundscheck=True)
def _walk(
    roots: np.ndarray,
    children: np.ndarray,
    feature: np.ndarray,
    split: np.ndarray,
    value: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray,
    cells: np.ndarray,
    width: int,
) -> np.ndarray:
    total, row = np.zeros((len(starts) - 1, value.shape[1])), np.zeros(width, np.float32)
    for n in range(len(total)):
        filled = columns[starts[n] : starts[n + 1]]
        row[filled] = cells[starts[n] : starts[n + 1]]
        for node in roots:
            # Only ever moving to a later node also means that a damaged file cannot loop.
            while min(children[node, 0], children[node, 1]) > node:
                node = children[node, int(row[feature[node]] > split[node])]
            for output in range(value.shape[1]):
                total[n, output] += value[node, output]
        row[filled] = 0
    return total / len(roots)
