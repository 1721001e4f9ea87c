"""One word's way through a character-aware model, from its letters to the word after it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False)
class Trace:
    letters: pd.DataFrame  # (numbers, letters): each letter's vector, with ‹ and › for the ends
    responses: pd.DataFrame  # (the most excited filters, letters), named by what each has found
    features: int  # The number of filters in all.
    gates: np.ndarray  # (highways, features)
    neighbours: dict[str, list[str]]  # By where in the network they are taken.
    states: pd.DataFrame  # (the most changed units, 2): the LSTM's state before the word, and after
    before: list[tuple[str, float]]  # The likeliest next words, before it has read the word.
    after: list[tuple[str, float]]
    is_known: bool  # Whether the word is in the vocabulary, as a word model would need.
