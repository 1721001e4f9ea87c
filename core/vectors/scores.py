"""The standard English tests of word vectors, each with the share of it that could be asked.

Google's analogies are by Mikolov et al. (2013), WordSim-353 by Finkelstein et al. (2002), and
SimLex-999 by Hill et al. (2015).
"""

import numpy as np
import pandas as pd

from core.files.gensim_data import gensim_data
from core.vectors.space import Space

ANALOGY_WORDS = 15_000
_FEWEST_PAIRS = 10
_SIMILARITY_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}


def score(space: Space) -> tuple[dict[str, float], pd.DataFrame]:
    """The metrics, and the analogies by section."""
    sections = analogy_sections(space)
    asked = sections["asked"].sum()
    metrics = {"analogy": sections["right"].sum() / asked} if asked else {}
    metrics["analogy_coverage"] = asked / sections["questions"].sum()
    for key, file in _SIMILARITY_SETS.items():
        correlation, coverage = similarity(space, file)
        if np.isfinite(correlation):
            metrics[key] = correlation
        metrics[f"{key}_coverage"] = coverage
    return {key: float(value) for key, value in metrics.items()}, sections


def analogy_sections(space: Space) -> pd.DataFrame:
    """a is to b as c is to the word nearest b − a + c, among the most frequent words."""
    words = space.vocabulary.words[:ANALOGY_WORDS]
    index, units = _folded_index(words), space.units[:ANALOGY_WORDS]
    folded = np.array([index[word.lower()] for word in words])
    rows = []
    for section in gensim_data("questions-words.txt").read_text("utf-8").split(": ")[1:]:
        title, *lines = section.lower().strip().split("\n")
        questions = np.array([[index.get(word, -1) for word in line.split()] for line in lines])
        a, b, c, expected = questions[(questions >= 0).all(axis=1)].T
        cosines = (units[b] - units[a] + units[c]) @ units.T  # (questions, words)
        for given in (a, b, c):
            cosines[folded == given[:, None]] = -np.inf
        right = (folded[cosines.argmax(axis=1)] == expected).sum()
        rows.append((title, len(lines), len(expected), int(right)))
    return pd.DataFrame(rows, columns=["section", "questions", "asked", "right"])


def similarity(space: Space, file: str) -> tuple[float, float]:
    """Spearman's correlation between cosines and people's ratings, and the coverage."""
    pairs = pd.read_csv(
        gensim_data(file), sep="\t", comment="#", names=["a", "b", "rating"], na_filter=False
    )
    index = _folded_index(space.vocabulary.words)
    known = pairs.assign(a=pairs["a"].str.lower().map(index), b=pairs["b"].str.lower().map(index))
    known = known.dropna()
    coverage = len(known) / len(pairs)
    if len(known) < _FEWEST_PAIRS:
        return np.nan, coverage
    a, b = (space.units[known[side].to_numpy(int)] for side in "ab")
    known["cosine"] = (a * b).sum(axis=1)
    return float(known[["rating", "cosine"]].corr("spearman").to_numpy()[0, 1]), coverage


def _folded_index(words: list[str]) -> dict[str, int]:
    """The most frequent spelling stands for all cases of a word."""
    return {word.lower(): row for row, word in reversed(list(enumerate(words)))}
