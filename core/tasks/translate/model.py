"""What a translator answers, and the one that only copies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import pandas as pd

from core.model import Context, State


@dataclass(frozen=True)
class Translation:
    text: str
    pieces: int = 1  # An input that is longer than any in training is translated in pieces.
    has_ended: bool = True  # Or else it was stopped, because it went on and on.
    unknown: str = ""  # The input's characters that training never saw.


class Translator(Protocol):
    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]: ...

    def attention(self, text: str, beam: int | None = None) -> pd.DataFrame | None:
        """For the text's first piece: a row for each unit written, a column for each one read."""


class Copier:
    @classmethod
    def fit(cls, data: Any, options: Any, context: Context) -> Self:
        return cls()

    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]:
        return [Translation(" ".join(text.split())) for text in texts]

    def attention(self, text: str, beam: int | None = None) -> None:
        return None

    def state(self) -> State:
        return State()

    @classmethod
    def restore(cls, state: State, options: Any) -> Self:
        return cls()
