"""What the neural language models share: read, remember, predict; and training on one stream."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from core.model import Context, State
from core.nn.batches import Batch
from core.nn.network import Network
from core.nn.precision import mixed_precision
from core.nn.recurrent import StackedLstm
from core.nn.training import Validation, seed_torch, start_from_earlier, train
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import LanguageModel
from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import Vocabulary

Memory = tuple[Tensor, ...] | None

_SCORED_AT_ONCE = 1_000


class LanguageNetwork(Network):
    def __init__(self, reader: nn.Module, memory: nn.Module, output: Any, dropout: float) -> None:
        super().__init__()
        self.reader, self.memory, self.output = reader, memory, output
        self.input_dropout, self.output_dropout = nn.Dropout(dropout / 2), nn.Dropout(dropout)
        self._carried: Memory = None

    def forward(self, distinct: Tensor, places: Tensor, memory: Memory) -> tuple[Tensor, Memory]:
        """Each distinct word is read once; `places` (batch, length) says where they go."""
        x = self.input_dropout(nn.functional.embedding(places, self.reader(distinct)))
        with mixed_precision(x.device, is_training=self.training, is_recurrent=True):
            states, memory = self.memory(x, memory)
        return self.output_dropout(states).flatten(0, 1), memory

    def loss(self, *batch: Tensor) -> Tensor:
        distinct, places, targets, continues = batch
        states, memory = self(distinct, places, self._carried if continues else None)
        self._carried = tuple(part.detach() for part in memory)
        with mixed_precision(states.device, is_training=self.training):
            return -self.output(states, targets.flatten()).float().mean()


def lstm(width: int, options: Any) -> nn.Module:
    return StackedLstm(width, options.hidden, options.layers, options.dropout)


class Lanes:
    """A stream cut into equal lanes, which are read side by side, a few steps at a time."""

    def __init__(self, stream: TokenStream, model: "NeuralModel", lanes: int, unroll: int) -> None:
        lanes = max(1, min(lanes, len(stream) // unroll))
        previous = np.concatenate([[END_ID], stream.ids[:-1]])
        self._previous, self._following = (
            torch.tensor(ids[: len(ids) // lanes * lanes]).long().view(lanes, -1).split(unroll, 1)
            for ids in (previous, stream.numbered(model.vocabulary))
        )
        self._inputs = model.inputs(stream.spellings)
        self._halved = partial(Lanes, stream, model, lanes, unroll // 2) if unroll > 1 else None

    def __len__(self) -> int:
        return len(self._previous)

    def epoch(self, rng: np.random.Generator | None = None) -> Iterator[Batch]:
        steps = zip(self._previous, self._following, strict=True)
        for number, (words, targets) in enumerate(steps):
            distinct, places = words.unique(return_inverse=True)
            inputs = self._inputs[distinct]
            unpadded = inputs[:, inputs.any(dim=0)] if inputs.ndim == 2 else inputs
            yield unpadded, places, targets, torch.tensor(number > 0)

    def halved(self) -> "Lanes | None":
        """In fewer steps, and not fewer lanes, which would not fit the memory that is carried."""
        return self._halved() if self._halved else None


class NeuralModel(LanguageModel):
    def __init__(self, strings: dict[str, list[str]], options: Any) -> None:
        self.strings, self.options = strings, options
        self.vocabulary = Vocabulary(strings["words"])
        self.network = LanguageNetwork(*self.parts(), options.dropout)

    @abstractmethod
    def parts(self) -> tuple[nn.Module, nn.Module, nn.Module]:
        """The reader, the memory and the output layer."""

    @classmethod
    def strings_for(cls, data: LanguageData) -> dict[str, list[str]]:
        return {"words": data.vocabulary.words}

    def inputs(self, spellings: list[str]) -> Tensor:
        """What the reader is given for each."""
        return torch.tensor(self.vocabulary.encode(spellings))

    def in_units(self, stream: TokenStream) -> TokenStream:
        return stream

    @classmethod
    def fit(cls, data: LanguageData, options: Any, context: Context) -> Self:
        seed_torch(context)
        model = cls(cls.strings_for(data), options)
        stream = model.in_units(data.train)
        counts = np.bincount(stream.numbered(model.vocabulary), minlength=len(model.vocabulary))
        model.network.output.start_from(torch.tensor(counts))
        is_trained = start_from_earlier(model.network, model.state(), context)
        held_out = Lanes(model.in_units(data.valid), model, lanes=20, unroll=50)

        def validate() -> Validation:
            loss = -float(model._score(held_out).mean())
            return Validation(loss, score=-loss)

        batches = Lanes(stream, model, options.batch_size, options.unroll)
        train(model.network, batches, validate, options, context, is_trained=is_trained)
        weights = sum(parameter.numel() for parameter in model.network.parameters())
        context.notes.append(f"It has {weights:,} weights.")
        return model

    def state(self) -> State:
        return State(self.network.arrays(), self.strings)

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        model = cls(state.strings, options)
        model.network.with_arrays(state.arrays)
        return model

    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        if not len(stream):
            return np.zeros(0)
        return self._score(Lanes(stream, self, lanes=1, unroll=_SCORED_AT_ONCE))

    @torch.no_grad()
    def _score(self, lanes: Lanes) -> np.ndarray:
        memory, scores = None, []
        for batch in lanes.epoch():
            distinct, places, targets, _ = (tensor.to(self.network.device) for tensor in batch)
            states, memory = self.network(distinct, places, memory)
            scores.append(self.network.output(states, targets.flatten()).cpu())
        return torch.cat(scores).double().numpy()

    @torch.no_grad()
    def read(self, units: list[str], memory: Memory) -> tuple[np.ndarray, Memory]:
        states, memory = self.network(self.inputs(units), torch.arange(len(units))[None], memory)
        return self.network.output.of_every_word(states[-1:])[0].double().numpy(), memory
