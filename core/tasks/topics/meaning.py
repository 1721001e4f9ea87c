"""Sentence vectors of passages, from a pretrained encoder that suits their language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.maths.neighbours import unit
from core.model import Context
from core.pretrained.encoders import Encoder, encoder_for
from core.tasks.topics.cleaning import without_markup
from core.text.tokenizer import Tokenizer

_PIECES = 128  # Both encoders were trained on texts of this length.
_SAMPLED_TEXTS = 300


@dataclass(frozen=True)
class Embedded:
    encoder: Encoder
    vectors: np.ndarray  # (texts, width). Each has length one, or zero if its text has no word.

    @classmethod
    def of(cls, texts: Sequence[str], context: Context) -> Self:
        """Embed each distinct text once, with the encoder that suits them best."""
        distinct = list(dict.fromkeys(without_markup(texts)))
        some = distinct[:: max(len(distinct) // _SAMPLED_TEXTS, 1)]
        encoder = encoder_for(Tokenizer(punctuation=False)(" ".join(some)), "small")
        return cls(encoder := encoder.fastest_in(context), unit_vectors(texts, encoder, context))


def unit_vectors(
    texts: Sequence[str], encoder: Encoder, context: Context | None = None
) -> np.ndarray:
    numbers, distinct = pd.factorize(np.array(without_markup(texts), object))
    vectors = encoder.sentence_vectors(distinct.tolist(), context, _PIECES)
    has_words = np.array([any(map(str.isalnum, text)) for text in distinct])
    return np.asarray((unit(vectors) * has_words[:, None])[numbers])


def centred(vectors: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Take out what all the texts share, and scale to length one. Zero stays zero."""
    return unit((vectors - mean) * vectors.any(axis=1, keepdims=True))
