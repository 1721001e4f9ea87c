"""Which parts of what a model wrote are in its training text."""

import numpy as np

from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import END

LONG_SPAN = 8  # Tokens. Shorter runs recur in any text by chance.


def copied(tokens: list[str], training: TokenStream) -> np.ndarray:
    """True for each token in a long span that training has, or in a whole line that it has."""
    index = {word: number for number, word in enumerate(training.spellings)}
    ours = [index.get(token, -1) for token in tokens]
    theirs, is_copied = np.concatenate([[END_ID], training.ids, [-2]]), np.zeros(len(ours), bool)
    for start in range(len(ours)):
        end, places = start, np.flatnonzero(theirs == ours[start])
        while len(places):
            end += 1
            places = places[theirs[places + 1] == ours[end]] + 1 if end < len(ours) else places[:0]
        if end - start >= LONG_SPAN:
            is_copied[start:end] = True
        elif tokens[start] == END and END in tokens[start + 1 : end]:
            is_copied[start : tokens.index(END, start + 1)] = True
    return is_copied
