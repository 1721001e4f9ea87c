"""Words and n-grams as 64-bit hashes, so that millions of them are counted in arrays."""

import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.tasks.classify.features.cache import FeatureCache
from core.text.tokenizer import Tokenizer

_EDGE = np.array([1], np.uint64)  # Stands before and after each text.
_ODD = np.uint64(0x9E3779B97F4A7C15)
_STEM = 5  # Letters. So crude a stem needs no language, and joins most forms of a word.
_TEXTS_AT_ONCE = 10_000


class Occurrences(NamedTuple):
    """These arrays have an entry for each occurrence of an n-gram in some texts."""

    key: np.ndarray
    text: np.ndarray
    start: np.ndarray  # Counted through all the texts, each with its two edges.
    length: np.ndarray


@lru_cache(maxsize=1 << 17)
def word_key(word: str) -> int:
    """Hash a word. The upper half hashes its stem, and the last bit says whether it has one."""
    stem, whole = (zlib.crc32(part.encode(errors="replace")) for part in (word[:_STEM], word))
    return stem << 32 | (whole & ~1) | (len(word) >= _STEM)


def hash_words(texts: Sequence[str], tokenizer: Tokenizer, cache: FeatureCache) -> list[np.ndarray]:
    def keys(new: list[str]) -> Iterator[np.ndarray]:
        return (np.fromiter(map(word_key, tokenizer(text)), np.uint64) for text in new)

    return cache.get(tokenizer, texts, keys)


def find_ngrams(texts: Sequence[np.ndarray], longest: int, *, plain: bool = False) -> Occurrences:
    """Find all n-grams. Unless `plain`, stems are added, and a text's two edges count as words."""
    words = np.concatenate([part for text in texts for part in (_EDGE, text, _EDGE)])
    text_of = np.repeat(np.arange(len(texts), dtype=np.int32), [len(text) + 2 for text in texts])
    found: list[tuple[np.ndarray, ...]] = []
    key, is_inner = words, words != _EDGE
    for length in range(1, longest + 1):
        if length > 1:
            key = key[:-1] * _ODD + words[length - 1 :]
            is_inner = is_inner[:-1] & is_inner[1:]
        is_in_one_text = text_of[: len(key)] == text_of[length - 1 :]
        start = np.flatnonzero(is_in_one_text if length > 1 and not plain else is_inner)
        found.append((key[start], text_of[start], start, np.full(len(start), length, np.int8)))
    if not plain:
        has_stem = found[0][0] & 1 == 1
        key, *places = (part[has_stem] for part in found[0])
        found.append((key >> 32 << 32, *places))
    return Occurrences(*map(np.concatenate, zip(*found, strict=True)))


def in_chunks(texts: Sequence[np.ndarray]) -> Iterator[Sequence[np.ndarray]]:
    return (texts[n : n + _TEXTS_AT_ONCE] for n in range(0, len(texts), _TEXTS_AT_ONCE))


class NgramVocabulary:
    """A vocabulary gives a column to each n-gram that a model knows."""

    def __init__(self, keys: np.ndarray, longest: int) -> None:
        self.keys, self.longest = keys, longest
        self._index = pd.Index(keys)

    @classmethod
    def commonest(cls, texts: Sequence[np.ndarray], longest: int, fewest: int, most: int) -> Self:
        every = np.concatenate([find_ngrams(part, longest).key for part in in_chunks(texts)])
        keys, counts = np.unique(every, return_counts=True)
        kept = np.flatnonzero(counts >= min(fewest, counts.max()))
        return cls(keys[kept[np.argsort(-counts[kept], kind="stable")[:most]]], longest)

    def counts(self, texts: Sequence[np.ndarray]) -> sparse.csr_array:
        """Return (texts, n-grams) counts."""
        blocks = []
        for part in in_chunks(texts):
            found, columns = self.found_in(part)
            cells = np.ones(len(columns), np.float32), (found.text, columns)
            blocks.append(sparse.csr_array(cells, shape=(len(part), len(self.keys))))
        return sparse.vstack(blocks, format="csr")

    def found_in(self, texts: Sequence[np.ndarray]) -> tuple[Occurrences, np.ndarray]:
        found = find_ngrams(texts, self.longest)
        columns = self._index.get_indexer(found.key).astype(np.int32)
        is_known = columns >= 0
        return Occurrences(*(part[is_known] for part in found)), columns[is_known]
