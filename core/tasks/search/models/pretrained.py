"""A pretrained sentence encoder as a ranker."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import Self

import numpy as np

from core.data.collection.passages import cut
from core.data.collection.reading import sample_words
from core.maths.neighbours import unit
from core.model import Context, State
from core.pretrained.encoders import Encoder, encoder_for
from core.pretrained.hub import MOST_PIECES
from core.tasks.search.data import SearchData
from core.tasks.search.model import DenseRanker
from core.tasks.search.options import EncoderOptions

_WORDS_IN_A_PIECE = 0.7


@dataclass
class PretrainedEncoder(DenseRanker):
    encoder: Encoder
    vectors: np.ndarray
    digest: str  # A hash of the passages, so that a later run of the same can keep the vectors.
    options: EncoderOptions
    pieces: int  # The most word pieces that it reads at once.

    @classmethod
    def fit(cls, data: SearchData, options: EncoderOptions, context: Context) -> Self:
        texts = data.collection.texts
        chosen = _auto_encoder(data) if options.encoder == "auto" else Encoder(options.encoder)
        chosen, pieces = chosen.fastest_in(context), chosen.max_length
        digest = hashlib.sha256("\0".join([chosen.key, str(pieces), *texts]).encode()).hexdigest()
        context.notes.append(f"The encoder is {chosen.checkpoint.name}.")
        if (earlier := context.earlier_state()) and earlier.strings.get("read") == [digest]:
            return cls.restore(earlier, options)
        # A passage that is longer than the encoder reads is the mean of its parts.
        parts = [cut(text, int(pieces * _WORDS_IN_A_PIECE)) for text in texts]
        states = chosen.sentence_vectors(list(chain.from_iterable(parts)), context)
        sums = np.add.reduceat(unit(states), np.cumsum([0, *map(len, parts[:-1])]))
        vectors = unit(sums) * data.collection.has_text.to_numpy()[:, None]
        return cls(chosen, vectors.astype(np.float16).astype(np.float32), digest, options, pieces)

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        return embed_queries(texts, self.encoder, self.pieces)

    def state(self) -> State:
        about = {"encoder": [self.encoder.key], "read": [self.digest], "pieces": [str(self.pieces)]}
        return State({"vectors": self.vectors.astype(np.float16)}, about | self.encoder.strings)

    @classmethod
    def restore(cls, state: State, options: EncoderOptions) -> Self:
        chosen = Encoder.restore(state.strings["encoder"][0], state.strings)
        vectors = state.arrays["vectors"]
        pieces = int(state.strings.get("pieces", [str(MOST_PIECES)])[0])
        return cls(chosen, vectors.astype(np.float32), state.strings["read"][0], options, pieces)


def _auto_encoder(data: SearchData) -> Encoder:
    """Choose the English encoder for English prose, even if it lacks much of the jargon."""
    words = sample_words(data.collection.texts)
    is_english_prose = data.analyzer.language == "english" and "the" in words
    return Encoder("small") if is_english_prose else encoder_for(words, "small")


def embed_queries(texts: Sequence[str], encoder: Encoder, pieces: int | None = None) -> np.ndarray:
    return np.array([_embedding(text, encoder, pieces) for text in texts])


@lru_cache(maxsize=4096)  # Several rankers embed the same query.
def _embedding(text: str, encoder: Encoder, pieces: int | None) -> np.ndarray:
    state = encoder.sentence_vectors([text], most=pieces)[0]
    return np.asarray(unit(state) * bool(text.strip()))
