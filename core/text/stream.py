"""A whole corpus as one array of word ids.

Arrow splits the texts at white space and finds the distinct pieces, so the tokenizer runs once
for each spelling rather than once for each word.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.text.tokenizer import Tokenizer
from core.text.vocabulary import END, Vocabulary

END_ID = 0
_BLOCK_CHARACTERS = 1_000_000
_MOST_REMEMBERED = 200_000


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
    known = _IdsOfPieces(tokenizer, index)
    with ThreadPoolExecutor(1) as arrow:  # It splits the next block while this one is numbered.
        splits = (arrow.submit(_split, block) for block in _blocks(texts))
        for split, _ in pairwise(chain(splits, [None])):
            assert split is not None
            pieces, starts = split.result()
            expanded = known.of(pieces.dictionary.to_pylist()).take(pieces.indices)
            yield expanded.flatten().to_numpy(), expanded.offsets.to_numpy()[starts]


def _blocks(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= _BLOCK_CHARACTERS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def _split(texts: Sequence[str]) -> tuple[pa.DictionaryArray, np.ndarray]:
    """Return the texts' pieces, and where each text starts among them."""
    split = pc.utf8_split_whitespace(pa.array(texts, pa.large_string()))
    return split.flatten().dictionary_encode(), split.offsets.to_numpy()


class _IdsOfPieces(dict[str, list[int]]):
    def __init__(self, tokenizer: Tokenizer, index: dict[str, int]) -> None:
        self._split, self._index = tokenizer.split_piece, index

    def __missing__(self, piece: str) -> list[int]:
        index = self._index
        self[piece] = ids = [index.setdefault(token, len(index)) for token in self._split(piece)]
        return ids

    def of(self, pieces: list[str]) -> pa.LargeListArray:
        if len(self) > _MOST_REMEMBERED:
            self.clear()
        return pa.array(list(map(self.__getitem__, pieces)), pa.large_list(pa.int32()))
