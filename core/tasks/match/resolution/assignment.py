"""Choosing the pairs with the greatest total gain, where a record may have only one partner."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import connected_components, min_weight_full_bipartite_matching

_PAIRS_MATCHED_AT_ONCE, _MOST_DENSE_CELLS = 300, 1_000_000


def choose(pairs: np.ndarray, gains: np.ndarray, sides: tuple[int, ...]) -> np.ndarray:
    """Mask the pairs with the greatest total gain, in which no exclusive record repeats."""
    chosen = np.ones(len(pairs), bool)
    if len(sides) == 1:
        order = np.argsort(-gains, kind="stable")
        chosen[order] = ~pd.Index(pairs[order, sides[0]]).duplicated()
    elif sides and len(pairs):
        chosen = _may_be_chosen(pairs, gains)
        rows = np.flatnonzero(chosen)
        for contest in (rows[places] for places in _contests(pairs[rows])):
            chosen[contest] = _best_matching(pairs[contest], gains[contest])
    return chosen


def _may_be_chosen(pairs: np.ndarray, gains: np.ndarray) -> np.ndarray:
    """Rule out each pair that gains less than one of its record's uncontested partners would."""
    is_possible = np.ones(len(pairs), bool)
    for ours, theirs in (pairs.T, pairs.T[::-1]):
        assured, is_uncontested = np.zeros(ours.max() + 1), np.bincount(theirs)[theirs] == 1
        np.maximum.at(assured, ours[is_uncontested], gains[is_uncontested])
        is_possible &= gains >= assured[ours]
    return is_possible


def _contests(pairs: np.ndarray) -> list[np.ndarray]:
    """Return groups of the pairs that have rivals, none of which shares a record with another.
    A matching takes time in the square of its size, so each group is kept small if it can be."""
    left, right = pairs[:, 0], pairs[:, 1] + pairs[:, 0].max() + 1
    graph = sparse.coo_array((np.ones(len(pairs)), (left, right)), (right.max() + 1,) * 2)
    component = connected_components(graph, directed=False)[1][left]
    sizes = np.bincount(component)
    group = (np.cumsum(sizes * (sizes > 1)) // _PAIRS_MATCHED_AT_ONCE)[component]
    contested = np.flatnonzero(sizes[component] > 1)
    return [contested[group[contested] == number] for number in np.unique(group[contested])]


def _best_matching(pairs: np.ndarray, gains: np.ndarray) -> np.ndarray:
    left, right = (np.unique(records, return_inverse=True)[1] for records in pairs.T)
    if (left.max() + 1) * (right.max() + 1) <= _MOST_DENSE_CELLS:  # Many times as quick.
        table = sparse.coo_array((gains + 1e-6, (left, right))).toarray()
        partners = np.full(len(table), -1)
        np.put(partners, *linear_sum_assignment(table, maximize=True))
        return np.asarray(partners[left] == right)
    # Each left record also gets a column of its own, which stands for having no partner.
    graph = sparse.csr_array((2 - gains - 1e-6, (left, right)))
    graph = sparse.hstack([graph, 2 * sparse.eye_array(graph.shape[0])], format="csr")
    return np.asarray(min_weight_full_bipartite_matching(graph)[1][left] == right)
