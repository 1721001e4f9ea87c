"""Tests of word vectors, each with the share of it that could be asked.

Google's analogies are by Mikolov et al. (2013), WordSim-353 by Finkelstein et al. (2002), and
SimLex-999 by Hill et al. (2015).
"""

from functools import cache

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from core.files.gensim_data import gensim_data
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.questions import Questions

ANALOGY_WORDS = 15_000
_FEWEST_PAIRS, _FEWEST_USER_PAIRS = 30, 5
_COSINES_AT_ONCE = 3_000_000
_SIMILARITY_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
# With fewer, vectors that have learnt something could still be called unfit by bad luck.
_PAIRS_TO_JUDGE, _ANALOGIES_TO_JUDGE = 100, 500
_SIGNIFICANCE = 0.01
_GUESS = 0.001  # The chance of guessing an analogy's answer among a thousand words.


def score_standard_tests(model: WordVectorModel) -> tuple[dict[str, float], pd.DataFrame]:
    """Return the standard English tests' metrics, and the analogies by section."""
    sections = _analogy_sections(model, _standard("questions-words.txt"), ANALOGY_WORDS)
    metrics = _of_sections(sections)
    for key, file in _SIMILARITY_SETS.items():
        metrics |= _similarity(model, _standard(file), key, _FEWEST_PAIRS)
    return metrics, sections


def score_questions(model: WordVectorModel, questions: Questions) -> dict[str, float]:
    """Score a user's questions. Their analogies are asked over the whole vocabulary."""
    metrics = _similarity(model, questions, "similarity", _FEWEST_USER_PAIRS)
    if questions.analogies:
        metrics |= _of_sections(_analogy_sections(model, questions, len(model.vocabulary)))
    return metrics


def why_unfit(key: str, metrics: dict[str, float], sections: pd.DataFrame) -> str | None:
    """Say why a model's vectors are of no use, or return None if no standard test shows that."""
    if key == "one-hot":
        return (
            "one-hot is not fit to use: every cosine is 0, so no word is nearer than another. "
            "It is a baseline. Use skipgram."
        )
    asked, right = map(int, sections[["asked", "right"]].sum())
    tests = [
        (metrics[name], round(metrics[f"{name}_coverage"] * len(_standard(file).pairs)))
        for name, file in _SIMILARITY_SETS.items()
        if name in metrics
    ]
    if asked < _ANALOGIES_TO_JUDGE or sum(pairs for _, pairs in tests) < _PAIRS_TO_JUDGE:
        return None
    # By chance, a rank correlation over n pairs has a standard deviation of 1 / √(n − 1).
    if any(rho * np.sqrt(pairs - 1) > 2.33 for rho, pairs in tests):
        return None
    if right and bdtrc(right - 1, asked, _GUESS) < _SIGNIFICANCE:
        return None
    return (
        f"{key} is not fit to use: it answers {right:,} of {asked:,} analogies, and agrees with "
        "people's ratings of word pairs no better than chance. Give it more text, or more epochs."
    )


@cache
def _standard(file: str) -> Questions:
    """Read one of gensim's files. They are tidy, and need none of the care that a user's do."""
    questions = Questions()
    for line in gensim_data(file).read_text("utf-8").lower().splitlines():
        if line.startswith(":"):
            section = questions.analogies[line.strip(": ")] = []
        elif len(cells := line.split()) == 3 and not line.startswith("#"):
            questions.pairs.append((cells[0], cells[1], float(cells[2])))
        elif questions.analogies:
            section.append(cells)
    return questions


def _of_sections(sections: pd.DataFrame) -> dict[str, float]:
    asked = int(sections["asked"].sum())
    metrics = {"analogy": int(sections["right"].sum()) / asked} if asked else {}
    return metrics | {"analogy_coverage": asked / int(sections["questions"].sum())}


def _analogy_sections(model: WordVectorModel, questions: Questions, among: int) -> pd.DataFrame:
    """Answer “a is to b as c is to” with the word nearest b − a + c, of the first `among`."""
    words = model.vocabulary.words[:among]
    index, rows = _folded_index(words), []
    folded = np.array([index[word.lower()] for word in words])
    for title, lines in questions.analogies.items():
        numbered = np.array([[index.get(word, -1) for word in line] for line in lines])
        known = numbered[(numbered >= 0).all(axis=1)]
        right = sum(
            _count_right(model, part, folded) for part in _with_few_words(known, len(words))
        )
        rows.append((title, len(lines), len(known), right))
    return pd.DataFrame(rows, columns=["section", "questions", "asked", "right"])


def _with_few_words(questions: np.ndarray, among: int) -> list[np.ndarray]:
    """Halve the questions until the cosines of each part's words take little memory."""
    if len(questions) < 2 or len(np.unique(questions[:, :3])) * among <= _COSINES_AT_ONCE:
        return [questions] * bool(len(questions))
    return [part for half in np.array_split(questions, 2) for part in _with_few_words(half, among)]


def _count_right(model: WordVectorModel, questions: np.ndarray, folded: np.ndarray) -> int:
    distinct, places = np.unique(questions[:, :3], return_inverse=True)
    towards = model.cosines([model.vocabulary.words[n] for n in distinct], len(folded))
    is_given = folded == distinct[:, None]  # Those are never answers.
    away, towards = np.where(is_given, -np.inf, -towards), np.where(is_given, -np.inf, towards)
    answers = [(towards[b] + away[a] + towards[c]).argmax() for a, b, c in places.tolist()]
    return int((folded[answers] == questions[:, 3]).sum())


def _similarity(
    model: WordVectorModel, questions: Questions, key: str, fewest: int
) -> dict[str, float]:
    """Return Spearman's correlation between cosines and people's ratings, and the coverage."""
    index = _folded_index(model.vocabulary.words)
    known = [(index[a], index[b], r) for a, b, r in questions.pairs if a in index and b in index]
    metrics = {f"{key}_coverage": len(known) / len(questions.pairs)} if questions.pairs else {}
    if len(known) < fewest:
        return metrics
    a, b, ratings = map(np.array, zip(*known, strict=True))
    table = pd.DataFrame({"rating": ratings, "cosine": model.paired_cosines(a, b)})
    correlation = float(table.corr("spearman").to_numpy()[0, 1])
    return {key: correlation} | metrics if np.isfinite(correlation) else metrics


def _folded_index(words: list[str]) -> dict[str, int]:
    """Index the words in lower case, each at the row of its most frequent spelling."""
    return dict(zip(map(str.lower, reversed(words)), reversed(range(len(words))), strict=True))
