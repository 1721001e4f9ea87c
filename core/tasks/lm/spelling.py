"""Text as letters, and what it costs a word model to spell the words that it lacks."""

from collections import Counter

import numpy as np

from core.tasks.lm.kneser_ney import KneserNey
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


def letter_counts(stream: TokenStream) -> np.ndarray:
    """Count each distinct character, with a space after each word."""
    counts: Counter[str] = Counter()
    for word, uses in stream.counts.items():
        for letter in f"{word} " if word != END else "":
            counts[letter] += uses
    return np.array(list(counts.values()))


class Speller:
    """Letter 5-grams of the distinct training words, by which an unknown word is spelt out."""

    def __init__(self, train: TokenStream) -> None:
        distinct = TokenStream(train.spellings, np.unique(train.ids))
        self._model = KneserNey.counted(_a_line_each(distinct)[0], letters_of(train), order=5)

    def log_probabilities(self, stream: TokenStream, vocabulary: Vocabulary) -> np.ndarray:
        """Score each token's spelling. A known word is free, and so is a text's own <unk>."""
        is_unknown = np.array([word not in vocabulary for word in stream.spellings])[stream.ids]
        logs = np.zeros(len(stream))
        if is_unknown.any():
            letters, starts = _a_line_each(TokenStream(stream.spellings, stream.ids[is_unknown]))
            logs[is_unknown] = np.add.reduceat(self._model.log_probabilities(letters), starts)
        return logs


def _a_line_each(words: TokenStream) -> tuple[TokenStream, np.ndarray]:
    """Spell each word out on a line of its own, and say where each line starts."""
    lines = np.stack([words.ids, np.full(len(words), END_ID)], axis=1).ravel()
    letters, starts = spelt_out(TokenStream(words.spellings, lines))
    return letters, starts[::2]
