"""What a classifier learns from, and how its scores become probabilities and explanations."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Self

import numpy as np
from scipy.special import log_softmax

from core.model import Context, State
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.features.ngrams import hash_words, word_key
from core.tasks.classify.options import ClassifierOptions
from core.text.tokenizer import Tokenizer, is_word

Explanation = list[tuple[str, float]]  # Each token, with its weight for (+) or against (−) a label.

_MOST_KNOWN = 200_000
_MOST_DELETIONS = 60
_TEXTS_AT_ONCE = 20_000


@dataclass(frozen=True)
class TrainingData:
    """This is all that one fit may see. It has at least one text for each of its labels."""

    texts: list[str]
    y: np.ndarray  # Each text's index into `labels`.
    labels: list[str]
    # These only draw the loss curve. They also give the score, so no model may stop early on them.
    held_out_texts: list[str]
    held_out_y: np.ndarray
    tokenizer: Tokenizer
    cache: FeatureCache


class Classifier(ABC):
    """A classifier implements `_fit` and `decision_function`. If it has options, it declares their
    class as the type of `options`. All that it learns goes in `arrays` and `strings`."""

    explanation_method = "word deletion"

    def __init__(
        self,
        labels: list[str],
        tokenizer: Tokenizer,
        options: ClassifierOptions,
        cache: FeatureCache,
    ) -> None:
        self.labels, self.tokenizer, self.options, self.cache = labels, tokenizer, options, cache
        self.arrays: dict[str, np.ndarray] = {}
        self.strings: dict[str, list[str]] = {}
        self.inverse_temperature = 1.0

    @abstractmethod
    def _fit(self, data: TrainingData, context: Context) -> None: ...

    @abstractmethod
    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        """Return uncalibrated (texts, labels) scores, in which higher means more likely."""

    def _rebuild(self) -> None:  # noqa: B027
        """Rebuild from `arrays` and `strings` whatever else a restored model needs."""

    @classmethod
    def fit(cls, data: TrainingData, options: ClassifierOptions, context: Context) -> Self:
        model = cls(data.labels, data.tokenizer, options, data.cache)
        keys, counts = np.unique(np.concatenate(model.hash_words(data.texts)), return_counts=True)
        model.arrays["known"] = np.sort(keys[np.argsort(-counts, kind="stable")[:_MOST_KNOWN]])
        model._fit(data, context)
        return model

    def state(self) -> State:
        arrays = {"scale": np.array([self.inverse_temperature])}
        strings = {"labels": self.labels, "tokenizer": self.tokenizer.to_strings()}
        return State(self.arrays | arrays, self.strings | strings)

    @classmethod
    def restore(cls, state: State, options: ClassifierOptions) -> Self:
        tokenizer = Tokenizer.from_strings(state.strings["tokenizer"])
        model = cls(state.strings["labels"], tokenizer, options, FeatureCache(is_enabled=False))
        model.arrays, model.strings = dict(state.arrays), dict(state.strings)
        model.inverse_temperature = float(state.arrays["scale"][0])
        model._rebuild()
        return model

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[State, ClassifierOptions]]:
        """Pickle only the state, so that a model comes from a cluster as it does from the disk."""
        return type(self).restore, (self.state(), self.options)

    def hash_words(self, texts: Sequence[str]) -> list[np.ndarray]:
        return hash_words(texts, self.tokenizer, self.cache)

    def recognises(self, text: str) -> bool:
        """Return whether a word or an emoji of the text is known. Punctuation counts only alone."""
        for piece in text.split():  # Nearly always, the first word settles it.
            if any(_has_meaning(token) and self.knows(token) for token in self.tokenizer(piece)):
                return True
        tokens = self.tokenizer(text)
        return not any(map(_has_meaning, tokens)) and any(map(self.knows, tokens))

    def knows(self, word: str) -> bool:
        known, key = self.arrays["known"], np.uint64(word_key(word))
        return bool(known[known.searchsorted(key) % len(known)] == key)

    def predict_log_proba(self, texts: Sequence[str], mask: Sequence[bool] = ()) -> np.ndarray:
        """Return calibrated (texts, labels) log-probabilities, which are even for a text that is
        not recognised. A caller that has asked `recognises` already passes that as the `mask`."""
        mask = mask or [self.recognises(text) for text in texts]
        scores = np.zeros((len(texts), len(self.labels)))
        known, rows = list(compress(texts, mask)), np.flatnonzero(mask)
        for start in range(0, len(known), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            scores[rows[part]] = self.decision_function(known[part])
        return log_softmax(self.inverse_temperature * scores, axis=1)

    def predict_proba(self, texts: Sequence[str], mask: Sequence[bool] = ()) -> np.ndarray:
        return np.exp(self.predict_log_proba(texts, mask))

    def explain(self, text: str, label: str) -> Explanation:
        """Weigh each word by what the label's margin loses without it. Long texts lose spans."""
        if not (tokens := self.tokenizer(text)):
            return []
        spans = np.array_split(np.arange(len(tokens)), min(len(tokens), _MOST_DELETIONS))
        shortened = [tokens[: span[0]] + tokens[span[-1] + 1 :] for span in spans]
        texts = list(map(self.tokenizer.join, [tokens, *shortened]))
        scores = self.inverse_temperature * self.decision_function(texts)
        margin = scores[:, self.labels.index(label)] - scores.mean(axis=1)
        weights = np.repeat(margin[0] - margin[1:], list(map(len, spans)))
        return list(zip(tokens, weights.tolist(), strict=True))


class EmbeddingClassifier(Classifier):
    """Such a classifier is slow to embed texts, but needs no labels for it, so folds share that."""

    @abstractmethod
    def cache_embeddings(self, texts: Sequence[str], context: Context) -> None: ...

    @abstractmethod
    def embed(self, texts: Sequence[str]) -> np.ndarray: ...


def _has_meaning(token: str) -> bool:
    return is_word(token) or unicodedata.category(token[0]) == "So"
