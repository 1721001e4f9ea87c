"""Terms and meaning together, and a cross-encoder on top of that."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from core.model import Context, State
from core.tasks.search.data import SearchData
from core.tasks.search.model import Ranker, Scores, fitted, members_in, state_of
from core.tasks.search.options import HybridOptions, RerankOptions


@dataclass
class Hybrid(Ranker):
    members: dict[str, Ranker]
    options: HybridOptions
    built_on = ("bm25", "encoder")

    @classmethod
    def fit(cls, data: SearchData, options: HybridOptions, context: Context) -> Self:
        return cls({key: fitted(key, data, context, options) for key in cls.built_on}, options)

    def score(self, query: str) -> Scores:
        terms, meaning = (self.members[key].score(query) for key in self.built_on)
        share = self.options.meaning_weight
        parts = {"terms": (1 - share) * terms.scaled(), "meaning": share * meaning.scaled()}
        is_near = meaning.is_hit & (meaning.total >= self.options.least_cosine)
        return Scores.of(parts, terms.is_hit | is_near)

    def state(self) -> State:
        return state_of(self.members)

    @classmethod
    def restore(cls, state: State, options: HybridOptions) -> Self:
        return cls(members_in(state), options)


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
        members = {"hybrid": fitted("hybrid", data, context, options)}
        return cls(members, data.collection.texts, options, context.claim_device())

    def score(self, query: str) -> Scores:
        from core.pretrained.cross_encoder import relevance

        first = self.members["hybrid"].score(query)
        hits = np.flatnonzero(first.is_hit)
        top = hits[np.argsort(-first.total[hits], kind="stable")[: self.options.reranked]]
        odds = relevance(query, [self.texts[n] for n in top], self.device)
        # The hybrid's scores are at most 1, so the passages that were read stay above the rest.
        read, unread = np.zeros(len(self.texts)), first.total.copy()
        read[top], unread[top] = 1 / (1 + np.exp(-odds)), 0
        parts = {"chance of relevance": read, "being read": 1.0 * (read > 0), "hybrid": unread}
        return Scores.of(parts, first.is_hit)

    def state(self) -> State:
        return state_of(self.members) | State({}, {"texts": self.texts})

    @classmethod
    def restore(cls, state: State, options: RerankOptions) -> Self:
        return cls(members_in(state), state.strings["texts"], options)
