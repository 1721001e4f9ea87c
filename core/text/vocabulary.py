"""The one vocabulary: words numbered from the most frequent down."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from typing import Self

from core.model import WordVectors

PADDING = "<pad>"
UNKNOWN = "<unk>"
END = "</s>"


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = list(words)

    @classmethod
    def from_counts(
        cls,
        counts: Counter[str],
        *,
        min_count: int = 1,
        limit: int | None = None,
        reserved: Sequence[str] = (),
    ) -> Self:
        """Order the words by count and then by spelling, so the texts' order changes nothing."""
        kept = [word for word, n in counts.items() if n >= min_count and word not in reserved]
        kept.sort()
        kept.sort(key=counts.__getitem__, reverse=True)
        return cls([*reserved, *kept][:limit])

    @classmethod
    def for_network(cls, texts: Iterable[Iterable[str]], min_count: int = 1) -> Self:
        """Build a vocabulary with id 0 for padding and id 1 for unknown words."""
        counts = Counter(chain.from_iterable(texts))
        return cls.from_counts(counts, min_count=min_count, reserved=(PADDING, UNKNOWN))

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    def encode(self, tokens: Iterable[str]) -> list[int]:
        """Return the tokens' ids. An unknown word gets that of `<unk>`, or -1 if there is none."""
        index = self.index
        unknown = index.get(UNKNOWN, -1)
        return [index.get(token, unknown) for token in tokens]

    def near_spellings(self, word: str, limit: int = 5) -> list[str]:
        from rapidfuzz import fuzz, process

        found = process.extract(word, self.words, scorer=fuzz.ratio, limit=limit, score_cutoff=60)
        return [spelling for spelling, _, _ in found]

    def __contains__(self, word: str) -> bool:
        return word in self.index

    def __len__(self) -> int:
        return len(self.words)


def shared_rows(words: Sequence[str], vectors: WordVectors) -> tuple[list[int], list[int]]:
    """Return the places, in each list, of the words that both have, in any case in the vectors."""
    ranked = list(enumerate(vectors.words))
    index = {word.lower(): row for row, word in reversed(ranked)} | {w: row for row, w in ranked}
    ours = [number for number, word in enumerate(words) if word in index]
    return ours, [index[words[number]] for number in ours]
