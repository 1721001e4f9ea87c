"""What a language model answers, and how it writes."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax

from core.model import State
from core.tasks.lm.tracing import Trace
from core.text.stream import TokenStream
from core.text.vocabulary import END, UNKNOWN, Vocabulary

LENGTH = 50  # Tokens in a continuation, unless the user asks for another number.

Memory = tuple[np.ndarray, ...]  # What a model keeps of the text so far. It starts empty.


@dataclass(frozen=True)
class Sampling:
    temperature: float = 0.8  # At 0, the likeliest token is always taken.
    top_k: int | None = None
    top_p: float = 1.0
    seed: int = 0

    @property
    def is_greedy(self) -> bool:
        return not self.temperature or self.top_k == 1

    def draw(self, logs: np.ndarray, rng: np.random.Generator, apart: int | None = None) -> int:
        """Draw a token's id. The id `apart` has its usual chance, but in a separate draw, so that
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
    vocabulary: Vocabulary  # The words, or the letters, that it predicts.
    spells_every_word = False  # Or else a word outside the vocabulary is scored as `<unk>`.

    @abstractmethod
    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        """Score each token given all before it, as one running text that follows an end mark."""

    @abstractmethod
    def read(self, tokens: list[str], memory: Memory = ()) -> tuple[np.ndarray, Memory]:
        """Return the log-probabilities of what follows the tokens, and the memory after them."""

    @abstractmethod
    def state(self) -> State: ...

    def next_words(self, prompt: list[str], count: int) -> list[tuple[str, float]]:
        """Rank the words that `continuation` may write next, each with its probability."""
        unread = [END, *prompt]
        logs = self._writable(self.read(unread)[0], unread[-1])
        ranked = np.argsort(-logs, kind="stable")[: min(count, np.isfinite(logs).sum())]
        return [(self.vocabulary.words[n], float(np.exp(logs[n]))) for n in ranked]

    def unknown_share(self, prompt: list[str]) -> float:
        """Return the probability that the next word is any of those outside the vocabulary."""
        logs, _ = self.read([END, *prompt])
        return float(np.exp(logs[self.vocabulary.index[UNKNOWN]]))

    def continuation(self, prompt: list[str], length: int, sampling: Sampling) -> list[str]:
        rng, unread = np.random.default_rng(sampling.seed), [END, *prompt]
        memory: Memory = ()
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


class HasNeighbours(ABC):
    @abstractmethod
    def neighbours(self, string: str, count: int) -> dict[str, list[str]]:
        """Find the nearest words by each kind of vector. A string without a vector has none."""


class CharacterAware(ABC):
    @property
    @abstractmethod
    def filter_ngrams(self) -> pd.DataFrame:
        """List what each filter responds to most in frequent words. ‹ and › are a word's ends."""

    @abstractmethod
    def gates(self, words: list[str]) -> np.ndarray:
        """Return the (highways, words, features) gates: 0 carries a feature, and 1 replaces it."""

    @abstractmethod
    def trace(self, tokens: list[str]) -> Trace:
        """Follow the last of some tokens through the network."""
