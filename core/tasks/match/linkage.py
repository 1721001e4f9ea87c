"""Agglomerative clustering of a sparse graph, by rounds of mutual best neighbours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core.tasks.match.records import pair_keys


class Links(NamedTuple):
    """Pairs of groups, with the count and the total value of the edges that run between them."""

    pairs: np.ndarray  # (links, 2). A group is named by its first node.
    counts: np.ndarray
    totals: np.ndarray


class Round(NamedTuple):
    pairs: np.ndarray  # (merges, 2): the second group joins the first.
    levels: np.ndarray  # No higher than those at which either group was formed.


@dataclass(frozen=True)
class Dendrogram:
    nodes: int
    rounds: list[Round]

    def groups(self, level: float) -> np.ndarray:
        """A group for each node, by the merges from this level up."""
        groups = np.arange(self.nodes)
        for pairs, levels in self.rounds:
            groups = _renaming(self.nodes, pairs[levels >= level])[groups]
        return groups

    def levels(self, pairs: np.ndarray) -> np.ndarray:
        """The level at which each pair of nodes comes into one group, or minus infinity."""
        found = np.where(pairs[:, 0] == pairs[:, 1], np.inf, -np.inf)
        formed_at = np.zeros(self.nodes)
        for merged, levels in self.rounds:
            pairs, formed_at[merged[:, 0]] = _renaming(self.nodes, merged)[pairs], levels
            has_met = (pairs[:, 0] == pairs[:, 1]) & (found == -np.inf)
            found[has_met] = formed_at[pairs[has_met, 0]]
        return found


def agglomerate(
    nodes: int,
    edges: np.ndarray,
    values: np.ndarray,
    level_of: Callable[[sparse.csr_array, Links], np.ndarray],
    lowest: float,
) -> Dendrogram:
    """Merges linked groups from the highest level down to the lowest. `level_of` is given a
    (groups, nodes) matrix of who belongs where, and the links whose groups have changed."""
    groups, formed_at, rounds = np.arange(nodes), np.full(nodes, np.inf), []
    links = _summed(Links(edges, np.ones(len(edges)), values))
    levels = level_of(membership(groups), links)
    while len(best := _mutual_best(nodes, links.pairs, levels, lowest)):
        merged = links.pairs[best]
        formed_at[merged[:, 0]] = np.minimum(levels[best], formed_at[merged].min(axis=1))
        rounds.append(Round(merged, formed_at[merged[:, 0]]))

        renaming, is_moved = _renaming(nodes, merged), np.isin(links.pairs, merged).any(axis=1)
        groups, moved = renaming[groups], Links(*(column[is_moved] for column in links))
        moved = _summed(moved._replace(pairs=renaming[moved.pairs]))
        columns = zip(links, moved, strict=True)
        links = Links(*(np.concatenate([old[~is_moved], new]) for old, new in columns))
        levels = np.append(levels[~is_moved], level_of(membership(groups), moved))
    return Dendrogram(nodes, rounds)


def membership(groups: np.ndarray) -> sparse.csr_array:
    """(groups, nodes), with 1 where a node is in a group."""
    nodes = len(groups)
    return sparse.csr_array(
        (np.ones(nodes, np.float32), (groups, np.arange(nodes))), (nodes, nodes)
    )


def _summed(links: Links) -> Links:
    """One link for each pair of different groups."""
    pairs, counts, totals = (column[links.pairs[:, 0] != links.pairs[:, 1]] for column in links)
    pairs = np.sort(pairs, axis=1)
    _, first, link = np.unique(pair_keys(pairs), return_index=True, return_inverse=True)
    return Links(pairs[first], np.bincount(link, counts), np.bincount(link, totals))


def _mutual_best(nodes: int, pairs: np.ndarray, levels: np.ndarray, lowest: float) -> np.ndarray:
    """The places of the links that come first for both of their groups."""
    order = np.flatnonzero(levels >= lowest)
    order = order[np.argsort(-levels[order], kind="stable")]
    ranks, first = np.arange(len(order))[:, None], np.full(nodes, len(order))
    np.minimum.at(first, pairs[order], ranks)
    return np.asarray(order[(first[pairs[order]] == ranks).all(axis=1)])


def _renaming(nodes: int, merged: np.ndarray) -> np.ndarray:
    names = np.arange(nodes)
    names[merged[:, 1]] = merged[:, 0]
    return names
