"""What a task says of the things on its map."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from core.files.write import with_columns

# What can place points without any of a run's models. A task may name other bases of its own.
MODEL_FREE_BASES = BY_MEANING, BY_WORDS, BY_SPELLING = (
    "their meaning",
    "their words",
    "their spelling",
)


@dataclass(frozen=True)
class Points:
    """Points are known by their row numbers in `table`."""

    noun: str  # What one of them is called.
    table: pd.DataFrame  # Each one's text, and then the columns that it can be coloured by.
    bases: tuple[
        str, ...
    ]  # What can place them, such as "their meaning". The first is the default.
    order: np.ndarray  # Those that have a vector. A map that cannot show them all takes the first.
    colour: str | None = None  # The column that colours them at first, if not their clusters.
    are_words: bool = False  # Then they are in order of frequency, and name their own clusters.
    marked: Mapping[str, np.ndarray] = field(default_factory=dict)  # Those that stand out, by why.
    links: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), int))  # Pairs to join.

    @classmethod
    def of(
        cls,
        noun: str,
        table: pd.DataFrame,
        added: Mapping[str, object],
        bases: tuple[str, ...],
        rows: np.ndarray | None = None,
    ) -> Self:
        """Put the `rows` in a random order, and colour them by the first of the `added` columns."""
        whole, width = with_columns(table, added), table.shape[1]
        ours_first = whole.iloc[:, [0, *range(width, whole.shape[1]), *range(1, width)]]
        order = np.random.default_rng(0).permutation(
            np.arange(len(table)) if rows is None else rows
        )
        return cls(noun, ours_first, bases, order, str(ours_first.columns[1]) if added else None)

    @property
    def texts(self) -> pd.Series:
        return self.table.iloc[:, 0]
