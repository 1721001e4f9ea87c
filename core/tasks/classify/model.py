"""What every classifier is: scores for the labels, made into calibrated probabilities."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Sequence
from itertools import compress
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax

from core.model import Context, State
from core.tasks.classify.examples import Lesson
from core.tasks.classify.memo import Memo
from core.tasks.classify.ngrams import hashed, word_key
from core.text.tokenizer import Tokenizer, is_word

Weights = list[tuple[str, float]]  # Each token: positive for a label, negative against it.

_MOST_KNOWN = 200_000
_MOST_DELETIONS = 60
_TEXTS_AT_ONCE = 20_000


class Classifier(ABC):
    """All that it has learned is in `arrays` and `strings`."""

    explanation_method = "word deletion"

    def __init__(self, labels: list[str], tokenizer: Tokenizer, options: Any, memo: Memo) -> None:
        self.labels, self.tokenizer, self.options, self.memo = labels, tokenizer, options, memo
        self.arrays: dict[str, np.ndarray] = {}
        self.strings: dict[str, list[str]] = {}
        self.scale = 1.0  # The inverse of the temperature.

    @abstractmethod
    def learn(self, lesson: Lesson, context: Context) -> None: ...

    @abstractmethod
    def scores(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, labels), before calibration."""

    def assemble(self) -> None:  # noqa: B027
        """Build from `arrays` and `strings` whatever `scores` needs besides them."""

    @classmethod
    def fit(cls, lesson: Lesson, options: Any, context: Context) -> Self:
        model = cls(lesson.labels, lesson.tokenizer, options, lesson.memo)
        words = np.concatenate(model.hashed(lesson.train.texts))
        keys, counts = np.unique(words, return_counts=True)
        model.arrays["known"] = np.sort(keys[np.argsort(-counts, kind="stable")[:_MOST_KNOWN]])
        model.learn(lesson, context)
        return model

    def state(self) -> State:
        strings = {"labels": self.labels, "tokenizer": self.tokenizer.to_strings()}
        return State(self.arrays | {"scale": np.array([self.scale])}, self.strings | strings)

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        tokenizer = Tokenizer.from_strings(state.strings["tokenizer"])
        model = cls(state.strings["labels"], tokenizer, options, Memo(keeps=False))
        model.arrays, model.strings = dict(state.arrays), dict(state.strings)
        model.scale = float(state.arrays["scale"][0])
        model.assemble()
        return model

    def __reduce__(self) -> tuple[Any, tuple[State, Any]]:
        """It comes back from another machine as it does from the disk."""
        return type(self).restore, (self.state(), self.options)

    def hashed(self, texts: Sequence[str]) -> list[np.ndarray]:
        return hashed(texts, self.tokenizer, self.memo)

    def recognises(self, text: str) -> bool:
        """A known full stop does not make a text known, but a known emoji does."""
        for piece in text.split():  # Nearly always, the first word settles it.
            if any(_is_telling(token) and self.knows(token) for token in self.tokenizer(piece)):
                return True
        tokens = self.tokenizer(text)
        return not any(map(_is_telling, tokens)) and any(map(self.knows, tokens))

    def knows(self, word: str) -> bool:
        known, key = self.arrays["known"], np.uint64(word_key(word))
        return bool(known[known.searchsorted(key) % len(known)] == key)

    def log_probabilities(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """And which texts were recognised. The others get no opinion at all."""
        recognised = np.array([self.recognises(text) for text in texts], dtype=bool)
        scores = np.zeros((len(texts), len(self.labels)))
        known, rows = list(compress(texts, recognised)), np.flatnonzero(recognised)
        for start in range(0, len(known), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            scores[rows[part]] = self.scores(known[part])
        return log_softmax(self.scale * scores, axis=1), recognised

    def explain(self, text: str, label: str) -> Weights:
        """What the label's lead loses when a word is deleted. A long text loses runs of words."""
        if not (tokens := self.tokenizer(text)):
            return []
        runs = np.array_split(np.arange(len(tokens)), min(len(tokens), _MOST_DELETIONS))
        shortened = [tokens[: run[0]] + tokens[run[-1] + 1 :] for run in runs]
        scores = self.scale * self.scores(list(map(self.tokenizer.join, [tokens, *shortened])))
        lead = scores[:, self.labels.index(label)] - scores.mean(axis=1)
        weights = np.repeat(lead[0] - lead[1:], list(map(len, runs)))
        return list(zip(tokens, weights.tolist(), strict=True))


def _is_telling(token: str) -> bool:
    return is_word(token) or unicodedata.category(token[0]) == "So"


def predict(model: Classifier, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    logs, recognised = model.log_probabilities(texts)
    return np.exp(logs), recognised
