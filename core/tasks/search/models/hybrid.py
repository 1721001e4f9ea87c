"""The hybrid of BM25 and an encoder, and the cross-encoder that reorders its top hits."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.model import Context, State
from core.tasks.search.data import SearchData
from core.tasks.search.model import PassageScores, Ranker
from core.tasks.search.models.members import fit_member, restore_members, state_of
from core.tasks.search.options import HybridOptions, RerankOptions


@dataclass
class Hybrid(Ranker):
    members: dict[str, Ranker]
    options: HybridOptions
    built_on = ("bm25", "encoder")

    @classmethod
    def fit(cls, data: SearchData, options: HybridOptions, context: Context) -> Self:
        return cls({key: fit_member(key, data, options, context) for key in cls.built_on}, options)

    def score(self, query: str) -> PassageScores:
        terms, meaning = (self.members[key].score(query) for key in self.built_on)
        share = self.options.meaning_weight
        parts = {"terms": (1 - share) * terms.scaled(), "meaning": share * meaning.scaled()}
        is_near = meaning.is_hit & (meaning.total >= self.options.least_cosine)
        return PassageScores.of(parts, terms.is_hit | is_near)

    def state(self) -> State:
        return state_of(self.members)

    @classmethod
    def restore(cls, state: State, options: HybridOptions) -> Self:
        return cls(restore_members(state), options)


@dataclass
class Reranker(Ranker):
    members: dict[str, Ranker]
    texts: list[str]
    options: RerankOptions
    device: str = "cpu"
    built_on = Hybrid.built_on

    @classmethod
    def fit(cls, data: SearchData, options: RerankOptions, context: Context) -> Self:
        from core.pretrained import cross_encoder

        cross_encoder.loaded()  # Without a network, this fails before any passage is read.
        members = {"hybrid": fit_member("hybrid", data, options, context)}
        return cls(members, data.collection.texts, options, context.claim_device())

    def score(self, query: str) -> PassageScores:
        from core.pretrained.cross_encoder import relevance

        first = self.members["hybrid"].score(query)
        top = first.top_hits(self.options.reranked)
        odds = relevance(query, [self.texts[n] for n in top], self.device)
        # The hybrid's scores are at most 1, so the passages that were read stay above the rest.
        read, unread = np.zeros(len(self.texts)), first.total.copy()
        read[top], unread[top] = 1 / (1 + np.exp(-odds)), 0
        parts = {"chance of relevance": read, "being read": 1.0 * (read > 0), "hybrid": unread}
        return PassageScores.of(parts, first.is_hit)

    def state(self) -> State:
        return state_of(self.members) | State({}, {"texts": self.texts})

    @classmethod
    def restore(cls, state: State, options: RerankOptions) -> Self:
        return cls(restore_members(state), state.strings["texts"], options)
