"""Sentence vectors of passages, from a pretrained encoder that suits their language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from core.maths.neighbours import unit
from core.model import Context, Step
from core.tasks.topics.cleaning import without_markup
from core.text.tokenizer import Tokenizer

_PIECES = 128  # Both encoders were trained on texts of this length.
_SAMPLED_TEXTS = 300


@dataclass(frozen=True)
class Embedded:
    encoder: str  # Its key.
    vectors: np.ndarray  # (texts, width). Each has length one, or zero if its text has no word.

    @classmethod
    def of(cls, texts: Sequence[str], context: Context, key: str | None = None) -> Self:
        """Embed each distinct text once, with the encoder of this key or else the best suited."""
        from core.nn.training import seed_torch
        from core.pretrained.encoders import encoder, encoder_for

        numbers, distinct = pd.factorize(np.array(without_markup(texts), object))
        if key is None:
            seed_torch(context)
            some = distinct[:: max(len(distinct) // _SAMPLED_TEXTS, 1)]
            key = encoder_for(Tokenizer(punctuation=False)(" ".join(some)), "small").key
        vectors = encoder(key).sentence_vectors(
            distinct.tolist(), context.claim_device(), lambda n: context.report(Step(n)), _PIECES
        )
        has_words = np.array([any(map(str.isalnum, text)) for text in distinct])
        return cls(key, (unit(vectors) * has_words[:, None])[numbers])


def centred(vectors: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Take out what all the texts share, and scale to length one. Zero stays zero."""
    return unit((vectors - mean) * vectors.any(axis=1, keepdims=True))
