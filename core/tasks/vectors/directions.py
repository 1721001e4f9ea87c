"""What the directions between words mean: analogies, relations and axes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from core.errors import InputError
from core.maths.pca import Pca
from core.tasks.vectors.model import WordVectorModel
from core.tasks.vectors.query import Term

_EXAMPLE_ANALOGIES = [("man", "king", "woman"), ("he", "his", "she"), ("is", "was", "are")]
_EXAMPLE_POLES = [("rich", "poor"), ("good", "bad"), ("he", "she")]


class Analogy(NamedTuple):
    answers: list[tuple[str, float]]
    positions: np.ndarray  # (words, 2)
    words: list[str]  # The query's, and then the best answer.
    arrows: list[tuple[int, int]]  # For b − a + c, from a to b and from c to the answer.


class Directions:
    def __init__(self, model: WordVectorModel) -> None:
        self.model = model

    def example_analogy(self) -> tuple[str, ...]:
        return next(filter(self._knows, _EXAMPLE_ANALOGIES), ("", "", ""))

    def example_poles(self) -> tuple[str, ...]:
        return next(filter(self._knows, _EXAMPLE_POLES), ())

    def analogy(self, query: str | list[str], multiply: bool, keep_terms: bool) -> Analogy | None:
        """Answer a typed sum, or the three words of “a is to b as c is to”."""
        terms = self.model.parse(query) if isinstance(query, str) else _analogy_terms(*query)
        if not (found := self.model.neighbours(terms, 8, multiply, keep_terms)):
            return None
        words = [term.word for term in terms] + [found[0][0]]
        vectors = self.model.unit_vectors(words)
        added = [place for place, term in enumerate(terms) if term.sign > 0]
        subtracted = [place for place, term in enumerate(terms) if term.sign < 0]
        arrows = list(zip(subtracted, added, strict=False))
        arrows += [(place, len(terms)) for place in added[len(arrows) :]]
        return Analogy(found, Pca.fit(vectors, 2)(vectors), words, arrows)

    def relation(self, a: str, b: str, words: Sequence[str], *, multiply: bool) -> pd.DataFrame:
        """Complete “a is to b as this word is to” for each of the words."""
        self.model.similarities([Term(1, b), Term(-1, a)])  # A bad example is refused only once.
        rows: dict[int | str, tuple[str, str, float, str]] = {}
        for word in (word for word in words if self._identity(word) not in rows):
            try:
                terms = _analogy_terms(a, b, word)
                (best, score), *others = self.model.neighbours(terms, 4, multiply=multiply)
                rows[self._identity(word)] = word, best, score, ", ".join(w for w, _ in others)
            except InputError as unknown:
                rows[self._identity(word)] = word, "", np.nan, str(unknown)
        return pd.DataFrame(list(rows.values()), columns=["word", "is to", "score", "runners-up"])

    def axis(self, pairs: Sequence[tuple[str, str]], words: Sequence[str]) -> pd.Series:
        """Return each word's cosine with the sum of the pairs' differences (Kozlowski et al. 2019).
        Without words, take the frequent ones that lie furthest out."""
        model = self.model
        distinct = {tuple(map(self._identity, pair)): pair for pair in pairs}.values()
        terms = [Term(sign, w) for pair in distinct for sign, w in zip((-1, 1), pair, strict=True)]
        places = pd.Series(model.similarities(terms), model.vocabulary.words)
        if words:
            return places.iloc[list(dict.fromkeys(map(model.row, words)))].sort_values()
        poles = [places.index[row] for _, word in terms if (row := model.find(word)) is not None]
        ranked = places[:5000].drop(poles, errors="ignore").sort_values()
        return ranked if len(ranked) <= 20 else pd.concat([ranked[:10], ranked[-10:]])

    def chance_cosine(self) -> float:
        """Return the cosine that one random direction in twenty passes, on either side."""
        return float(2 / self.model.matrix.shape[1] ** 0.5)

    def _knows(self, words: Sequence[str]) -> bool:
        return None not in map(self.model.find, words)

    def _identity(self, word: str) -> int | str:
        """Return a value that is the same for all the ways in which one word may be typed."""
        return word.lower() if (row := self.model.find(word)) is None else row


def _analogy_terms(a: str, b: str, c: str) -> list[Term]:
    return [Term(1, b), Term(-1, a), Term(1, c)]
