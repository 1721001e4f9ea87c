"""Decision trees as plain arrays, so that a run opens under any version of scikit-learn."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

_LEAF = -1


def forest_arrays(estimators: Sequence[Any]) -> dict[str, np.ndarray]:
    """All the trees' nodes in one list, in which a child always comes after its parent."""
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
        "value": np.concatenate([tree.value[:, 0] for tree in trees]),  # (nodes, outputs)
    }


def forest_mean(arrays: Mapping[str, np.ndarray], x: np.ndarray) -> np.ndarray:
    """(rows, outputs): the mean, over the trees, of the leaf that each row of `x` reaches."""
    children, feature, split = arrays["children"], arrays["feature"], arrays["split"]
    x = x.astype(np.float32)  # As scikit-learn compares them.
    total = np.zeros((len(x), arrays["value"].shape[1]))
    for root in arrays["roots"]:
        node, rows = np.full(len(x), root), np.arange(len(x))
        # Only ever moving to a later node also means that a damaged file cannot loop.
        while len(rows := rows[children[node[rows]].min(axis=1) > node[rows]]):
            here = node[rows]
            node[rows] = children[here, (x[rows, feature[here]] > split[here]).astype(int)]
        total += arrays["value"][node]
    return total / len(arrays["roots"])
