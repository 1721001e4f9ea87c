"""The words and phrases that a corpus repeats, counted in each passage."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from core.corpus.index import Index, joined

FEWEST_USES, LONGEST_PHRASE = 5, 4
NO_PART = -1

_MOST_PHRASES = 60_000  # Of each length.


@dataclass(frozen=True, eq=False)
class Terms:
    """A term is a word, or a run of words with no punctuation in it."""

    # `term`, its number of `words`, the rows of its `head` and `tail` (itself without the last
    # word, and without the first), and whether it `starts_content` or `ends_content`.
    table: pd.DataFrame
    counts: sparse.csr_array  # (passages, terms)

    @classmethod
    def of(cls, index: Index, is_content: np.ndarray, is_joined: np.ndarray, passages: int) -> Self:
        """Count terms. `is_joined` marks the tokens that may continue a phrase."""
        size = int((index.uses >= FEWEST_USES).sum())
        words = np.arange(size)[:, None]  # (terms of this length, length)
        parts = [_described(index, words, is_content, *[np.full(size, NO_PART)] * 2)]
        # `starting` has, for each token, the term of this length that starts there.
        starting, first = np.where(index.ids < size, index.ids, NO_PART), 0
        blocks = [_counted(index, starting, size, passages)]
        for length in range(2, LONGEST_PHRASE + 1):
            heads, tails = starting[:-1], starting[1:]
            at = np.flatnonzero((heads >= 0) & (tails >= 0) & is_joined[length - 1 :])
            at = at[is_joined[at + 1]]
            found, keys = pd.factorize(heads[at].astype(np.int64) * size + tails[at])
            uses = np.bincount(found)
            kept = np.lexsort([keys, -uses])[: min((uses >= FEWEST_USES).sum(), _MOST_PHRASES)]
            numbers = np.full(len(keys), NO_PART, np.int32)
            numbers[kept] = np.arange(len(kept))
            starting = np.full(len(heads), NO_PART, np.int32)
            starting[at] = numbers[found]

            head, tail = np.divmod(keys[kept], max(size, 1))
            words = np.column_stack([words[head], words[tail, -1]])
            parts.append(_described(index, words, is_content, first + head, first + tail))
            first, size = first + size, len(kept)
            blocks.append(_counted(index, starting, size, passages))
        return cls(pd.concat(parts, ignore_index=True), sparse.hstack(blocks, format="csr"))

    def tables(self) -> dict[str, pd.DataFrame]:
        cells = self.counts.tocoo()
        counts = pd.DataFrame({"passage": cells.row, "term": cells.col, "uses": cells.data})
        return {"terms": self.table, "counts": counts}

    @classmethod
    def from_tables(cls, terms: pd.DataFrame, counts: pd.DataFrame, passages: int) -> Self:
        starts = counts["passage"].to_numpy().searchsorted(np.arange(passages + 1, dtype=np.int32))
        cells = counts["uses"].to_numpy(), counts["term"].to_numpy(), starts.astype(np.int32)
        matrix = sparse.csr_array(cells, (passages, len(terms)))
        matrix.check_format(full_check=True)
        return cls(terms, matrix)


def _counted(index: Index, starting: np.ndarray, size: int, passages: int) -> sparse.csr_array:
    at = np.flatnonzero(starting >= 0)
    cells = np.ones(len(at), np.int32), (index.passage_of[at], starting[at].astype(np.int32))
    return sparse.csr_array(cells, (passages, size))


def _described(
    index: Index, words: np.ndarray, is_content: np.ndarray, head: np.ndarray, tail: np.ndarray
) -> pd.DataFrame:
    spelt = [joined([index.words[n] for n in row]) for row in words.tolist()]
    return pd.DataFrame(
        {
            "term": pd.array(spelt, "str"),
            "words": words.shape[1],
            "head": head,
            "tail": tail,
            "starts_content": is_content[words[:, 0]],
            "ends_content": is_content[words[:, -1]],
        }
    )
