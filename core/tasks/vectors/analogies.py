"""An analogy to start from, and any analogy laid flat for drawing."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from core.maths.maps import Projection
from core.tasks.vectors.query import Term
from core.tasks.vectors.space import Space

_CLASSICS = [("man", "king", "woman"), ("he", "his", "she"), ("is", "was", "are")]


class Picture(NamedTuple):
    positions: np.ndarray  # (words, 2)
    words: list[str]
    arrows: list[tuple[int, int]]


def example_analogy(space: Space) -> tuple[str, str, str] | None:
    known = (words for words in _CLASSICS if all(space.find(w) is not None for w in words))
    return next(known, None)


def analogy_picture(space: Space, terms: Sequence[Term], answer: str) -> Picture:
    """For b − a + c, arrows run from a to b and from c to the answer."""
    words = [term.word for term in terms] + [answer]
    vectors = space.directions(words)
    added = [place for place, term in enumerate(terms) if term.sign > 0]
    taken = [place for place, term in enumerate(terms) if term.sign < 0]
    arrows = list(zip(taken, added, strict=False))
    arrows += [(place, len(terms)) for place in added[len(arrows) :]]
    return Picture(Projection.fit(vectors, 2)(vectors), words, arrows)
