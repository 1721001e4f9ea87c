"""Text as letters."""

from collections import Counter

import numpy as np

from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import END, UNKNOWN, Vocabulary

MOST_LETTERS = 5_000


def letters_of(stream: TokenStream) -> Vocabulary:
    counts = Counter(" " + " ".join(word for word in stream.counts if word != END))
    return Vocabulary.from_counts(counts, limit=MOST_LETTERS, reserved=(END, UNKNOWN))


def spelt_out(stream: TokenStream) -> tuple[TokenStream, np.ndarray]:
    """Turn each word into its letters and a space, and say where each token now starts."""
    index = {END: END_ID}
    spelt = [[END], *(f"{word} " for word in stream.spellings[1:])]
    letters = np.array([index.setdefault(c, len(index)) for word in spelt for c in word], np.int32)
    lengths = np.array(list(map(len, spelt)))
    sizes, starts = lengths[stream.ids], (lengths.cumsum() - lengths)[stream.ids]
    token_starts = sizes.cumsum() - sizes
    places = np.repeat(starts - token_starts, sizes) + np.arange(sizes.sum())
    return TokenStream(list(index), letters[places]), token_starts


def letter_counts(stream: TokenStream) -> np.ndarray:
    """Count each distinct character, with a space after each word."""
    counts: Counter[str] = Counter()
    for word, uses in stream.counts.items():
        for letter in f"{word} " if word != END else "":
            counts[letter] += uses
    return np.array(list(counts.values()))
