"""A ranker scores every passage for a query, as a sum of named parts that a page can show."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import ClassVar, Self

import numpy as np
from scipy import sparse

from core.model import Model
from core.tasks.search.options import SearchOptions

_SCALED_AMONG = 1000
_LEAST_COSINE = 0.02  # A smaller one comes from rounding or chance.


@dataclass(frozen=True)
class PassageScores:
    names: list[str]
    parts: np.ndarray | sparse.sparray  # (passages, names)
    is_hit: np.ndarray  # (passages,)

    @classmethod
    def of(cls, parts: Mapping[str, np.ndarray], is_hit: np.ndarray) -> Self:
        return cls(list(parts), np.stack(list(parts.values()), axis=1), is_hit)

    @cached_property
    def total(self) -> np.ndarray:
        return np.asarray(self.parts @ np.ones(len(self.names)), np.float64)

    def parts_of(self, passages: np.ndarray) -> list[dict[str, float]]:
        rows = self.parts[passages]
        return [
            {self.names[n]: float(row[n]) for n in np.argsort(-row, kind="stable") if row[n]}
            for row in (rows if isinstance(rows, np.ndarray) else rows.toarray())
        ]

    def top_hits(self, count: int) -> np.ndarray:
        hits = np.flatnonzero(self.is_hit)
        return hits[np.argsort(-self.total[hits], kind="stable")[:count]]

    def scaled(self) -> np.ndarray:
        """Scale the scores so that the best passage has 1 and the thousandth has 0."""
        is_many = len(self.total) > _SCALED_AMONG
        low = max(np.partition(self.total, -_SCALED_AMONG)[-_SCALED_AMONG], 0) if is_many else 0
        if (high := self.total.max()) <= low:  # The top thousand tie, or nothing was found.
            return np.asarray((self.total >= high) & self.is_hit, float)
        return np.asarray((self.total - low).clip(min=0) / (high - low))


class Ranker(Model, ABC):
    options: SearchOptions
    built_on: ClassVar[tuple[str, ...]] = ()  # Rankers whose fits it shares, if the run has them.
    # After a fit on judgements: by each judged query's text, a ranker that never saw it.
    held_out: Mapping[str, "Ranker"] = MappingProxyType({})

    @abstractmethod
    def score(self, query: str) -> PassageScores: ...


class DenseRanker(Ranker):
    vectors: np.ndarray  # (passages, dimensions), of length one; zero for an empty passage

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """Embed texts as queries. A vector has length one, or is zero if no word is known."""

    def score(self, query: str) -> PassageScores:
        cosines = self.vectors @ self.embed([query])[0]
        return PassageScores.of({"cosine": cosines}, cosines > _LEAST_COSINE)
