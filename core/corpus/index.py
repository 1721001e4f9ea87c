"""Every word of a corpus in order, with its place in its passage."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.text.tokenizer import Tokenizer

_TOKENIZER = Tokenizer(punctuation=False)
_PASSAGES_AT_ONCE = 2_000
_JOINERS = "-‐‑\u00ad_"  # A phrase runs across these, as “health care” does in “health-care”.
# A reader who looks for a word also wants it in “nation's”, “l'état” and “it fits.the rest”.
_INNER_BOUNDARY = re.compile(
    r"(?<=\w)(?=['’](?:s|ll|re|ve|d|m)$)"
    r"|(?<=^[cdjlmnst]['’])(?=[aeiouhéèêàâîô])|(?<=^qu['’])|(?<=ll['’])(?=[aeiou])"
    r"|(?<=[^\W\d]{2})(?=[.:][^\W\d])|(?<=[^\W\d]{2}[.:])(?=[^\W\d])",
    re.IGNORECASE,
)


class Token(NamedTuple):
    word: str  # In lower case.
    start: int
    end: int
    follows_mark: bool  # Whether punctuation lies between it and the word before.


def tokens_of(piece: str) -> tuple[list[Token], bool]:
    """Return the words in a piece that has no white space, and whether punctuation ends it."""
    if piece.isascii() and piece.isalpha():
        return [Token(piece.lower(), 0, len(piece), False)], False
    tokens, start, is_marked = [], 0, False
    for segment in _TOKENIZER.segments(piece):
        parts = _INNER_BOUNDARY.split(segment)
        for part in parts:
            words = _TOKENIZER.split_piece(part)
            if len(parts) > 1 and len(words) == 1:
                words = [part.lower().replace("’", "'") if part.strip("'’") != part else words[0]]
            for word in words:
                tokens.append(Token(word, start, start + len(part), is_marked))
                is_marked = False
            is_marked |= not words and (bool(part.strip(_JOINERS)) or not tokens or is_marked)
            is_marked |= piece[start : start + 2] == "--"
            start += len(part)
    return tokens, is_marked


def joined(words: Sequence[str]) -> str:
    """Write words as a phrase that finds them again."""
    return re.sub(r"(?<=') | (?=')", "", _TOKENIZER.join(words))


@dataclass(frozen=True, eq=False)
class Index:
    words: list[str]  # The commonest first.
    ids: np.ndarray  # (tokens,) into `words`
    follows_mark: np.ndarray  # (tokens,)
    starts: np.ndarray  # (tokens,) characters into the passage
    lengths: np.ndarray  # (tokens,) characters
    passage_of: np.ndarray  # (tokens,), ascending

    @classmethod
    def of(cls, passages: Sequence[str]) -> Self:
        """Index passages in which single spaces are the only white space."""
        numbers: dict[str, int] = {}
        known: dict[str, tuple[list[Token], bool]] = {}
        blocks = [
            _indexed(passages[first : first + _PASSAGES_AT_ONCE], first, numbers, known)
            for first in range(0, len(passages), _PASSAGES_AT_ONCE)
        ]
        ids, follows_mark, starts, lengths, passage_of = map(
            np.concatenate, zip(*blocks, strict=True)
        )
        spellings = np.array(list(numbers), object)
        order = np.lexsort([spellings.argsort().argsort(), -np.bincount(ids, None, len(numbers))])
        ids = order.argsort().astype(np.int32)[ids]
        return cls(spellings[order].tolist(), ids, follows_mark, starts, lengths, passage_of)

    def tables(self) -> dict[str, pd.DataFrame]:
        tokens = {name: getattr(self, name) for name in _ARRAYS}
        return {"words": pd.DataFrame({"word": self.words}), "tokens": pd.DataFrame(tokens)}

    @classmethod
    def from_tables(cls, words: pd.DataFrame, tokens: pd.DataFrame) -> Self:
        return cls(words["word"].tolist(), *(tokens[name].to_numpy() for name in _ARRAYS))

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def uses(self) -> np.ndarray:
        return np.bincount(self.ids, minlength=len(self.words))

    @cached_property
    def alphabetical(self) -> np.ndarray:
        """Each word's place in the alphabet, in which an accent counts only in a tie."""
        words = pa.array(self.words, pa.string())
        bare = pc.replace_substring_regex(pc.utf8_normalize(words, "NFD"), r"\p{Mn}", "")
        return np.asarray(pc.sort_indices(pa.table([bare, words], "ab"), _BY_BOTH)).argsort()


_ARRAYS = "ids", "follows_mark", "starts", "lengths", "passage_of"
_BY_BOTH = [("a", "ascending"), ("b", "ascending")]


def _indexed(
    passages: Sequence[str],
    first: int,
    numbers: dict[str, int],
    known: dict[str, tuple[list[Token], bool]],
) -> tuple[np.ndarray, ...]:
    """Tokenize each distinct piece once, and copy its tokens to wherever it occurs."""
    split = pc.split_pattern(pa.array(passages, pa.large_string()), " ")
    encoded = split.flatten().dictionary_encode()
    distinct, piece = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    found = [known.get(p) or known.setdefault(p, tokens_of(p)) for p in distinct]
    rows = [
        (numbers.setdefault(token.word, len(numbers)), *token[1:])
        for tokens, _ in found
        for token in tokens
    ]
    word, start, end, follows_mark = np.array(rows, np.int32).reshape(-1, 4).T
    sizes = np.array([len(tokens) for tokens, _ in found])

    bounds = split.offsets.to_numpy()
    passage = np.repeat(np.arange(len(passages), dtype=np.int32), np.diff(bounds))  # (pieces,)
    widths = np.array(list(map(len, distinct)))[piece] + 1
    offset = widths.cumsum() - widths
    offset -= offset[bounds[:-1]][passage]

    counts = sizes[piece]
    owner = np.repeat(np.arange(len(piece)), counts)  # (tokens,)
    within = np.arange(len(owner)) - (counts.cumsum() - counts)[owner]
    row = (sizes.cumsum() - sizes)[piece[owner]] + within
    after_a_mark = np.append(False, np.array([is_marked for _, is_marked in found])[piece])
    return (
        word[row],
        follows_mark[row].astype(bool) | ((within == 0) & after_a_mark[owner]),
        (offset[owner] + start[row]).astype(np.int32),
        (end - start).clip(max=2**15 - 1).astype(np.int16)[row],
        first + passage[owner],
    )
