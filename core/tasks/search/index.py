"""The inverted index: how often each term is in each passage's title, snippet and body."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.data.collection.terms import Analyzer, Lexicon, with_bare_names
from core.data.collection.weighting import idf_of
from core.model import State

FIELDS = ("title", "snippet", "body")
_OPENING_WORDS = 25
_ARRAYS = ("data", "indices", "indptr")


@dataclass(frozen=True)
class Index:
    lexicon: Lexicon
    fields: dict[str, sparse.csc_array]  # (passages, terms)
    idf: np.ndarray

    @classmethod
    def of(cls, passages: pd.DataFrame, analyzer: Analyzer) -> Self:
        """Index passages. In one without a snippet, the opening words serve as the snippet."""
        pairs = zip(passages["snippet"].tolist(), passages["text"].tolist(), strict=True)
        snippets, bodies = zip(*(p if p[0] else _split_opening(p[1]) for p in pairs), strict=True)
        texts = dict(zip(FIELDS, (passages["title"].tolist(), snippets, bodies), strict=True))
        texts = {name: list(map(with_bare_names, field)) for name, field in texts.items()}
        lexicon, counts = Lexicon.counting(texts, analyzer)
        idf = idf_of(sum(counts.values()))
        return cls(lexicon, {name: counts.pop(name).tocsc() for name in FIELDS}, idf)

    def look_up(self, query: str) -> tuple[np.ndarray, np.ndarray]:
        """Return the columns of the query's known terms, and how often it has each."""
        known = (self.lexicon.terms.index.get(term, -1) for term in self.lexicon.analyzer(query))
        return np.unique(np.array([n for n in known if n >= 0], int), return_counts=True)

    def counts(self, columns: np.ndarray, weights: Sequence[float] = (1, 1, 1)) -> sparse.csc_array:
        """Return (passages, columns) counts, as a weighted sum over the fields."""
        fields = zip(weights, self.fields.values(), strict=True)
        counted = [weight * field[:, columns] for weight, field in fields if weight and field.nnz]
        return reduce(add, counted) if counted else sparse.csc_array((self.size, len(columns)))

    @property
    def size(self) -> int:
        return int(self.fields["body"].shape[0])

    def lengths(self, weights: Sequence[float]) -> np.ndarray:
        """Return each passage's weighted length, without its function words."""
        fields = zip(weights, self.fields.values(), strict=True)
        return np.asarray(sum(w * (field @ self.lexicon.is_content) for w, field in fields))

    def state(self) -> State:
        arrays = {f"{n}.{a}": getattr(f, a) for n, f in self.fields.items() for a in _ARRAYS}
        sizes = np.array(self.fields["body"].shape)
        return self.lexicon.state() | State(arrays | {"idf": self.idf, "shape": sizes})

    @classmethod
    def restore(cls, state: State) -> Self:
        shape = tuple(state.arrays["shape"])
        fields = {
            name: sparse.csc_array(tuple(state.arrays[f"{name}.{a}"] for a in _ARRAYS), shape)
            for name in FIELDS
        }
        for counts in fields.values():
            counts.check_format()  # SciPy would follow a stranger's indices out of bounds.
        return cls(Lexicon.restore(state), fields, state.arrays["idf"])


def _split_opening(text: str) -> tuple[str, str]:
    words = text.split(maxsplit=_OPENING_WORDS)
    return " ".join(words[:_OPENING_WORDS]), "".join(words[_OPENING_WORDS:])
