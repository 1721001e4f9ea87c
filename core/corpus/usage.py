"""The company that a word keeps in one part of a corpus: its collocates and its neighbours."""

import numpy as np
import pandas as pd

from core.corpus.corpus import Corpus
from core.corpus.query import Hits
from core.corpus.vectors import AROUND, WINDOW
from core.maths.neighbours import unit

FEWEST_USES, FEWEST_TO_RESAMPLE, RESAMPLES = 3, 10, 50

_MOST_USES = 2_000
_PRIOR_USES = 2  # The whole corpus's vector counts as so many uses, which steadies a small part.
_LEFT, _RIGHT = ({n: w for n, w in AROUND.items() if n * side > 0} for side in (-1, 1))


def evenly(values: np.ndarray, most: int) -> np.ndarray:
    return values[np.arange(most) * len(values) // most] if len(values) > most else values


def collocates(corpus: Corpus, hits: Hits, uses: np.ndarray, count: int) -> pd.DataFrame:
    """Rank the content words within the window by logDice (Rychlý 2008), which does not depend on
    a part's size. `uses` counts each word in that part."""
    steps, ids = np.arange(1, WINDOW + 1)[:, None], corpus.index.ids
    near = np.concatenate([hits.first - steps, hits.last + steps]).clip(0, len(ids) - 1)
    near = np.unique(near[corpus.token_document[near] == corpus.token_document[hits.first]])
    together = np.bincount(ids[near], minlength=len(uses))
    words = np.setdiff1d(np.flatnonzero((together > 1) & corpus.is_content), _own(corpus, hits))
    log_dice = 14 + np.log2(2 * together[words] / (len(hits.first) + uses[words]))
    best = np.argsort(-log_dice, kind="stable")[:count]
    spelt = [corpus.index.words[n] for n in words[best]]
    return pd.DataFrame(
        {"collocate": spelt, "together": together[words[best]], "log_dice": log_dice[best]}
    )


class Neighbourhood:
    """This holds the content words that one part uses. A word's neighbours there are of these."""

    def __init__(self, corpus: Corpus, uses: np.ndarray) -> None:
        self.corpus, size = corpus, len(corpus.vectors.units)
        self._words = np.flatnonzero((uses[:size] > 1) & corpus.is_content[:size])
        self._units = corpus.vectors.units[self._words]

    def words_near(self, at: np.ndarray, word: int, count: int = 6) -> list[str]:
        vector = self._steadied(self._embedded(Hits(at, at)), np.ones((1, len(at))), [word])
        return [self.corpus.index.words[n] for n in self._nearest(vector, [word], count)[0]]

    def neighbours(self, hits: Hits, count: int, seed: int) -> tuple[np.ndarray, pd.DataFrame]:
        """Return the uses' vector and its nearest words, with the share of resamples of the uses
        in which each `stays` among twice as many."""
        own, hits = (
            _own(self.corpus, hits),
            hits.where(evenly(np.arange(len(hits.first)), _MOST_USES)),
        )
        size = len(hits.first)
        draws = np.random.default_rng(seed).multinomial(size, np.full(size, 1 / size), RESAMPLES)
        vectors = self._steadied(self._embedded(hits), np.vstack([np.ones(size), draws]), own)
        nearest = self._nearest(vectors, own, 2 * count)
        words = nearest[0, :count]
        stays = (nearest[1:, :, None] == words).any(axis=1).mean(axis=0)
        table = {
            "neighbour": [self.corpus.index.words[n] for n in words],
            "cosine": (self.corpus.vectors.units[words] @ vectors[0]).astype(float),
            "stays": stays * (1 if size >= FEWEST_TO_RESAMPLE else np.nan),
        }
        return vectors[0], pd.DataFrame(table)

    def _embedded(self, hits: Hits) -> np.ndarray:
        left = self.corpus.contexts(hits.first, _LEFT)
        return self.corpus.vectors.embed(left + self.corpus.contexts(hits.last, _RIGHT))

    def _steadied(self, uses: np.ndarray, weights: np.ndarray, own: list[int]) -> np.ndarray:
        units = self.corpus.vectors.units
        overall = unit(units[[word for word in own if word < len(units)]].sum(axis=0))
        return unit(weights @ uses + _PRIOR_USES * overall)

    def _nearest(self, vectors: np.ndarray, own: list[int], count: int) -> np.ndarray:
        is_other = ~np.isin(self._words, own)
        cosines = (vectors @ self._units.T)[:, is_other]
        return np.asarray(self._words[is_other][np.argsort(-cosines, axis=1)[:, :count]])


def _own(corpus: Corpus, hits: Hits) -> list[int]:
    """List the words that the hits start or end with."""
    return np.unique(corpus.index.ids[np.concatenate(hits)]).tolist()
