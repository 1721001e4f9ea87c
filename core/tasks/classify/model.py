"""What a classifier learns from, and how its scores become probabilities and explanations."""

import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from core.errors import counted
from core.model import Context, State
from core.pretrained.encoders import Encoder
from core.tasks.classify.decoders import Decoder, OneClass, SeveralLabels, restore_decoder
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.features.ngrams import hash_words, word_key
from core.tasks.classify.options import ClassifierOptions
from core.tasks.classify.reading.brackets import labelled_phrases
from core.tasks.classify.rejection import Rejection
from core.text.tokenizer import Tokenizer, is_word

Explanation = list[tuple[str, float]]  # Each token, with its weight for (+) or against (−) a label.

_MOST_KNOWN = 200_000
_MOST_DELETIONS = 60
_MOSTLY_KNOWN = 0.5  # A text with this share of known words is as familiar as any.
_TEXTS_AT_ONCE = 20_000


@dataclass(frozen=True)
class TrainingData:
    """This is all that one fit may see. It has at least one text for each of its labels."""

    texts: list[str]
    y: np.ndarray  # Each text's index into `labels`, or a (texts, labels) mask of its several.
    labels: list[str]
    decoder: Decoder
    # These only draw the loss curve. They also give the score, so no model may stop early on them.
    held_out_texts: list[str]
    held_out_y: np.ndarray
    tokenizer: Tokenizer
    cache: FeatureCache
    is_final: bool = False  # Whether the model will be kept or scored, and not only tried.

    def with_phrases(self, context: Context) -> Self:
        """Add each labelled phrase of the texts' trees, as a text of its own."""
        held_out, numbers = set(self.held_out_texts), {n: i for i, n in enumerate(self.labels)}
        found = labelled_phrases(self.texts, numbers)
        phrases = {text: numbers[label] for text, label in found.items() if text not in held_out}
        if not phrases or self.y.ndim == 2:
            return self
        context.notes.append(f"It also learns from {counted(len(phrases), 'labelled phrase')}.")
        y = np.append(self.y, list(phrases.values()))
        return replace(self, texts=[*self.texts, *phrases], y=y)


class Examined(NamedTuple):
    scores: np.ndarray  # (texts, labels)
    familiarity: np.ndarray  # (texts,), on the model's own scale


class Prediction(NamedTuple):
    logits: np.ndarray  # (texts, labels), calibrated
    familiarity: np.ndarray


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
        self.decoder: Decoder = OneClass(labels)
        self.rejection = Rejection()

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
        model.decoder = data.decoder
        keys, counts = np.unique(np.concatenate(model.hash_words(data.texts)), return_counts=True)
        model.arrays["known"] = np.sort(keys[np.argsort(-counts, kind="stable")[:_MOST_KNOWN]])
        model._fit(data, context)
        return model

    def state(self) -> State:
        arrays = self.decoder.arrays() | {"rejection": np.array(self.rejection)}
        strings = {"labels": self.labels, "tokenizer": self.tokenizer.to_strings()}
        strings["decoder"] = [self.decoder.kind]
        return State(self.arrays | arrays, self.strings | strings)

    @classmethod
    def restore(cls, state: State, options: ClassifierOptions) -> Self:
        tokenizer = Tokenizer.from_strings(state.strings["tokenizer"])
        model = cls(state.strings["labels"], tokenizer, options, FeatureCache(is_enabled=False))
        model.arrays, model.strings = dict(state.arrays), dict(state.strings)
        (kind,) = state.strings.get("decoder", [OneClass.kind])
        model.decoder = restore_decoder(kind, model.labels, state.arrays)
        model.rejection = Rejection(*state.arrays.get("rejection", ()))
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

    def examine(self, texts: Sequence[str]) -> Examined:
        """Score texts, and rate how like the training texts each is: here, by its known words."""
        known, familiarity = self.arrays["known"], np.ones(len(texts))
        for row, keys in enumerate(self.hash_words(texts)):
            is_known = known[known.searchsorted(keys) % len(known)] == keys
            familiarity[row] = min((1 + is_known.sum()) / (1 + len(keys)), _MOSTLY_KNOWN)
        return Examined(self.decision_function(texts), familiarity)

    def predict(self, texts: Sequence[str]) -> Prediction:
        """Answer for some texts. One that is not recognised has no familiarity, and even scores
        unless each label has odds of its own."""
        is_known = np.array([bool(text) and self.recognises(text) for text in texts], bool)
        is_scored = is_known | isinstance(self.decoder, SeveralLabels)
        scores, familiarity = np.zeros((len(texts), len(self.labels))), np.zeros(len(texts))
        scored, rows = list(compress(texts, is_scored)), np.flatnonzero(is_scored)
        for start in range(0, len(scored), _TEXTS_AT_ONCE):
            part = slice(start, start + _TEXTS_AT_ONCE)
            scores[rows[part]], familiarity[rows[part]] = self.examine(scored[part])
        return Prediction(self.decoder.logits(scores), np.where(is_known, familiarity, -np.inf))

    def predict_proba(self, texts: Sequence[str]) -> np.ndarray:
        return self.decoder.probabilities(self.predict(texts).logits)

    def explain(self, text: str, label: str) -> Explanation:
        """Weigh each word by what the label's margin loses without it. Long texts lose spans."""
        if not (tokens := self.tokenizer(text)):
            return []
        spans = np.array_split(np.arange(len(tokens)), min(len(tokens), _MOST_DELETIONS))
        shortened = [tokens[: span[0]] + tokens[span[-1] + 1 :] for span in spans]
        texts = list(map(self.tokenizer.join, [tokens, *shortened]))
        margin = self.decision_function(texts) @ self.decoder.direction(label)
        weights = np.repeat(margin[0] - margin[1:], list(map(len, spans)))
        return list(zip(tokens, weights.tolist(), strict=True))


class Encoding(NamedTuple):
    """An encoding says how a sentence encoder is read, for a copy of it that runs elsewhere."""

    name: str
    prefix: str
    layers: list[int]  # Their mean states lie side by side.
    pieces: int
    bits: int

    @classmethod
    def of(cls, encoder: Encoder, layers: list[int], pieces: int) -> Self:
        return cls(encoder.checkpoint.name, encoder.checkpoint.prefix, layers, pieces, encoder.bits)


class EmbeddingClassifier(Classifier):
    """Such a classifier is slow to embed texts, but needs no labels for it, so folds share that."""

    @abstractmethod
    def cache_embeddings(self, texts: Sequence[str], context: Context) -> None: ...

    @abstractmethod
    def subjects(self, texts: Sequence[str]) -> np.ndarray:
        """Return unit vectors that are near if their texts would share a class, even a new one."""

    @abstractmethod
    def encoding(self) -> Encoding | None:
        """Return None if the model has no sentence encoder."""


def _has_meaning(token: str) -> bool:
    return is_word(token) or unicodedata.category(token[0]) == "So"
