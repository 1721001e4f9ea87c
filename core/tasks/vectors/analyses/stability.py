"""Whether a word's neighbours stay when the corpus is resampled (Antoniak and Mimno 2018)."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa

from core.compute import parallel
from core.model import Context, ModelClass, Step
from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.options import VectorOptions
from core.text.stream import END_ID, TokenStream
from core.text.token_file import TokenFile

RESAMPLES = 10
_MOST_WORDS = 20_000
_LONGEST_PASSAGE = 500
_PASSAGES_AT_ONCE = 50_000
_WHY_LOWER = (
    "Report the resamples' cosine. The model's is usually higher, since the ten were picked for "
    "being highest in that one training, and a resample lacks a third of the passages."
)
METHOD = f"The stability of neighbours is over {RESAMPLES} bootstrap samples of the passages."
HOW_MEASURED = (
    f"How often each neighbour stayed among the top ten in {RESAMPLES} resamples of the "
    f"passages, and its cosine in them. {_WHY_LOWER}"
)
_Class = ModelClass[VectorOptions, WordVectorModel]


class Bootstrap:
    """A bootstrap trains a model on resampled passages: texts, or 500 words of a long one."""

    def __init__(self, kind: _Class, options: VectorOptions, corpus: TokenStream) -> None:
        self._kind, self._options, self._spellings = kind, options, corpus.spellings
        texts = pairwise([0, *(np.flatnonzero(corpus.ids == END_ID) + 1).tolist()])
        starts = [n for start, end in texts for n in range(start, end, _LONGEST_PASSAGE)]
        self._passages = pa.LargeListArray.from_arrays([*starts, len(corpus)], corpus.ids)

    def fit(self, context: Context) -> WordVectorModel:
        size = len(self._passages)
        drawn = np.random.default_rng(context.seed).integers(size, size=size)
        chunks = np.array_split(drawn, 1 + size // _PASSAGES_AT_ONCE)
        blocks = (self._passages.take(chunk).flatten().to_numpy() for chunk in chunks)
        corpus = EncodedCorpus(TokenFile(blocks, self._spellings), self._options)
        return self._kind.fit(corpus, self._options, context)


def stability_table(model: WordVectorModel, bootstrap: Bootstrap, context: Context) -> pd.DataFrame:
    """Give a row to each of a frequent word's ten neighbours, with the share of the resamples in
    which it stayed among the ten, and its mean, lowest and highest cosine in them."""
    table, near = neighbour_table(model)
    spans = pairwise(n / RESAMPLES for n in range(RESAMPLES + 1))
    draws = [context.part(*span, with_losses=False) for span in spans]
    rng, results = np.random.default_rng(context.seed), []
    for draw in draws:
        draw.seed = int(rng.integers(2**31))
    shared = bootstrap, model.vocabulary.words, near
    for draw, result in zip(draws, parallel.map_in_order(_in_resample, shared, draws), strict=True):
        results.append(result)
        draw.report(Step(1.0))
    stays, cosines = map(np.array, zip(*results, strict=True))
    by_resample = pd.DataFrame(cosines.reshape(RESAMPLES, -1))  # NaN where a word was not drawn.
    lowest, highest = by_resample.min(), by_resample.max()
    return table.assign(
        cosine=by_resample.mean().clip(lowest, highest),  # Rounding may carry it outside.
        stays=stays.mean(axis=0).ravel(),
        lowest=lowest,
        highest=highest,
        cosine_in_model=table["cosine"],
    )


def _in_resample(
    shared: tuple[Bootstrap, list[str], np.ndarray], context: Context
) -> tuple[np.ndarray, np.ndarray]:
    """Return whether each neighbour stays among the ten in one resample, and its cosine there."""
    bootstrap, words, near = shared
    model = bootstrap.fit(context)
    rows = np.array([model.vocabulary.index.get(word, -1) for word in words])
    kept = np.flatnonzero(rows[: len(near)] >= 0)
    before, (after, _) = rows[near[kept]], model.nearest_ten([words[n] for n in kept])
    stays, cosines = np.zeros(near.shape, bool), np.full(near.shape, np.nan)
    stays[kept] = (before[:, :, None] == after[:, None, :]).any(axis=2)
    for rank, column in enumerate(before.T):
        cosines[kept, rank] = np.where(column < 0, np.nan, model.paired_cosines(rows[kept], column))
    return stays, cosines


def neighbour_table(model: WordVectorModel) -> tuple[pd.DataFrame, np.ndarray]:
    """List the frequent words' ten neighbours: as a table, and as (words, ten) rows."""
    near, cosines = model.nearest_ten(model.vocabulary.words[:_MOST_WORDS])
    words = np.array(model.vocabulary.words, object)
    pairs = {"word": words[: len(near)].repeat(near.shape[1]), "neighbour": words[near.ravel()]}
    return pd.DataFrame(pairs).assign(cosine=cosines.ravel()), near


def describe(table: pd.DataFrame, word: str | None) -> tuple[str, dict[str, list[str]]]:
    """Say how stable a word's neighbours are: all together, and each in a line or two."""
    rows, lines = table[table["word"] == word], {}
    for _, row in rows.iterrows():
        lines[row["neighbour"]] = [f"stayed {row['stays'] * RESAMPLES:.0f} of {RESAMPLES} times"]
        if pd.notna(row["lowest"]):
            span = f"{row['lowest']:.2f} to {row['highest']:.2f}"
            has_mean = "cosine_in_model" in row  # The table of an older run has none.
            cosine = f"{row['cosine']:.2f} ({span})" if has_mean else span
            lines[row["neighbour"]].append(f"in resamples {cosine}")
    opening = f"The model was trained again on {RESAMPLES} resamples of your passages."
    if rows.empty:
        return f"{opening} Only the {_MOST_WORDS:,} most frequent words were followed.", lines
    return (
        f"{opening} {(rows['stays'] >= 0.8).sum()} of the top {len(rows)} stayed there at least 8 "
        f"times, which is enough to report unless they are rare. Under 5 is noise. {_WHY_LOWER}"
    ), lines
