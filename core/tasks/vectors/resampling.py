"""A stored corpus as passages, from which other corpora can be drawn."""

from collections.abc import Sequence

import numpy as np

from core.text.phrases import with_phrases
from core.text.stream import END_ID, id_blocks
from core.text.token_file import TokenFile
from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END

_LONGEST_PASSAGE = 500
_PASSAGES_AT_ONCE = 50_000


class Passages:
    """A passage is a text, or 500 words of a long one."""

    def __init__(self, parts: Sequence[Sequence[str]], tokenizer: Tokenizer, phrases: bool) -> None:
        index = {END: END_ID}
        blocks = [list(id_blocks(texts, tokenizer, index)) for texts in parts]
        texts_in = [sum(int((ids == END_ID).sum()) for ids in own) for own in blocks]
        tokens = TokenFile((ids for own in blocks for ids in own), index)
        tokens = with_phrases(tokens) if phrases else tokens
        self._ids, self._spellings = tokens.read(0, len(tokens)), tokens.spellings

        ends = np.flatnonzero(self._ids == END_ID) + 1
        lengths = np.diff(ends, prepend=0)
        pieces = -(-lengths // _LONGEST_PASSAGE)
        self._starts = np.repeat(ends - lengths, pieces) + _LONGEST_PASSAGE * _counting_up(pieces)
        self._lengths = np.diff(self._starts, append=len(self._ids))
        self.part = np.repeat(np.repeat(np.arange(len(parts)), texts_in), pieces)  # Each one's.

    def __len__(self) -> int:
        return len(self._starts)

    def corpus(self, numbers: np.ndarray) -> TokenFile:
        def ids(some: np.ndarray) -> np.ndarray:
            lengths = self._lengths[some]
            return np.asarray(
                self._ids[np.repeat(self._starts[some], lengths) + _counting_up(lengths)]
            )

        some = np.array_split(numbers, 1 + len(numbers) // _PASSAGES_AT_ONCE)
        return TokenFile(map(ids, some), self._spellings)


def _counting_up(lengths: np.ndarray) -> np.ndarray:
    """[2, 3] → [0, 1, 0, 1, 2]"""
    return np.asarray(np.arange(lengths.sum()) - np.repeat(lengths.cumsum() - lengths, lengths))
