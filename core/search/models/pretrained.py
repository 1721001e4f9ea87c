"""A pretrained sentence encoder as a ranker."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np

from core.analysis.neighbours import unit
from core.collection.reading import sample_words
from core.model import Context, State, Step
from core.pretrained.encoders import Encoder, encoder, encoder_for
from core.search.data import SearchData
from core.search.models.dense import DenseRanker
from core.search.options import EncoderOptions


@dataclass
class PretrainedEncoder(DenseRanker):
    encoder: Encoder
    vectors: np.ndarray
    read: str  # A hash of the passages, so that a later run of the same can keep the vectors.
    options: EncoderOptions

    @classmethod
    def fit(cls, data: SearchData, options: EncoderOptions, context: Context) -> Self:
        texts = data.collection.texts
        chosen = encoder(options.encoder) if options.encoder != "auto" else _suited_to(data)
        read = hashlib.sha256("\0".join([chosen.key, *texts]).encode()).hexdigest()
        context.notes.append(f"The encoder is {chosen.checkpoint.name}.")
        if (earlier := context.earlier_state()) and earlier.strings.get("read") == [read]:
            return cls.restore(earlier, options)
        states = chosen.sentence_vectors(
            texts, context.claim_device(), lambda done: context.report(Step(done))
        )
        vectors = unit(states) * data.collection.has_text.to_numpy()[:, None]
        return cls(chosen, vectors.astype(np.float16).astype(np.float32), read, options)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return np.array([meaning_of(text, self.encoder.key) for text in texts])

    def state(self) -> State:
        strings = {"encoder": [self.encoder.key], "read": [self.read]}
        return State({"vectors": self.vectors.astype(np.float16)}, strings)

    @classmethod
    def restore(cls, state: State, options: EncoderOptions) -> Self:
        chosen, vectors = encoder(state.strings["encoder"][0]), state.arrays["vectors"]
        return cls(chosen, vectors.astype(np.float32), state.strings["read"][0], options)


def _suited_to(data: SearchData) -> Encoder:
    """Jargon is rare in the English encoder's vocabulary, but function words settle the matter."""
    words = sample_words(data.collection.texts)
    is_english_prose = data.analyzer.language == "english" and "the" in words
    return encoder("small") if is_english_prose else encoder_for(words, "small")


@lru_cache(maxsize=4096)  # Several rankers ask for each query's.
def meaning_of(text: str, encoder_key: str) -> np.ndarray:
    return np.asarray(unit(encoder(encoder_key).sentence_vectors([text])[0]) * bool(text.strip()))
