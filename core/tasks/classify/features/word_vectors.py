"""The ready-made word vectors from which a network starts."""

from collections.abc import Sequence

import numpy as np

from core.errors import Notices
from core.files.source import open_source
from core.files.vectors import parse_vectors
from core.model import Context, WordVectors
from core.pretrained.distillation import common_words, distil
from core.pretrained.encoders import encoder_for
from core.pretrained.word_vectors import glove_words, minilm_words
from core.tasks.classify.features.cache import FeatureCache


def ready_made_vectors(
    name: str, tokens: Sequence[str], words: Sequence[str], cache: FeatureCache, context: Context
) -> WordVectors:
    """Return vectors in the language of some `tokens`. Distilled ones cover all the `words`."""
    if name != "distilled":
        path = minilm_words() if name == "minilm" else glove_words()
        return parse_vectors(open_source(path), Notices(), "utf-8")
    encoder = encoder_for(tokens)
    common = common_words(encoder, context)
    known = set(common.words)
    others = [word for word in words if word not in known]
    own = cache.get((encoder.key, name), others, lambda new: distil(encoder, new, context))
    matrix = np.stack([*common.matrix, *own])
    # An encoder's states share a mean that is far longer than their differences.
    return WordVectors([*common.words, *others], matrix - matrix.mean(axis=0))
