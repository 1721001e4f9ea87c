"""Labelled texts, as the task keeps them and as a model is given them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from core.tasks.classify.memo import Memo
from core.text.tokenizer import Tokenizer


@dataclass(frozen=True)
class Examples:
    texts: list[str] = field(default_factory=list)
    y: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # Numbers of labels.
    groups: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))  # Of repeats.

    def __len__(self) -> int:
        return len(self.texts)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        numbers = np.arange(len(self))[rows]
        return type(self)([self.texts[n] for n in numbers], self.y[numbers], self.groups[numbers])


@dataclass(frozen=True)
class Lesson:
    """All that one fit may see. It has an example of every one of its labels."""

    train: Examples
    watched: Examples  # For drawing the held-out loss, and never for choosing anything.
    labels: list[str]
    tokenizer: Tokenizer
    memo: Memo

    @classmethod
    def of(
        cls,
        train: Examples,
        watched: Examples,
        labels: Sequence[str],
        tokenizer: Tokenizer,
        memo: Memo,
    ) -> Self:
        """Labels that `train` lacks are dropped, and the others numbered anew."""
        present = np.unique(train.y)
        train, watched = (
            Examples(part.texts, np.searchsorted(present, part.y), part.groups)
            for part in (train, watched[np.isin(watched.y, present)])
        )
        return cls(train, watched, [labels[n] for n in present], tokenizer, memo)
