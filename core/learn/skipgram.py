"""One step of skip-gram (Mikolov et al. 2013), on vectors short enough to read."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit, softmax

from core.errors import InputError
from core.text.tokenizer import Tokenizer

DIMENSIONS, NEGATIVES = 3, 2
_MOST_WORDS = 80
_PRACTICE_RATE = 0.1


@dataclass(frozen=True)
class Update:
    """An update is one gradient step, with a row for each output word that it scores."""

    outputs: np.ndarray  # Their numbers.
    wanted: np.ndarray  # 1 for the word that is really there.
    u: np.ndarray  # (outputs, dimensions)
    v: np.ndarray  # The centre word's vector.
    uses_softmax: bool
    rate: float

    @property
    def dots(self) -> np.ndarray:
        return np.asarray(self.u @ self.v)

    @property
    def probabilities(self) -> np.ndarray:
        return np.asarray(softmax(self.dots) if self.uses_softmax else expit(self.dots))

    @property
    def errors(self) -> np.ndarray:
        return np.asarray(self.probabilities - self.wanted)

    @property
    def loss(self) -> float:
        p, is_wanted = self.probabilities, self.wanted == 1
        noise = 0 if self.uses_softmax else np.log1p(-p[~is_wanted]).sum()
        return float(-np.log(p[is_wanted]).sum() - noise)

    def after(self) -> "Update":
        u = self.u - self.rate * np.outer(self.errors, self.v)
        v = self.v - self.rate * self.errors @ self.u
        return replace(self, u=u, v=v)


class SkipGram:
    def __init__(self, text: str, window: int, *, uses_softmax: bool) -> None:
        self.tokens = Tokenizer(punctuation=False)(text)
        self.words = list(dict.fromkeys(self.tokens))
        if len(self.words) < 2 + NEGATIVES or len(self.tokens) > _MOST_WORDS:
            cause = f"it has {len(self.tokens)} words, of which {len(self.words)} differ"
            remedy = f"Write up to {_MOST_WORDS}, with at least {2 + NEGATIVES} different ones."
            raise InputError("The text", cause, remedy)
        self.ids = [self.words.index(token) for token in self.tokens]
        self.window, self.uses_softmax, self._rng = window, uses_softmax, np.random.default_rng(0)
        self.inputs, self.outputs = self._rng.normal(0, 0.5, (2, len(self.words), DIMENSIONS))

    def context_of(self, centre: int) -> list[int]:
        """Return the places in the window round a centre word."""
        near = range(max(centre - self.window, 0), min(centre + self.window + 1, len(self.ids)))
        return [place for place in near if place != centre]

    def update(self, centre: int, neighbour: int, rate: float) -> Update:
        target, outputs = self.ids[neighbour], np.arange(len(self.words))
        if not self.uses_softmax:
            weights = np.bincount(self.ids) ** 0.75 * (outputs != target)
            noise = self._rng.choice(outputs, NEGATIVES, replace=False, p=weights / weights.sum())
            outputs = np.append(target, noise)
        u, v = self.outputs[outputs], self.inputs[self.ids[centre]].copy()
        return Update(outputs, (outputs == target).astype(int), u, v, self.uses_softmax, rate)

    def train(self, passes: int) -> None:
        for centre in [*range(len(self.ids))] * passes:
            for neighbour in self.context_of(centre):
                done = self.update(centre, neighbour, _PRACTICE_RATE).after()
                self.outputs[done.outputs], self.inputs[self.ids[centre]] = done.u, done.v
