"""What a classifier answers, and how its scores become a prediction."""

from collections.abc import Sequence
from itertools import compress
from typing import Protocol, runtime_checkable

import numpy as np

from core.model import Model
from core.text.tokenizer import is_word


class Classifier(Model, Protocol):
    labels: list[str]  # The commonest first.

    def probabilities(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, labels)"""

    def recognises(self, text: str) -> bool:
        """False if the text has no word that the model learned from."""


@runtime_checkable
class Explainer(Protocol):
    explanation_method: str

    def explain(self, text: str, label: str) -> list[tuple[str, float]]:
        """Each token with its weight: positive for the label, negative against it."""


def predict(model: Classifier, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """Probabilities, and which texts were recognised. The others get no opinion at all."""
    recognised = np.array([model.recognises(text) for text in texts], dtype=bool)
    probabilities = np.full((len(texts), len(model.labels)), 1 / len(model.labels))
    if recognised.any():
        probabilities[recognised] = model.probabilities(list(compress(texts, recognised)))
    return probabilities, recognised


def telling_tokens(tokens: list[str]) -> list[str]:
    """A known full stop does not make a text known, but a text may be just an emoji."""
    return list(filter(is_word, tokens)) or tokens
