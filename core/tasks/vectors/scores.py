"""Tests of word vectors, each with the share of it that could be asked.

Google's analogies are by Mikolov et al. (2013), WordSim-353 by Finkelstein et al. (2002), and
SimLex-999 by Hill et al. (2015).
"""

from functools import cache

import numpy as np
import pandas as pd

from core.files.gensim_data import gensim_data
from core.files.source import open_source
from core.tasks.vectors.questions import Questions, add_questions
from core.tasks.vectors.space import Space

ANALOGY_WORDS = 15_000
_FEWEST_PAIRS, _FEWEST_OWN_PAIRS = 30, 5
_ASKED_AT_ONCE = 500
_SIMILARITY_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}


def score(space: Space) -> tuple[dict[str, float], pd.DataFrame]:
    """The standard English tests' metrics, and the analogies by section."""
    sections = analogy_sections(space, _standard("questions-words.txt"), ANALOGY_WORDS)
    metrics = _of_sections(sections)
    for key, file in _SIMILARITY_SETS.items():
        metrics |= _similarity(space, _standard(file), key, _FEWEST_PAIRS)
    return metrics, sections


def score_own(space: Space, questions: Questions) -> dict[str, float]:
    """A user's analogies are asked over the whole vocabulary."""
    metrics = (
        _similarity(space, questions, "similarity", _FEWEST_OWN_PAIRS) if questions.pairs else {}
    )
    if questions.analogies:
        metrics |= _of_sections(analogy_sections(space, questions, len(space.vocabulary)))
    return metrics


def standard_pairs() -> dict[str, int]:
    """Count the rated pairs in each standard test."""
    return {key: len(_standard(file).pairs) for key, file in _SIMILARITY_SETS.items()}


@cache
def _standard(file: str) -> Questions:
    add_questions(open_source(gensim_data(file)), questions := Questions())  # Under no row limit.
    return questions


def _of_sections(sections: pd.DataFrame) -> dict[str, float]:
    asked = int(sections["asked"].sum())
    metrics = {"analogy": int(sections["right"].sum()) / asked} if asked else {}
    return metrics | {"analogy_coverage": asked / int(sections["questions"].sum())}


def analogy_sections(space: Space, questions: Questions, among: int) -> pd.DataFrame:
    """a is to b as c is to the word nearest b − a + c, among the most frequent words."""
    words = space.vocabulary.words[:among]
    index = _folded_index(words)
    folded = np.array([index[word.lower()] for word in words])
    rows = []
    for title, lines in questions.analogies.items():
        numbered = np.array([[index.get(word, -1) for word in line] for line in lines])
        known, right = numbered[(numbered >= 0).all(axis=1)], 0
        for start in range(0, len(known), _ASKED_AT_ONCE):
            part = known[start : start + _ASKED_AT_ONCE]
            distinct, places = np.unique(part[:, :3], return_inverse=True)
            of_each = space.cosines([words[n] for n in distinct], among)
            of_each[folded == distinct[:, None]] = np.nan  # Given words are never answers.
            a, b, c = places.T
            fit = np.nan_to_num(of_each[b] - of_each[a] + of_each[c], copy=False, nan=-9)
            right += int((folded[fit.argmax(axis=1)] == part[:, 3]).sum())
        rows.append((title, len(lines), len(known), right))
    return pd.DataFrame(rows, columns=["section", "questions", "asked", "right"])


def _similarity(space: Space, questions: Questions, key: str, fewest: int) -> dict[str, float]:
    """Spearman's correlation between cosines and people's ratings, and the coverage."""
    index = _folded_index(space.vocabulary.words)
    known = [(index[a], index[b], r) for a, b, r in questions.pairs if a in index and b in index]
    metrics = {f"{key}_coverage": len(known) / len(questions.pairs)}
    if len(known) < fewest:
        return metrics
    a, b, ratings = map(np.array, zip(*known, strict=True))
    table = pd.DataFrame({"rating": ratings, "cosine": space.paired_cosines(a, b)})
    correlation = float(table.corr("spearman").to_numpy()[0, 1])
    return {key: correlation} | metrics if np.isfinite(correlation) else metrics


def _folded_index(words: list[str]) -> dict[str, int]:
    """The most frequent spelling stands for all cases of a word."""
    return {word.lower(): row for row, word in reversed(list(enumerate(words)))}
