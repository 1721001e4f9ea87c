"""An LSTM that reads and predicts one letter at a time (Graves 2013)."""

import heapq
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count as counter
from itertools import islice
from typing import NamedTuple, Self

import numpy as np
from torch import nn

from core.model import Context, State
from core.nn.output_layers import FullSoftmax
from core.nn.recurrent import StackedLstm
from core.nn.training import seed_torch
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import Memory, Sampling
from core.tasks.lm.models.neural import LanguageNetwork, NeuralModel, Strings
from core.tasks.lm.options import LetterLstmOptions
from core.tasks.lm.spelling import letters_of, spelt_out
from core.text.stream import TokenStream
from core.text.vocabulary import END

_LONGEST_WORD = 40
_MOST_SEARCHED, _BRANCHES = 1500, 12


class _Word(NamedTuple):
    word: str
    log_probability: float
    memory: Memory  # It has read the word's letters, but not the space or end mark that closes it.


class LetterLstm(NeuralModel):
    spells_every_word = True

    def __init__(self, strings: Strings, options: LetterLstmOptions) -> None:
        super().__init__(strings)
        letters, width = len(self.vocabulary), options.dimensions
        output, embedding = FullSoftmax(options.hidden, letters), nn.Embedding(letters, width)
        lstm = StackedLstm(width, options.hidden, options.layers, options.dropout)
        self.network = LanguageNetwork(embedding, lstm, output, options)

    @classmethod
    def fit(cls, data: LanguageData, options: LetterLstmOptions, context: Context) -> Self:
        seed_torch(context)
        strings = {"words": letters_of(data.train).words}
        return cls(strings, options)._trained(data, options, context)

    @classmethod
    def restore(cls, state: State, options: LetterLstmOptions) -> Self:
        return cls(state.strings, options)._loaded(state)

    def _as_predicted(self, stream: TokenStream) -> TokenStream:
        return spelt_out(stream)[0]

    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        letters, starts = spelt_out(stream)
        return np.add.reduceat(super().log_probabilities(letters), starts)

    def continuation(self, prompt: list[str], length: int, sampling: Sampling) -> list[str]:
        rng, unread = np.random.default_rng(sampling.seed), _spelt(prompt)
        memory: Memory = ()
        written: list[str] = []
        for _ in range(length):
            # The likeliest letters, one after another, need not spell the likeliest word.
            likeliest = next(self._search(unread, memory), None) if sampling.is_greedy else None
            apart = None if written else self.vocabulary.index[END]
            draw = partial(sampling.draw, rng=rng, apart=apart)
            word, _, memory = likeliest or self._sample(unread, memory, draw)
            unread = [END if word == END else " "]
            written.append(word)
        return written

    def next_words(self, prompt: list[str], count: int) -> list[tuple[str, float]]:
        found = islice(self._search(_spelt(prompt), ()), count)
        return [(word, float(np.exp(log))) for word, log, _ in found]

    def _sample(
        self, unread: list[str], memory: Memory, draw: Callable[[np.ndarray], int]
    ) -> _Word:
        """Draw one word, a letter at a time."""
        word, log = "", 0.0
        while True:
            logs, memory = self._next_letter(unread, memory, word)
            letter = self.vocabulary.words[number := draw(logs)]
            if letter in (" ", END) or len(word) == _LONGEST_WORD:
                return _Word(word or END, log + logs[number], memory)
            unread, word, log = [letter], word + letter, log + logs[number]

    def _search(self, unread: list[str], memory: Memory) -> Iterator[_Word]:
        """Yield words, the likeliest first, by always extending the likeliest beginning."""
        turn = counter(1)  # Settles ties, since memories cannot be compared.
        queue: list[tuple[float, int, str, list[str], Memory]] = [(0, 0, "", unread, memory)]
        for _ in range(_MOST_SEARCHED):
            if not queue:
                return
            cost, number, word, unread, memory = heapq.heappop(queue)
            if number and unread[0] in (" ", END):
                yield _Word(word.strip(), -cost, memory)
                continue
            logs, memory = self._next_letter(unread, memory, word)
            for n in np.argsort(-logs)[: min(_BRANCHES, np.isfinite(logs).sum())]:
                letter = self.vocabulary.words[n]
                heapq.heappush(queue, (cost - logs[n], next(turn), word + letter, [letter], memory))

    def _next_letter(
        self, unread: list[str], memory: Memory, word: str
    ) -> tuple[np.ndarray, Memory]:
        """Score the next letter. A space only ends a word, and an end mark only follows a space."""
        logs, memory = self.read(unread, memory)
        logs[self.vocabulary.index[END if word else " "]] = -np.inf
        return self._writable(logs, unread[-1]), memory


def _spelt(prompt: list[str]) -> list[str]:
    return [END, *(c for word in prompt for c in ([END] if word == END else f"{word} "))]
