"""A translator turns texts into translations, and may show where it looked as it wrote."""

import textwrap
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from core.model import Model
from core.text.tokenizer import sentences

LENGTH_FACTOR, SPARE_TOKENS = 1.5, 10  # How far a text may pass the lengths that training saw.


@dataclass(frozen=True)
class Translation:
    text: str
    pieces: int = 1  # An input that is longer than any in training is translated in pieces.
    has_ended: bool = True  # If not, it was stopped at the limit on its length.
    unknown: str = ""  # The input's characters that training never saw.


class FineTuning(NamedTuple):
    before: "Translator"
    rewards: pd.DataFrame  # The mean reward of `drawn` and of `greedy` outputs, by `step`.


class Translator(Model):
    fine_tuning: FineTuning | None = None  # It is set by `fit`, for evaluation, and is not stored.

    @abstractmethod
    def translate(self, texts: Sequence[str], beam: int | None = None) -> list[Translation]: ...

    def attention(self, text: str, beam: int | None = None) -> pd.DataFrame | None:
        """Return (output tokens, input tokens) weights for the text's first piece, if any."""
        return None


def in_pieces(text: str, longest_input: int) -> list[str]:
    """Keep a text whole if it is short enough, or else cut it into sentences or less."""
    if len(text := " ".join(text.split())) <= int(LENGTH_FACTOR * longest_input):
        return [text] if text else []
    return [
        piece for sentence in sentences(text) for piece in textwrap.wrap(sentence, longest_input)
    ]
