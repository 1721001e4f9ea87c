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

    def draw(self, logs: np.ndarray, rng: np.random.Generator) -> int:
        ranked = np.argsort(-logs, kind="stable")[: self.top_k]
        if not self.temperature:
            return int(ranked[0])
        shares = softmax(logs[ranked] / self.temperature)
        shares[shares.cumsum() - shares >= self.top_p] = 0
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
        logs, _ = self.read([END, *prompt], None)
        ranked = np.argsort(-logs, kind="stable")[:count]
        return [(self.vocabulary.words[n], float(np.exp(logs[n]))) for n in ranked]

    def continuation(self, prompt: list[str], length: int, sampling: Sampling) -> list[str]:
        """Never `<unk>`, nor an empty line."""
        rng, index = np.random.default_rng(sampling.seed), self.vocabulary.index
        unread, memory = [END, *prompt], None
        written: list[str] = []
        for _ in range(length):
            logs, memory = self.read(unread, memory)
            logs[index[UNKNOWN]] = -np.inf
            if not written or written[-1] == END:
                logs[index[END]] = -np.inf
            unread = [self.vocabulary.words[sampling.draw(logs, rng)]]
            written += unread
        return written
