"""Static word vectors distilled from a sentence encoder, which reads each word as a whole text."""

from collections.abc import Sequence

import numpy as np
import safetensors.numpy

from core.config import config
from core.files.atomic import replacing_working_file
from core.model import Context, WordVectors
from core.pretrained import hub
from core.pretrained.encoders import Encoder, thirds

_MOST_PIECES = 16


def distil(encoder: Encoder, words: Sequence[str], context: Context) -> np.ndarray:
    """Return each word's mean state at two thirds of the encoder's depth.

    The last layers serve sentences, and keep less of what a classifier needs to know of a word.
    """
    layer = thirds(encoder.checkpoint.layers)[1]
    return encoder.mean_states(words, [layer], _MOST_PIECES, context)


def common_words(encoder: Encoder, context: Context) -> WordVectors:
    """Return the vectors of the words that an English encoder knows whole. They are made once."""
    if encoder.key == "multilingual":  # Its pieces are of fifty languages, and few are words.
        return WordVectors([], np.zeros((0, 0), np.float32))
    pieces = encoder.tokenizer.get_vocab()
    words = [piece for piece in sorted(pieces, key=pieces.__getitem__) if _is_word(piece)]
    path = config().cache / "vectors" / f"{hub.REVISIONS[encoder.checkpoint.name]}.safetensors"
    if not path.exists():
        vectors = distil(encoder, words, context).astype(np.float16)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing_working_file(path) as draft:
            draft.write_bytes(safetensors.numpy.save({"vectors": vectors}))
    return WordVectors(words, safetensors.numpy.load_file(path)["vectors"].astype(np.float32))


def _is_word(piece: str) -> bool:
    return piece.isascii() and piece.isalpha()
