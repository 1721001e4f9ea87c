"""A character-aware neural language model (Kim et al. 2016)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.errors import InputError
from core.model import Context, State, WordVectors
from core.nn.batches import map_by_length
from core.nn.embedders import CharacterCNN, CharacterRNN, spell
from core.nn.encoders import Highway
from core.nn.output_layers import OUTPUT_LAYERS
from core.nn.recurrent import StackedLstm
from core.nn.training import seed_torch
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import CharacterAware
from core.tasks.lm.models.neural import LanguageNetwork, Strings
from core.tasks.lm.models.word_models import CentredSpace, WordPredictor
from core.tasks.lm.options import CharLstmOptions
from core.tasks.lm.spelling import MOST_LETTERS
from core.tasks.lm.tracing import Trace
from core.text.vocabulary import END, PADDING, UNKNOWN, Vocabulary

_LETTER_WIDTH = 15
_WORDS_SHOWN_TO_FILTERS = 3_000
_TRACED = 10  # Filters, and units of the LSTM.
_MOMENTS = ["before", "after"]


class CharLstm(WordPredictor, CharacterAware):
    def __init__(self, strings: Strings, options: CharLstmOptions) -> None:
        super().__init__(strings)
        self.letters, self.filters = Vocabulary(strings["letters"]), options.filters_by_width
        width = sum(self.filters)
        self.composer: CharacterCNN | CharacterRNN = (
            CharacterCNN(len(self.letters), _LETTER_WIDTH, self.filters)
            if options.composer == "cnn"
            else CharacterRNN(len(self.letters), _LETTER_WIDTH, width)
        )
        self.highways = [Highway(width) for _ in range(options.highways)]
        reader = nn.Sequential(self.composer, *self.highways)
        lstm = StackedLstm(
            width, options.hidden, options.layers, options.dropout, options.weight_dropout
        )
        output = OUTPUT_LAYERS[options.softmax](options.hidden, len(self.vocabulary))
        self.network = LanguageNetwork(reader, lstm, output, options)

    @classmethod
    def fit(cls, data: LanguageData, options: CharLstmOptions, context: Context) -> Self:
        seed_torch(context)
        counts = Counter(" " + " ".join(data.train.counts))
        letters = Vocabulary.from_counts(counts, limit=MOST_LETTERS, reserved=(PADDING, UNKNOWN))
        strings = {"words": data.vocabulary.words, "letters": letters.words}
        return cls(strings, options)._trained(data, options, context)

    @classmethod
    def restore(cls, state: State, options: CharLstmOptions) -> Self:
        return cls(state.strings, options)._loaded(state)

    def inputs(self, spellings: list[str]) -> Tensor:
        return spell(spellings, self.letters)

    def embed(self, words: Sequence[str], *, after_highways: bool = True) -> np.ndarray:
        reader = self.network.reader if after_highways else self.composer

        def run(numbers: np.ndarray) -> Tensor:
            return reader(self.inputs([words[n] for n in numbers]))

        return map_by_length(run, list(map(len, words)), batch_size=1024).numpy()

    def word_vectors(self) -> WordVectors:
        return replace(super().word_vectors(), spell=self.embed)

    def neighbours(self, string: str, count: int) -> dict[str, list[str]]:
        after = self._space.nearest(self.embed([string])[0], string, count)
        if not self.highways:
            return {"": after}
        spelt = self.embed([string], after_highways=False)[0]
        before = self._space_of_spellings.nearest(spelt, string, count)
        return {"before the highway": before, "after the highway": after}

    @cached_property
    def _space_of_spellings(self) -> CentredSpace:
        words = self._space.words
        return CentredSpace(WordVectors(words, self.embed(words, after_highways=False)))

    @torch.no_grad()
    def gates(self, words: list[str]) -> np.ndarray:
        x, gates = self.composer(self.inputs(words)), []
        for highway in self.highways:
            gates.append(highway.gate(x).sigmoid().numpy())
            x = highway(x)
        return np.array(gates)

    @torch.no_grad()
    def trace(self, tokens: list[str]) -> Trace:
        *opening, word = tokens
        if not isinstance(self.composer, CharacterCNN):
            raise InputError("This model", "its RNN has no filters to follow", "Choose char-lstm.")
        spelling = self.inputs([word])
        letters = ["‹", *word[: spelling.shape[1] - 2], "›"]
        responses = self.composer.norm(self.composer.responses(spelling)).tanh().numpy()
        widths = np.repeat(np.arange(len(self.filters)) + 1, self.filters)
        excited = np.argsort(-responses.max(axis=0), kind="stable")[:_TRACED]
        found = [
            f"{n + 1}: {''.join(letters[responses[:, n].argmax() :][: widths[n]])}" for n in excited
        ]
        states = np.stack([self.read([END, *read])[1][0][-1, 0] for read in (opening, tokens)], 1)
        changed = np.argsort(-abs(states[:, 1] - states[:, 0]), kind="stable")[:_TRACED]
        return Trace(
            letters=pd.DataFrame(self.composer.letters(spelling)[0].numpy().T, columns=letters),
            responses=pd.DataFrame(responses.T[excited], found, letters),
            features=len(widths),
            gates=self.gates([word]).reshape(len(self.highways), len(widths)),
            neighbours=self.neighbours(word, 6),
            states=pd.DataFrame(states[changed], [f"unit {n + 1}" for n in changed], _MOMENTS),
            before=self.next_words(opening, 6),
            after=self.next_words(tokens, 6),
            is_known=word in self.vocabulary,
        )

    @cached_property
    def filter_ngrams(self) -> pd.DataFrame:
        if not isinstance(self.composer, CharacterCNN):
            return pd.DataFrame()
        spellings = self.inputs(self.vocabulary.words[2:_WORDS_SHOWN_TO_FILTERS])
        with torch.no_grad():
            responses = self.composer.responses(spellings).numpy()
        spelt = ([self.letters.words[n] for n in row if n] for row in spellings.tolist())
        marked = [["‹", *letters[1:-1], "›"] for letters in spelt]
        rows, first = [], 0
        for width, count in enumerate(self.filters, 1):
            ngrams = ["".join(word[n : n + width]) for word in marked for n in range(len(word))]
            distinct, places = np.unique(ngrams, return_index=True)
            for number in range(first, first + count):
                best = distinct[np.argsort(-responses[places, number], kind="stable")[:6]]
                rows.append((number + 1, width, "  ".join(best)))
            first += count
        return pd.DataFrame(rows, columns=["filter", "letters wide", "responds most to"])
