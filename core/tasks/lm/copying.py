"""Which parts of what a model wrote are in its training text."""

import numpy as np

from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import END

LONG_SPAN = 8  # Tokens. Shorter runs recur in any text by chance.


def share_seen(held_out: np.ndarray, training: np.ndarray) -> float:
    """Return the share of the held-out ids' long spans that the training ids have too."""

    def hashes(ids: np.ndarray) -> np.ndarray:
        spans = np.zeros(max(len(ids) - LONG_SPAN + 1, 0), np.int64)
        for offset in range(LONG_SPAN):
            spans = spans * 1_000_003 + ids[offset:][: len(spans)]
        return spans

    is_seen = np.isin(hashes(held_out), hashes(training))
    return float(is_seen.mean()) if len(is_seen) else 0.0


def copied(tokens: list[str], training: TokenStream) -> np.ndarray:
    """Mark each token that is part of a long span, or a whole line, of the training text."""
    index = {word: number for number, word in enumerate(training.spellings)}
    ids = [index.get(token, -1) for token in tokens]
    corpus, is_copied = np.concatenate([[END_ID], training.ids, [-2]]), np.zeros(len(ids), bool)
    for start in range(len(ids)):
        end, places = start, np.flatnonzero(corpus == ids[start])
        while len(places):
            end += 1
            places = places[corpus[places + 1] == ids[end]] + 1 if end < len(ids) else places[:0]
        if end - start >= LONG_SPAN:
            is_copied[start:end] = True
        elif tokens[start] == END and END in tokens[start + 1 : end]:
            is_copied[start : tokens.index(END, start + 1)] = True
    return is_copied
