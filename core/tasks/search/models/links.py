"""PageRank (Brin and Page 1998), and BM25 with it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from core.model import Context, State
from core.tasks.search.data import SearchData
from core.tasks.search.model import PassageScores, Ranker
from core.tasks.search.models.members import fit_member, restore_members, state_of
from core.tasks.search.options import PageRankOptions


def pagerank(links: np.ndarray, documents: int, damping: float) -> np.ndarray:
    """Rank documents by (from, to) links. One without links is taken to link to them all."""
    source, target = links.T
    shares = 1 / np.bincount(source, minlength=documents)[source]
    following = sparse.csr_array((shares, (target, source)), (documents, documents))
    ranks, change = np.full(documents, 1 / documents), 1.0
    while change > 1e-10:
        followed = damping * (following @ ranks)
        ranks, before = followed + (1 - followed.sum()) / documents, ranks
        change = np.abs(ranks - before).sum()
    return ranks


def authority(data: SearchData, damping: float) -> np.ndarray:
    """Give each passage the logarithm of its document's PageRank, scaled from 0 to 1."""
    logs = np.log(pagerank(data.links, len(data.collection.ids), damping))
    return np.asarray((logs - logs.min()) / max(np.ptp(logs), 1e-6))[data.collection.document_of]


@dataclass
class LinkedBm25(Ranker):
    bm25: Ranker
    authority: np.ndarray
    options: PageRankOptions
    built_on = ("bm25",)

    @classmethod
    def fit(cls, data: SearchData, options: PageRankOptions, context: Context) -> Self:
        bm25 = fit_member("bm25", data, options, context)
        return cls(bm25, authority(data, options.damping), options)

    def score(self, query: str) -> PassageScores:
        terms = self.bm25.score(query)
        lift = self.options.link_weight * self.authority
        parts = {"BM25": terms.total / (terms.total.max() or 1), "PageRank": lift}
        return PassageScores.of(parts, terms.is_hit)

    def state(self) -> State:
        return state_of({"bm25": self.bm25}) | State({"authority": self.authority})

    @classmethod
    def restore(cls, state: State, options: PageRankOptions) -> Self:
        return cls(restore_members(state)["bm25"], state.arrays["authority"], options)
