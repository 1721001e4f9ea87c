"""Vectors for a whole corpus's words, and for any few uses of one (Khodak et al. 2018).

A period of a few thousand words cannot train vectors of its own. But the mean vector of the words
round a use, turned by one linear map, estimates the vector that the word would have had there.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from core.corpus.index import Index
from core.maths.neighbours import unit
from core.maths.ppmi import ppmi

WINDOW = 5
# How much a word counts in the context of another, by how many words away it is.
AROUND = {n: 1 - (abs(n) - 1) / WINDOW for n in range(-WINDOW, WINDOW + 1) if n}

_FEWEST_USES, _MOST_WORDS = 5, 20_000
_COMMON = 1e-3  # A word with this share of the text counts half, as in Arora et al. (2017).
_RIDGE = 0.05
_TOKENS_AT_ONCE = 1_000_000


@dataclass(frozen=True, eq=False)
class ContextVectors:
    units: np.ndarray  # (commonest words, dimensions), in the index's order
    weights: np.ndarray  # (commonest words,): how much each counts in a context
    centre: np.ndarray  # (dimensions,): the mean context
    transform: np.ndarray  # (dimensions, dimensions), from a word's mean context to its vector

    @classmethod
    def of(cls, index: Index, document_of: np.ndarray, dimensions: int, seed: int) -> Self:
        """Factorise the PPMI of words that share a window. `document_of` has each token's."""
        from sklearn.utils.extmath import randomized_svd

        size = int(np.clip((index.uses >= _FEWEST_USES).sum(), 1, _MOST_WORDS))
        pairs, uses = _cooccurrences(index.ids, document_of, size), index.uses[:size]
        u, sigma, _ = randomized_svd(
            ppmi(pairs), min(dimensions, size), n_iter=5, random_state=seed
        )
        units = unit(u * np.sqrt(sigma))
        units = unit(units - units.mean(axis=0))

        weights = (_COMMON / (_COMMON + uses / len(index.ids))).astype(np.float32)
        contexts = pairs @ (weights[:, None] * units) / uses[:, None]
        centre = np.average(contexts, axis=0, weights=uses)
        x, trust = contexts - centre, np.log1p(uses)[:, None]
        gram = (trust * x).T @ x
        ridge = (_RIDGE * gram.diagonal().mean() + 1e-9) * np.eye(len(gram))
        transform = np.linalg.solve(gram + ridge, (trust * x).T @ units)
        return cls(units, weights, centre.astype(np.float32), transform.astype(np.float32))

    def embed(self, contexts: sparse.csr_array) -> np.ndarray:
        """Return a vector for each use, from the (uses, commonest words) weights `AROUND` it."""
        sums = (contexts * self.weights) @ self.units
        return np.asarray((sums - self.centre) @ self.transform, np.float32)


def _cooccurrences(ids: np.ndarray, document_of: np.ndarray, size: int) -> sparse.csr_array:
    table = sparse.csr_array((size, size), dtype=np.float32)
    for start in range(0, len(ids), _TOKENS_AT_ONCE):
        for offset in range(1, WINDOW + 1):
            at = np.arange(start, min(start + _TOKENS_AT_ONCE, len(ids) - offset))
            a, b = ids[at], ids[at + offset]
            is_kept = (a < size) & (b < size) & (document_of[at] == document_of[at + offset])
            weights = np.full(is_kept.sum(), AROUND[offset], np.float32)
            table += sparse.csr_array((weights, (a[is_kept], b[is_kept])), table.shape)
    return table + table.T
