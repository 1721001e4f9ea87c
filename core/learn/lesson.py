"""Which lessons need a job, what it leaves behind, and the sentences that their models read."""

from dataclasses import dataclass, field

import pandas as pd

from core.errors import InputError
from core.model import State
from core.text.tokenizer import Tokenizer

_MOST_WORDS = 20

# Each is a function from a list of strings and a context to a Taught.
TRAINED_LESSONS = {
    "readers": "core.learn.readers:train_lesson",
    "entailment": "core.learn.entailment:train_lesson",
    "depth": "core.learn.depth:train_lesson",
    "letters": "core.learn.letters:train_lesson",
    "gan": "core.learn.gan:train_lesson",
}


@dataclass(frozen=True)
class TrainedLesson:
    tables: dict[str, pd.DataFrame]
    state: State = field(default_factory=State)


def sentence_words(label: str, typed: str) -> list[str]:
    """Split what the user typed into the box `label`, or refuse it as empty or too long."""
    if not 0 < len(words := Tokenizer(punctuation=False)(typed)) <= _MOST_WORDS:
        raise InputError(label, f"it has {len(words)} words", f"Write from 1 to {_MOST_WORDS}.")
    return words
