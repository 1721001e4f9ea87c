"""A corpus as word2vec reads it: thinned out, cut into chunks, with windows and noise drawn."""

from typing import NamedTuple

import numpy as np

from core.tasks.vectors.options import Word2VecOptions
from core.text.stream import END_ID
from core.text.token_file import TokenFile
from core.text.vocabulary import Vocabulary

TEXT_END = -1
_RARE = -2
_NOISE_POWER = 0.75
_LONGEST_CHUNK = 32_768


class Windows(NamedTuple):
    words: np.ndarray  # (n,) with TEXT_END between texts, which no window crosses
    reach: np.ndarray  # (n,) how far each word's window extends on either side
    noise: np.ndarray  # (n, negatives)


class WindowSampler:
    def __init__(
        self, tokens: TokenFile, vocabulary: Vocabulary, options: Word2VecOptions, seed: int
    ) -> None:
        self._options, self._seed = options, seed
        self._tokens, self._rows = tokens, rows_of(tokens, vocabulary)
        self.counts = np.array([tokens.counts[word] for word in vocabulary.words], np.int64)

        # The appended 1 is what TEXT_END, as the last index, picks out: an end is always kept.
        self._keep = np.append(keep_chances(self.counts, options.sample), 1).astype(np.float32)
        self._chunk = int(np.clip(len(tokens) // 64, 2_000, _LONGEST_CHUNK))
        rng = np.random.default_rng(seed)
        size = max(4 * self._chunk * options.negatives, min(64 * len(vocabulary), 1 << 25))
        self._noise = rng.permutation(noise_table(self.counts, size))
        # Chunks come in a new order each epoch, or the last book would have the last word.
        starts = np.arange(0, len(tokens), self._chunk)
        self._starts = np.concatenate([rng.permutation(starts) for _ in range(options.epochs)])

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, step: int) -> Windows:
        rng = np.random.default_rng([self._seed, step])
        words = known_words(self._tokens.read(self._starts[step], self._chunk), self._rows)
        words = words[rng.random(len(words), np.float32) < self._keep[words]]
        reach = rng.integers(1, self._options.window, len(words), np.int32, endpoint=True)
        draws = len(words) * self._options.negatives
        noise = self._noise[rng.integers(len(self._noise) - draws) :][:draws]
        return Windows(words, reach, noise.reshape(len(words), self._options.negatives))


def rows_of(tokens: TokenFile, vocabulary: Vocabulary) -> np.ndarray:
    """For each spelling."""
    rows = np.array([vocabulary.index.get(word, _RARE) for word in tokens.spellings], np.int32)
    rows[END_ID] = TEXT_END
    return rows


def known_words(ids: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Rare words are dropped before windows are drawn, as word2vec drops them."""
    words = rows[ids]
    return np.asarray(words[words != _RARE])


def keep_chances(counts: np.ndarray, sample: float) -> np.ndarray:
    """√(t/f) + t/f, as in the original word2vec program."""
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def noise_table(counts: np.ndarray, size: int) -> np.ndarray:
    """Each word repeated in proportion to count^¾."""
    weights = np.cumsum(counts**_NOISE_POWER)
    repeats = np.diff(np.round(size * weights / weights[-1]), prepend=0).astype(np.int64)
    return np.repeat(np.arange(len(counts), dtype=np.int32), repeats)
