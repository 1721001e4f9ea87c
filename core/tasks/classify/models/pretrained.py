"""Classifiers on a downloaded sentence encoder, and the one that leaves it frozen."""

from collections.abc import Sequence

import numpy as np

from core.maths.neighbours import unit
from core.model import Context
from core.pretrained.encoders import Encoder, encoder_for, thirds
from core.tasks.classify.features.familiarity import by_subject, familiarity, familiarity_arrays
from core.tasks.classify.label_sets import as_mask
from core.tasks.classify.model import (
    Classifier,
    EmbeddingClassifier,
    Encoding,
    Examined,
    TrainingData,
)
from core.tasks.classify.models.linear import linear_head
from core.tasks.classify.options import EncoderOptions, FineTuningOptions


class EncoderClassifier(Classifier):
    options: EncoderOptions | FineTuningOptions

    def choose_encoder(self, texts: Sequence[str], context: Context) -> None:
        if self.options.encoder == "auto":
            words = (word for text in texts[:300] for word in self.tokenizer(text[:500]))
            is_minilm = dict(self.options).get("english") == "minilm"
            self.encoder = encoder_for(words, "small" if is_minilm else "english")
        else:
            self.encoder = Encoder(self.options.encoder)
        self.strings["encoder"] = [self.encoder.key]
        if dict(self.options).get("quantised"):
            self.encoder = self.encoder.fastest_in(context)
        self.strings |= self.encoder.strings
        self.strings["pieces"] = [str(min(self.options.pieces, self.encoder.max_length))]
        context.notes.append(f"The encoder is {self.encoder.checkpoint.name}.")

    def _rebuild(self) -> None:
        self.encoder = Encoder.restore(self.strings["encoder"][0], self.strings)

    @property
    def pieces(self) -> int:
        """This is the number of word pieces of a text that the model read in training."""
        return int(self.strings.get("pieces", [self.options.pieces])[0])

    def knows(self, word: str) -> bool:
        is_distinctive = len(word) > 3 or not word.isascii()  # It knows many short strings.
        return super().knows(word) or (is_distinctive and self.encoder.knows(word))


class FrozenEncoder(EncoderClassifier, EmbeddingClassifier):
    options: EncoderOptions

    def _fit(self, data: TrainingData, context: Context) -> None:
        self.choose_encoder(data.texts, context)
        x = self.embed(data.texts, context)
        weights, bias = linear_head(x, data.y, self.options.cost)
        self.arrays |= {"weights": weights, "bias": bias}
        if data.is_final:
            has_label = as_mask(data.y, len(self.labels))
            self.arrays |= familiarity_arrays(x, has_label, self.options.likeness)

    def decision_function(self, texts: Sequence[str]) -> np.ndarray:
        return self._head(self.embed(texts))

    def examine(self, texts: Sequence[str]) -> Examined:
        if "familiar" not in self.arrays:
            return super().examine(texts)
        return Examined(self._head(x := self.embed(texts)), familiarity(x, self.arrays))

    def subjects(self, texts: Sequence[str]) -> np.ndarray:
        if "familiar" not in self.arrays:
            return unit((x := self.embed(texts)) - x.mean(axis=0))
        return by_subject(self.embed(texts), self.arrays)

    def encoding(self) -> Encoding:
        layers = thirds(min(self.options.layers, self.encoder.checkpoint.layers))
        return Encoding.of(self.encoder, layers, self.pieces)

    def _head(self, x: np.ndarray) -> np.ndarray:
        return np.asarray(x @ self.arrays["weights"] + self.arrays["bias"])

    def embed(self, texts: Sequence[str], context: Context | None = None) -> np.ndarray:
        layers = self.encoding().layers

        def compute(new: list[str]) -> np.ndarray:
            return self.encoder.mean_states(new, layers, self.pieces, context)

        return np.stack(self.cache.get((self.encoder, *layers, self.pieces), texts, compute))

    def cache_embeddings(self, texts: Sequence[str], context: Context) -> None:
        self.choose_encoder(texts, context)
        self.embed(texts, context)
