"""Whether a neighbour is a finding or noise: does it stay when the corpus is drawn again?
(Antoniak and Mimno 2018)"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.compute import parallel
from core.model import Context, Step
from core.options import Options
from core.tasks.vectors.resampling import Passages
from core.tasks.vectors.space import Space, Trainable

RESAMPLES = 10
TOP = 10
MOST_WORDS = 20_000
WHY_LOWER = (
    "Report the resamples' cosine. The model's is usually higher, since the ten were picked for "
    "being highest in that one training, and a resample lacks a third of the passages."
)
_WORDS_AT_ONCE = 500


def study_stability(
    space: Trainable, options: Options, passages: Passages, context: Context
) -> pd.DataFrame:
    """A row for each frequent word and each of its ten neighbours: the share of the resamples in
    which it stayed among the ten, and its mean, lowest and highest cosine in them."""
    near, cosines = top_neighbours(space, space.vocabulary.words[:MOST_WORDS])
    study = _Study(type(space), options, passages, space.vocabulary.words, near)
    draws = [
        context.part(n / RESAMPLES, (n + 1) / RESAMPLES, with_losses=False)
        for n in range(RESAMPLES)
    ]
    rng, results = np.random.default_rng(context.seed), []
    for draw in draws:
        draw.seed = int(rng.integers(2**31))
    for draw, result in zip(draws, parallel.each(_resampled, study, draws), strict=True):
        results.append(result)
        draw.report(Step(1.0))
    stays, seen = map(np.array, zip(*results, strict=True))
    by_resample = pd.DataFrame(seen.reshape(RESAMPLES, -1))  # NaN where a word was not drawn.
    lowest, highest = by_resample.min(), by_resample.max()
    return _table(space, near, cosines).assign(
        cosine=by_resample.mean().clip(lowest, highest),  # Rounding may carry it outside.
        stays=stays.mean(axis=0).ravel(),
        lowest=lowest,
        highest=highest,
        cosine_in_model=cosines.ravel(),
    )


class _Study(NamedTuple):
    method: type[Trainable]
    options: Options
    passages: Passages
    words: list[str]
    near: np.ndarray  # (the first words, ten): places among the words.


def _resampled(study: _Study, context: Context) -> tuple[np.ndarray, np.ndarray]:
    """Whether each neighbour stayed among the ten, and its cosine."""
    near, size = study.near, len(study.passages)
    drawn = np.random.default_rng(context.seed).integers(size, size=size)
    again = study.method.learn(study.passages.corpus(drawn), study.options, context)
    rows = np.array([again.vocabulary.index.get(word, -1) for word in study.words])
    kept = np.flatnonzero(rows[: len(near)] >= 0)
    ours, (theirs, _) = rows[near[kept]], top_neighbours(again, [study.words[n] for n in kept])
    stays, seen = np.zeros(near.shape, bool), np.full(near.shape, np.nan)
    stays[kept] = (ours[:, :, None] == theirs[:, None, :]).any(axis=2)
    for rank, column in enumerate(ours.T):
        seen[kept, rank] = np.where(column < 0, np.nan, again.paired_cosines(rows[kept], column))
    return stays, seen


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
