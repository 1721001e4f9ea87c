"""Agglomerative clustering of a sparse graph, by rounds of mutual best neighbours."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from core.tasks.match.records.tables import pair_keys


class Links(NamedTuple):
    """Links are pairs of clusters, with the count and total value of the edges between them."""

    pairs: np.ndarray  # (links, 2). A cluster is named by its first node.
    counts: np.ndarray
    totals: np.ndarray


@dataclass(frozen=True)
class Dendrogram:
    nodes: int
    # Each round has (merges, 2) pairs, whose second cluster joins the first, and their levels.
    # Those are no higher than the levels at which either cluster was formed.
    rounds: list[tuple[np.ndarray, np.ndarray]]

    def clusters(self, level: float) -> np.ndarray:
        """Return a cluster for each node, by the merges from this level up."""
        clusters = np.arange(self.nodes)
        for pairs, levels in self.rounds:
            clusters = _renaming(self.nodes, pairs[levels >= level])[clusters]
        return clusters

    def levels(self, pairs: np.ndarray) -> np.ndarray:
        """Return the level at which each pair of nodes joins one cluster, or minus infinity."""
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
    """Merge linked clusters from the highest level down to the lowest. `level_of` is given a
    (clusters, nodes) matrix of membership, and the links whose clusters have changed."""
    clusters, formed_at, rounds = np.arange(nodes), np.full(nodes, np.inf), []
    links = _summed(Links(edges, np.ones(len(edges)), values))
    levels = level_of(membership(clusters), links)
    while len(best := _mutual_best(nodes, links.pairs, levels, lowest)):
        merged = links.pairs[best]
        formed_at[merged[:, 0]] = np.minimum(levels[best], formed_at[merged].min(axis=1))
        rounds.append((merged, formed_at[merged[:, 0]]))

        renaming, is_moved = _renaming(nodes, merged), np.isin(links.pairs, merged).any(axis=1)
        clusters, moved = renaming[clusters], Links(*(column[is_moved] for column in links))
        moved = _summed(moved._replace(pairs=renaming[moved.pairs]))
        columns = zip(links, moved, strict=True)
        links = Links(*(np.concatenate([old[~is_moved], new]) for old, new in columns))
        levels = np.append(levels[~is_moved], level_of(membership(clusters), moved))
    return Dendrogram(nodes, rounds)


def membership(clusters: np.ndarray) -> sparse.csr_array:
    """Return a (clusters, nodes) matrix, with 1 where a node is in a cluster."""
    nodes = len(clusters)
    return sparse.csr_array((np.ones(nodes, "f4"), (clusters, np.arange(nodes))), (nodes, nodes))


def _summed(links: Links) -> Links:
    """Add up the links between each pair of different clusters."""
    pairs, counts, totals = (column[links.pairs[:, 0] != links.pairs[:, 1]] for column in links)
    pairs = np.sort(pairs, axis=1)
    _, first, link = np.unique(pair_keys(pairs), return_index=True, return_inverse=True)
    return Links(pairs[first], np.bincount(link, counts), np.bincount(link, totals))


def _mutual_best(nodes: int, pairs: np.ndarray, levels: np.ndarray, lowest: float) -> np.ndarray:
    """Return the positions of the links that are the best for both of their clusters."""
    order = np.flatnonzero(levels >= lowest)
    order = order[np.argsort(-levels[order], kind="stable")]
    ranks, first = np.arange(len(order))[:, None], np.full(nodes, len(order))
    np.minimum.at(first, pairs[order], ranks)
    return np.asarray(order[(first[pairs[order]] == ranks).all(axis=1)])


def _renaming(nodes: int, merged: np.ndarray) -> np.ndarray:
    names = np.arange(nodes)
    names[merged[:, 1]] = merged[:, 0]
    return names
