"""What the neural matchers share: their loss, their training and their scoring in batches."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Protocol

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from core.model import Context
from core.nn.batches import Batch, ShuffledBatches, map_by_length
from core.nn.network import Network
from core.nn.training import Validation, train
from core.options import NetworkOptions
from core.tasks.match.data import MatchData
from core.tasks.match.metrics import best_f1
from core.tasks.match.model import MatchModel
from core.tasks.match.records.tables import Tables, in_blocks


class PairNetwork(Network):
    """A pair network's `forward` gives a logit for each pair."""

    def loss(self, *batch: Tensor) -> Tensor:
        *inputs, is_match = batch
        return binary_cross_entropy_with_logits(self(*inputs), is_match)


class Examples(Protocol):
    """Examples are some pairs in the form that a network reads."""

    @property
    def lengths(self) -> Sequence[int]: ...

    def batch(self, numbers: np.ndarray) -> Batch: ...


class NeuralMatcher(MatchModel):
    network: PairNetwork

    @abstractmethod
    def examples(self, tables: Tables, pairs: np.ndarray) -> Examples: ...

    def train_network(self, data: MatchData, options: NetworkOptions, context: Context) -> None:
        labelled, truth = data.train_with_both_answers(), data.valid.is_match
        examples, held_out = (self.examples(data.tables, p.rows) for p in (labelled, data.valid))

        def collate(numbers: np.ndarray) -> Batch:
            return *examples.batch(numbers), torch.tensor(labelled.is_match[numbers]).float()

        def validate() -> Validation:
            logits = self._logits(held_out)
            loss = binary_cross_entropy_with_logits(logits, torch.tensor(truth).float())
            return Validation(float(loss), best_f1(logits.numpy(), truth))

        batches = ShuffledBatches(examples.lengths, options.batch_size, collate)
        train(self.network, batches, validate if len(truth) else None, options, context)

    def score(self, tables: Tables, pairs: np.ndarray) -> np.ndarray:
        logits = [self._logits(self.examples(tables, block)) for block in in_blocks(pairs)]
        return torch.cat(logits).double().sigmoid().numpy()

    def _logits(self, examples: Examples) -> Tensor:
        def run(numbers: np.ndarray) -> Tensor:
            return self.network(*(t.to(self.network.device) for t in examples.batch(numbers)))

        return map_by_length(run, examples.lengths, batch_size=1024)
