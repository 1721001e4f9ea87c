"""Sharing the softmax's weights among words that occur in like contexts.

A rare word is seen too seldom to learn weights of its own. Tying them to the input's vectors is
the usual remedy, but a character-aware model has no table of those. So in training a word's weights
are u + P z, where z is fixed by the training text's counts. The sum is what is stored.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn
from torch.nn.utils import parametrize

from core.maths.neighbours import unit
from core.maths.ppmi import ppmi
from core.nn.output_layers import OutputLayer

OWN_DECAY = 4  # u decays this many times faster than other weights, so that words lean on P z.
_FURTHEST = 10
_MOST_TOKENS = 2_000_000


def context_vectors(ids: np.ndarray, words: int, width: int, seed: int) -> np.ndarray:
    """Factorise the PPMI of the words just before and after each word, and of those further off."""
    from sklearn.utils.extmath import randomized_svd

    ids = ids[:_MOST_TOKENS]

    def following(distance: int) -> sparse.csr_array:
        pairs = ids[:-distance], ids[distance:]
        return sparse.csr_array((np.ones(len(pairs[0]), np.float32), pairs), (words, words))

    first, second = following(1), following(2)
    further = sum(map(following, range(4, _FURTHEST + 1)), following(3))
    contexts = (first, 1), (first.T, 1), (second, 0.6), (second.T, 0.6), (further + further.T, 0.5)
    table = sparse.hstack([weight * ppmi(counts) for counts, weight in contexts], format="csr")
    u, sigma, _ = randomized_svd(table, min(width, words), n_iter=4, random_state=seed)
    vectors = unit(u * np.sqrt(sigma))
    return np.asarray(vectors - vectors.mean(axis=0), np.float32)


class _Shared(nn.Module):
    z: Tensor

    def __init__(self, z: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("z", z, persistent=False)
        self.projection = nn.Parameter(torch.zeros(z.shape[1], width))

    def forward(self, own: Tensor) -> Tensor:
        return own + self.z @ self.projection


@contextmanager
def sharing(output: OutputLayer, vectors: np.ndarray) -> Iterator[None]:
    """Add the shared part to the output's weights, and fold it into them at the end."""
    layers, counts = zip(*output.word_layers(), strict=True)
    for layer, z in zip(layers, torch.from_numpy(vectors).split(list(counts)), strict=True):
        z = nn.functional.pad(z, (0, 0, 0, layer.out_features - len(z)))  # Any others are clusters.
        parametrize.register_parametrization(layer, "weight", _Shared(z, layer.in_features))
    yield
    for layer in layers:
        parametrize.remove_parametrizations(layer, "weight")


def own_weights(output: OutputLayer) -> list[nn.Parameter]:
    """Return the weights u of an output that is sharing, or else none."""
    return [weights for name, weights in output.named_parameters() if name.endswith(".original")]
