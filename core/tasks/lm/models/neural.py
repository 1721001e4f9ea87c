"""What the neural language models share: their network, and training it on one running text."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from core.model import Context, State
from core.nn.batches import Batch
from core.nn.network import Network
from core.nn.output_layers import OutputLayer
from core.nn.precision import mixed_precision
from core.nn.training import Validation, start_from_earlier, train
from core.tasks.lm.data import LanguageData
from core.tasks.lm.model import LanguageModel, Memory
from core.tasks.lm.models.sharing import OWN_DECAY, context_vectors, own_weights, sharing
from core.tasks.lm.options import NeuralOptions, WordOptions
from core.text.stream import END_ID, TokenStream
from core.text.vocabulary import Vocabulary

Hidden = tuple[Tensor, ...] | None  # What the network carries from one step to the next.
Strings = dict[str, list[str]]  # The `words` that a model predicts, and any `letters` it reads.

_SCORED_AT_ONCE = 1_000


class LanguageNetwork(Network):
    """The `reader` embeds each token, `memory` encodes their sequence, and `output` predicts."""

    def __init__(
        self, reader: nn.Module, memory: nn.Module, output: OutputLayer, options: NeuralOptions
    ) -> None:
        super().__init__()
        self.reader, self.memory, self.output = reader, memory, output
        self.word_dropout = nn.Dropout1d(options.word_dropout)
        self.input_dropout = nn.Dropout(options.dropout / 2)
        self.output_dropout = nn.Dropout(options.dropout)
        self.activation_decay = options.activation_decay
        self._carried: Hidden = None

    def forward(self, distinct: Tensor, places: Tensor, hidden: Hidden) -> tuple[Tensor, Hidden]:
        """Embed each distinct word once. `places` (batch, length) says where they go."""
        words = self.word_dropout(self.reader(distinct))
        x = self.input_dropout(nn.functional.embedding(places, words))
        with mixed_precision(x.device, is_training=self.training, is_recurrent=True):
            states, hidden = self.memory(x, hidden)
        return states, hidden

    def parameter_groups(self, weight_decay: float) -> list[dict[str, Any]]:
        own = own_weights(self.output)
        others = [weights for weights in self.parameters() if all(weights is not o for o in own)]
        return [
            {"params": others, "weight_decay": weight_decay},
            {"params": own, "weight_decay": OWN_DECAY * weight_decay},
        ]

    def loss(self, *batch: Tensor) -> Tensor:
        """Return the cross-entropy. The states' penalty adds to its gradient, but not its value."""
        distinct, places, targets, continues = batch
        states, hidden = self(distinct, places, self._carried if continues else None)
        self._carried = tuple(part.detach() for part in hidden)
        kept = self.output_dropout(states).flatten(0, 1)
        with mixed_precision(states.device, is_training=self.training):
            loss = -self.output(kept, targets.flatten()).float().mean()
        if not self.activation_decay:
            return loss
        squares = kept.float().square().sum() + states.float().diff(dim=1).square().sum()
        penalty = self.activation_decay * squares / kept.numel()
        return loss + (penalty - penalty.detach())


class StreamBatches:
    """These batches serve truncated backpropagation: equal parts of a text, read side by side."""

    def __init__(self, stream: TokenStream, model: "NeuralModel", rows: int, unroll: int) -> None:
        rows = max(1, min(rows, len(stream) // unroll))
        previous = np.concatenate([[END_ID], stream.ids[:-1]])
        self._previous, self._following = (
            torch.tensor(ids[: len(ids) // rows * rows]).long().view(rows, -1).split(unroll, 1)
            for ids in (previous, stream.encode(model.vocabulary))
        )
        self._inputs = model.inputs(stream.spellings)
        self._halved = (
            partial(StreamBatches, stream, model, rows, unroll // 2) if unroll > 1 else None
        )

    def __len__(self) -> int:
        return len(self._previous)

    def epoch(self, rng: np.random.Generator | None = None) -> Iterator[Batch]:
        steps = zip(self._previous, self._following, strict=True)
        for number, (words, targets) in enumerate(steps):
            distinct, places = words.unique(return_inverse=True)
            inputs = self._inputs[distinct]
            unpadded = inputs[:, inputs.any(dim=0)] if inputs.ndim == 2 else inputs
            yield unpadded, places, targets, torch.tensor(number > 0)

    def halved(self) -> "StreamBatches | None":
        """Halve the steps in a batch. Fewer rows would not fit the state that is carried."""
        return self._halved() if self._halved else None


class NeuralModel(LanguageModel):
    network: LanguageNetwork

    def __init__(self, strings: Strings) -> None:
        self.strings, self.vocabulary = strings, Vocabulary(strings["words"])

    def inputs(self, spellings: list[str]) -> Tensor:
        """Return what the network's reader takes for each spelling."""
        return torch.tensor(self.vocabulary.encode(spellings))

    def _as_predicted(self, stream: TokenStream) -> TokenStream:
        """Return the stream in the tokens that the model predicts: words, or else letters."""
        return stream

    def _trained(self, data: LanguageData, options: NeuralOptions, context: Context) -> Self:
        stream = self._as_predicted(data.train)
        ids = stream.encode(self.vocabulary)
        counts = np.bincount(ids, minlength=len(self.vocabulary))
        self.network.output.start_from(torch.tensor(counts))
        is_trained = start_from_earlier(self.network, self.state(), context)
        held_out = StreamBatches(self._as_predicted(data.valid), self, rows=20, unroll=50)

        def validate() -> Validation:
            loss = -float(self._score(held_out).mean())
            return Validation(loss, score=-loss)

        batches = StreamBatches(stream, self, options.batch_size, options.unroll)
        with ExitStack() as stack:
            if isinstance(options, WordOptions) and options.shared:
                vectors = context_vectors(ids, len(counts), options.shared, context.seed)
                stack.enter_context(sharing(self.network.output, vectors))
            train(self.network, batches, validate, options, context, is_trained=is_trained)
        weights = sum(parameter.numel() for parameter in self.network.parameters())
        context.notes.append(f"It has {weights:,} weights.")
        return self

    def _loaded(self, state: State) -> Self:
        self.network.load_arrays(state.arrays)
        return self

    def state(self) -> State:
        return State(self.network.arrays(), self.strings)

    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        if not len(stream):
            return np.zeros(0)
        return self._score(StreamBatches(stream, self, rows=1, unroll=_SCORED_AT_ONCE))

    @torch.no_grad()
    def _score(self, batches: StreamBatches) -> np.ndarray:
        hidden, scores = None, []
        for batch in batches.epoch():
            distinct, places, targets, _ = (tensor.to(self.network.device) for tensor in batch)
            states, hidden = self.network(distinct, places, hidden)
            scores.append(self.network.output(states.flatten(0, 1), targets.flatten()).cpu())
        return torch.cat(scores).double().numpy()

    @torch.no_grad()
    def read(self, tokens: list[str], memory: Memory = ()) -> tuple[np.ndarray, Memory]:
        hidden = tuple(map(torch.from_numpy, memory)) or None
        states, after = self.network(self.inputs(tokens), torch.arange(len(tokens))[None], hidden)
        logs = self.network.output.log_prob(states[:, -1])[0]
        return logs.double().numpy(), tuple(part.numpy() for part in after)
