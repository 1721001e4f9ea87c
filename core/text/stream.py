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
_MOST_REMEMBERED = 300_000
_IDS = pa.large_list(pa.int32())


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
    numbering = Numbering(tokenizer)
    blocks = list(numbering.id_blocks(texts))
    return TokenStream(list(numbering.index), np.concatenate([np.zeros(0, np.int32), *blocks]))


class Numbering:
    """A numbering gives each spelling an id, in `index`, when it first meets it."""

    def __init__(self, tokenizer: Tokenizer, index: dict[str, int] | None = None) -> None:
        self._tokenizer, self.index = tokenizer, {END: END_ID} if index is None else index
        # The first pieces that were met, which include the common ones, and their tokens' ids.
        self._pieces, self._ids = pa.array([], pa.large_string()), pa.array([], _IDS)

    def id_blocks(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        """Yield blocks of ids, with an end mark after each text that has words."""
        for ids, bounds in self.text_blocks(texts):
            yield np.insert(ids, np.unique(bounds[bounds > 0]), END_ID)

    def text_blocks(self, texts: Sequence[str]) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield blocks of (ids, bounds), in which text n is ids[bounds[n]:bounds[n + 1]]."""
        with ThreadPoolExecutor(1) as arrow:  # It splits the next block while this one is numbered.
            splits = (arrow.submit(_split, block) for block in _blocks(texts))
            for split, _ in pairwise(chain(splits, [None])):
                assert split is not None
                pieces, starts = split.result()
                expanded = self._ids_of(pieces.dictionary).take(pieces.indices)
                yield expanded.flatten().to_numpy(), expanded.offsets.to_numpy()[starts]

    def _ids_of(self, distinct: pa.LargeStringArray) -> pa.LargeListArray:
        # Arrow hashes the second array, so the known pieces are sought among the block's fewer.
        places = pc.index_in(self._pieces, distinct).fill_null(-1).to_numpy()
        rows, met = np.full(len(distinct), -1), np.flatnonzero(places >= 0)
        rows[places[met]] = met
        new = distinct.filter(is_new := rows < 0)
        rows[is_new] = len(self._pieces) + np.arange(len(new))
        index, split = self.index, self._tokenizer.split_piece
        numbered = [[index.setdefault(t, len(index)) for t in split(p)] for p in new.to_pylist()]
        ids = pa.concat_arrays([self._ids, pa.array(numbered, _IDS)])
        self._pieces = pa.concat_arrays([self._pieces, new])[:_MOST_REMEMBERED]
        self._ids = ids[:_MOST_REMEMBERED]
        return ids.take(rows)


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
