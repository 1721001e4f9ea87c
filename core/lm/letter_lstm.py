"""An LSTM that reads and predicts one letter at a time (Graves 2013)."""

import heapq
from itertools import count as counter

import numpy as np
from torch import nn

from core.lm.data import LanguageData
from core.lm.model import Sampling
from core.lm.neural import Memory, NeuralModel, lstm
from core.lm.spelling import letters_of, spelt_out
from core.nn.output_layers import FullSoftmax
from core.text.stream import TokenStream
from core.text.vocabulary import END, UNKNOWN

_LONGEST_WORD = 40
_MOST_SEARCHED, _BRANCHES = 1500, 12


class LetterLstm(NeuralModel):
    """Its vocabulary is of letters."""

    spells_every_word = True

    @classmethod
    def strings_for(cls, data: LanguageData) -> dict[str, list[str]]:
        return {"words": letters_of(data.train).words}

    def parts(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        letters, width = len(self.vocabulary), self.options.dimensions
        output = FullSoftmax(self.options.hidden, letters)
        return nn.Embedding(letters, width), lstm(width, self.options), output

    def in_units(self, stream: TokenStream) -> TokenStream:
        return spelt_out(stream)[0]

    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        letters, starts = spelt_out(stream)
        return np.add.reduceat(super().log_probabilities(letters), starts)

    def continuation(self, prompt: list[str], length: int, sampling: Sampling) -> list[str]:
        rng, unread, memory, word = np.random.default_rng(sampling.seed), _spelt(prompt), None, ""
        written: list[str] = []
        while len(written) < length:
            logs, memory = self._after(unread, memory, word)
            if not written or written[-1] == END:
                logs[self.vocabulary.index[END]] = -np.inf
            letter = self.vocabulary.words[sampling.draw(logs, rng)]
            unread = [" " if len(word) == _LONGEST_WORD else letter]
            if unread[0] in (" ", END):
                written, word = [*written, word or END], ""
            else:
                word += letter
        return written

    def next_words(self, prompt: list[str], count: int) -> list[tuple[str, float]]:
        """By extending the likeliest beginning, again and again, until enough have ended."""
        found: list[tuple[str, float]] = []
        turn = counter(1)  # Settles ties, since memories cannot be compared.
        queue: list[tuple[float, int, str, list[str], Memory]] = [(0, 0, "", _spelt(prompt), None)]
        for _ in range(_MOST_SEARCHED):
            if len(found) == count or not queue:
                break
            cost, number, word, unread, memory = heapq.heappop(queue)
            if number and unread[0] in (" ", END):
                found.append((word.strip(), float(np.exp(-cost))))
                continue
            logs, memory = self._after(unread, memory, word)
            for n in np.argsort(-logs)[: min(_BRANCHES, np.isfinite(logs).sum())]:
                letter = self.vocabulary.words[n]
                heapq.heappush(queue, (cost - logs[n], next(turn), word + letter, [letter], memory))
        return found

    def _after(self, unread: list[str], memory: Memory, word: str) -> tuple[np.ndarray, Memory]:
        """A space only ends a word, and an end mark only follows a space."""
        logs, memory = self.read(unread, memory)
        logs[self.vocabulary.encode([UNKNOWN, END if word else " "])] = -np.inf
        return logs, memory


def _spelt(prompt: list[str]) -> list[str]:
    return [END, *(unit for word in prompt for unit in ([END] if word == END else f"{word} "))]
