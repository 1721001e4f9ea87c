"""The classifier for few labels, which keeps its texts' vectors so that it can learn again."""

import hashlib
import json
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
from scipy import sparse

from core.data.collection.weighting import idf_of, tfidf
from core.maths.neighbours import unit
from core.model import Context, State
from core.tasks.classify.catalogue.few_labels import SelfTrainingOptions
from core.tasks.classify.decoders import OneClass
from core.tasks.classify.features.cache import FeatureCache
from core.tasks.classify.label_sets import NO_LABEL
from core.tasks.classify.labelling.answers import Answers
from core.tasks.classify.labelling.embedding import embedder_for, names_as_texts, restore_embedder
from core.tasks.classify.labelling.learning import Features, Weights, self_train
from core.tasks.classify.model import EmbeddingClassifier, Encoding, TrainingData
from core.text.tokenizer import Tokenizer

_MOST_WORDS, _MOST_LETTERS = 20_000, 5_000


@dataclass(frozen=True)
class Supervision:
    """This is all that a fit may know of people's answers."""

    classes: Mapping[str, str]
    labels: Mapping[str, tuple[str, ...]]  # By `text_key`, the oldest first.

    @classmethod
    def of(cls, answers: Answers) -> Self:
        return cls(answers.classes, answers.for_training)

    def first(self, count: int) -> Self:
        return type(self)(self.classes, dict(list(self.labels.items())[:count]))

    @property
    def names(self) -> list[str]:
        return [*self.classes, *[NO_LABEL] * ((NO_LABEL,) in self.labels.values())]

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(json.dumps([self.classes, self.labels]).encode()).hexdigest()

    def possible(self, keys: Sequence[str]) -> np.ndarray:
        """Return a (texts, names) mask of the labels that each text is known to have one of."""
        places = {name: n for n, name in enumerate(self.names)}
        mask = np.zeros((len(keys), len(places)), bool)
        for row, key in enumerate(keys):
            for label in self.labels.get(key, ()):
                mask[row, places[label]] = True
        return mask


@dataclass(frozen=True, kw_only=True)
class PartlyLabelled(TrainingData):
    """Here `y` is `Supervision.possible`, and the held-out texts are only embedded."""

    supervision: Supervision

    @classmethod
    def of(
        cls,
        texts: Mapping[str, str],
        supervision: Supervision,
        held_out: Collection[str],
        test: Sequence[str],
        tokenizer: Tokenizer,
    ) -> Self:
        keys = [key for key in texts if key not in held_out]
        return cls(
            texts=[texts[key] for key in keys],
            y=supervision.possible(keys),
            labels=supervision.names,
            decoder=OneClass(supervision.names),
            held_out_texts=[*(text for key, text in texts.items() if key in held_out), *test],
            held_out_y=np.zeros(0, int),
            tokenizer=tokenizer,
            cache=FeatureCache(),
            supervision=supervision,
        )


class SelfTraining(EmbeddingClassifier):
    options: SelfTrainingOptions

    def _fit(self, data: TrainingData, context: Context) -> None:
        assert isinstance(data, PartlyLabelled)
        names, part = names_as_texts(data.supervision.classes), context.part(0, 0.95)
        embedder = embedder_for(data.texts, names, data.held_out_texts, self.options.reads_by, part)
        self.embedder = embedder
        self.arrays |= embedder.state.arrays
        self.strings |= embedder.state.strings
        context.notes += [*part.notes, embedder.describe()]

        words = self._words(data.texts)
        keys, df = np.unique(np.concatenate(list(map(np.unique, words))), return_counts=True)
        commonest = np.argsort(-df, kind="stable")[: np.clip((df > 1).sum(), 1, _MOST_WORDS)]
        self.arrays["words"] = np.sort(keys[commonest])
        self.arrays["idf"] = idf_of(self._counts(words))
        self.arrays["centre"] = self.embed(data.texts).mean(axis=0)
        self._learn(self.features(data.texts), data.y, data.supervision)

    def _rebuild(self) -> None:
        self.embedder = restore_embedder(State(self.arrays, self.strings))

    def refitted(self, x: Features, keys: Sequence[str], supervision: Supervision) -> Self:
        """Return a model that reads texts as this one does, and has learnt from other answers."""
        model = type(self)(supervision.names, self.tokenizer, self.options, self.cache)
        model.arrays, model.strings = dict(self.arrays), dict(self.strings)
        model.embedder = self.embedder
        model._learn(x, supervision.possible(keys), supervision)
        return model

    def _learn(self, x: Features, possible: np.ndarray, supervision: Supervision) -> None:
        names = self.embedder.embed_names(names_as_texts(supervision.classes))
        self.arrays |= vars(self_train(x, names, possible))
        self.strings["learnt"] = [supervision.fingerprint]

    def has_learnt(self, supervision: Supervision) -> bool:
        return self.strings["learnt"] == [supervision.fingerprint]

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return self.embedder.embed(texts)

    def subjects(self, texts: Sequence[str]) -> np.ndarray:
        return unit(self.embed(texts) - self.arrays["centre"])

    def cache_embeddings(self, texts: Sequence[str], context: Context) -> None:
        self.embedder = self.embedder.keeping(texts, context)

    def encoding(self) -> Encoding | None:
        return self.embedder.encoding()

    def features(self, texts: Sequence[str]) -> Features:
        weights = tfidf(self._counts(self._words(texts)), self.arrays["idf"])
        return Features(self.embed(texts) - self.arrays["centre"], weights)

    def probabilities(self, x: Features) -> np.ndarray:
        return Weights(*(self.arrays[field.name] for field in fields(Weights))).probabilities(x)

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return np.log(self.probabilities(self.features(texts)).astype(float))

    def knows(self, word: str) -> bool:
        """An encoder can read words that the run's texts lack, and there may be few of those."""
        return super().knows(word) or not self.embedder.uses_words_alone

    def word_column(self, keys: np.ndarray) -> np.ndarray:
        """Return each hashed word's column in the features, or −1 if it has none."""
        known = self.arrays["words"]
        places = known.searchsorted(keys) % len(known)
        return np.where(known[places] == keys, places, -1)

    def _words(self, texts: Sequence[str]) -> list[np.ndarray]:
        return self.hash_words([text[:_MOST_LETTERS] for text in texts])

    def _counts(self, words: list[np.ndarray]) -> sparse.csr_array:
        columns = self.word_column(np.concatenate(words))
        rows = np.repeat(np.arange(len(words)), list(map(len, words)))[columns >= 0]
        shape = len(words), len(self.arrays["words"])
        return sparse.csr_array((np.ones(len(rows), "f"), (rows, columns[columns >= 0])), shape)
