"""A character-aware neural language model (Kim et al. 2016)."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from core.model import WordVectors
from core.nn.batches import map_by_length
from core.nn.embedders import CharacterCNN, CharacterRNN, spell
from core.nn.encoders import Highway
from core.tasks.lm.data import LanguageData
from core.tasks.lm.neural import lstm
from core.tasks.lm.word_models import CentredSpace, Neighbours, WordPredictor
from core.text.vocabulary import PADDING, UNKNOWN, Vocabulary

_LETTER_WIDTH = 15
_MOST_LETTERS = 5_000
_WORDS_SHOWN_TO_FILTERS = 3_000


class CharLstm(WordPredictor):
    @classmethod
    def strings_for(cls, data: LanguageData) -> dict[str, list[str]]:
        counts = Counter(" " + " ".join(data.train.counts))
        letters = Vocabulary.from_counts(counts, limit=_MOST_LETTERS, reserved=(PADDING, UNKNOWN))
        return {"words": data.vocabulary.words, "letters": letters.words}

    def parts(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        self.letters, filters = Vocabulary(self.strings["letters"]), self.options.filters_by_width
        self.composer: CharacterCNN | CharacterRNN = (
            CharacterCNN(len(self.letters), _LETTER_WIDTH, filters)
            if self.options.composer == "cnn"
            else CharacterRNN(len(self.letters), _LETTER_WIDTH, sum(filters))
        )
        self.highways = [Highway(sum(filters)) for _ in range(self.options.highways)]
        reader = nn.Sequential(self.composer, *self.highways)
        return reader, lstm(sum(filters), self.options), self.output_layer()

    def inputs(self, spellings: list[str]) -> Tensor:
        return spell(spellings, self.letters)

    def embed(self, words: Sequence[str], *, after_highways: bool = True) -> np.ndarray:
        reader = self.network.reader if after_highways else self.composer

        def run(numbers: np.ndarray) -> Tensor:
            return reader(self.inputs([words[n] for n in numbers]))

        return map_by_length(run, list(map(len, words)), batch_size=1024).numpy()

    def word_vectors(self) -> WordVectors:
        return replace(super().word_vectors(), spell=self.embed)

    def neighbours(self, string: str, count: int) -> dict[str, Neighbours]:
        after = self._space.around(self.embed([string])[0], string, count)
        if not self.highways:
            return {"": after}
        spelt = self.embed([string], after_highways=False)[0]
        before = self._space_of_spellings.around(spelt, string, count)
        return {"before the highway": before, "after the highway": after}

    @cached_property
    def _space_of_spellings(self) -> CentredSpace:
        words = self._space.words
        return CentredSpace(WordVectors(words, self.embed(words, after_highways=False)))

    @torch.no_grad()
    def gates(self, words: Sequence[str]) -> np.ndarray:
        """(highways, words, features): 0 carries a feature through, and 1 replaces it."""
        x, gates = self.composer(self.inputs(list(words))), []
        for highway in self.highways:
            gates.append(highway.gate(x).sigmoid().numpy())
            x = highway(x)
        return np.array(gates)

    @cached_property
    def favourite_ngrams(self) -> pd.DataFrame:
        """What each filter responds to most in the frequent words. ‹ and › are a word's ends."""
        if not isinstance(self.composer, CharacterCNN):
            return pd.DataFrame()
        spellings = self.inputs(self.vocabulary.words[2:_WORDS_SHOWN_TO_FILTERS])
        with torch.no_grad():
            responses = self.composer.responses(spellings).numpy()
        spelt = ([self.letters.words[n] for n in row if n] for row in spellings.tolist())
        marked = [["‹", *letters[1:-1], "›"] for letters in spelt]
        rows, first = [], 0
        for width, count in enumerate(self.options.filters_by_width, 1):
            ngrams = ["".join(word[n : n + width]) for word in marked for n in range(len(word))]
            distinct, places = np.unique(ngrams, return_index=True)
            for number in range(first, first + count):
                best = distinct[np.argsort(-responses[places, number], kind="stable")[:6]]
                rows.append((number + 1, width, "  ".join(best)))
            first += count
        return pd.DataFrame(rows, columns=["filter", "letters wide", "responds most to"])
