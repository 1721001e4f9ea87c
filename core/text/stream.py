"""A whole corpus as one array of word ids.

Arrow splits the texts at white space and finds the distinct pieces, so the tokenizer runs once
for each spelling rather than once for each word.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END, Vocabulary

END_ID = 0
_BLOCK_CHARACTERS = 8_000_000


@dataclass(frozen=True)
class TokenStream:
    spellings: list[str]  # Every distinct token, in order of appearance; the first is END.
    ids: np.ndarray  # (tokens,) into `spellings`, with END_ID after each text that has words

    @cached_property
    def counts(self) -> Counter[str]:
        totals = np.zeros(len(self.spellings), np.int64)
        np.add.at(totals, self.ids, 1)
        pairs = zip(self.spellings, totals.tolist(), strict=True)
        return Counter({spelling: total for spelling, total in pairs if total})

    @property
    def word_count(self) -> int:
        return len(self.ids) - self.counts[END]

    def encode(self, vocabulary: Vocabulary) -> np.ndarray:
        return np.array(vocabulary.encode(self.spellings), np.int64)[self.ids]

    def tokens(self) -> list[str]:
        return [self.spellings[number] for number in self.ids.tolist()]

    def __len__(self) -> int:
        return len(self.ids)


def tokenize_all(texts: Sequence[str], tokenizer: Tokenizer) -> TokenStream:
    index = {END: END_ID}
    blocks = list(id_blocks(texts, tokenizer, index))
    return TokenStream(list(index), np.concatenate([np.zeros(0, np.int32), *blocks]))


def id_blocks(
    texts: Sequence[str], tokenizer: Tokenizer, index: dict[str, int]
) -> Iterator[np.ndarray]:
    """Yield blocks of ids with end marks, and add new spellings to `index` as they are met."""
    for ids, bounds in text_blocks(texts, tokenizer, index):
        yield np.insert(ids, np.unique(bounds[bounds > 0]), END_ID)


def text_blocks(
    texts: Sequence[str], tokenizer: Tokenizer, index: dict[str, int]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield blocks of (ids, bounds) without end marks. Text n is ids[bounds[n]:bounds[n + 1]]."""
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BLOCK_CHARACTERS or end == len(texts):
            yield _block_ids(texts[start:end], tokenizer, index)
            start, size = end, 0


def _block_ids(
    texts: Sequence[str], tokenizer: Tokenizer, index: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    pieces = split.flatten().dictionary_encode()
    tokens = [tokenizer.split_piece(piece) for piece in pieces.dictionary.to_pylist()]
    numbers = [index.setdefault(token, len(index)) for token in chain.from_iterable(tokens)]
    bounds = np.cumsum([0, *map(len, tokens)])
    ids_of_piece = pa.LargeListArray.from_arrays(bounds, pa.array(numbers, pa.int32()))

    expanded = ids_of_piece.take(pieces.indices)
    return expanded.flatten().to_numpy(), expanded.offsets.to_numpy()[split.offsets.to_numpy()]
