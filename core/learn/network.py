"""What the lessons' networks over words share: a vocabulary, and their storage."""

from typing import Self

from core.learn.lesson import TrainedLesson
from core.model import State
from core.nn.network import Network
from core.text.vocabulary import Vocabulary


class WordNetwork(Network):
    def __init__(self, words: list[str]) -> None:
        super().__init__()
        self.vocabulary = Vocabulary(words)

    @classmethod
    def of(cls, taught: TrainedLesson) -> Self:
        network = cls(taught.state.strings["words"]).load_arrays(taught.state.arrays)
        return network.requires_grad_(False)

    def state(self) -> State:
        return State(self.arrays(), {"words": self.vocabulary.words})
