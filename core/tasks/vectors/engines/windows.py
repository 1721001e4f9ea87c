"""A corpus as word2vec reads it: subsampled, cut into chunks, with windows and noise drawn."""

from math import prod
from typing import NamedTuple

import numpy as np

from core.tasks.vectors.corpus import EncodedCorpus
from core.tasks.vectors.options import Word2VecOptions

_NOISE_POWER = 0.75
_LONGEST_CHUNK = 32_768
_STRETCH, _USES = 64, 4


class Windows(NamedTuple):
    words: np.ndarray  # (n,) with TEXT_END between texts, which no window crosses
    reach: np.ndarray  # (n,) how far each word's window extends on either side
    noise: np.ndarray  # (n, negatives)


class WindowSampler:
    def __init__(self, corpus: EncodedCorpus, options: Word2VecOptions, seed: int) -> None:
        self._corpus, self._options, self._seed = corpus, options, seed
        tokens, counts = corpus.tokens, corpus.counts
        # The appended 1 is what TEXT_END, as the last index, picks out: an end is always kept.
        self._keep = np.append(keep_probabilities(counts, options.sample), 1).astype(np.float32)
        self._chunk = int(np.clip(len(tokens) // 64, 2_000, _LONGEST_CHUNK))
        rng = np.random.default_rng(seed)
        size = max(4 * self._chunk * options.negatives, min(64 * len(counts), 1 << 25))
        self._noise = noise_table(counts, size)
        rng.shuffle(self._noise)
        # Chunks come in a new order each epoch, or the last book would have the last word.
        starts = np.arange(0, len(tokens), self._chunk)
        self._starts = np.concatenate([rng.permutation(starts) for _ in range(options.epochs)])

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, step: int) -> Windows:
        rng = np.random.default_rng([self._seed, step])
        words = self._corpus.encode(self._corpus.tokens.read(self._starts[step], self._chunk))
        words = words.compress(rng.random(len(words), np.float32) < self._keep.take(words))
        reach = rng.integers(1, self._options.window, len(words), np.int32, endpoint=True)
        return Windows(words, reach, self._noise_for(len(words), rng))

    def _noise_for(self, windows: int, rng: np.random.Generator) -> np.ndarray:
        """Draw noise words for a stretch of windows, and use them again for the next stretches.
        Their rows are then still in the processor's cache, and meet other contexts each time."""
        shape = -(-windows // (_STRETCH * _USES)), _STRETCH, self._options.negatives
        drawn = self._noise[rng.integers(len(self._noise) - prod(shape)) :][: prod(shape)]
        return drawn.reshape(shape).repeat(_USES, axis=0).reshape(-1, shape[2])[:windows]


def keep_probabilities(counts: np.ndarray, sample: float) -> np.ndarray:
    """Return √(t/f) + t/f for each word, as in the original word2vec program."""
    if not sample:
        return np.ones(len(counts))
    ratio = sample * counts.sum() / counts
    return np.asarray(np.minimum(np.sqrt(ratio) + ratio, 1))


def noise_table(counts: np.ndarray, size: int) -> np.ndarray:
    """Repeat each word in proportion to count^¾."""
    weights = np.cumsum(counts**_NOISE_POWER)
    repeats = np.diff(np.round(size * weights / weights[-1]), prepend=0).astype(np.int64)
    return np.repeat(np.arange(len(counts), dtype=np.int32), repeats)
