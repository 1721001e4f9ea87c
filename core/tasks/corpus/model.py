"""A corpus's one model, which holds the vectors that give any uses of a word their neighbours."""

from dataclasses import dataclass
from typing import Self

from core.corpus.vectors import ContextVectors
from core.model import Context, State
from core.tasks.corpus.data import CorpusData
from core.tasks.corpus.options import ContextOptions

_ARRAYS = "units", "weights", "centre", "transform"


@dataclass(frozen=True)
class ContextModel:
    vectors: ContextVectors

    @classmethod
    def fit(cls, data: CorpusData, options: ContextOptions, context: Context) -> Self:
        index, documents = data.corpus.index, data.corpus.token_document
        return cls(ContextVectors.of(index, documents, options.dimensions, context.seed))

    @classmethod
    def restore(cls, state: State, options: ContextOptions) -> Self:
        return cls(ContextVectors(*(state.arrays[name] for name in _ARRAYS)))

    def state(self) -> State:
        return State({name: getattr(self.vectors, name) for name in _ARRAYS})
