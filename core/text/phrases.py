"""Joining the pairs of words that belong together, as in new_york."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from core.text.stream import END_ID
from core.text.token_file import TokenFile

_FEWEST = 10
_LEAST_NPMI = 0.55  # Normalised PMI (Bouma 2009): 0 is chance, and 1 is never apart.


def with_phrases(tokens: TokenFile) -> TokenFile:
    size, totals = len(tokens.spellings), tokens.totals
    is_frequent = (totals >= _FEWEST) & (np.arange(size) != END_ID)
    pairs = sparse.csr_array((size, size))
    for ids in tokens.blocks():
        at = np.flatnonzero(is_frequent[ids[:-1]] & is_frequent[ids[1:]])
        pairs += sparse.csr_array((np.ones(len(at)), (ids[at], ids[at + 1])), (size, size))
    pairs = pairs.tocoo()
    first, second, share = pairs.row, pairs.col, pairs.data / len(tokens)
    chance = totals[first] / len(tokens) * totals[second] / len(tokens)
    is_phrase = (pairs.data >= _FEWEST) & (np.log(share / chance) > -_LEAST_NPMI * np.log(share))
    keys = np.sort((first.astype(np.int64) * size + second)[is_phrase & (first != second)])
    if not len(keys):
        return tokens
    index = {word: number for number, word in enumerate(tokens.spellings)}
    names = (f"{tokens.spellings[key // size]}_{tokens.spellings[key % size]}" for key in keys)
    numbers = np.array([index.setdefault(name, len(index)) for name in names])

    def joined() -> Iterator[np.ndarray]:
        for ids in map(np.array, tokens.blocks()):
            bigrams = ids[:-1].astype(np.int64) * size + ids[1:]
            place = np.searchsorted(keys, bigrams) % len(keys)
            at = np.flatnonzero(keys[place] == bigrams)
            at = at[np.diff(at, prepend=-2) > 1]  # Of pairs that overlap, the first is taken.
            ids[at] = numbers[place[at]]
            yield np.delete(ids, at + 1)

    return TokenFile(joined(), index)
