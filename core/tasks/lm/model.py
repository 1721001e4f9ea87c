"""What a language model answers, and how it writes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax

from core.text.stream import TokenStream
from core.text.vocabulary import END, UNKNOWN, Vocabulary


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8  # At 0, always the likeliest.
    top_k: int | None = None
    top_p: float = 1.0
    seed: int = 0

    @property
    def is_greedy(self) -> bool:
        return not self.temperature or self.top_k == 1

    def draw(self, logs: np.ndarray, rng: np.random.Generator, apart: int | None = None) -> int:
        """Draw a unit. The one set `apart` has its share too, but by a toss of its own, so that
        a seed writes the same words after a prompt whether or not the line might have ended."""
        ranked = np.argsort(-logs, kind="stable")[: self.top_k]
        if not self.temperature:
            return int(ranked[0])
        shares = softmax(logs[ranked] / self.temperature)
        shares[shares.cumsum() - shares >= self.top_p] = 0
        if apart is not None:
            if rng.spawn(1)[0].random() < shares[ranked == apart].sum() / shares.sum():
                return apart
            shares[ranked == apart] = 0
        return int(rng.choice(ranked, p=shares / shares.sum()))


class LanguageModel(ABC):
    vocabulary: Vocabulary  # What it predicts.
    spells_every_word = False  # Or else a word outside the vocabulary is scored as `<unk>`.

    @abstractmethod
    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        """Of each token given all before it, as one running text that follows an end mark."""

    @abstractmethod
    def read(self, units: list[str], memory: Any) -> tuple[np.ndarray, Any]:
        """Every log-probability of what comes next, and the memory, which starts as None."""

    def next_words(self, prompt: list[str], count: int) -> list[tuple[str, float]]:
        """Rank the words that `continuation` may write next, each with its probability."""
        unread = [END, *prompt]
        logs = self._writable(self.read(unread, None)[0], unread[-1])
        ranked = np.argsort(-logs, kind="stable")[: min(count, np.isfinite(logs).sum())]
        return [(self.vocabulary.words[n], float(np.exp(logs[n]))) for n in ranked]

    def unknown_share(self, prompt: list[str]) -> float:
        """Return the probability that the next word is any of those outside the vocabulary."""
        logs, _ = self.read([END, *prompt], None)
        return float(np.exp(logs[self.vocabulary.index[UNKNOWN]]))

    def continuation(self, prompt: list[str], length: int, sampling: Sampling) -> list[str]:
        rng, unread, memory = np.random.default_rng(sampling.seed), [END, *prompt], None
        written: list[str] = []
        for _ in range(length):
            logs, memory = self.read(unread, memory)
            apart = None if written else self.vocabulary.index[END]
            number = sampling.draw(self._writable(logs, unread[-1]), rng, apart)
            unread = [self.vocabulary.words[number]]
            written += unread
        return written

    def _writable(self, logs: np.ndarray, previous: str) -> np.ndarray:
        """Rule out `<unk>`, which has no spelling, and an empty line, which no text has."""
        logs[self.vocabulary.encode([UNKNOWN, END] if previous == END else [UNKNOWN])] = -np.inf
        return logs
