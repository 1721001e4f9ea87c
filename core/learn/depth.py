"""How much gradient reaches each layer of a plain, a highway and a residual stack."""

from collections.abc import Callable
from itertools import product

import pandas as pd
import torch
from torch import Tensor, nn

from core.learn.lesson import TrainedLesson
from core.model import Context, Step
from core.nn.training import seed_torch

_WIDTH, _CLASSES, _EXAMPLES = 48, 4, 64
_DEPTHS, _GAINS = (5, 10, 20, 40, 80), (0.5, 1.0, 1.5, 2.0, 3.0)
_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "relu": torch.relu,
}


def gradient_norms(stack: str, depth: int, activation: str, gain: float) -> list[float]:
    """Return each layer's gradient norm, from the input up, for one batch before any training."""
    f, x = _ACTIVATIONS[activation], torch.randn(_EXAMPLES, _WIDTH).double()
    weights = (gain / _WIDTH**0.5 * torch.randn(depth, _WIDTH, _WIDTH).double()).requires_grad_()
    for w, gate in zip(weights, torch.randn_like(weights) / _WIDTH**0.5, strict=True):
        if stack == "plain":
            x = f(x @ w)
        elif stack == "residual":
            x = x + f(nn.functional.layer_norm(x, [_WIDTH]) @ w)
        else:
            t = (x @ gate - 3).sigmoid()
            x = t * f(x @ w) + (1 - t) * x
    scores = x @ torch.randn(_WIDTH, _CLASSES).double() / _WIDTH**0.5
    nn.functional.cross_entropy(scores, torch.randint(_CLASSES, [_EXAMPLES])).backward()
    assert weights.grad is not None
    return weights.grad.flatten(1).norm(dim=1).tolist()


def train_lesson(strings: list[str], context: Context) -> TrainedLesson:
    choices = list(product(("plain", "highway", "residual"), _DEPTHS, _ACTIVATIONS, _GAINS))
    rows: list[tuple[object, ...]] = []
    for done, choice in enumerate(choices, 1):
        seed_torch(context)  # The three stacks get the same weights.
        rows += [(*choice, *layer) for layer in enumerate(gradient_norms(*choice), 1)]
        context.report(Step(done / len(choices)))
    columns = ["stack", "depth", "activation", "gain", "layer", "norm"]
    return TrainedLesson({"norms": pd.DataFrame(rows, columns=columns)})
