"""What the lessons' networks over words share: a vocabulary, their training, and their storage."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np

from core.learn.lesson import Taught
from core.model import Context, State
from core.nn.batches import Batch, ShuffledBatches
from core.nn.network import Network
from core.nn.training import train
from core.options import TrainingOptions
from core.text.vocabulary import Vocabulary


class WordNetwork(Network):
    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)

    @classmethod
    def of(cls, taught: Taught) -> Self:
        network = cls(taught.state.strings["words"]).with_arrays(taught.state.arrays)
        return network.requires_grad_(False)

    def state(self) -> State:
        return State(self.arrays(), {"words": self.vocabulary.words})

    def learn(
        self,
        lengths: Sequence[int],
        collate: Callable[[np.ndarray], Batch],
        options: TrainingOptions,
        context: Context,
    ) -> None:
        train(self, ShuffledBatches(lengths, options.batch_size, collate), None, options, context)
