"""A character-aware neural language model (Kim et al. 2016)."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from core.analysis.neighbours import nearest, unit
from core.lm.catalogue import CharLstmOptions
from core.lm.data import LanguageData
from core.model import Context, State, WordVectors
from core.nn.batches import Batch, map_by_length
from core.nn.embedders import CharacterCNN, spell
from core.nn.encoders import Highway
from core.nn.network import Network
from core.nn.training import Validation, seed_torch, train
from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import END, PADDING, UNKNOWN, Vocabulary

Memory = tuple[Tensor, Tensor] | None

_LETTER_WIDTH = 15
_MOST_LETTERS = 5_000
_SCORED_AT_ONCE = 2_000


class CharLstmNetwork(Network):
    def __init__(self, letters: int, words: int, options: CharLstmOptions) -> None:
        super().__init__()
        filters = [options.filters * span for span in range(1, options.widest_filter + 1)]
        self.cnn = CharacterCNN(letters, _LETTER_WIDTH, filters)
        self.highways = nn.Sequential(*(Highway(self.cnn.width) for _ in range(options.highways)))
        self.lstm = nn.LSTM(
            self.cnn.width,
            options.hidden,
            options.layers,
            batch_first=True,
            dropout=options.dropout if options.layers > 1 else 0,
        )
        self.input_dropout = nn.Dropout(options.dropout / 2)
        self.output_dropout = nn.Dropout(options.dropout)
        cutoffs = [cutoff for cutoff in (2_000, 10_000, 50_000) if cutoff < 0.8 * words]
        self.softmax = nn.AdaptiveLogSoftmaxWithLoss(
            options.hidden, words, cutoffs or [words - 1], div_value=1.5, head_bias=True
        )
        self._carried: Memory = None

    def forward(self, spellings: Tensor, places: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """The CNN reads each distinct word once; `places` (batch, length) says where they go."""
        words = nn.functional.embedding(places, self.highways(self.cnn(spellings)))
        states, memory = self.lstm(self.input_dropout(words), memory)
        return self.output_dropout(states), memory

    def log_probabilities(self, states: Tensor, targets: Tensor) -> Tensor:
        return self.softmax(states.flatten(0, 1), targets.flatten()).output

    def loss(self, *batch: Tensor) -> Tensor:
        spellings, places, targets, continues = batch
        states, (h, c) = self(spellings, places, self._carried if continues else None)
        self._carried = h.detach(), c.detach()
        return -self.log_probabilities(states, targets).mean()


class _Lanes:
    """A stream cut into equal lanes, which are read side by side, a few words at a time."""

    def __init__(self, stream: TokenStream, model: "CharLstm", lanes: int, unroll: int) -> None:
        lanes = max(1, min(lanes, len(stream) // unroll))
        previous = np.concatenate([[END_ID], stream.ids[:-1]])
        following = np.array(model.vocabulary.encode(stream.spellings))[stream.ids]
        self._previous, self._following = (
            torch.tensor(ids[: len(ids) // lanes * lanes]).long().view(lanes, -1).split(unroll, 1)
            for ids in (previous, following)
        )
        self._spellings = spell(stream.spellings, model.letters)

    def __len__(self) -> int:
        return len(self._previous)

    def epoch(self, rng: np.random.Generator | None = None) -> Iterator[Batch]:
        for number, (words, targets) in enumerate(
            zip(self._previous, self._following, strict=True)
        ):
            distinct, places = words.unique(return_inverse=True)
            spellings = self._spellings[distinct]
            yield spellings[:, spellings.any(dim=0)], places, targets, torch.tensor(number > 0)


class CharLstm:
    def __init__(
        self, letters: Vocabulary, vocabulary: Vocabulary, options: CharLstmOptions
    ) -> None:
        self.letters, self.vocabulary = letters, vocabulary
        self.network = CharLstmNetwork(len(letters), len(vocabulary), options)

    @classmethod
    def fit(cls, data: LanguageData, options: CharLstmOptions, context: Context) -> Self:
        seed_torch(context)
        letter_counts = Counter(" " + " ".join(data.train.counts))
        letters = Vocabulary.from_counts(
            letter_counts, limit=_MOST_LETTERS, reserved=(PADDING, UNKNOWN)
        )
        model = cls(letters, data.vocabulary, options)
        held_out = _Lanes(data.valid, model, lanes=20, unroll=100)

        def validate() -> Validation:
            loss = -float(model._score(held_out).mean())
            return Validation(loss, score=-loss)

        batches = _Lanes(data.train, model, options.batch_size, options.unroll)
        train(model.network, batches, validate, options, context)
        return model

    def state(self) -> State:
        strings = {"letters": self.letters.words, "words": self.vocabulary.words}
        return State(self.network.arrays(), strings)

    @classmethod
    def restore(cls, state: State, options: CharLstmOptions) -> Self:
        model = cls(
            Vocabulary(state.strings["letters"]), Vocabulary(state.strings["words"]), options
        )
        model.network.with_arrays(state.arrays)
        return model

    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        if not len(stream):
            return np.zeros(0)
        return self._score(_Lanes(stream, self, lanes=1, unroll=_SCORED_AT_ONCE))

    @torch.no_grad()
    def _score(self, lanes: _Lanes) -> np.ndarray:
        memory, scores = None, []
        for batch in lanes.epoch():
            spellings, places, targets, _ = (tensor.to(self.network.device) for tensor in batch)
            states, memory = self.network(spellings, places, memory)
            scores.append(self.network.log_probabilities(states, targets).cpu())
        return torch.cat(scores).double().numpy()

    @torch.no_grad()
    def continuation(
        self, prompt: list[str], length: int, temperature: float, seed: int
    ) -> list[str]:
        """Never `<unk>`. At temperature 0, always the likeliest word."""
        rng = np.random.default_rng(seed)
        unread, memory = [END, *prompt], None
        written: list[str] = []
        for _ in range(length):
            places = torch.arange(len(unread))[None]
            states, memory = self.network(spell(unread, self.letters), places, memory)
            scores = self.network.softmax.log_prob(states[:, -1])[0].double().numpy()
            scores[self.vocabulary.index[UNKNOWN]] = -np.inf
            if not written or written[-1] == END:
                scores[self.vocabulary.index[END]] = -np.inf
            # Adding Gumbel noise and taking the largest draws from the softmax.
            choice = np.argmax(scores + temperature * rng.gumbel(size=len(scores)))
            unread = [self.vocabulary.words[choice]]
            written += unread
        return written

    def embed(self, words: Sequence[str], *, after_highways: bool = True) -> np.ndarray:
        def run(numbers: np.ndarray) -> Tensor:
            features = self.network.cnn(spell([words[n] for n in numbers], self.letters))
            return self.network.highways(features) if after_highways else features

        return map_by_length(run, list(map(len, words)), batch_size=1024).numpy()

    def word_vectors(self) -> WordVectors:
        words = [word for word in self.vocabulary.words if word not in (END, UNKNOWN)]
        return WordVectors(words, self.embed(words))

    def neighbours(
        self, string: str, count: int, *, after_highways: bool
    ) -> list[tuple[str, float]]:
        centre, units = self._spaces[after_highways]
        query = self.embed([string], after_highways=after_highways)[0] - centre
        index = self.vocabulary.index
        excluded = {index[word] for word in (END, UNKNOWN, string) if word in index}
        found = nearest(units, query, count, excluded)
        return [(self.vocabulary.words[row], cosine) for row, cosine in found]

    @cached_property
    def _spaces(self) -> dict[bool, tuple[np.ndarray, np.ndarray]]:
        """Before and after the highways: the mean vector, and the words' directions from it."""
        spaces = {}
        for after_highways in (False, True):
            vectors = self.embed(self.vocabulary.words, after_highways=after_highways)
            spaces[after_highways] = vectors.mean(axis=0), unit(vectors - vectors.mean(axis=0))
        return spaces
