"""What a language model answers."""

from typing import Protocol

import numpy as np

from core.model import Model
from core.text.stream import TokenStream


class LanguageModel(Model, Protocol):
    def log_probabilities(self, stream: TokenStream) -> np.ndarray:
        """Of each token given all before it, as one running text that follows an end mark."""

    def continuation(
        self, prompt: list[str], length: int, temperature: float, seed: int
    ) -> list[str]: ...
