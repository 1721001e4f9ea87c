"""Whether a neighbour is a finding or noise: does it stay when the corpus is drawn again?
(Antoniak and Mimno 2018)"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.catalogue import Options
from core.model import Context
from core.vectors.resampling import Passages
from core.vectors.space import Space, Trainable

RESAMPLES = 10
TOP = 10
MOST_WORDS = 20_000
_WORDS_AT_ONCE = 500


def study_stability(
    space: Trainable, options: Options, passages: Passages, context: Context
) -> pd.DataFrame:
    """A row for each frequent word and each of its ten neighbours: the share of the resamples in
    which it stayed among the ten, and its lowest and highest cosine in them."""
    words = space.vocabulary.words[:MOST_WORDS]
    near, cosines = top_neighbours(space, words)
    stays, seen = np.zeros(near.shape), np.full((RESAMPLES, *near.shape), np.nan)
    rng = np.random.default_rng(context.seed)
    for draw in range(RESAMPLES):
        part = context.part(draw / RESAMPLES, (draw + 1) / RESAMPLES, with_losses=False)
        part.seed = int(rng.integers(2**31))
        again = space.learn(
            passages.corpus(rng.integers(len(passages), size=len(passages))), options, part
        )
        rows = np.array([again.vocabulary.index.get(w, -1) for w in space.vocabulary.words])
        kept = np.flatnonzero(rows[: len(words)] >= 0)
        theirs, _ = top_neighbours(again, [words[n] for n in kept])
        ours = rows[near[kept]]
        stays[kept] += (ours[:, :, None] == theirs[:, None, :]).any(axis=2)
        for rank, column in enumerate(ours.T):
            seen[draw, kept, rank] = np.where(
                column < 0, np.nan, again.paired_cosines(rows[kept], column)
            )
    return _table(space, near, cosines).assign(
        stays=stays.ravel() / RESAMPLES,
        lowest=np.fmin.reduce(seen).ravel(),
        highest=np.fmax.reduce(seen).ravel(),
    )


def neighbour_table(space: Space) -> pd.DataFrame:
    return _table(space, *top_neighbours(space, space.vocabulary.words[:MOST_WORDS]))


def _table(space: Space, near: np.ndarray, cosines: np.ndarray) -> pd.DataFrame:
    words = np.array(space.vocabulary.words, object)
    own = np.repeat(words[: len(near)], near.shape[1])
    return pd.DataFrame({"word": own, "neighbour": words[near.ravel()], "cosine": cosines.ravel()})


def top_neighbours(space: Space, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """(words, ten) rows, the nearest first, and their cosines."""
    count = min(TOP, len(space.vocabulary) - 1)
    near, found = np.zeros((len(words), count), int), np.zeros((len(words), count))
    for start in range(0, len(words), _WORDS_AT_ONCE):
        part = slice(start, start + _WORDS_AT_ONCE)
        cosines = space.cosines(words[part])
        cosines[np.arange(len(cosines)), space.vocabulary.encode(words[part])] = -np.inf
        best = np.argpartition(cosines, -count, axis=1)[:, -count:]
        order = np.argsort(-np.take_along_axis(cosines, best, 1), axis=1, kind="stable")
        near[part] = np.take_along_axis(best, order, 1)
        found[part] = np.take_along_axis(cosines, near[part], 1)
    return near, found
