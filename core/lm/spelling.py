"""Text as letters, and what it costs a word model to spell the words that it lacks."""

from collections import Counter

import numpy as np

from core.lm.data import LanguageData
from core.lm.kneser_ney import KneserNey
from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import END, UNKNOWN, Vocabulary

_MOST_LETTERS = 5_000


def letters_of(stream: TokenStream) -> Vocabulary:
    counts = Counter(" " + " ".join(word for word in stream.counts if word != END))
    return Vocabulary.from_counts(counts, limit=_MOST_LETTERS, reserved=(END, UNKNOWN))


def spelt_out(stream: TokenStream) -> tuple[TokenStream, np.ndarray]:
    """Each word as its letters and a space, with end marks as they were; and each token's start."""
    index = {END: END_ID}
    spelt = [[END], *(f"{word} " for word in stream.spellings[1:])]
    letters = np.array([index.setdefault(c, len(index)) for word in spelt for c in word], np.int32)
    lengths = np.array(list(map(len, spelt)))
    own, starts = lengths[stream.ids], (lengths.cumsum() - lengths)[stream.ids]
    token_starts = own.cumsum() - own
    places = np.repeat(starts - token_starts, own) + np.arange(own.sum())
    return TokenStream(list(index), letters[places]), token_starts


def characters_in(stream: TokenStream) -> int:
    """With one space or newline after each word."""
    return sum((len(word) + 1) * n for word, n in stream.counts.items() if word != END)


def log_probability_of_unknown_spellings(stream: TokenStream, data: LanguageData) -> float:
    """By letter 5-grams of the distinct training words. A text's own <unk> marks are free."""
    unknown = np.array([word not in data.vocabulary for word in stream.spellings])[stream.ids]
    if not unknown.any():
        return 0.0
    distinct = TokenStream(data.train.spellings, np.unique(data.train.ids))
    speller = KneserNey.counted(_a_line_each(distinct), letters_of(data.train), order=5)
    asked = _a_line_each(TokenStream(stream.spellings, stream.ids[unknown]))
    return float(speller.log_probabilities(asked).sum())


def _a_line_each(words: TokenStream) -> TokenStream:
    lines = np.stack([words.ids, np.full(len(words), END_ID)], axis=1).ravel()
    return spelt_out(TokenStream(words.spellings, lines))[0]
