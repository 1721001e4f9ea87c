"""Ways of laying a space's words out: along an axis, by a relation, in clusters."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.errors import InputError
from core.maths.neighbours import unit
from core.tasks.vectors.query import Term
from core.tasks.vectors.space import Space

_KMEANS_ROUNDS = 25


def listed_words(typed: str) -> list[str]:
    separators = r"[,;\n]" if re.search(r"[,;\n]", typed) else r"\s"
    return list(dict.fromkeys(filter(None, map(str.strip, re.split(separators, typed)))))


def listed_pairs(typed: str) -> list[tuple[str, str]]:
    pairs = []
    for item in filter(None, map(str.strip, re.split(r"[,;\n]", typed))):
        for separator in (r"\s*[–—:/→]\s*|\s+-\s+", r"\s+", "-"):
            if len(words := re.split(separator, item)) == 2 and all(words):
                pairs.append((words[0], words[1]))
                break
        else:
            raise InputError(f"“{item}”", "it is not a pair of words", "Write it as rich–poor.")
    return pairs


def along_axis(space: Space, pairs: Sequence[tuple[str, str]], words: Sequence[str]) -> pd.Series:
    """Each word's cosine with the sum of the pairs' differences (Kozlowski et al. 2019).
    With no words, the frequent ones that lie furthest out."""
    distinct = {tuple(map(space.identity, pair)): pair for pair in pairs}.values()
    terms = [Term(sign, w) for pair in distinct for sign, w in zip((-1, 1), pair, strict=True)]
    places = pd.Series(space.fit_to(terms), space.vocabulary.words)
    if words:
        return places.iloc[list(dict.fromkeys(map(space.row, words)))].sort_values()
    poles = [places.index[row] for _, word in terms if (row := space.find(word)) is not None]
    ranked = places[:5000].drop(poles, errors="ignore").sort_values()
    return ranked if len(ranked) <= 20 else pd.concat([ranked[:10], ranked[-10:]])


def relation_table(
    space: Space, example: tuple[str, str], words: Sequence[str], *, multiply: bool
) -> pd.DataFrame:
    space.fit_to([Term(1, example[1]), Term(-1, example[0])])  # A bad example spoils every row.
    first_spellings: dict[int | str, str] = {}
    for word in words:
        first_spellings.setdefault(space.identity(word), word)
    rows = []
    for word in first_spellings.values():
        terms = [Term(1, example[1]), Term(-1, example[0]), Term(1, word)]
        try:
            (best, score), *others = space.neighbours(terms, 4, multiply=multiply)
            rows.append((word, best, score, ", ".join(other for other, _ in others)))
        except InputError as unknown:
            rows.append((word, "", np.nan, str(unknown)))
    return pd.DataFrame(rows, columns=["word", "is to", "score", "runners-up"])


def named_clusters(words: Sequence[str], units: np.ndarray, count: int) -> list[str]:
    """Each word's cluster, by spherical k-means, named after the words at its heart."""
    centres = units[np.random.default_rng(0).permutation(len(units))[:count]]
    for _ in range(_KMEANS_ROUNDS):
        cluster = (units @ centres.T).argmax(axis=1)
        centres = unit(np.eye(len(centres), dtype=np.float32)[cluster].T @ units)
    hearts = np.where(cluster == np.arange(len(centres))[:, None], centres @ units.T, -2)
    names = [", ".join(words[n] for n in np.argsort(-row)[:3] if row[n] > -2) for row in hearts]
    return [names[number] for number in cluster]
