"""What learning to rank sees of a query: its candidates, and the other rankers' scores for them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from core.errors import InputError
from core.maths.neighbours import unit
from core.model import Context, State
from core.tasks.search.data import SearchData
from core.tasks.search.index import FIELDS
from core.tasks.search.model import DenseRanker, Ranker
from core.tasks.search.models.lexical import Bm25, QueryLikelihood, TfidfCosine
from core.tasks.search.models.links import authority
from core.tasks.search.models.members import fit_member, restore_members, state_of
from core.tasks.search.options import (
    FieldOptions,
    LearnedOptions,
    LikelihoodOptions,
    PageRankOptions,
)

_ADDED = {"offline": [], "usual": ["encoder"], "all": ["encoder", "two-tower", "cross-encoder"]}
_CANDIDATES = 200
_FEEDBACK_HITS = 5
_LEAST_COSINE = 0.25  # For any hits at all, when no passage has a word of the query.


@dataclass(frozen=True)
class Candidates:
    passages: np.ndarray  # (hits,): the likeliest of each likely document
    features: np.ndarray  # (hits, features), each with mean 0 and deviation 1


@dataclass
class Features:
    members: dict[str, Ranker]
    document_of: np.ndarray  # (passages,)
    authority: np.ndarray  # (passages,), or empty without links

    @classmethod
    def fit(cls, data: SearchData, options: LearnedOptions, context: Context) -> Self:
        keys = ["bm25", "lsa", *["word-vectors"] * bool(context.start_vectors)]
        keys += _ADDED[options.features]
        members = {}
        for number, key in enumerate(keys):
            part = context.part(number / len(keys), (number + 1) / len(keys), with_losses=False)
            try:
                # A feature that had seen the judgements would leak them into every fold.
                members[key] = fit_member(key, data, options, part, learns_from="titles")
            except InputError as refusal:
                context.notes.append(f"It does without {key}, because of {refusal}")
        links = authority(data, PageRankOptions().damping) if len(data.links) else np.zeros(0)
        return cls(members, data.collection.document_of, links)

    @cached_property
    def rankers(self) -> dict[str, Ranker]:
        rankers, bm25 = dict(self.members), self.members["bm25"]
        assert isinstance(bm25, Bm25)
        for field in FIELDS:
            options = bm25.options.model_copy(update={f"{n}_weight": n == field for n in FIELDS})
            rankers[f"bm25 of the {field}"] = Bm25(bm25.index, options)
        rankers["tfidf"] = TfidfCosine(bm25.index, FieldOptions())
        rankers["query-likelihood"] = QueryLikelihood(bm25.index, LikelihoodOptions())
        return rankers

    @property
    def names(self) -> list[str]:
        feedback = [f"likeness to the top hits, by {key}" for key in self._dense]
        return [*self.rankers, *feedback, *["PageRank"] * bool(len(self.authority))]

    @property
    def _dense(self) -> dict[str, DenseRanker]:
        members = {key: self.members.get(key) for key in ("lsa", "encoder")}
        return {key: member for key, member in members.items() if isinstance(member, DenseRanker)}

    def __call__(self, query: str) -> Candidates:
        scores = {name: ranker.score(query) for name, ranker in self.rankers.items()}
        is_hit = scores["bm25"].is_hit.copy()
        if is_hit.any() or any(scores[key].total.max() >= _LEAST_COSINE for key in self._dense):
            is_hit |= np.any([scores[key].is_hit for key in self._dense], axis=0)
        hits = np.flatnonzero(is_hit)
        fused = np.sum([scores[key].scaled()[hits] for key in ("bm25", *self._dense)], axis=0)
        hits = hits[np.argsort(-fused, kind="stable")]
        _, firsts = np.unique(self.document_of[hits], return_index=True)
        hits = hits[np.sort(firsts)[:_CANDIDATES]]

        columns = [scores[name].total[hits] for name in scores]
        for vectors in (ranker.vectors[hits] for ranker in self._dense.values()):
            columns.append(vectors @ unit(vectors[:_FEEDBACK_HITS].sum(axis=0)))
        if len(self.authority):
            columns.append(self.authority[hits])
        x = np.stack(columns, axis=1)
        return Candidates(hits, (x - x.mean(axis=0)) / (x.std(axis=0) + 1e-6) if len(hits) else x)

    def state(self) -> State:
        arrays = {"document_of": self.document_of, "authority": self.authority}
        return state_of(self.members) | State(arrays)

    @classmethod
    def restore(cls, state: State) -> Self:
        return cls(restore_members(state), state.arrays["document_of"], state.arrays["authority"])
