"""Vectors for texts, made without their labels: from their meaning, or from their words."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from core.config import config
from core.data.collection.languages import FUNCTION_WORDS, guess_language
from core.data.collection.terms import Analyzer, Lexicon
from core.data.collection.weighting import idf_of, latent_axes, texts_with_each_term, tfidf
from core.maps.points import BY_MEANING, BY_WORDS
from core.model import Context
from core.pretrained import hub
from core.pretrained.encoders import encoder_for
from core.text.tokenizer import Tokenizer

_DIMENSIONS = 50
_PIECES = 128  # The start of a text is enough to place it.
_LETTERS_IN_A_PIECE = 4
_MOST_QUICK_LETTERS = 3_000_000  # The encoder reads these in a minute, on two cores.
_ENCODER_MB = 1_000
_TOKENIZER = Tokenizer(punctuation=False)


def bases_for(texts: pd.Series, *, uses_an_encoder: bool) -> tuple[str, str]:
    """Put meaning first if the texts are few enough to embed, and no download would surprise."""
    letters = texts.str.len().clip(upper=_PIECES * _LETTERS_IN_A_PIECE).sum()
    is_english = guess_language(_first_words(texts.head(300).tolist())) == "english"
    fits = not 0 < config().max_job_mb < _ENCODER_MB
    is_at_hand = is_english and fits and hub.is_downloaded(hub.MINILM)
    by_meaning = letters <= _MOST_QUICK_LETTERS and (uses_an_encoder or is_at_hand)
    return (BY_MEANING, BY_WORDS) if by_meaning else (BY_WORDS, BY_MEANING)


def text_vectors(texts: Sequence[str], basis: str, context: Context) -> np.ndarray:
    return _by_encoder(texts, context) if basis == BY_MEANING else _by_lsa(texts, context)


def content_terms(texts: Sequence[str]) -> tuple[Lexicon, sparse.csr_array]:
    """Return the texts' terms without the function words, and their (texts, terms) counts."""
    language = guess_language(_first_words(texts))
    analyzer = Analyzer(_TOKENIZER, language, FUNCTION_WORDS.get(language, frozenset()))
    lexicon, counts = Lexicon.counting({"texts": texts}, analyzer)
    content = np.flatnonzero(lexicon.is_content)
    return lexicon.only(content), counts["texts"][:, content]


def _by_lsa(texts: Sequence[str], context: Context) -> np.ndarray:
    _, counts = content_terms(texts)
    shared = counts[:, texts_with_each_term(counts) > 1]
    if not shared.shape[1]:
        return np.zeros((len(texts), 1), np.float32)
    weights = tfidf(shared, idf_of(shared))
    return np.asarray(weights @ latent_axes(weights, _DIMENSIONS, context.seed, iterations=4))


def _by_encoder(texts: Sequence[str], context: Context) -> np.ndarray:
    encoder = encoder_for(_first_words(texts), "small").fastest_in(context)
    return encoder.sentence_vectors(texts, context, _PIECES)


def _first_words(texts: Sequence[str]) -> list[str]:
    return [word for text in texts[:300] for word in _TOKENIZER(text[:500])]
