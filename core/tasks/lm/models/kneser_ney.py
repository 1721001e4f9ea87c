"""Interpolated, modified Kneser-Ney (Chen and Goodman 1999), as sorted arrays.

An n-gram's key is `its first n − 1 words' place × V + its last word`, where V is the size of the
vocabulary. Its place is that key's index among the sorted keys of all the n-grams.
"""

from typing import Self

import numpy as np

from core.model import Context, State
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import LanguageModel, Memory
from core.tasks.lm.options import NgramOptions
from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import Vocabulary


class KneserNey(LanguageModel):
    def __init__(self, vocabulary: Vocabulary, arrays: dict[str, np.ndarray], order: int) -> None:
        self.vocabulary, self.arrays, self.order = vocabulary, arrays, order

    @classmethod
    def fit(cls, data: LanguageData, options: NgramOptions, context: Context) -> Self:
        return cls.counted(data.train, data.vocabulary, options.order)

    @classmethod
    def counted(cls, stream: TokenStream, vocabulary: Vocabulary, order: int) -> Self:
        words, size = _after_end_marks(stream.encode(vocabulary), order), len(vocabulary)
        keys: list[np.ndarray] = []
        counts: list[np.ndarray] = []
        place = np.zeros(len(words) + 1, np.int64)
        for n in range(1, order + 1):
            shorter = place[1:]  # Of the (n − 1)-grams that end where the n-grams do.
            ngrams, first, place, seen = np.unique(
                place[:-1] * size + words[n - 1 :],
                return_index=True,
                return_inverse=True,
                return_counts=True,
            )
            if counts:  # A shorter n-gram counts once for each different word before it.
                counts[-1] = np.bincount(shorter[first], minlength=len(keys[-1]))
            keys.append(ngrams)
            counts.append(seen)

        arrays: dict[str, np.ndarray] = {}
        for n, (ngrams, count) in enumerate(zip(keys, counts, strict=True), 1):
            context, contexts = ngrams // size, len(keys[n - 2]) if n > 1 else 1
            discount = _discounts(count)[np.minimum(count, 3)]
            total = np.bincount(context, count, contexts)
            left_over = np.bincount(context, discount, contexts)
            arrays |= {
                f"keys{n}": ngrams,
                f"shares{n}": ((count - discount) / total[context].clip(min=1)).astype(np.float32),
                f"gamma{n}": np.where(total, left_over / total.clip(min=1), 1).astype(np.float32),
            }
        return cls(vocabulary, arrays, order)

    def state(self) -> State:
        return State(self.arrays, {"words": self.vocabulary.words})

    @classmethod
    def restore(cls, state: State, options: NgramOptions) -> Self:
        return cls(Vocabulary(state.strings["words"]), state.arrays, options.order)

    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        words = _after_end_marks(stream.encode(self.vocabulary), self.order)
        p, context = np.full(len(words), 1 / len(self.vocabulary)), np.zeros(len(words), np.int64)
        for n in range(1, self.order + 1):
            p, place = self._interpolated(n, context, words, p)
            context = np.concatenate([[-1], place[:-1]])
        return np.log(p[self.order :])

    def read(self, tokens: list[str], memory: Memory = ()) -> tuple[np.ndarray, Memory]:
        history = memory[0] if memory else [END_ID] * self.order
        words = np.array([*history, *self.vocabulary.encode(tokens)][-self.order :])
        every = np.arange(len(self.vocabulary))
        p, context = np.full(len(every), 1 / len(every)), np.zeros(1, int)
        contexts = np.zeros(len(words), np.int64)
        for n in range(1, self.order + 1):
            p, _ = self._interpolated(n, context, every, p)
            _, place = self._interpolated(n, contexts, words, np.zeros(len(words)))
            context, contexts = place[-1:], np.concatenate([[-1], place[:-1]])
        return np.log(p), (words,)

    def _interpolated(
        self, n: int, context: np.ndarray, words: np.ndarray, shorter: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return p(word | context), and the n-gram's place, which is -1 if it was never seen."""
        keys, shares, gamma = (self.arrays[f"{name}{n}"] for name in ("keys", "shares", "gamma"))
        wanted = context * len(self.vocabulary) + words
        place = np.searchsorted(keys, wanted) % len(keys)
        is_seen = keys[place] == wanted
        p = is_seen * shares[place] + np.where(context >= 0, gamma[context], 1) * shorter
        return p, np.where(is_seen, place, -1)


def _after_end_marks(words: np.ndarray, count: int) -> np.ndarray:
    return np.concatenate([np.full(count, END_ID), words])


def _discounts(counts: np.ndarray) -> np.ndarray:
    """Return the discounts for n-grams seen 0, 1, 2 and more times."""
    n1, n2, n3, n4 = np.bincount(counts.clip(max=5), minlength=5)[1:5].clip(min=1)
    y = n1 / (n1 + 2 * n2)
    estimates = [1 - 2 * y * n2 / n1, 2 - 3 * y * n3 / n2, 3 - 4 * y * n4 / n3]
    return np.array([0, *np.clip(estimates, 0.2, [1, 2, 3])])
